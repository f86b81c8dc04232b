import type { TestSummary } from '../../flakes/test-summary.js';
import { type Html, html } from '../html.js';
import { formatRate, toneOf } from './words.js';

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
