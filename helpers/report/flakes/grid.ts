import { verdictOf } from '../../flakes/state.js';
import type { Cell, TestSummary } from '../../flakes/test-summary.js';
import type { RunSummary } from '../../flakes/timeline.js';
import { type Html, html } from '../html.js';
import { type Sources, anchorOf } from './sources.js';
import { formatCounts, formatRun } from './words.js';

/** A button a run, oldest first. The grid is one stop for Tab, and the arrow keys move within it. */
export function grid(test: TestSummary, runs: RunSummary[], sources: Sources): Html {
  const stop = tabStopOf(test.latest);
  const cells = runs.map((run, index) => {
    const { counts, said } = test.latest[index] ?? {};
    if (!counts || !said) return html`<i></i>`;
    const title = `${formatRun(run)}: ${formatCounts(counts)}`;
    const message = said.message !== undefined && html` data-message="${said.message}"`;
    // prettier-ignore
    return html`<button class="${verdictOf(counts)}" tabindex="${index === stop ? 0 : -1}" title="${title}" data-source="${sources.indexOf(said.path)}"${message}></button>`;
  });
  const label = `Runs of ${test.id}${test.group === undefined ? '' : ` on ${test.group}`}`;
  // prettier-ignore
  return html`<div class="grid" role="toolbar" aria-label="${label}" data-group="${test.group}" data-anchor="${anchorOf(test)}">${cells}</div>`;
}

/** The latest failure, or else the latest run. */
function tabStopOf(cells: Cell[]): number {
  const failure = cells.findLastIndex(({ counts }) => counts.fail > 0);
  return failure >= 0 ? failure : cells.findLastIndex(({ said }) => said);
}
