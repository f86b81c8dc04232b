import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compareRuns } from '../flakes/changes.js';
import { replaceFile, writeResults } from '../history/results-file.js';
import type { Results } from '../history/results.js';
import { readOutline } from '../model/outline.js';
import { makeFolder } from '../support/make-folder.js';
import { workloadRows } from './flaws.js';
import { formatJUnit } from './junit.js';
import { formatMetrics } from './metrics.js';
import { formatRunPage } from './run-page.js';
import type { RecordSource } from './run-page/records.js';
import { formatSarif } from './sarif.js';

/** Writes results.json, junit.xml, metrics.prom and report.html into the run folder, and results.sarif for a user's workloads. */
export function writeReports(folder: string, results: Results, baseline?: Results[]): void {
  makeFolder(folder);
  writeResults(folder, results);
  replaceFile(join(folder, 'junit.xml'), formatJUnit(results));
  replaceFile(join(folder, 'metrics.prom'), formatMetrics(results));
  if (workloadRows(results).length > 0) replaceFile(join(folder, 'results.sarif'), formatSarif(results));
  const recordOf: RecordSource = (path) => {
    const file = join(folder, path);
    return existsSync(file) ? readOutline(file) : undefined;
  };
  const page = formatRunPage(results, recordOf, baseline && compareRuns(baseline, results));
  replaceFile(join(folder, 'report.html'), page);
}
