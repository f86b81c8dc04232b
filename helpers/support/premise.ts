// Told apart by name, since a user's suite may load its own copy of this module.

export class Inconclusive extends Error {
  override name = 'Inconclusive';

  /** `lasting` says that another try would meet the same. */
  constructor(
    message: string,
    readonly lasting = false,
  ) {
    super(message);
  }
}

export class Skipped extends Error {
  override name = 'Skipped';
}

/** The record's format has no place for what was asked of it. */
export class NotRecorded extends Error {
  override name = 'NotRecorded';
}

/**
 * What must be true before a guarantee can be judged. Without it the verdict is `inconclusive`, never `pass`. The scenario
 * is then tried again, unless the cause is `lasting`.
 */
export function premise(holds: unknown, otherwise: string, { lasting = false } = {}): asserts holds {
  if (!holds) throw new Inconclusive(otherwise, lasting);
}

/** For what only turns out during a scenario. `otherwise` says what would enable the check. */
export function skipUnless(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Skipped(otherwise);
}

export function isNamed(
  error: unknown,
  name: 'Inconclusive' | 'Skipped' | 'NotRecorded' | 'AssertionError',
): error is Error {
  return error instanceof Error && error.name === name;
}
