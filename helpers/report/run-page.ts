import type { RunChanges } from '../flakes/changes.js';
import type { CheckResult, Results } from '../history/results.js';
import { flawsOf, workloadRows } from './flaws.js';
import { type Html, html } from './html.js';
import { outcomeOf } from './outcome.js';
import { formatPage } from './page.js';
import { applicationSections, applicationStyle } from './run-page/application.js';
import { checkEntry } from './run-page/checks.js';
import { happenedStyle } from './run-page/happened.js';
import { overview } from './run-page/overview.js';
import { type RecordSource, chooseRecords, timelinesSection } from './run-page/records.js';
import { runPageScript } from './run-page/script.js';
import { runPageStyle } from './run-page/style.js';
import { timelineStyle } from './timeline/style.js';
import { timelineDefinitions } from './timeline/symbols.js';
import { areaOf, countVerdicts, plural, releaseOf, worstFirst } from './wording.js';

/** The text of report.html. `recordOf` takes a path relative to the run folder, and is asked only for what is drawn. */
export function formatRunPage(results: Results, recordOf: RecordSource, changes?: RunChanges): string {
  const checks = worstFirst(results.checks);
  const records = chooseRecords(checks);
  const counts = countVerdicts(checks).map(({ words }) => words);
  const rows = workloadRows(results);
  const application = rows.length > 0 && applicationSections(rows, flawsOf(results));
  return formatPage({
    title: `${outcomeOf(results, changes).word}: podlife on ${releaseOf(results)}, ${counts.join(', ') || 'no checks'}`,
    style: runPageStyle + (results.watch ? happenedStyle : timelineStyle) + (application ? applicationStyle : ''),
    script: runPageScript,
    body: html`${!results.watch && timelineDefinitions} ${overview(results, changes, application)}
      <section id="checks">
        <div class="bar">
          <h2>Checks</h2>
          ${filters(checks)}
        </div>
        ${checks.map((check) => checkEntry(check, records, recordOf, !application))}
      </section>
      ${records.drawn.size > 0 && timelinesSection(records, recordOf)}`,
  });
}

/** Hidden until the script runs: CI servers often serve a report with scripts turned off. */
function filters(checks: CheckResult[]): Html {
  const areas = [...new Set(checks.map(areaOf))].sort();
  return html`<form id="filters" aria-label="Filters" autocomplete="off" hidden>
    <label for="area">Area</label>
    <select id="area">
      <option value="">all</option>
      ${areas.map((area) => html`<option value="${encodeURIComponent(area)}">${area}</option>`)}
    </select>
    <label for="verdict">Verdict</label>
    <select id="verdict">
      <option value="">all</option>
      ${countVerdicts(checks).map(({ verdict }) => html`<option>${verdict}</option>`)}
    </select>
    <button type="reset">Clear filters</button>
    <span class="muted" role="status"
      ><span id="shown">${checks.length}</span> of ${plural(checks.length, 'check')}</span
    >
  </form>`;
}
