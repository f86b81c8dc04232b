import type { Series } from './series.js';
import { quantile } from './statistics.js';
import type { Timeline } from './timeline.js';

export interface Timing {
  count: number;
  medianMs: number;
  p95Ms: number;
  /** Present when the latest quarter of the runs is clearly slower or faster than the rest. */
  drift?: { fromMs: number; toMs: number };
  /** The median in each stretch of the history, oldest first; null where there is no value. */
  trend: (number | null)[];
}

const mostStretches = 24;
const leastDrift = { values: 5, fraction: 0.2, ms: 500 };

/** Trends cut the history into stretches of about as many runs each, so their size is bounded. */
export function stretchesOf(runCount: number): { count: number; of: (position: number) => number } {
  const count = Math.min(mostStretches, runCount);
  return { count, of: (position) => Math.floor((position * count) / runCount) };
}

export function timingOf(series: Series, timeline: Timeline): Timing | undefined {
  const stretches = stretchesOf(timeline.runs.length);
  const values = Array.from({ length: stretches.count }, (): number[] => []);
  series.forEach((run, ms) => values[stretches.of(timeline.positions.get(run) ?? 0)]?.push(ms));
  const all = sorted(values);
  if (all.length === 0) return undefined;
  const filled = values.filter((stretch) => stretch.length > 0);
  const split = Math.floor(filled.length * 0.75);
  return {
    count: all.length,
    medianMs: medianOf(all),
    p95Ms: Math.round(quantile(all, 0.95)),
    drift: driftOf(sorted(filled.slice(0, split)), sorted(filled.slice(split))),
    trend: values.map((stretch) => (stretch.length > 0 ? medianOf(sorted([stretch])) : null)),
  };
}

function driftOf(earlier: Float32Array, latest: Float32Array): Timing['drift'] {
  if (Math.min(earlier.length, latest.length) < leastDrift.values) return undefined;
  const [fromMs, toMs] = [medianOf(earlier), medianOf(latest)];
  const unusual = toMs < quantile(earlier, 0.05) || toMs > quantile(earlier, 0.95);
  const large = Math.abs(toMs - fromMs) >= Math.max(leastDrift.ms, leastDrift.fraction * Math.abs(fromMs));
  return unusual && large ? { fromMs, toMs } : undefined;
}

function medianOf(values: Float32Array): number {
  return Math.round(quantile(values, 0.5));
}

function sorted(stretches: number[][]): Float32Array {
  return new Float32Array(new Array<number>().concat(...stretches)).sort();
}
