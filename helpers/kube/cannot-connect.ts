/** The context cannot be used. The message names the cause, holds no secret and is all that the user sees. */
export class CannotConnect extends Error {
  override name = 'CannotConnect';
}
