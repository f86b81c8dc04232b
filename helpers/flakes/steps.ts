import { type Sample, fisher, quantile, student } from './statistics.js';

/** A lasting change of level. `at` is the index of the first value at the new one. */
export interface Cut {
  at: number;
  fromMs: number;
  toMs: number;
}

/** One or two slow runs are what a busy machine gives. */
const leastRunsASide = 3;
const leastMove = { fraction: 0.2, ms: 500 };

/** The least that lets three runs in 30 count, when all three lie beyond the other 27. */
const sidesLevel = 0.007;
/** Fewer runs than this cannot reach `sidesLevel`. */
const leastRuns = 14;
/** Shared out among all the times searched. A handful of times gets no laxer a test than podlife's own suite. */
const meansLevel = 0.03;
const leastTimeCount = 200;
/** A history has many ends to search, and each is one more chance of a false alarm. */
const endPenalty = 10;
/** For normal noise, this is four standard deviations. */
const mostMedianErrors = 6;

/** `times` has a value a run, oldest first. `timeCount` is how many such series are searched in all. */
export function findSteps(times: Float64Array, timeCount: number): Cut[] {
  const scaled = times.map(toScale);
  const cuts = cutsOf(scaled, withoutSpikes(scaled), meansLevel / Math.max(leastTimeCount, timeCount));
  return cuts
    .map((at, index) => ({
      at,
      fromMs: Math.round(median(times.subarray(cuts[index - 1] ?? 0, at))),
      toMs: Math.round(median(times.subarray(at, cuts[index + 1]))),
    }))
    .filter(({ fromMs, toMs }) => isLarge(fromMs, toMs));
}

/** Like a logarithm, since noise grows with the time, but defined at zero and below. */
function toScale(ms: number): number {
  return Math.asinh(ms / leastMove.ms);
}

function fromScale(scaled: number): number {
  return Math.sinh(scaled) * leastMove.ms;
}

function isLarge(fromMs: number, toMs: number): boolean {
  return Math.abs(toMs - fromMs) >= Math.max(leastMove.ms, leastMove.fraction * Math.abs(fromMs));
}

/** Each value becomes the median of three neighbours, which removes a spike and leaves a step where it is. */
function withoutSpikes(values: Float64Array): Float64Array {
  return values.map((_value, index) => {
    const middle = Math.min(Math.max(index, 1), values.length - 2);
    const left = values[middle - 1] ?? 0;
    const right = values[middle + 1] ?? 0;
    return clamp(values[middle] ?? 0, Math.min(left, right), Math.max(left, right));
  });
}

/** A rise that fell again cancels out over the whole, so ever shorter ends of the history are searched too. */
function cutsOf(values: Float64Array, smooth: Float64Array, level: number): number[] {
  for (let start = 0; values.length - start >= leastRuns; start += Math.ceil((values.length - start) / 3)) {
    const best = bestCut(smooth.subarray(start));
    if (!isLarge(fromScale(best.before), fromScale(best.after))) continue;

    const cut = start + best.at;
    const [before, after] = [values.subarray(start, cut), values.subarray(cut)];
    const tries = (values.length - start - 2 * leastRunsASide + 1) * (start === 0 ? 1 : endPenalty);
    // Either test alone raises false alarms: the first by luck, the second on a time that has two usual values.
    if (sidesP(before, after) * tries > sidesLevel || meansP(before, after) * tries > level) continue;

    const earlier = cutsOf(values.subarray(0, cut), smooth.subarray(0, cut), level);
    const later = cutsOf(after, smooth.subarray(cut), level);
    return [...earlier, cut, ...later.map((at) => cut + at)];
  }
  return [];
}

/** The cut that leaves the least squared error, with the mean of each side. */
function bestCut(values: Float64Array): { at: number; before: number; after: number } {
  const count = values.length;
  const total = values.reduce((sum, value) => sum + value, 0);
  let best = { at: leastRunsASide, before: 0, after: 0, gain: 0 };
  for (let at = 1, sum = 0; at <= count - leastRunsASide; at++) {
    sum += values[at - 1] ?? 0;
    const before = sum / at;
    const after = (total - sum) / (count - at);
    const gain = (after - before) ** 2 * at * (count - at);
    if (at >= leastRunsASide && gain > best.gain) best = { at, before, after, gain };
  }
  return best;
}

/** Fisher's test of how many values on each side lie above the point halfway between their medians. */
function sidesP(before: Float64Array, after: Float64Array): number {
  const halfway = (median(before) + median(after)) / 2;
  const above = (side: Float64Array): Sample => ({
    failures: side.filter((value) => value > halfway).length,
    runs: side.length,
  });
  return fisher(above(before), above(after)).p;
}

/** Student's test, with outliers pulled in, so that one stalled run does not hide a step. */
function meansP(before: Float64Array, after: Float64Array): number {
  const errorsOf = (side: Float64Array): Float64Array => {
    const centre = median(side);
    return side.map((value) => Math.abs(value - centre));
  };
  const reach = mostMedianErrors * median(Float64Array.from([...errorsOf(before), ...errorsOf(after)]));
  const pullIn = (side: Float64Array): Float64Array => {
    const centre = median(side);
    return side.map((value) => clamp(value, centre - reach, centre + reach));
  };
  return student(pullIn(before), pullIn(after));
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

function median(values: Float64Array): number {
  return quantile(values.toSorted(), 0.5);
}
