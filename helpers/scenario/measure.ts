import { channel, subscribe, unsubscribe } from 'node:diagnostics_channel';
import { group, sum } from 'd3-array';
import { formatSeconds, overlapMs } from '../history/duration.js';
import type { Life } from '../history/record.js';
import type { Measure } from '../history/results.js';
import { Inconclusive } from './premise.js';

/** A named channel reaches the judge even from a second copy of this module. */
const measured = channel('podlife:measure');

/** The witness beats every quarter second, so a stall that begins this soon after its last beat may hide more. */
const nextBeatMs = 500;

export function noteMeasure(measure: Measure): void {
  measured.publish({ ...measure, ms: Math.round(measure.ms) });
}

/** Runs a check, adding to `measures` every length of time that its assertions judge. */
export function collectMeasures<T>(measures: Measure[], judge: () => T): T {
  const collect = (measure: unknown): void => void measures.push(measure as Measure);
  subscribe(measured.name, collect);
  try {
    return judge();
  } finally {
    unsubscribe(measured.name, collect);
  }
}

/** Notes the measure, and says which way it misses its window. A stall that could change the answer is inconclusive. */
export function compare(
  measure: Measure,
  { stalls, overloads }: Pick<Life, 'stalls' | 'overloads'>,
): 'short' | 'within' | 'long' {
  noteMeasure(measure);
  const { name, lane, from, ms, minMs = -Infinity, maxMs = Infinity } = measure;
  const across = stalls.filter((stall) => stall.to >= from && stall.from <= from + ms + nextBeatMs);
  const stalledMs = sum(across, (stall) => stall.to - stall.from);
  if ([minMs, maxMs].some((bound) => Math.abs(ms - bound) < stalledMs)) {
    throw new Inconclusive(
      `The machine stalled for ${formatSeconds(stalledMs)} across ${name} of ${lane}, which read ${formatSeconds(ms)} (${describeWindow(measure)}).`,
    );
  }
  if (ms <= maxMs) return ms < minMs ? 'short' : 'within';
  // A node that was at ease for the whole time allowed had its chance.
  unlessOverloaded(measure, overlapMs(overloads, from, from + ms), ms - maxMs);
  return 'long';
}

/** An overloaded machine makes things late, never early. A miss that its overload could explain is inconclusive. */
export function unlessOverloaded(measure: Measure, overloadedMs: number, missMs: number): void {
  if (overloadedMs < missMs) return;
  throw new Inconclusive(
    `The machine was overloaded for ${formatSeconds(overloadedMs)} during ${measure.name} of ${measure.lane}, which read ${formatSeconds(measure.ms)} (${describeWindow(measure)}).`,
  );
}

export function describeWindow({ minMs, maxMs }: Pick<Measure, 'minMs' | 'maxMs'>): string {
  if (maxMs === undefined) return `allowed: at least ${formatSeconds(minMs ?? 0)}`;
  if (minMs === undefined) return `allowed: up to ${formatSeconds(maxMs)}`;
  return `allowed: ${formatSeconds(minMs)} to ${formatSeconds(maxMs)}`;
}

/** "TERM to death 14.9 s (allowed: 13.5 s to 19.0 s).", with a range where a measure was taken more than once. */
export function describeMeasures(measures: Measure[]): string {
  const groups = group(measures, ({ name, minMs }) => `${name} ${minMs ?? ''}`);
  const parts = [...groups.values()].map((alike) => {
    // An overload stretches each wait by its own amount.
    const [widest] = alike.toSorted((a, b) => (b.maxMs ?? 0) - (a.maxMs ?? 0)) as [Measure];
    const times = alike.map(({ ms }) => ms);
    const range = new Set([Math.min(...times), Math.max(...times)].map(formatSeconds));
    return `${widest.name} ${[...range].join(' to ')} (${describeWindow(widest)})`;
  });
  const text = parts.join('; ');
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
