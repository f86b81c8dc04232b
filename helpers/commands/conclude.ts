import { appendFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { compareRuns } from '../flakes/changes.js';
import type { Results } from '../history/results.js';
import { formatChanges } from '../report/changes.js';
import { formatJobSummary } from '../report/job-summary.js';
import { formatSummary } from '../report/summary.js';
import { printable } from '../report/terminal-text.js';
import { exitCodeOf } from '../scenario/outcome.js';
import { cannotWrite, messageOf } from '../support/exit.js';
import { makeFolder } from '../support/make-folder.js';

/** Refuses a file that cannot be written before the run, and not after it. */
export function prepareJobSummary(file: string | undefined): void {
  if (file !== undefined) append(file, '');
}

/** Prints the summary and what changed since the baseline, and appends both to `jobSummary`. Gives the exit code. */
export function conclude(
  results: Results,
  folder: string,
  baseline?: Results[],
  print = console.log,
  jobSummary?: string,
): number {
  const changes = baseline && compareRuns(baseline, results);
  print(`\n${formatSummary(results, folder)}`);
  if (changes) print(`\n${formatChanges(changes)}`);
  try {
    if (jobSummary !== undefined) append(jobSummary, formatJobSummary(results, folder, changes));
  } catch (error) {
    // The exit code speaks of the cluster, and the run folder has all that the summary would.
    print(`\n${printable(messageOf(error))}`);
  }
  return exitCodeOf(results, changes?.regressed);
}

function append(file: string, text: string): void {
  try {
    makeFolder(dirname(file));
    appendFileSync(file, text);
  } catch (error) {
    throw cannotWrite(file, error);
  }
}
