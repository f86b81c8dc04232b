/** What the owner of an application reads first: each workload against each check, and then what to change. */
import { groups } from 'd3-array';
import type { CheckResult } from '../../history/results.js';
import { describeSource } from '../../rules/application/advice.js';
import { type ShownFlaw, type WorkloadRow, marginOf, checkNameOf, workloadCheckNames } from '../flaws.js';
import { type Content, type Html, html } from '../html.js';
import { badge } from '../page.js';
import { plural, representativeAttempt } from '../wording.js';
import { checkHref } from './links.js';

export function applicationSections(rows: WorkloadRow[], flaws: ShownFlaw[]): Html {
  return html`${grid(rows, flaws)} ${toChange(flaws)} ${notChecked(rows)}`;
}

function grid(rows: WorkloadRow[], flaws: ShownFlaw[]): Html {
  const names = workloadCheckNames.filter((name) => rows.some(({ checks }) => checks.has(name)));
  const cell = (row: WorkloadRow, name: string): Html => {
    const check = row.checks.get(name);
    if (!check) return html`<td class="absent" data-check="${name}"><span class="muted">n/a</span></td>`;
    const index = flaws.findIndex(({ checks }) => checks.includes(check));
    const remark =
      check.verdict === 'pass' && (index >= 0 ? 'with a warning' : name === 'stops-on-term' && marginOf(check)?.words);
    return html`<td data-check="${name}">
      <a
        href="${index >= 0 ? `#flaw-${index + 1}` : checkHref(check.id)}"
        aria-label="${row.title}, ${name}: ${check.verdict}"
        >${badge(check.verdict)}</a
      >${remark && html`<small>${remark}</small>`}
    </td>`;
  };
  // prettier-ignore
  return html`<section id="workloads">
    <h2>Workloads</h2>
    <table class="grid">
      <thead><tr><th scope="col">Workload</th>${names.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr><th scope="row">${row.title}</th>${names.map((name) => cell(row, name))}</tr>`)}</tbody>
    </table>
  </section>`;
}

function toChange(flaws: ShownFlaw[]): Html {
  return html`<section id="flaws">
    <h2>What to change</h2>
    ${flaws.length === 0 ? html`<p class="muted">The checks that reached a verdict found no flaw.</p>` : flaws.map(flawCard)}
  </section>`;
}

function flawCard({ workload, checks, seen, cause, change, source, isWarning }: ShownFlaw, index: number): Html {
  const [first] = checks;
  const line = (term: string, value: Content): Content =>
    value &&
    html`<dt>${term}</dt>
      <dd class="message">${value}</dd>`;
  const unchecked = [...new Set(checks.flatMap((check) => representativeAttempt(check)?.notChecked ?? []))];
  const tone = isWarning ? 'inconclusive' : first.verdict;
  const links = checks.map((check) => html`<a href="${checkHref(check.id)}">${checkNameOf(check)}</a> `);
  return html`<section class="card notice flaw ${tone}" id="flaw-${index + 1}" tabindex="-1">
    <h3>${badge(tone, isWarning ? 'warning' : first.verdict)} ${workload.title}</h3>
    <dl>
      ${line('Change', change && html`<strong>${sentence(change)}</strong>`)}
      ${line('Where', source && html`<code>${describeSource(source)}</code>`)} ${line('Seen', seen)}
      ${line(isWarning ? 'Risk' : 'Likely cause', cause && sentence(cause))}
      ${line('Margin', !isWarning && marginOf(first)?.words)} ${line('Why it matters', !isWarning && first.consequence)}
      ${line('Not checked', !isWarning && unchecked.join('\n'))} ${line('Shown by', links)}
    </dl>
  </section>`;
}

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Each gap once a workload: the checks that reached no verdict, and what a pass does not speak for. */
function notChecked(rows: WorkloadRow[]): Content {
  const gapsOf = (check: CheckResult): string[] =>
    check.verdict === 'skipped' || check.verdict === 'inconclusive' ? [check.message] : (check.notChecked ?? []);
  const entries = rows.flatMap(({ title, checks }) => {
    const all = [...checks.values()];
    const gaps = groups(
      all.flatMap((check) => gapsOf(check).map((gap) => ({ check, gap }))),
      ({ gap }) => gap,
    );
    const items = gaps.map(
      ([gap, alike]) =>
        html`<li class="message">
          <strong>${alike.map(({ check }) => checkNameOf(check)).join(', ')}:</strong> ${gap}
        </li>`,
    );
    const isOpen = all.some(({ verdict }) => verdict === 'inconclusive');
    return gaps.length > 0
      ? html`<details class="card gaps" ${isOpen && 'open'}>
          <summary>${title}: ${plural(gaps.length, 'gap')}</summary>
          <ul>
            ${items}
          </ul>
        </details>`
      : [];
  });
  return (
    entries.length > 0 &&
    html`<section id="not-checked">
      <h2>What was not checked</h2>
      ${entries}
    </section>`
  );
}

export const applicationStyle = `
.grid { background: var(--card); border: 1px solid var(--line); }
.grid :is(th, td) { padding: 8px 10px; }
.grid tbody th { overflow-wrap: anywhere; }
.grid a { text-decoration: none; }
.grid small { display: block; margin-top: 2px; color: var(--muted); }
.flaw h3 { margin-bottom: 8px; overflow-wrap: anywhere; }
.flaw dl { display: grid; grid-template-columns: 120px minmax(0, 1fr); gap: 4px 10px; font-size: 14px; }
.flaw dd a { margin-right: 6px; }
.flaw:target { outline: 2px solid var(--accent); scroll-margin-top: 12px; }
details.gaps { margin: 4px 0; padding: 7px 16px; font-size: 14px; }
details.gaps > summary { color: var(--text); font-size: 14px; overflow-wrap: anywhere; }
.gaps ul { margin: 6px 0; padding-left: 18px; }
@media (max-width: 1000px) {
  .grid, .grid tbody, .grid tr, .grid tbody th { display: block; }
  .grid thead, .grid .absent { display: none; }
  .grid td { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; padding-block: 4px; border: 0; }
  .grid td::before { content: attr(data-check); width: 124px; color: var(--muted); }
  .grid tr + tr { border-top: 1px solid var(--line); }
  .grid tbody th { border: 0; font-size: 15px; }
  .flaw dl { grid-template-columns: minmax(0, 1fr); }
}
`;
