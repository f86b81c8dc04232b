import { join } from 'node:path';
import { readRecord } from '../../helpers/history/record-file.js';
import type { Results } from '../../helpers/history/results.js';
import { RunFolder } from '../../helpers/run/run-folder.js';
import type { Scenario } from '../../helpers/scenario/scenario.js';
import { formatSeconds } from '../../helpers/support/duration.js';

export interface BenchRun {
  folder: string;
  results: Results;
}

export function scenarioTimeMs({ durationMs, cost }: Results): number {
  return durationMs - (cost?.setUpMs ?? 0) - (cost?.tearDownMs ?? 0);
}

/** Where a run's time went: first all that overlaps, then each scenario that needs the cluster, from its first disruption. */
export function profileOf(run: BenchRun, scenarios: Scenario[]): string {
  const { startedAt, cost } = run.results;
  const start = Date.parse(startedAt) + (cost?.setUpMs ?? 0);
  const serial = new RunFolder(run.folder).recordPaths().flatMap((path) => {
    const { begin, whole } = readRecord(join(run.folder, path));
    const scenario = scenarios.find(({ id }) => id === begin.scenario);
    const { exclusive } = scenario?.traits ?? {};
    if (!scenario || (exclusive !== 'cluster' && exclusive !== 'last')) return [];
    return { title: scenario.title, from: whole.operations('edit-api-server', 'reboot')[0]?.sentAt ?? begin.at };
  });
  const parts = [{ title: 'all that overlap', from: start }, ...serial.sort((a, b) => a.from - b.from)];
  const end = start + scenarioTimeMs(run.results);
  return parts
    .map(({ title, from }, index) => `${title} ${formatSeconds((parts[index + 1]?.from ?? end) - from)}`)
    .join('; ');
}
