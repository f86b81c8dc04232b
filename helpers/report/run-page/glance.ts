/** What comes first: whether the run passed, and the name of each check that did not. */
import type { CheckResult, Results, Verdict } from '../../history/results.js';
import { type Content, type Html, html } from '../html.js';
import { outcomeOf } from '../outcome.js';
import { badge } from '../page.js';
import { firstLine, glyphs } from '../terminal-text.js';
import { attentionVerdicts, countVerdicts, knownMeaning, messageWithRate, worstFirst } from '../wording.js';
import { checkHref } from './links.js';

/** More than this would not fit on one screen with a line each. */
const mostTold = 14;

export function glance(results: Results): Html {
  const { tone, word, why } = outcomeOf(results);
  const having = (...wanted: Verdict[]): CheckResult[] =>
    worstFirst(results.checks).filter(({ verdict }) => wanted.includes(verdict));
  const [attention, known] = [having(...attentionVerdicts), having('known')];
  return html`<section class="card notice glance ${tone}" aria-label="Outcome">
    <h2><span aria-hidden="true">${glyphs[tone]}</span> ${word}. ${why}</h2>
    <p class="verdicts counts">
      ${countVerdicts(results.checks).map(({ verdict, count }) => badge(verdict, `${count} ${verdict}`))}
    </p>
    ${named(attention, attention.length <= mostTold)}
    ${
      known.length > 0 &&
      html`<h3>Known issues</h3>
        <p class="muted">${knownMeaning}</p>
        ${named(known, attention.length + known.length <= mostTold)}`
    }
  </section>`;
}

function named(checks: CheckResult[], told: boolean): Content {
  const item = (check: CheckResult): Html => {
    const { id, verdict, knownIssue } = check;
    const gist = verdict === 'known' && knownIssue ? knownIssue.reason : messageWithRate(check);
    return html`<li class="${verdict}">
      <span class="glyph" role="img" aria-label="${verdict}">${glyphs[verdict]}</span>
      <a href="${checkHref(id)}"><code>${id}</code></a>
      ${told && html`<span class="muted">${firstLine(gist).replace(/:$/, '.')}</span>`}
    </li>`;
  };
  return (
    checks.length > 0 &&
    html`<ul class="named ${told && 'told'}">
      ${checks.map(item)}
    </ul>`
  );
}
