import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Attempt } from '../fixtures/attempt.js';
import { drainIfAsked } from '../fixtures/drain.js';
import type { Neighbour } from '../fixtures/neighbours.js';
import type { SharedDisruption } from '../fixtures/shared-disruption.js';
import type { Testbed } from '../fixtures/testbed.js';
import { formatVersion } from '../history/entries.js';
import type { Recorded } from '../history/record-file.js';
import type { Beginning, Ending } from '../history/record.js';
import { Recorder } from '../history/recorder.js';
import { unlessAborted } from '../kube/wait.js';
import type { Scenario } from '../scenario/scenario.js';
import { messageOf } from '../support/exit.js';
import { isNamed } from '../support/premise.js';
import { BrokenDown, type Watchdog } from './breakdown/watchdog.js';
import { cleanUpAsNeeded } from './clean-up.js';
import { strayErrorOwner } from './interruption.js';
import type { RunFolder } from './run-folder.js';

/** What every attempt of a live run is given. */
export interface Running {
  testbed: Testbed;
  folder: RunFolder;
  watchdog: Watchdog;
  /** The name of `prove`'s fault, if one is in force. */
  fault?: string;
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
}

/** What an attempt is at: a scenario, or a round of a hunt. */
export interface Work {
  /** Names its records. */
  id: string;
  traits: Pick<Scenario['traits'], 'exclusive' | 'disrupts' | 'shares' | 'seconds'>;
  act(attempt: Attempt): Promise<unknown>;
  /** Before the clean-up, while evidence can still be had. */
  review(attempt: Attempt, recorded: Recorded): Promise<void>;
  reviewCleanUp?(attempt: Attempt, recorded: Recorded): Promise<void>;
}

/** Records that a scenario was not run, and why. */
export function recordNotRun(
  { folder, testbed }: Running,
  scenario: Scenario,
  repeat: number,
  ending: Omit<Ending, 'at'>,
): Recorded {
  const begin = beginning(testbed, { scenario: scenario.id, repeat, try: 1 });
  const recorder = new Recorder(begin, folder.recordWriter(begin));
  recorder.append({ type: 'end', ...ending, at: begin.at });
  recorder.append({ type: 'closed', at: begin.at });
  return recorder.readBack();
}

/** One try: act, review, clean up. All of it is recorded. */
export async function runAttempt(
  running: Running,
  work: Work,
  place: Pick<Beginning, 'repeat' | 'try' | 'node'>,
  { disruption, neighbours }: { disruption?: SharedDisruption; neighbours?: () => Neighbour[] } = {},
): Promise<Recorded> {
  const { testbed, folder, watchdog, signal } = running;
  const ended = new AbortController();
  const interrupt = (): void => ended.abort(signal.reason);
  signal.addEventListener('abort', interrupt);
  setMaxListeners(0, ended.signal, signal);

  const begin = beginning(testbed, { scenario: work.id, ...place });
  const recorder = new Recorder(begin, folder.recordWriter(begin));
  const { disrupts, shares } = work.traits;
  const shared = shares && disruption && { kind: shares, disruption };
  const attempt = new Attempt(testbed, recorder, disrupts, ended.signal, shared, neighbours);
  const endAllowance = watchdog.vitals.allowFor(recorder.history);
  try {
    return await actAndCleanUp(running, work, { attempt, recorder, ended });
  } finally {
    endAllowance();
    signal.removeEventListener('abort', interrupt);
    disruption?.leave(attempt);
  }
}

async function actAndCleanUp(
  { testbed, fault, watchdog, signal }: Running,
  work: Work,
  { attempt, recorder, ended }: { attempt: Attempt; recorder: Recorder; ended: AbortController },
): Promise<Recorded> {
  if (fault !== undefined) await attempt.operator.perform({ op: 'fault', name: fault });
  const ending = await act(work, attempt, ended);
  if (signal.aborted && ending.outcome === 'error') ending.outcome = 'interrupted';
  testbed.observers.lookAtSelf();
  recorder.append({ type: 'end', ...ending, at: Date.now() });
  try {
    await unlessAborted(work.review(attempt, recorder.readBack()), watchdog.signal);
  } finally {
    for (const failure of await cleanUpAsNeeded(attempt, signal, watchdog.signal)) {
      const lane = `node/${attempt.node}`;
      const detail = `Clean-up: ${failure}`;
      recorder.append({ type: 'note', lane, kind: 'note', at: Date.now(), detail, failed: true });
    }
    testbed.observers.lookAtSelf();
    attempt.observer.close();
    recorder.append({ type: 'closed', at: Date.now() });
  }
  const recorded = recorder.readBack();
  if (work.reviewCleanUp) await unlessAborted(work.reviewCleanUp(attempt, recorded), watchdog.signal);
  return recorded;
}

export function beginning(testbed: Testbed, place: Pick<Beginning, 'scenario' | 'repeat' | 'try' | 'node'>): Beginning {
  const { budgets } = testbed.settings;
  const nodeAccess = testbed.hosts.driver !== undefined;
  return { formatVersion, ...place, prefix: testbed.nextPrefix(), budgets, nodeAccess, at: Date.now() };
}

async function act(work: Work, attempt: Attempt, ended: AbortController): Promise<Omit<Ending, 'at'>> {
  const { exclusive, disrupts, seconds } = work.traits;
  const { budgets } = attempt.testbed.settings;
  const nodes = exclusive === 'cluster' ? attempt.testbed.target.nodes.size : 1;
  const bootSeconds = disrupts.some((kind) => kind !== 'files') ? 2 * budgets.boot : 0;
  // Each wait has its own limit. This one is for a scenario that hangs outside them.
  const limitSeconds = 3 * seconds + 4 * (budgets.start + budgets.removal + budgets.recovery) + nodes * bootSeconds;
  const deadline = setTimeout(
    () => ended.abort(new Error(`The scenario did not end within ${limitSeconds} s.`)),
    limitSeconds * 1000,
  );
  const claimStray = (error: unknown): boolean => {
    if (ended.signal.aborted) return false;
    ended.abort(error);
    return true;
  };

  const acting = strayErrorOwner.run(claimStray, async () => {
    if (exclusive === 'node') await drainIfAsked(attempt, attempt.node);
    return work.act(attempt);
  });
  // A reboot under way is seen through, so that the clean-up finds the node up.
  const settleMs = disrupts.includes('reboot') && !attempt.testbed.target.throwaway ? bootSeconds * 1000 : 1000;
  const abandoned = new Promise<never>((_, reject) => {
    const giveUp = (): void => reject(ended.signal.reason as Error);
    ended.signal.addEventListener('abort', () => {
      const waitMs = ended.signal.reason instanceof BrokenDown ? 0 : settleMs;
      void delay(waitMs, undefined, { ref: false }).then(giveUp);
    });
  });
  try {
    const facts = await Promise.race([acting, abandoned]);
    ended.signal.throwIfAborted();
    attempt.observer.append({ type: 'facts', facts });
    return { outcome: 'completed' };
  } catch (error) {
    const cause: unknown = ended.signal.aborted ? ended.signal.reason : error;
    return { outcome: isNamed(cause, 'Skipped') ? 'skipped' : 'error', message: messageOf(cause) };
  } finally {
    clearTimeout(deadline);
    ended.abort(new Error('The scenario has ended.'));
  }
}
