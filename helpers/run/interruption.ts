import { AsyncLocalStorage } from 'node:async_hooks';
import { type RunProgress, createProgress } from '../report/progress.js';
import { exitCode, messageOf } from '../support/exit.js';

/** npm and mocha pass on the signal that the terminal has already sent, so one Ctrl-C can arrive several times. */
const sameSignalMs = 2000;

/** Aborts on Ctrl-C, SIGTERM or a closed terminal. A later second Ctrl-C leaves at once. */
export function interruptSignal(say: (line: string) => void): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (firstAt === undefined) say('Interrupted: cleaning up. Ctrl-C again leaves that to "podlife clean".');
      else if (name === 'SIGINT' && Date.now() - firstAt > sameSignalMs) process.exit(exitCode.interrupted);
      firstAt ??= Date.now();
      controller.abort(Object.assign(new Error('The run was interrupted.'), { name: 'Interrupted' }));
    });
  }
  return controller.signal;
}

/** Runs work that shows its progress and can be interrupted. */
export async function withProgress<T>(
  work: (job: { signal: AbortSignal; progress: RunProgress }) => Promise<T>,
): Promise<T> {
  const progress = createProgress();
  try {
    return await work({ progress, signal: interruptSignal((line) => progress.say(line)) });
  } finally {
    progress.stop();
  }
}

/** Gives a stray error to the scenario that caused it. False if that has already ended. */
export const strayErrorOwner = new AsyncLocalStorage<(error: unknown) => boolean>();

const strayErrors: string[] = [];

/** mocha swallows unhandled rejections, and blames an uncaught exception on whichever test is current. */
export function catchStrayErrors(): string[] {
  const stray = (error: unknown): void => {
    if (!strayErrorOwner.getStore()?.(error))
      strayErrors.push(`Unhandled error: ${error instanceof Error ? (error.stack ?? '') : messageOf(error)}`);
  };
  for (const event of ['unhandledRejection', 'uncaughtException'] as const)
    process.removeAllListeners(event).on(event, stray);
  return strayErrors;
}
