import { group } from 'd3-array';
import type { Measure } from '../history/results.js';
import { formatSeconds } from '../support/duration.js';

/** For a measure whose end may not have come. */
export function ranOutUnless(end: number | undefined): Pick<Measure, 'ranOut'> {
  return end === undefined ? { ranOut: true } : {};
}

export function describeWindow({ minMs, maxMs }: Pick<Measure, 'minMs' | 'maxMs'>): string {
  if (maxMs === undefined) return `allowed: at least ${formatSeconds(minMs ?? 0)}`;
  if (minMs === undefined) return `allowed: up to ${formatSeconds(maxMs)}`;
  return `allowed: ${formatSeconds(minMs)} to ${formatSeconds(maxMs)}`;
}

/** "delete to TERM of pod, which read 9.0 s (allowed: up to 8.0 s)" */
export function describeReading(measure: Measure): string {
  return `${measure.name} of ${measure.lane}, which read ${formatSeconds(measure.ms)} (${describeWindow(measure)})`;
}

/** "TERM to death 14.9 s (allowed: 13.5 s to 19.0 s).", with a range where a measure was taken more than once. */
export function describeMeasures(measures: Measure[]): string {
  const groups = group(measures, (measure) => `${measure.name} ${describeWindow(measure)}`);
  const parts = [...groups.values()].map((alike) => {
    const [first] = alike as [Measure];
    const times = alike.map(({ ms }) => ms);
    const range = new Set([Math.min(...times), Math.max(...times)].map(formatSeconds));
    return `${first.name} ${[...range].join(' to ')} (${describeWindow(first)})`;
  });
  const text = parts.join('; ');
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
