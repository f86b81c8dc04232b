import type { Cause } from '../../flakes/causes.js';
import type { Group } from '../../flakes/summary.js';
import { type TestSummary, leadingChange } from '../../flakes/test-summary.js';
import { formatSeconds } from '../../support/duration.js';
import { type Content, type Html, html, list, table } from '../html.js';
import { badge } from '../page.js';
import { plural } from '../wording.js';
import { grid, intervalBar, sparkline } from './charts.js';
import type { Sources } from './sources.js';
import * as words from './words.js';

const mostCauses = 10;

/** One test: a row for each group that ran it, and what opens under them. */
export function testRows(id: string, own: TestSummary[], groups: Group[], sources: Sources): Html {
  const opener = html`<button class="opener" aria-expanded="false"><code>${id}</code></button>`;
  const rows = groups.flatMap((group) => {
    const test = own.find((each) => each.group === group.name);
    return test ? [{ test, group }] : [];
  });
  const split = own.some(({ group }) => group !== undefined);
  return html`<tbody class="test" id="test-${id}">
    ${
      split &&
      html`<tr class="title">
        <th colspan="6" scope="rowgroup">${opener}</th>
      </tr>`
    }
    ${rows.map(({ test, group }) => rateRow(test, group.name ?? opener, grid(test, group.latestRuns, sources)))}
    <tr class="detail" hidden>
      <td colspan="6">${rows.map(({ test }) => detail(test, sources))}</td>
    </tr>
  </tbody>`;
}

function rateRow(test: TestSummary, name: Content, runs: Html): Html {
  const moved = test.change === 'regressed' || test.change === 'improved';
  return html`<tr class="rate ${words.needsAttention(test) && 'attention'}" data-words="${searchWords(test)}">
    <th class="name" scope="row">
      ${name} ${moved && note(words.formatChange(test), test.change === 'regressed' ? 'fail' : 'pass')}
      ${note(words.formatMending(test))} ${note(words.formatLapse(test), test.lapse?.outcomes[0])}
      ${words.stepsOf(test).map((step) => note(step, 'inconclusive'))}
    </th>
    <td>
      ${badge(words.toneOf(test), words.standingOf(test))}${note(words.formatVerdictChange(test), leadingChange(test)?.after)}
    </td>
    <td>${test.failures}/${test.runs}${note(words.formatApart(test))}</td>
    <td>${words.formatRate(test)}${intervalBar(test)}</td>
    <td class="trend">${sparkline(test.trend, 'Failure rate over time', 0.25)}</td>
    <td class="runs">${runs}</td>
  </tr>`;
}

/** The search also reads the messages in the row's cells. */
function searchWords(test: TestSummary): string {
  const causes = test.causes.slice(0, mostCauses).map(({ cause }) => cause);
  return [test.id, test.group, words.standingOf(test), ...causes].join(' ');
}

function note(text: string, tone = ''): Html | false {
  return text !== '' && html`<span class="note ${tone}">${text}</span>`;
}

function detail(test: TestSummary, sources: Sources): Html {
  const { group, suite, change } = test;
  const timings = words
    .timingsOf(test)
    .map(({ name, medianMs, p95Ms, count, trend }) => [
      name,
      formatSeconds(medianMs),
      formatSeconds(p95Ms),
      count,
      sparkline(trend, `Median ${name} over time`, 1000),
    ]);
  return html`${group !== undefined && html`<h3>${group}</h3>`} ${suite !== undefined && html`<p>From ${suite}.</p>`}
  ${sinceWhen(test, sources)} ${change && html`<p>Against the baseline: ${words.formatChange(test)}.</p>`}
  ${causeList(test, sources)}
  ${timings.length > 0 && table(['Time', 'Median', '95th percentile', 'Values', 'Trend'], timings)}`;
}

function sinceWhen(test: TestSummary, sources: Sources): Html {
  const { since, saidThen, state, lapse } = test;
  if (test.spell?.mended || test.spell?.knownOn)
    return html`<div class="since"><p>It was ${words.formatMending(test)}.</p></div>`;
  if (!since || !saidThen) return html`<p>No attempt passed or failed.</p>`;
  const verb = lapse?.stoppedPassing ? 'stopped passing on' : `has been ${state} since`;
  return html`<div class="since">
    <p>It ${verb} ${words.formatRun(since)}: ${runLink(saidThen.path, test, sources)}</p>
    ${saidThen.message !== undefined && html`<pre>${saidThen.message}</pre>`}
  </div>`;
}

function causeList(test: TestSummary, sources: Sources): Html | false {
  const { causes } = test;
  const item = ({ cause, count, example, examplePath }: Cause): Html => {
    const link = runLink(examplePath, test, sources);
    return html`${count}× <code>${cause}</code><span class="note">For example, in ${link}: ${example}</span>`;
  };
  return (
    causes.length > 0 &&
    html`<p>Causes, over the whole history:</p>
      ${list(causes.slice(0, mostCauses).map(item))}
      ${causes.length > mostCauses && html`<p>And ${plural(causes.length - mostCauses, 'rarer cause')}.</p>`}`
  );
}

function runLink(path: string, test: TestSummary, sources: Sources): Html {
  const link = sources.linkTo(path, test);
  return link ? html`<a href="${link}"><code>${path}</code></a>` : html`<code>${path}</code>`;
}
