import type { FlakeSummary, Group, TestSummary } from '../../flakes/summary.js';
import { formatSeconds } from '../../history/duration.js';
import { verdicts } from '../../history/results.js';
import { type Html, html } from '../html.js';
import { badge, formatPage } from '../page.js';
import { glyphs } from '../terminal-text.js';
import { plural } from '../wording.js';
import { describeRun, grid, intervalBar, sparkline } from './charts.js';
import { script, style } from './dashboard-assets.js';
import type { Lead } from './lead.js';
import * as words from './words.js';

const mostTests = 1000;
const mostCauses = 10;

export function formatDashboard(summary: FlakeSummary, lead?: Lead): string {
  const title = lead?.title ?? 'Flake rates';
  const tests = summary.tests.slice(0, mostTests);
  const notes = [...words.leftOutLines(summary), ...summary.notes];
  if (summary.tests.length > mostTests)
    notes.push(`Only the worst ${mostTests} rows are shown; --json gives them all.`);
  const key = verdicts.map(
    (verdict) =>
      html`<span class="grid"><i class="${verdict}">${verdict !== 'pass' && glyphs[verdict]}</i>${verdict}</span>`,
  );
  const body = html`<h1>${title}</h1>
    <p>${words.headline(summary)}</p>
    ${lead && html`<section class="card lead">${lead.sections.map(({ heading, items }) => [html`<h2>${heading}</h2>`, list(items)])}</section>`}
    ${notes.length > 0 && html`<section class="card" id="notes">${list(notes)}</section>`}
    <div class="controls">
      <input id="search" type="search" placeholder="Filter tests" aria-label="Filter tests" />
      <label><input id="attention" type="checkbox" /> Only those that need attention</label>
      <div class="legend">${key}</div>
    </div>
    <p id="no-match" hidden>No test matches.</p>
    ${summary.groups.map((group) => groupSection(group, tests))}
    <p class="muted">${words.rateLegend}</p>`;
  return formatPage({ title: `${title} · podlife`, body, style, script });
}

function list(items: string[]): Html {
  return html`<ul>
    ${items.map((item) => html`<li>${item}</li>`)}
  </ul>`;
}

function groupSection(group: Group, tests: TestSummary[]): Html {
  const { name, runCount, from, latestRuns } = group;
  const to = latestRuns.at(-1)?.startedAt ?? from;
  const runs = latestRuns.map(
    (run) => `${describeRun(run)}: ${run.path}${run.shards ? ` (${run.shards} shards)` : ''}`,
  );
  return html`<section class="group">
    ${name !== undefined && html`<h2>${name}</h2>`}
    <details class="muted">
      <summary>${plural(runCount, 'run')}, from ${words.formatTime(from)} to ${words.formatTime(to)}</summary>
      ${list(runs)}
    </details>
    <div class="card scroll">
      <table class="tests">
        <thead>
          <tr>
            <th>Test</th>
            <th>State</th>
            <th>Failed</th>
            <th>Rate (95%)</th>
            <th>Trend</th>
            <th>${runCount > latestRuns.length ? `Latest ${latestRuns.length} runs` : 'Runs'}, oldest first</th>
          </tr>
        </thead>
        ${tests.filter((test) => test.group === name).map((test) => testRows(test, group))}
      </table>
    </div>
  </section>`;
}

function testRows(test: TestSummary, group: Group): Html {
  const note = (text: string, tone = ''): Html | false =>
    text !== '' && html`<span class="note ${tone}">${text}</span>`;
  const moved = test.change === 'regressed' || test.change === 'improved';
  return html`<tbody class="test ${words.needsAttention(test) && 'attention'}">
    <tr>
      <th class="name" scope="row">
        <button aria-expanded="false"><code>${test.id}</code></button>
        ${moved && note(words.formatChange(test), test.change === 'regressed' ? 'fail' : 'pass')}
        ${words.driftsOf(test).map((drift) => note(drift, 'inconclusive'))}
      </th>
      <td>${badge(words.tones[test.state], test.state)}</td>
      <td>${test.failures}/${test.runs}${note(words.formatApart(test))}</td>
      <td>${words.formatRate(test)}${intervalBar(test)}</td>
      <td>${sparkline(test.trend, 'Failure rate over time', 0.25)}</td>
      <td>${grid(test.latest, group.latestRuns)}</td>
    </tr>
    <tr class="detail" hidden>
      <td colspan="6">${detail(test)}</td>
    </tr>
  </tbody>`;
}

function detail(test: TestSummary): Html {
  const { state, since, causes, change, suite } = test;
  const causeItems = causes
    .slice(0, mostCauses)
    .map(
      ({ cause, count, example, examplePath }) =>
        html`<li>${count}× <code>${cause}</code><span class="note">In ${examplePath}: ${example}</span></li>`,
    );
  const timings = words.timingsOf(test).map(
    ({ name, medianMs, p95Ms, count, trend }) =>
      html`<tr>
        <td>${name}</td>
        <td>${formatSeconds(medianMs)}</td>
        <td>${formatSeconds(p95Ms)}</td>
        <td>${count}</td>
        <td>${sparkline(trend, `Median ${name} over time`, 1000)}</td>
      </tr>`,
  );
  return html`${suite !== undefined && html`<p>From ${suite}.</p>`}
  ${since ? html`<p>It has been ${state} since ${describeRun(since)}: <code>${since.path}</code></p>` : html`<p>No attempt passed or failed.</p>`}
  ${change && html`<p>Against the baseline: ${words.formatChange(test)}.</p>`}
  ${
    causes.length > 0 &&
    html`<ul>
      ${causeItems}
    </ul>`
  }
  ${causes.length > mostCauses && html`<p>And ${plural(causes.length - mostCauses, 'rarer cause')}.</p>`}
  ${
    timings.length > 0 &&
    html`<table>
      <thead>
        <tr>
          <th>Time</th>
          <th>Median</th>
          <th>95th percentile</th>
          <th>Values</th>
          <th>Trend</th>
        </tr>
      </thead>
      ${timings}
    </table>`
  }`;
}
