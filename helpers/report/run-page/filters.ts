import type { CheckResult } from '../../history/results.js';
import { type Html, html } from '../html.js';
import { areaOf, countVerdicts, plural } from '../wording.js';

/** Hidden until the script runs: CI servers often serve a report with scripts turned off. */
export function filters(checks: CheckResult[]): Html {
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
    <span class="muted" role="status"
      ><span id="shown">${checks.length}</span> of ${plural(checks.length, 'check')}</span
    >
  </form>`;
}

/** An element's `data-keys` holds a `verdict:area` for each check that it belongs to. */
export const filterScript = `
const [form, area, verdict, shown] = ['filters', 'area', 'verdict', 'shown'].map((id) => document.getElementById(id));
function matches(key) {
  const [itsVerdict, itsArea] = key.split(':');
  return ['', itsVerdict].includes(verdict.value) && ['', itsArea].includes(area.value);
}
form.addEventListener('change', () => {
  for (const item of document.querySelectorAll('[data-keys]')) item.hidden = !item.dataset.keys.split(' ').some(matches);
  for (const group of document.querySelectorAll('[data-group]')) {
    group.hidden = !group.querySelector('[data-keys]:not([hidden])');
  }
  shown.textContent = document.querySelectorAll('.check:not([hidden])').length;
});
form.hidden = false;
`;
