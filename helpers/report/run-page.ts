import type { RunChanges } from '../flakes/changes.js';
import type { Results } from '../history/results.js';
import { html } from './html.js';
import { outcomeOf } from './outcome.js';
import { formatPage } from './page.js';
import { checkEntry } from './run-page/checks.js';
import { filters } from './run-page/filters.js';
import { overview } from './run-page/overview.js';
import { type RecordSource, chooseRecords, timelinesSection } from './run-page/records.js';
import { runPageScript } from './run-page/script.js';
import { runPageStyle } from './run-page/style.js';
import { timelineDefinitions, timelineStyle } from './timeline/symbols.js';
import { countVerdicts, releaseOf, worstFirst } from './wording.js';

/** The text of report.html. `recordOf` takes a path relative to the run folder, and is asked only for what is drawn. */
export function formatRunPage(results: Results, recordOf: RecordSource, changes?: RunChanges): string {
  const checks = worstFirst(results.checks);
  const records = chooseRecords(checks);
  const counts = countVerdicts(checks).map(({ verdict, count }) => `${count} ${verdict}`);
  return formatPage({
    title: `${outcomeOf(results, changes).word}: podlife on ${releaseOf(results)}, ${counts.join(', ') || 'no checks'}`,
    style: runPageStyle + timelineStyle,
    script: runPageScript,
    body: html`${timelineDefinitions} ${overview(results, changes)}
      <section id="checks">
        <div class="bar">
          <h2>Checks</h2>
          ${filters(checks)}
        </div>
        ${checks.map((check) => checkEntry(check, records, recordOf))}
      </section>
      ${records.drawn.size > 0 && timelinesSection(records, recordOf)}`,
  });
}
