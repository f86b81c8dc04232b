import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Attempt } from '../fixtures/attempt.js';
import { drainIfAsked } from '../fixtures/drain.js';
import { type Fixtures, createFixtures } from '../fixtures/fixtures.js';
import type { SharedDisruption } from '../fixtures/shared-disruption.js';
import type { Testbed } from '../fixtures/testbed.js';
import { formatVersion } from '../history/entries.js';
import { messageOf } from '../history/exit.js';
import { isNamed } from '../history/premise.js';
import { type Recorded, recordPath } from '../history/record-file.js';
import type { Beginning, Ending } from '../history/record.js';
import { Recorder } from '../history/recorder.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Selected } from '../scenario/select.js';
import { cleanUpAsNeeded } from './clean-up.js';
import { saveEvidence } from './evidence.js';
import { strayErrorOwner } from './interruption.js';
import type { RunFolder } from './run-folder.js';
import type { Tally } from './tally.js';

/** What every attempt of a live run is given. */
export interface Running {
  testbed: Testbed;
  folder: RunFolder;
  tally: Tally;
  /** The name of `prove`'s fault, if one is in force. */
  fault?: string;
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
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

/** One try at a scenario: act, save the evidence of a failure, clean up. All of it is recorded. */
export async function runAttempt(
  running: Running,
  selected: Selected,
  place: Pick<Beginning, 'repeat' | 'try' | 'node'>,
  disruption: SharedDisruption,
): Promise<Recorded> {
  const { testbed, folder, signal } = running;
  const { scenario } = selected;
  const ended = new AbortController();
  const interrupt = (): void => ended.abort(signal.reason);
  signal.addEventListener('abort', interrupt);
  setMaxListeners(0, ended.signal, signal);

  const begin = beginning(testbed, { scenario: scenario.id, ...place });
  const recorder = new Recorder(begin, folder.recordWriter(begin));
  const { disrupts, shares } = scenario.traits;
  const attempt = new Attempt(testbed, recorder, disrupts, ended.signal, shares && { kind: shares, disruption });
  try {
    return await actAndCleanUp(running, selected, { attempt, recorder, ended });
  } finally {
    signal.removeEventListener('abort', interrupt);
    disruption.leave(attempt);
  }
}

async function actAndCleanUp(
  running: Running,
  selected: Selected,
  { attempt, recorder, ended }: { attempt: Attempt; recorder: Recorder; ended: AbortController },
): Promise<Recorded> {
  const { testbed, folder, tally, signal } = running;
  const [{ scenario }, { begin }] = [selected, recorder.history];
  if (running.fault !== undefined) await attempt.operator.perform({ op: 'fault', name: running.fault });
  const random = seeded(`${tally.header.seed}/${scenario.id}/${begin.repeat}/${begin.try}`);
  const fixtures = createFixtures(attempt, random, (rule) => tally.hasHeld(rule, begin.repeat));
  const ending = await act(scenario, attempt, ended, fixtures);
  if (signal.aborted && ending.outcome === 'error') ending.outcome = 'interrupted';
  testbed.observers.lookAtSelf();
  recorder.append({ type: 'end', ...ending, at: Date.now() });

  const keepEvidence = async (failures: string[]): Promise<boolean> => {
    const path = join(folder.path, folder.evidencePath(recordPath(begin)));
    if (failures.length === 0 || signal.aborted) return false;
    await saveEvidence(attempt, path, failures.join('\n')).catch((error: unknown) => folder.fail(path, error));
    return true;
  };
  const breaches = (): string[] => {
    const histories =
      scenario.traits.exclusive === 'last' ? tally.histories(begin.repeat) : [recorder.readBack().whole];
    return tally.breachesIn(histories).map(({ message }) => message);
  };
  const unwell = tally
    .judgeAttempt(selected, recorder.readBack())
    .filter(({ attempt: { verdict } }) => verdict === 'fail' || verdict === 'inconclusive');
  const kept = await keepEvidence([...unwell.map((judged) => judged.attempt.message), ...breaches()]);

  for (const failure of await cleanUpAsNeeded(attempt, signal)) {
    const lane = `node/${attempt.node}`;
    recorder.append({ type: 'note', lane, kind: 'note', at: Date.now(), detail: `Clean-up: ${failure}`, failed: true });
  }
  testbed.observers.lookAtSelf();
  attempt.observer.close();
  recorder.append({ type: 'closed', at: Date.now() });
  if (!kept) await keepEvidence(tally.breachesIn([recorder.readBack().whole]).map(({ message }) => message));
  return recorder.readBack();
}

export function beginning(testbed: Testbed, place: Pick<Beginning, 'scenario' | 'repeat' | 'try' | 'node'>): Beginning {
  const [{ budgets }, nodeAccess] = [testbed.settings, testbed.hosts.driver !== undefined];
  return { formatVersion, ...place, prefix: testbed.nextPrefix(), budgets, nodeAccess, at: Date.now() };
}

async function act(
  scenario: Scenario,
  attempt: Attempt,
  ended: AbortController,
  fixtures: Fixtures,
): Promise<Omit<Ending, 'at'>> {
  const { exclusive, disrupts, seconds } = scenario.traits;
  const { budgets } = attempt.testbed.settings;
  const nodes = exclusive === 'cluster' ? attempt.testbed.target.nodes.size : 1;
  const bootSeconds = disrupts.some((kind) => kind !== 'files') ? 2 * budgets.boot : 0;
  // Each wait has its own limit. This one is for a scenario that hangs outside them.
  const limitSeconds = 3 * seconds + 4 * (budgets.start + budgets.removal + budgets.recovery) + nodes * bootSeconds;
  const deadline = setTimeout(
    () => ended.abort(new Error(`The scenario did not end within ${limitSeconds} s.`)),
    limitSeconds * 1000,
  );
  const claimStray = (error: unknown): boolean => !ended.signal.aborted && (ended.abort(error), true);

  const acting = strayErrorOwner.run(claimStray, async () => {
    if (exclusive === 'node') await drainIfAsked(attempt, attempt.node);
    return scenario.act(fixtures);
  });
  // A reboot under way is seen through, so that the clean-up finds the node up.
  const settleMs = disrupts.includes('reboot') && !attempt.testbed.target.throwaway ? bootSeconds * 1000 : 1000;
  const abandoned = new Promise<never>((_, reject) => {
    const giveUp = (): void => reject(ended.signal.reason as Error);
    ended.signal.addEventListener('abort', () => void delay(settleMs, undefined, { ref: false }).then(giveUp));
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

/** Numbers in [0, 1) that depend on nothing but `key`, so that other scenarios cannot shift them. */
function seeded(key: string): () => number {
  let count = 0;
  return () => createHash('sha256').update(`${key}/${count++}`).digest().readUInt32BE() / 2 ** 32;
}
