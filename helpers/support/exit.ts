export const exitCode = { ok: 0, failed: 1, refused: 2, undecided: 3, interrupted: 130 } as const;

/** Wrong usage, bad input or a failed set-up. The message names the cause and is all that the user sees. */
export class Refusal extends Error {
  override name = 'Refusal';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const diskFaults: Record<string, string | undefined> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
};

export function cannotWrite(path: string, error: unknown): Refusal {
  const why = diskFaults[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return new Refusal(`Cannot write ${path}: ${why}.`, { cause: error });
}
