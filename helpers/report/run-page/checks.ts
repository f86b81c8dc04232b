import type { Attempt, CheckResult } from '../../history/results.js';
import { formatSeconds } from '../../support/duration.js';
import { type Content, type Html, html, messageList, table, webLink } from '../html.js';
import { badge } from '../page.js';
import { firstLine } from '../terminal-text.js';
import {
  attemptName,
  attentionVerdicts,
  brokenVerdicts,
  messageWithRate,
  partsOfFix,
  plural,
  representativeAttempt,
} from '../wording.js';
import { checkHref, fileLink, filterKey } from './links.js';
import { type ChosenRecords, type RecordSource, timelineId, timelineOfAttempt } from './records.js';

/**
 * A check that needs attention starts open, if it `mayOpen`.
 * Such a check, or a known one, shows its representative attempt's timeline.
 * The id is on the body, since a browser then opens the entry for a link to it, even without scripts.
 */
export function checkEntry(check: CheckResult, records: ChosenRecords, recordOf: RecordSource, mayOpen: boolean): Html {
  const { id, verdict, guarantee, consequence, fixedIn, knownIssue, again, attempts, notChecked = [] } = check;
  const attention = attentionVerdicts.includes(verdict) && !check.lostToBreakdown;
  const broken = brokenVerdicts.includes(verdict);
  const attempt = representativeAttempt(check);
  const gaps = notChecked.length > 0 && `${plural(notChecked.length, 'part')} not checked`;
  const line = (term: string, value: Content): Content =>
    value &&
    html`<dt>${term}</dt>
      <dd>${value}</dd>`;
  return html`<details class="check ${verdict}" data-keys="${filterKey(check)}" ${attention && mayOpen && 'open'}>
    <summary>
      <span>${badge(verdict)}</span>
      <code>${id}</code>
      <span
        >${verdict === 'skipped' ? firstLine(check.message) : guarantee}
        ${gaps && html`<strong class="not-checked">${gaps}</strong>`}</span
      >
      <span class="muted">${formatSeconds(check.durationMs)}</span>
    </summary>
    <div class="body" id="${id}">
      <dl>
        ${line('Promised', verdict === 'skipped' && guarantee)}
        ${line(verdict === 'skipped' ? 'Skipped' : 'Seen', check.message && message(messageWithRate(check)))}
        ${line('Not checked', gaps && messageList(notChecked))} ${line('Why it matters', broken && consequence)}
        ${line('Upstream', fixedIn && upstream(fixedIn))}
        ${line('Known issue', knownIssue && html`${knownIssue.reason} ${knownIssue.link && webLink(knownIssue.link)}`)}
        ${line('Again', again && html`<code class="command">${again}</code> <button class="copy" type="button" aria-live="polite" hidden>Copy</button>`)}
        ${line('Scenario', html`${check.scenario}${attempt?.node && `, on ${attempt.node}`} ${attempt && links(id, attempt, records)}`)}
        ${line('Link', html`<a href="${checkHref(id)}">#${id}</a>`)}
      </dl>
      ${(attention || broken) && attempt?.record && timelineOfAttempt(id, attempt, recordOf)}
      ${attempts.length > 1 && attemptTable(check, records)}
    </div>
  </details>`;
}

function attemptTable({ id, attempts }: CheckResult, records: ChosenRecords): Html {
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
        links(id, attempt, records),
      ]),
    )}
  </details>`;
}

function upstream(fixedIn: string): Html {
  const { lead, fix } = partsOfFix(fixedIn);
  return html`${lead}${fix && html`<a href="${fix.url}" rel="noreferrer">${fix.name}</a>`}`;
}

function links(id: string, attempt: Attempt, { drawn }: ChosenRecords): Html {
  const { record, evidence, draft } = attempt;
  const timeline = timelineId(id, attempt);
  return html`<span class="links">
    ${drawn.has(timeline) && html`<a href="#${timeline}">timeline</a>`} ${record && fileLink(record, 'record')}
    ${evidence && fileLink(evidence, 'evidence')} ${draft && fileLink(draft, 'draft')}
  </span>`;
}

function message(text: string): Html {
  return html`<span class="message">${text}</span>`;
}
