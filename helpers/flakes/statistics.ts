import { sum } from 'd3-array';

export interface Sample {
  failures: number;
  /** Attempts that passed or failed. */
  runs: number;
}

export type Interval = [low: number, high: number];

/** The 97.5th percentile of the normal distribution. */
const z = 1.959963984540054;

/** The 95% Wilson score interval of the failure rate. */
export function wilson({ failures, runs }: Sample): Interval {
  if (runs === 0) return [0, 1];
  const centre = (failures + z ** 2 / 2) / (runs + z ** 2);
  const reach = (z * Math.sqrt((failures * (runs - failures)) / runs + z ** 2 / 4)) / (runs + z ** 2);
  return [failures === 0 ? 0 : centre - reach, failures === runs ? 1 : centre + reach];
}

/** Newcombe's 95% interval for the first rate less the second, from their Wilson intervals. */
export function differenceInterval(a: Sample, b: Sample): Interval {
  if (a.runs === 0 || b.runs === 0) return [-1, 1];
  const [rateA, rateB] = [a.failures / a.runs, b.failures / b.runs];
  const [[lowA, highA], [lowB, highB]] = [wilson(a), wilson(b)];
  const difference = rateA - rateB;
  return [difference - Math.hypot(rateA - lowA, highB - rateB), difference + Math.hypot(highA - rateA, rateB - lowB)];
}

export interface Fisher {
  p: number;
  /** The least p that these totals allow, however the failures fall. */
  leastP: number;
}

/** Fisher's exact test, two-sided: the chance of every table that is no likelier than the one seen. */
export function fisher(a: Sample, b: Sample): Fisher {
  const failures = a.failures + b.failures;
  const [least, most] = [Math.max(0, failures - b.runs), Math.min(failures, a.runs)];
  const mode = Math.floor(((a.runs + 1) * (failures + 1)) / (a.runs + b.runs + 2));
  const nextOverThis = (k: number): number => ((a.runs - k) * (failures - k)) / ((k + 1) * (b.runs - failures + k + 1));

  // Hypergeometric weights, outward from the mode: no factorial, so nothing overflows.
  const weights = new Float64Array(most - least + 1);
  const weightOf = (k: number): number => weights[k - least] ?? 0;
  weights[mode - least] = 1;
  for (let k = mode; k < most; k++) weights[k + 1 - least] = weightOf(k) * nextOverThis(k);
  for (let k = mode; k > least; k--) weights[k - 1 - least] = weightOf(k) / nextOverThis(k - 1);

  const total = sum(weights);
  // The slack keeps two equally likely tables equal after rounding.
  const pOf = (k: number): number =>
    sum(weights, (weight) => (weight <= weightOf(k) * (1 + 1e-7) ? weight : 0)) / total;
  return { p: pOf(a.failures), leastP: Math.min(pOf(least), pOf(most)) };
}

/**
 * The p at or under which a test is significant, such that the chance of any false alarm is at most `alpha`.
 * This is Holm's step-down with Tarone's rule: a test that could not reach the level whatever happened, such as one
 * that never failed on either side, cannot raise a false alarm, and so does not make the level stricter for the rest.
 */
export function significanceLevel(tests: Fisher[], alpha: number): number {
  let remaining = tests.toSorted((a, b) => a.leastP - b.leastP);
  for (;;) {
    let count = 1;
    while ((remaining[count]?.leastP ?? 1) <= alpha / count) count++;
    const level = alpha / count;
    if (remaining.every(({ p }) => p > level)) return level;
    remaining = remaining.filter(({ p }) => p > level);
  }
}

/** Interpolates between the two nearest ranks, as R and NumPy do by default. `sorted` must not be empty. */
export function quantile(sorted: ArrayLike<number>, fraction: number): number {
  const rank = (sorted.length - 1) * fraction;
  const [below = NaN, above = NaN] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

/** Student's two-sample test, two-sided, by Wallace's approximation. It is close for a small p, and high otherwise. */
export function student(a: Float64Array, b: Float64Array): number {
  const degrees = a.length + b.length - 2;
  const [meanA, meanB] = [sum(a) / a.length, sum(b) / b.length];
  if (meanA === meanB) return 1;
  const variance = (sum(a, (value) => (value - meanA) ** 2) + sum(b, (value) => (value - meanB) ** 2)) / degrees;
  const tSquared = (meanA - meanB) ** 2 / (variance * (1 / a.length + 1 / b.length));
  const score = Math.sqrt((degrees - 0.5) * Math.log1p(tSquared / degrees));
  return Math.min(1, (Math.sqrt(2 / Math.PI) * Math.exp(-(score ** 2) / 2)) / score);
}
