import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Attempt } from '../fixtures/attempt.js';
import { cleanUpAsNeeded } from '../fixtures/clean-up.js';
import { drainIfAsked } from '../fixtures/drain.js';
import { saveEvidence } from '../fixtures/evidence.js';
import { createFixtures } from '../fixtures/fixtures.js';
import type { Testbed } from '../fixtures/testbed.js';
import { followLogs } from '../fixtures/witness/log-follower.js';
import { isMirror } from '../kube/objects.js';
import { messageOf } from '../history/exit.js';
import { readRecord, recordWriter } from '../history/record-file.js';
import type { Beginning, Ending, Entry } from '../history/record.js';
import type { Attempt as Judged } from '../history/results.js';
import type { Judge } from '../scenario/judge.js';
import { isNamed } from '../scenario/premise.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Selected } from '../scenario/select.js';
import { strayErrorOwner } from './interruption.js';
import type { RunFolder } from './run-folder.js';

export interface Stage {
  testbed: Testbed;
  folder: RunFolder;
  judge: Judge;
  seed: number;
  /** Aborts when the run is interrupted. */
  signal: AbortSignal;
}

export type Turn = Pick<Beginning, 'repeat' | 'try'> & { node: string };

/** Records that a scenario was not run, and why. */
export function recordNotRun(
  { folder, judge }: Stage,
  { scenario, checks }: Selected,
  repeat: number,
  ending: Omit<Ending, 'at'>,
): Judged[] {
  const begin: Beginning = { formatVersion: 1, scenario: scenario.id, repeat, try: 1, prefix: '', at: Date.now() };
  const write = recordWriter(folder.recordFile(begin));
  write({ type: 'begin', ...begin });
  write({ type: 'end', ...ending, at: begin.at });
  return folder.judge(judge, checks, readRecord(folder.recordFile(begin)));
}

/** One try at a scenario: act, record, judge, save the evidence of a failure, clean up. */
export async function perform(
  stage: Stage,
  { scenario, checks }: Selected,
  turn: Turn,
): Promise<{ judged: Judged[]; ending: Ending }> {
  const { testbed, folder, judge } = stage;
  const ended = new AbortController();
  const interrupt = (): void => ended.abort(stage.signal.reason);
  stage.signal.addEventListener('abort', interrupt);
  setMaxListeners(0, ended.signal, stage.signal);

  const named = { formatVersion: 1 as const, scenario: scenario.id, ...turn, prefix: '', at: Date.now() };
  const write = recordWriter(folder.recordFile(named));
  const attempt = new Attempt(testbed, turn.node, scenario.traits.disrupts, ended.signal, write);
  const begin = { ...named, prefix: attempt.prefix };
  write({ type: 'begin', ...begin });
  if (!testbed.target.driver) followLogs(attempt);

  const outcome = await act(
    scenario,
    attempt,
    ended,
    seeded(`${stage.seed}/${scenario.id}/${turn.repeat}/${turn.try}`),
  );
  stage.signal.removeEventListener('abort', interrupt);
  const ending: Ending = { ...outcome, at: Date.now() };
  if (stage.signal.aborted && ending.outcome === 'error') ending.outcome = 'interrupted';
  const writePhases = phaseWriter(attempt, write);
  for (const life of attempt.lives.all()) write({ type: 'life', ...life });
  writePhases();
  write({ type: 'end', ...ending });

  const record = readRecord(folder.recordFile(begin));
  const failures = folder
    .judge(judge, checks, record)
    .flatMap(({ verdict, message }) => (verdict === 'fail' || verdict === 'inconclusive' ? message : []));
  if (failures.length > 0 && !stage.signal.aborted)
    await saveEvidence(attempt, join(folder.path, folder.evidencePath(begin)), begin.at, failures.join('\n'));
  const judged = folder.judge(judge, checks, record);

  for (const failure of await cleanUpAsNeeded(attempt, stage.signal))
    attempt.event(`node/${turn.node}`, 'note', { detail: `Clean-up: ${failure}`, failed: true });
  writePhases();
  attempt.close();
  return { judged, ending };
}

async function act(
  scenario: Scenario,
  attempt: Attempt,
  ended: AbortController,
  random: () => number,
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
    return scenario.act(createFixtures(attempt, random));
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
    attempt.write({ type: 'facts', facts });
    return { outcome: 'completed' };
  } catch (error) {
    const cause: unknown = ended.signal.aborted ? ended.signal.reason : error;
    return { outcome: isNamed(cause, 'Skipped') ? 'skipped' : 'error', message: messageOf(cause) };
  } finally {
    clearTimeout(deadline);
    ended.abort(new Error('The scenario has ended.'));
  }
}

/** Gives a function that writes the changes of phase not yet written. */
function phaseWriter(attempt: Attempt, write: (entry: Entry) => void): () => void {
  const written = new WeakSet<object>();
  return () => {
    for (const { object, states } of attempt.sightings.all('Pod')) {
      const changes = states.filter((state, index) => state.phase !== states[index - 1]?.phase && !written.has(state));
      for (const state of isMirror(object) ? [] : changes) {
        written.add(state);
        write({
          type: 'phase',
          pod: object.metadata.name,
          uid: object.metadata.uid ?? '',
          phase: state.phase,
          at: state.at,
        });
      }
    }
  };
}

/** Numbers in [0, 1) that depend on nothing but `key`, so that other scenarios cannot shift them. */
function seeded(key: string): () => number {
  let count = 0;
  return () => createHash('sha256').update(`${key}/${count++}`).digest().readUInt32BE() / 2 ** 32;
}
