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
    <button type="reset">Clear filters</button>
    <span class="muted" role="status"
      ><span id="shown">${checks.length}</span> of ${plural(checks.length, 'check')}</span
    >
  </form>`;
}
