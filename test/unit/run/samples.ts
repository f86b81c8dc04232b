import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { conclude } from '../../../helpers/commands/conclude.js';
import { SavedRun } from '../../../helpers/commands/saved-run.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { selectWhere } from '../../../helpers/scenario/select.js';
import { loadCatalogue } from '../../../suites/catalogue.js';
import { root, temporaryFolder } from '../../support/cli.js';

/** A real run in each record format. */
export const formatSamples = ['format-1', 'format-2'];

export const sample = (name) => join(root, 'test/samples', name);
export const verdictsOf = ({ checks }) => Object.fromEntries(checks.map(({ id, verdict }) => [id, verdict]));

export function copyOf(name) {
  const folder = temporaryFolder();
  cpSync(sample(name), folder, { recursive: true });
  return folder;
}

/** What `podlife judge` does, without the seconds that a process takes to start. */
export async function judge(folder, { scenarios = [], baseline = undefined, strict = false, alsoChecks = [] } = {}) {
  const saved = readResults(folder);
  const run = new SavedRun(folder, { ...saved, judging: { ...saved.judging, strict } }, baseline);
  await run.start(
    selectWhere([...(await loadCatalogue()), ...scenarios], (id) => id in verdictsOf(saved) || alsoChecks.includes(id)),
  );
  const results = await run.finish();
  const lines = [];
  const code = conclude(results, folder, baseline, (line) => lines.push(line));
  const check = (id) => results.checks.find((each) => each.id === id);
  return { results, code, check, printed: lines.join('\n'), verdicts: verdictsOf(results) };
}
