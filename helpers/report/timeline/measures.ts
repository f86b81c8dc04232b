/** How a measure reads on a timeline. */
import type { Measure } from '../../history/results.js';
import { type Span, formatSeconds } from '../../support/duration.js';

/** Where a measure was promised to end. `to` is infinite when only a least time was promised. */
export function windowOf({ from, minMs, maxMs }: Measure): Span | undefined {
  if (minMs === undefined && maxMs === undefined) return undefined;
  return { from: from + (minMs ?? 0), to: from + (maxMs ?? Infinity) };
}

export function isOutside({ ms, minMs = -Infinity, maxMs = Infinity }: Measure): boolean {
  return ms < minMs || ms > maxMs;
}

export function describeMeasure(measure: Measure): string {
  const { name, ms, minMs, maxMs = Infinity, ranOut, broken } = measure;
  const limits = [];
  if (minMs !== undefined) limits.push(`at least ${formatSeconds(minMs)}`);
  if (maxMs < Infinity) limits.push(`at most ${formatSeconds(maxMs)}`);
  const promise = limits.length > 0 ? `promised ${limits.join(' and ')}` : '';
  const time = formatSeconds(ms);
  if (ranOut && ms > maxMs)
    return `${name}: did not happen, and the wait ran out after ${time}${time === formatSeconds(maxMs) ? '' : ` (${promise})`}`;
  if (ranOut) return `${name}: had not happened after ${time}${promise && ` (${promise})`}`;
  if (!isOutside(measure)) return `${name}: ${time}${promise && `, ${promise}`}`;
  return `${name}: ${time}, but ${promise}${broken ? '' : ' (not counted as a breach)'}`;
}
