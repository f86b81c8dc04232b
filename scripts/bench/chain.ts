import { join } from 'node:path';
import { sum } from 'd3-array';
import { readRecord } from '../../helpers/history/record-file.js';
import type { Results } from '../../helpers/history/results.js';
import { RunFolder } from '../../helpers/run/run-folder.js';
import type { Scenario } from '../../helpers/scenario/scenario.js';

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

/** What each scenario takes with nothing beside it, clean-up included, from a run with `--concurrency 1`. */
export function timesAlone(serial: BenchRun): Map<string, number> {
  const { startedAt, durationMs, cost } = serial.results;
  const end = Date.parse(startedAt) + durationMs - (cost?.tearDownMs ?? 0);
  // A second try replaces the first, so that a retry does not flatter the overlapped run.
  return new Map(
    beginnings(serial).map(({ scenario, at }, index, all) => [scenario, (all[index + 1]?.at ?? end) - at]),
  );
}

/**
 * The longest chain of scenarios that cannot overlap, as a run placed them: on one worker, its longest sharing scenario
 * and those that need the node, and then all that need the cluster. Each counts for its time alone.
 */
export function longestChainMs(overlapped: BenchRun, alone: Map<string, number>, scenarios: Scenario[]): number {
  const placed = new Map(beginnings(overlapped).map(({ scenario, node }) => [scenario, node]));
  const times = (wanted: (scenario: Scenario) => boolean): number[] =>
    scenarios.filter(wanted).map(({ id }) => alone.get(id) ?? 0);
  const onNodes = [...new Set(placed.values())].map((node) => {
    const here = (exclusive?: string): number[] =>
      times(({ id, traits }) => placed.get(id) === node && traits.exclusive === exclusive);
    return Math.max(0, ...here(undefined)) + sum(here('node'));
  });
  return (
    Math.max(...onNodes) + sum(times(({ traits }) => traits.exclusive === 'cluster' || traits.exclusive === 'last'))
  );
}
