/** What comes first: whether the run passed, and the name of each check that did not. */
import type { RunChanges, VerdictChange } from '../../flakes/changes.js';
import type { CheckResult, Results, Verdict } from '../../history/results.js';
import { workloadRows } from '../flaws.js';
import { type Content, type Html, html } from '../html.js';
import { outcomeOf } from '../outcome.js';
import { badge } from '../page.js';
import { firstLine, glyphs } from '../terminal-text.js';
import { costOfBreakdown, countVerdicts, knownMeaning, messageWithRate, needingAttention } from '../wording.js';
import { checkHref } from './links.js';

/** More than this would not fit on one screen with a line each. */
const mostTold = 14;

export function glance(results: Results, changes?: RunChanges): Html {
  const { tone, word, why } = outcomeOf(results, changes);
  // Those of a user's workloads have a table of their own.
  const tabled = new Set(workloadRows(results).flatMap(({ checks }) => [...checks.values()]));
  const others = results.checks.filter((check) => !tabled.has(check));
  const attention = needingAttention(others);
  const known = others.filter(({ verdict }) => verdict === 'known');
  const cost = costOfBreakdown(results);
  return html`<section class="card notice glance ${tone}" aria-label="Outcome">
    <h2><span aria-hidden="true">${glyphs[tone]}</span> ${word}. ${why}</h2>
    ${cost && html`<p>${cost}</p>`}
    <p class="verdicts counts">${countVerdicts(results.checks).map(({ verdict, words }) => badge(verdict, words))}</p>
    ${changes && sinceBaseline(changes)} ${changes && attention.length > 0 && html`<h3>Needing attention</h3>`}
    ${named(attention, attention.length <= mostTold)}
    ${
      known.length > 0 &&
      html`<h3>Known issues</h3>
        <p class="muted">${knownMeaning}</p>
        ${named(known, attention.length + known.length <= mostTold)}`
    }
  </section>`;
}

function sinceBaseline({ cluster, verdicts, unchanged }: RunChanges): Html {
  const differences = cluster.map(({ what, before, after }) => `${what} ${before} → ${after}`);
  const item = ({ id, before, after, message }: VerdictChange): Html => {
    const gist = html`<span class="muted">${after !== 'pass' && firstLine(message)}</span>`;
    return namedItem(id, after, html`<span><strong>${before} → ${after}</strong> ${gist}</span>`);
  };
  return html`<h3>Against the baseline</h3>
    <p class="muted">
      ${differences.join(' · ') || 'No difference between the clusters was recorded'}. Verdicts: ${verdicts.length}
      changed, ${unchanged} unchanged.
    </p>
    ${
      verdicts.length > 0 &&
      html`<ul class="named told">
        ${verdicts.map(item)}
      </ul>`
    }`;
}

function named(checks: CheckResult[], told: boolean): Content {
  const item = (check: CheckResult): Html => {
    const { id, verdict, knownIssue } = check;
    const gist = verdict === 'known' && knownIssue ? knownIssue.reason : messageWithRate(check);
    return namedItem(id, verdict, told && html`<span class="muted">${firstLine(gist).replace(/:$/, '.')}</span>`);
  };
  return (
    checks.length > 0 &&
    html`<ul class="named ${told && 'told'}">
      ${checks.map(item)}
    </ul>`
  );
}

function namedItem(id: string, verdict: Verdict, gist: Content): Html {
  return html`<li class="${verdict}">
    <span class="glyph" role="img" aria-label="${verdict}">${glyphs[verdict]}</span>
    <a href="${checkHref(id)}"><code>${id}</code></a>
    ${gist}
  </li>`;
}
