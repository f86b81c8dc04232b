import { formatSeconds } from '../../history/duration.js';
import type { Attempt, CheckResult } from '../../history/results.js';
import { type Content, type Html, html, table, webLink } from '../html.js';
import { badge } from '../page.js';
import { firstLine } from '../terminal-text.js';
import {
  attemptName,
  attentionVerdicts,
  countNotChecked,
  messageWithRate,
  plural,
  tellingAttempt,
} from '../wording.js';
import { type ChosenRecords, type RecordSource, fileLink, filterKey, timelineId, timelineOf } from './records.js';

/** A check that needs attention starts open, and shows its own measures on the timeline of the attempt it tells of. */
export function checkEntry(check: CheckResult, records: ChosenRecords, recordOf: RecordSource): Html {
  const { id, verdict, guarantee, consequence, fixedIn, knownIssue, again, attempts, notChecked = [] } = check;
  const attention = attentionVerdicts.includes(verdict);
  const broken = ['fail', 'flaky', 'known'].includes(verdict);
  const attempt = tellingAttempt(check);
  const gaps = countNotChecked(check);
  const line = (term: string, value: Content): Content =>
    value &&
    html`<dt>${term}</dt>
      <dd>${value}</dd>`;
  return html`<details class="check ${verdict}" data-keys="${filterKey(check)}" ${attention && 'open'}>
    <summary>
      <span>${badge(verdict)}</span>
      <code>${id}</code>
      <span
        >${verdict === 'skipped' ? firstLine(check.message) : guarantee}
        ${gaps && html`<strong class="not-checked">${gaps}</strong>`}</span
      >
      <span class="muted">${formatSeconds(check.durationMs)}</span>
    </summary>
    <div class="body">
      <dl>
        ${line('Promised', verdict === 'skipped' && guarantee)}
        ${line(verdict === 'skipped' ? 'Skipped' : 'Seen', check.message && message(messageWithRate(check)))}
        ${line('Not checked', gaps && list(notChecked))} ${line('Why it matters', broken && consequence)}
        ${line('Upstream', fixedIn)}
        ${line('Known issue', knownIssue && html`${knownIssue.reason} ${knownIssue.link && webLink(knownIssue.link)}`)}
        ${line('Again', again && html`<code class="command">${again}</code>`)}
        ${line('Scenario', html`${check.scenario}${attempt?.node && `, on ${attempt.node}`} ${attempt && links(attempt, records)}`)}
      </dl>
      ${attention && attempt?.record && timelineOf(attempt.record, attempt.measures, recordOf)}
      ${attempts.length > 1 && attemptTable(attempts, records)}
    </div>
  </details>`;
}

function attemptTable(attempts: Attempt[], records: ChosenRecords): Html {
  return html`<details class="attempts">
    <summary>${plural(attempts.length, 'attempt')}</summary>
    ${table(
      ['Attempt', 'Verdict', 'Node', 'Time', 'Message', 'Files'],
      attempts.map((attempt) => [
        attemptName(attempt),
        badge(attempt.verdict),
        attempt.node,
        formatSeconds(attempt.durationMs),
        message(attempt.message),
        links(attempt, records),
      ]),
    )}
  </details>`;
}

function links({ record, evidence, draft }: Attempt, { drawn }: ChosenRecords): Html {
  return html`<span class="links">
    ${record && drawn.has(record) && html`<a href="#${timelineId(record)}">timeline</a>`}
    ${record && fileLink(record, 'record')} ${evidence && fileLink(evidence, 'evidence')}
    ${draft && fileLink(draft, 'draft')}
  </span>`;
}

function list(items: string[]): Html {
  return html`<ul>
    ${items.map((item) => html`<li class="message">${item}</li>`)}
  </ul>`;
}

function message(text: string): Html {
  return html`<span class="message">${text}</span>`;
}
