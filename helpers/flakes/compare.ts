import { type Sample, differenceInterval, fisher, significanceLevel } from './statistics.js';

export const changes = ['regressed', 'improved', 'too-few-runs', 'unchanged'] as const;
export type Change = (typeof changes)[number];

export interface Comparison {
  change: Change;
  baseline: Sample;
  /** Fisher's two-sided p, before correction. */
  pValue: number;
  /** With `too-few-runs`: about how many more attempts would decide it, should the rates stay as they are. */
  moreRuns?: number;
  moreBaselineRuns?: number;
}

const alpha = 0.05;

/** `unchanged` is a finding too: it needs runs enough to rule out a move of this size in either direction. */
const unchangedWithin = 0.1;

/** Compares all the pairs at once, since what counts as significant depends on how many there are. */
export function compareRates(pairs: { current: Sample; baseline: Sample }[]): Comparison[] {
  const tested = pairs.map((pair) => ({ ...pair, ...fisher(pair.current, pair.baseline) }));
  const level = significanceLevel(tested, alpha);
  return tested.map(({ current, baseline, p }) => {
    const change = decide(current, baseline, p <= level);
    const comparison = { change, baseline: { failures: baseline.failures, runs: baseline.runs }, pValue: p };
    if (change !== 'too-few-runs') return comparison;
    const needed = runsToDecide(current, baseline, level);
    return {
      ...comparison,
      moreRuns: Math.max(0, needed - current.runs),
      moreBaselineRuns: Math.max(0, needed - baseline.runs),
    };
  });
}

function decide(current: Sample, baseline: Sample, significant: boolean): Change {
  if (significant)
    return current.failures / current.runs > baseline.failures / baseline.runs ? 'regressed' : 'improved';
  const [low, high] = differenceInterval(current, baseline);
  return low >= -unchangedWithin && high <= unchangedWithin ? 'unchanged' : 'too-few-runs';
}

/** How many runs each side needs. It ends: with enough runs, any two rates are either far apart or close. */
function runsToDecide(current: Sample, baseline: Sample, level: number): number {
  const grow = (side: Sample, other: Sample, runs: number): Sample => {
    if (side.runs >= runs) return side;
    const seen = side.runs > 0 ? side : other;
    return { runs, failures: Math.round((runs * seen.failures) / Math.max(1, seen.runs)) };
  };
  for (let runs = Math.min(current.runs, baseline.runs) + 1; ; runs += Math.ceil(runs / 50)) {
    const [a, b] = [grow(current, baseline, runs), grow(baseline, current, runs)];
    if (decide(a, b, fisher(a, b).p <= level) !== 'too-few-runs') return runs;
  }
}
