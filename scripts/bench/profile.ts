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

function beginnings({ folder }: BenchRun): { scenario: string; node?: string; at: number }[] {
  return new RunFolder(folder)
    .recordPaths()
    .map((path) => readRecord(join(folder, path)).begin)
    .sort((a, b) => a.at - b.at);
}

export function scenarioTimeMs({ durationMs, cost }: Results): number {
  return durationMs - (cost?.setUpMs ?? 0) - (cost?.tearDownMs ?? 0);
}

/** From the beginning of each scenario to that of the next. For one with nothing beside it, that is its time. */
function timesAlone(serial: BenchRun): Map<string, number> {
  const { startedAt, durationMs, cost } = serial.results;
  const end = Date.parse(startedAt) + durationMs - (cost?.tearDownMs ?? 0);
  // A second try replaces the first, so that a retry does not flatter the overlapped run.
  return new Map(
    beginnings(serial).map(({ scenario, at }, index, all) => [scenario, (all[index + 1]?.at ?? end) - at]),
  );
}

/** Where a run's time went: first all the scenarios that overlap, then each that needs the cluster, up to the next. */
export function profileOf(run: BenchRun, scenarios: Scenario[]): string {
  const { startedAt, cost } = run.results;
  const alone = timesAlone(run);
  const serial = scenarios
    .filter(({ id, traits: { exclusive } }) => alone.has(id) && (exclusive === 'cluster' || exclusive === 'last'))
    .map(({ id, title }) => ({ title, ms: alone.get(id) ?? 0 }));
  const firstSerial = beginnings(run).find(({ scenario }) =>
    scenarios.some(({ id, traits }) => id === scenario && traits.exclusive === 'cluster'),
  );
  const overlappedMs = (firstSerial?.at ?? NaN) - Date.parse(startedAt) - (cost?.setUpMs ?? 0);
  return [{ title: 'all that overlap', ms: overlappedMs }, ...serial]
    .map(({ title, ms }) => `${title} ${formatSeconds(ms)}`)
    .join('; ');
}
