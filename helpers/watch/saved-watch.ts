/** Judges the record of an earlier watch again. It loads nothing that talks to a cluster. */
import { join } from 'node:path';
import { recordPath, streamRecord } from '../history/record-file.js';
import type { Results } from '../history/results.js';
import { watchScenario } from '../history/watch.js';
import type { Scenario } from '../scenario/scenario.js';
import { Refusal, messageOf } from '../support/exit.js';
import { WatchJudge } from './watch-judge.js';

export async function judgeWatchAgain(folder: string, saved: Results, scenarios: Scenario[]): Promise<Results> {
  const path = recordPath({ scenario: watchScenario, repeat: 1, try: 1 });
  const refusal = (why: string): Refusal =>
    new Refusal(`Cannot judge ${join(folder, path)}: ${why}. The reports are left as they are.`);
  const { begin, lines } = await streamRecord(join(folder, path)).catch((error: unknown) => {
    throw refusal(messageOf(error));
  });
  const judge = new WatchJudge(saved, begin, { scenarios, ids: saved.checks.map(({ id }) => id) });
  let isClosed = false;
  let damage: string | undefined;
  for await (const line of lines) {
    // Only the last line of a watch that was killed may be torn. After any other hole, a pod's states would mislead.
    if (damage !== undefined) throw refusal(damage);
    if (typeof line === 'string') damage = line;
    else {
      isClosed ||= line.type === 'closed';
      judge.add(line);
    }
  }
  if (!isClosed && !saved.interrupted) throw refusal(damage ?? 'it is cut short');
  judge.finish();
  const { cost, interrupted, notes } = saved;
  const durationMs = isClosed ? saved.durationMs : judge.cluster.now - begin.at;
  const errors = saved.errors.filter((error) => !saved.checks.some(({ id }) => error.startsWith(`${id} threw`)));
  return judge.results(
    { durationMs, interrupted, errors, cost },
    notes.filter((note) => !note.includes('--require')),
  );
}
