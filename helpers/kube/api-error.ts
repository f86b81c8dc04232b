/** The API server answered, and not with success. */
export class ApiError extends Error {
  override name = 'ApiError';
  readonly causes: string[];

  constructor(
    readonly status: number,
    request: string,
    body: string,
  ) {
    const answer = parseStatus(body);
    super(`${request}: ${status} ${answer.message ?? body.slice(0, 300)}`.trim());
    this.causes = answer.details?.causes?.flatMap(({ reason }) => reason ?? []) ?? [];
  }
}

/** The API server did not answer. */
export class Unreachable extends Error {
  override name = 'Unreachable';
}

/** The context cannot be used. The message names the cause, holds no secret and is all that the user sees. */
export class CannotConnect extends Error {
  override name = 'CannotConnect';
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function isTransient(error: unknown): boolean {
  return error instanceof Unreachable || hasStatus(error, 429, 500, 502, 503, 504);
}

interface Status {
  message?: string;
  details?: { causes?: { reason?: string }[] };
}

function parseStatus(body: string): Status {
  try {
    return (JSON.parse(body) as Status | null) ?? {};
  } catch {
    return {};
  }
}
