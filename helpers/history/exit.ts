export const exitCode = { ok: 0, failed: 1, refused: 2, undecided: 3, interrupted: 130 } as const;

/** Wrong usage, bad input or a failed set-up. The message names the cause and is all that the user sees. */
export class Refusal extends Error {
  override name = 'Refusal';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
