import { verdictOf } from '../../flakes/state.js';
import type { Cell, TestSummary } from '../../flakes/test-summary.js';
import type { RunSummary } from '../../flakes/timeline.js';
import { type Html, html } from '../html.js';
import { type Sources, anchorOf } from './sources.js';
import { formatCounts, formatRate, formatRun, toneOf } from './words.js';

/** The rate as a dot and its interval as a bar, on a scale from 0 to 100%. */
export function intervalBar(test: TestSummary): Html | undefined {
  if (test.rate === null) return undefined;
  const x = (fraction: number): string => (4 + fraction * 112).toFixed(1);
  const [low, high] = test.interval;
  return html`<svg class="chart ${toneOf(test)}" width="120" height="10" role="img" aria-label="${formatRate(test)}">
    <path class="axis" d="M4 5H116" />
    <path class="interval" d="M${x(low)} 5H${x(high)}" />
    <circle cx="${x(test.rate)}" cy="5" r="3" />
  </svg>`;
}

/** The scale starts at zero, so that noise looks like noise. `leastTop` keeps a tiny rate from filling the chart. */
export function sparkline(values: (number | null)[], label: string, leastTop: number): Html | undefined {
  const known = values.filter((value) => value !== null);
  if (known.length < 2) return undefined;
  const [bottom, top] = [Math.min(0, ...known), Math.max(leastTop, ...known)];
  const points = values.flatMap((value, index) => {
    if (value === null) return [];
    const [x, y] = [2 + (index * 76) / (values.length - 1), 20 - ((value - bottom) * 18) / (top - bottom)];
    return [`${x.toFixed(1)},${y.toFixed(1)}`];
  });
  return html`<svg class="chart" width="80" height="22" role="img" aria-label="${label}">
    <polyline points="${points.join(' ')}" />
  </svg>`;
}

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
