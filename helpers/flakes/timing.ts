import type { Series } from './series.js';
import { quantile } from './statistics.js';
import { findSteps } from './steps.js';
import type { RunSummary, Timeline } from './timeline.js';

export interface Step {
  fromMs: number;
  toMs: number;
  /** The first run at the new level. */
  since: RunSummary;
}

export interface Timing {
  count: number;
  medianMs: number;
  p95Ms: number;
  /** Each lasting change of level, oldest first. */
  steps: Step[];
  /** The sizes of the last of `steps`. */
  drift?: { fromMs: number; toMs: number };
  /** The median in each stretch of the history, oldest first; null where there is no value. */
  trend: (number | null)[];
}

const mostStretches = 24;

/** Trends cut the history into stretches of about as many runs each, so their size is bounded. */
export function stretchesOf(runCount: number): { count: number; of: (position: number) => number } {
  const count = Math.min(mostStretches, runCount);
  return { count, of: (position) => Math.floor((position * count) / runCount) };
}

/** `timeCount` is how many times the whole report holds. */
export function timingOf(series: Series, timeline: Timeline, timeCount: number): Timing | undefined {
  const { values, starts } = inRunOrder(series, timeline);
  if (values.length === 0) return undefined;
  const runCount = timeline.runs.length;
  // Sorts in place, so runs must be taken before stretches, and those before the whole.
  const medianOfRuns = (from: number, to: number): number | null => {
    const [start = 0, end = 0] = [starts[from], starts[to]];
    if (end - start > 1) return quantile(values.subarray(start, end).sort(), 0.5);
    return end > start ? (values[start] ?? null) : null;
  };

  const steps = stepsOf(timeline, (position) => medianOfRuns(position, position + 1), timeCount);
  const { count } = stretchesOf(runCount);
  const firstRunOf = (stretch: number): number => Math.ceil((stretch * runCount) / count);
  const trend = Array.from({ length: count }, (_, stretch) =>
    medianOfRuns(firstRunOf(stretch), firstRunOf(stretch + 1)),
  );
  values.sort();
  const last = steps.at(-1);
  return {
    count: values.length,
    medianMs: Math.round(quantile(values, 0.5)),
    p95Ms: Math.round(quantile(values, 0.95)),
    steps,
    drift: last && { fromMs: last.fromMs, toMs: last.toMs },
    trend: trend.map((ms) => (ms === null ? null : Math.round(ms))),
  };
}

/** The values of the run at a position lie from `starts[position]` up to `starts[position + 1]`. */
function inRunOrder(series: Series, { runs, positions }: Timeline): { values: Float32Array; starts: Uint32Array } {
  const starts = new Uint32Array(runs.length + 1);
  series.forEach((run) => {
    const position = positions.get(run) ?? 0;
    starts[position] = (starts[position] ?? 0) + 1;
  });
  let total = 0;
  starts.forEach((count, position) => (starts[position] = total += count));
  // Each entry is now the end of its run, and filling from there leaves it at the start.
  const values = new Float32Array(total);
  series.forEach((run, ms) => {
    const position = positions.get(run) ?? 0;
    const index = (starts[position] ?? 0) - 1;
    starts[position] = index;
    values[index] = ms;
  });
  return { values, starts };
}

/** A run gives one value however often it repeated, since repeats on one cluster share its luck. */
function stepsOf({ runs }: Timeline, timeAt: (position: number) => number | null, timeCount: number): Step[] {
  const timed: RunSummary[] = [];
  const times = new Float64Array(runs.length);
  runs.forEach((run, position) => {
    const ms = timeAt(position);
    if (ms !== null) times[timed.push(run) - 1] = ms;
  });
  return findSteps(times.subarray(0, timed.length), timeCount).flatMap(({ at, fromMs, toMs }) => {
    const since = timed[at];
    return since ? [{ fromMs, toMs, since }] : [];
  });
}
