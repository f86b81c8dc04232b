import { compareRuns } from '../flakes/changes.js';
import { exitCode } from '../history/exit.js';
import type { Results } from '../history/results.js';
import { formatChanges } from '../report/changes.js';
import { formatSummary } from '../report/summary.js';
import { exitCodeOf } from '../scenario/outcome.js';

/** Prints the summary, and what changed since the baseline. Gives the exit code. */
export function conclude(results: Results, folder: string, baseline?: Results[], print = console.log): number {
  const changes = baseline && compareRuns(baseline, results);
  print(`\n${formatSummary(results, folder)}`);
  if (changes) print(`\n${formatChanges(changes)}`);
  return changes?.regressed && !results.interrupted ? exitCode.failed : exitCodeOf(results);
}
