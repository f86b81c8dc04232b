import { group } from 'd3-array';
import type { FlakeSummary, Group } from '../../flakes/summary.js';
import { mostLatestRuns } from '../../flakes/test-summary.js';
import type { RunSummary } from '../../flakes/timeline.js';
import { verdicts } from '../../history/results.js';
import { type Html, html, list } from '../html.js';
import { formatPage } from '../page.js';
import { plural } from '../wording.js';
import { script } from './dashboard-script.js';
import { style } from './dashboard-style.js';
import { type HeadlineSection, type Lead, headlinesOf } from './headlines.js';
import { Sources } from './sources.js';
import { testRows } from './test-rows.js';
import * as words from './words.js';

const mostRows = 1000;
/** More would push the next section off the first screen. */
const mostOpenHeadlines = 10;

/** `file` is where the page will be saved, for its links to the runs' reports. */
export function formatDashboard(summary: FlakeSummary, lead?: Lead, file?: string): string {
  const title = lead?.title ?? 'Flake rates';
  const tests = group(summary.tests.slice(0, mostRows), ({ id }) => id);
  const notes = [...words.leftOutLines(summary), ...summary.notes];
  if (summary.tests.length > mostRows) notes.push(`Only the worst ${mostRows} rows are shown; --json gives them all.`);
  const sections = headlinesOf(summary).map((section) => headlineSection(section, (id) => tests.has(id)));
  const sources = new Sources(file);
  const rows = [...tests].map(([id, own]) => testRows(id, own, summary.groups, sources));
  const runs = summary.groups.map(({ name = '', latestRuns }) => [name, addressesOf(latestRuns)]);
  const cut = summary.groups.some(({ runCount }) => runCount > mostLatestRuns);

  const body = html`<h1>${title}</h1>
    <p>${words.headline(summary)}</p>
    ${lead && html`<section class="card lead">${lead.sections.map(({ heading, items }) => [html`<h2>${heading}</h2>`, list(items)])}</section>`}
    ${sections.length > 0 && html`<section class="card lead" id="findings">${sections}</section>`}
    ${notes.length > 0 && html`<section class="card" id="notes">${list(notes)}</section>`}
    <div class="controls">
      <input
        id="search"
        type="search"
        autocomplete="off"
        placeholder="Filter by name, state or message"
        aria-label="Filter tests"
      />
      <label><input id="attention" type="checkbox" autocomplete="off" /> Only those that need attention</label>
      <div class="legend">${verdicts.map((verdict) => html`<span><i class="${verdict}"></i>${verdict}</span>`)}</div>
    </div>
    <div class="card">
      <table class="tests" data-sources="${JSON.stringify(sources.list)}" data-runs="${JSON.stringify(runs)}">
        <thead>
          <tr>
            <th>Test</th>
            <th>State</th>
            <th>Failed</th>
            <th>Rate (95%)</th>
            <th>Trend</th>
            <th class="runs">
              ${cut ? `Latest ${mostLatestRuns} runs` : 'Runs'}, oldest first. Choose one for its message.
            </th>
          </tr>
        </thead>
        ${rows}
      </table>
      <p id="no-match" hidden>No test matches.</p>
    </div>
    <template id="chosen-run">${chosenRun}</template>
    ${summary.groups.map(runList)}
    <p class="muted">${words.rateLegend}</p>`;
  return formatPage({ title: `${title} · podlife`, body, style, script });
}

/** What names each run in the page's address. Its start still does so when the page is written again with more runs. */
function addressesOf(runs: RunSummary[]): string[] {
  return runs.map(({ startedAt }, index) => {
    const twins = runs.slice(0, index).filter((other) => other.startedAt === startedAt).length;
    return twins > 0 ? `${startedAt}~${twins}` : startedAt;
  });
}

/** The script fills this, and puts it under the row of the chosen cell. */
const chosenRun = html`<tr class="chosen">
  <td colspan="6">
    <div class="run" aria-live="polite">
      <p class="actions">
        <strong></strong> <a>Open this run's report</a>
        <span>
          <button data-move="ArrowLeft">Older</button> <button data-move="ArrowRight">Newer</button>
          <button data-move="Escape">Close</button>
        </span>
      </p>
      <pre></pre>
      <code class="muted"></code>
    </div>
  </td>
</tr>`;

function headlineSection({ heading, headlines }: HeadlineSection, hasRow: (id: string) => boolean): Html {
  const items = headlines.map(({ id, text, reason }) => {
    const name = id !== undefined && html`<code>${id}</code>`;
    const subject = id !== undefined && hasRow(id) ? html`<a href="#test-${id}">${name}</a>` : name;
    return html`${subject} ${text}${reason !== undefined && html`<span class="note">${words.brief(reason)}</span>`}`;
  });
  const rest = items.slice(mostOpenHeadlines);
  return html`<h2>${heading}</h2>
    ${list(items.slice(0, mostOpenHeadlines))}
    ${
      rest.length > 0 &&
      html`<details data-fold="${heading}">
        <summary>${rest.length} more</summary>
        ${list(rest)}
      </details>`
    }`;
}

function runList({ name, runCount, from, latestRuns }: Group): Html {
  const to = latestRuns.at(-1)?.startedAt ?? from;
  const runs = latestRuns.map(
    (run) => `${words.formatRun(run)}: ${run.path}${run.shards ? ` (${run.shards} shards)` : ''}`,
  );
  const count = plural(runCount, 'run') + (name === undefined ? '' : ` on ${name}`);
  return html`<details class="muted" data-fold="${name ?? 'runs'}">
    <summary>${count}, from ${words.formatTime(from)} to ${words.formatTime(to)}</summary>
    ${list(runs)}
  </details>`;
}
