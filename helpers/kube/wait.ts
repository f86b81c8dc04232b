import { setTimeout as delay } from 'node:timers/promises';
import { aborted } from 'node:util';

export interface Wait {
  /** Completes "waited for …". */
  what: string;
  limitMs: number;
  /** Between looks. The default suits a look at memory; give more for a request or a command. */
  everyMs?: number;
  signal?: AbortSignal;
}

export class NotYet {
  constructor(readonly seen: string) {}
}

/** What a look returns while the condition does not hold. */
export function notYet(seen: string): NotYet {
  return new NotYet(seen);
}

export type Look<T> = () => T | NotYet | Promise<T | NotYet>;

export class WaitRanOut extends Error {
  override name = 'WaitRanOut';

  constructor(
    readonly wait: Wait,
    readonly lastSeen: string,
  ) {
    super(`Waited ${Math.round(wait.limitMs / 1000)} s for ${wait.what}. Last saw: ${lastSeen}`);
  }
}

/** A pause that overruns by more than this means that podlife was frozen, so the deadline moves by as much. */
const frozenMs = 1000;

export async function waitFor<T>(wait: Wait, look: Look<T>): Promise<T> {
  const { everyMs = 100, signal } = wait;
  let deadline = performance.now() + wait.limitMs;
  for (;;) {
    signal?.throwIfAborted();
    const lastLook = performance.now() >= deadline;
    const seen = await look();
    if (!(seen instanceof NotYet)) return seen;
    if (lastLook) throw new WaitRanOut(wait, seen.seen);
    const due = performance.now() + everyMs;
    await delay(everyMs);
    const overrun = performance.now() - due;
    if (overrun > frozenMs) deadline += overrun;
  }
}

/** Waits until `over` holds. Unlike `waitFor`, it does not throw when the time runs out. */
export async function pauseUntil(wait: Omit<Wait, 'what'>, over: () => unknown): Promise<void> {
  await waitFor({ what: '', ...wait }, async () => (await over()) || notYet('')).catch((error: unknown) => {
    if (!(error instanceof WaitRanOut)) throw error;
  });
}

/** Nothing if the signal aborts first. The work is then left to itself. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return Promise.race([work, aborted(signal, work).then(() => undefined)]);
}
