import { least, variance } from 'd3-array';
import { type Fisher, type Sample, fisher, quantile, student } from './statistics.js';

/** A lasting change of level. `at` is the index of the first value at the new one. */
export interface Cut {
  at: number;
  fromMs: number;
  toMs: number;
}

/** The chance of a false step that each of the two tests allows one series. */
export interface Levels {
  sides: number;
  means: number;
}

/** One or two slow runs are what a busy machine gives. */
export const leastRunsASide = 3;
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
/** With fewer around a joint, a time that has two usual values too often shows one on each side. */
export const leastRunsAtJoint = 10;
/** As strict as `sidesLevel` is for each cut of 30 runs. */
const jointSidesLevel = 0.0003;
/** A joint is taken for the step unless another cut leaves less squared error by this many variances. */
const jointAllowance = 6;

/**
 * `times` has a value a run, oldest first, or NaN. `timeCount` is how many such series are searched in all. `joints`
 * are the positions at which a step is expected, such as the first run after an upgrade.
 */
export function findSteps(times: Float64Array, timeCount: number, joints: number[] = []): Cut[] {
  return findCuts(times, { sides: sidesLevel, means: meansLevel / Math.max(leastTimeCount, timeCount) }, joints);
}

export function findCuts(withGaps: Float64Array, levels: Levels, joints: number[]): Cut[] {
  const positions = Uint32Array.from(withGaps.keys()).filter((position) => !Number.isNaN(withGaps[position]));
  const times = withGaps.filter((ms) => !Number.isNaN(ms));
  const expected = new Set(joints.map((joint) => positions.findIndex((position) => position >= joint)));
  const scaled = times.map(toScale);
  const searched = cutsOf(scaled, withoutSpikes(scaled), levels);
  const cuts = withJoints(
    scaled,
    searched,
    [...expected].filter((joint) => joint > 0),
    levels.means,
  );
  return cuts
    .map((at, index) => ({
      at: positions[at] ?? 0,
      fromMs: Math.round(median(times.subarray(cuts[index - 1] ?? 0, at))),
      toMs: Math.round(median(times.subarray(at, cuts[index + 1]))),
    }))
    .filter(({ fromMs, toMs }) => isLarge(fromMs, toMs));
}

/** Whether this many runs on each side of a joint could show a rise. */
export function canShowRise(before: number, after: number): boolean {
  return before > 0 && after >= leastRunsASide && before + after >= leastRunsAtJoint;
}

/** Moves a cut to a joint that fits as well, since noise blurs a date, and tests the other joints where they are. */
function withJoints(values: Float64Array, searched: number[], joints: number[], level: number): number[] {
  const cuts: number[] = [];
  searched.forEach((cut, index) => {
    const [from = 0, to = values.length] = [cuts.at(-1), searched[index + 1]];
    const near = least(joints, (joint) => Math.abs(joint - cut)) ?? cut;
    const fits = near > from && near < to && fitsAsWell(values.subarray(from, to), near - from, cut - from);
    cuts.push(fits ? near : cut);
  });
  const ends = [...cuts, ...joints].sort((a, b) => a - b);
  const proven = joints.filter((joint) => {
    if (cuts.includes(joint)) return false;
    const [from = 0, to] = [ends.findLast((end) => end < joint), ends.find((end) => end > joint)];
    return stepsAt(values.subarray(from, to), joint - from, level / joints.length);
  });
  return [...cuts, ...proven].sort((a, b) => a - b);
}

/** The cut was not searched for, so it needs fewer runs. A run is slow by luck, but not fast: one fast run will do. */
function stepsAt(values: Float64Array, at: number, level: number): boolean {
  const [before, after] = [values.subarray(0, at), values.subarray(at)];
  const [fast, slow] = median(before) < median(after) ? [before, after] : [after, before];
  if (!canShowRise(fast.length, slow.length)) return false;
  const { p, leastP } = sidesTest(before, after);
  // Runs too few for the first test must lie wholly apart, and that with no outlier pulled in.
  const differ = p <= jointSidesLevel ? meansP(before, after) <= level : p <= leastP && student(before, after) <= level;
  if (!differ) return false;
  return fitsAsWell(values, at, bestCut(withoutSpikes(values)).at);
}

function fitsAsWell(values: Float64Array, at: number, best: number): boolean {
  const errorOf = (side: Float64Array): number => (variance(side) ?? 0) * (side.length - 1);
  const errorAt = (cut: number): number => errorOf(values.subarray(0, cut)) + errorOf(values.subarray(cut));
  return errorAt(at) <= errorAt(best) * (1 + jointAllowance / (values.length - 2));
}

/** Like a logarithm, since noise grows with the time, but defined at zero and below. */
export function toScale(ms: number): number {
  return Math.asinh(ms / leastMove.ms);
}

function fromScale(scaled: number): number {
  return Math.sinh(scaled) * leastMove.ms;
}

export function isLarge(fromMs: number, toMs: number): boolean {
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
function cutsOf(values: Float64Array, smooth: Float64Array, levels: Levels): number[] {
  for (let start = 0; values.length - start >= leastRuns; start += Math.ceil((values.length - start) / 3)) {
    const best = bestCut(smooth.subarray(start));
    if (!isLarge(fromScale(best.before), fromScale(best.after))) continue;

    const cut = start + best.at;
    const [before, after] = [values.subarray(start, cut), values.subarray(cut)];
    const tries = (values.length - start - 2 * leastRunsASide + 1) * (start === 0 ? 1 : endPenalty);
    // Either test alone raises false alarms: the first by luck, the second on a time that has two usual values.
    if (sidesTest(before, after).p * tries > levels.sides || meansP(before, after) * tries > levels.means) continue;

    const earlier = cutsOf(values.subarray(0, cut), smooth.subarray(0, cut), levels);
    const later = cutsOf(after, smooth.subarray(cut), levels);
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
function sidesTest(before: Float64Array, after: Float64Array): Fisher {
  const halfway = (median(before) + median(after)) / 2;
  const above = (side: Float64Array): Sample => ({
    failures: side.filter((value) => value > halfway).length,
    runs: side.length,
  });
  return fisher(above(before), above(after));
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

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

function median(values: Float64Array): number {
  return quantile(values.toSorted(), 0.5);
}
