import { pairs, range } from 'd3-array';
import type { Series } from './history.js';
import { quantile } from './statistics.js';
import type { RunSummary, Timeline } from './timeline.js';

export interface Step extends StepTime {
  fromMs: number;
  toMs: number;
}

export interface StepTime {
  /** The first run at the new level. */
  since: RunSummary;
  /** Where the runs before it are those of the baseline, or of the release, runtime or image that was replaced. */
  across?: 'baseline' | 'upgrade';
  /** It came in the later half of the baseline, so most of the baseline's runs are at the old level. */
  inBaseline?: true;
}

export interface Timing {
  count: number;
  medianMs: number;
  p95Ms: number;
  /** Each lasting change of level that the machine does not explain, oldest first. */
  steps: Step[];
  /** The sizes of the last of `steps`. */
  drift?: { fromMs: number; toMs: number };
  /** The median in each stretch of the history, oldest first; null where there is no value. */
  trend: (number | null)[];
}

const mostStretches = 24;

/** Trends cut the history into stretches of about as many runs each, so their size is bounded. */
export function stretchesOf(runCount: number): [from: number, to: number][] {
  const count = Math.min(mostStretches, runCount);
  return pairs(range(count + 1).map((stretch) => Math.ceil((stretch * runCount) / count)));
}

export function timingOf(series: Series, timeline: Timeline, steps: Step[]): Timing | undefined {
  const { values, starts } = inRunOrder(series, timeline);
  if (values.length === 0) return undefined;
  const trend = stretchesOf(timeline.runs.length).map(([from, to]) =>
    medianOf(values.subarray(starts[from], starts[to])),
  );
  values.sort();
  const last = steps.at(-1);
  return {
    count: values.length,
    medianMs: Math.round(quantile(values, 0.5)),
    p95Ms: Math.round(quantile(values, 0.95)),
    steps,
    drift: last && { fromMs: last.fromMs, toMs: last.toMs },
    trend: trend.map((ms) => (Number.isNaN(ms) ? null : Math.round(ms))),
  };
}

/** The values of the run at a position lie from `starts[position]` up to `starts[position + 1]`. */
function inRunOrder(series: Series, { runs, positions }: Timeline): { values: Float32Array; starts: Uint32Array } {
  const starts = new Uint32Array(runs.length + 1);
  series.forEach((run) => {
    const position = positions.get(run);
    if (position !== undefined) starts[position] = (starts[position] ?? 0) + 1;
  });
  let total = 0;
  starts.forEach((count, position) => {
    total += count;
    starts[position] = total;
  });
  // Each entry is now the end of its run, and filling from there leaves it at the start.
  const values = new Float32Array(total);
  series.forEach((run, ms) => {
    const position = positions.get(run);
    if (position === undefined) return;
    const index = (starts[position] ?? 0) - 1;
    starts[position] = index;
    values[index] = ms;
  });
  return { values, starts };
}

/** A run gives one value however often it repeated, since repeats on one cluster share its luck. NaN if it has none. */
export function medianByRun(series: Series, timeline: Timeline): Float64Array {
  const { values, starts } = inRunOrder(series, timeline);
  return new Float64Array(timeline.runs.length).map((_, position) => {
    const [start = 0, end = 0] = [starts[position], starts[position + 1]];
    return end - start === 1 ? (values[start] ?? NaN) : medianOf(values.subarray(start, end));
  });
}

/** Sorts in place. */
function medianOf(values: Float32Array): number {
  return values.length > 0 ? quantile(values.sort(), 0.5) : NaN;
}
