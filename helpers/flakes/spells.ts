import { pairs } from 'd3-array';
import { type Counts, sampleOf, stateOf, sumCounts } from './state.js';
import { fisher } from './statistics.js';

/** A stretch of runs in which a test's failures gather, too closely for luck. All are positions in the history. */
export interface Stretch {
  state: 'broken' | 'flaky';
  /** Its first and last runs with a failure. */
  first: number;
  last: number;
  /** The first run after it, once enough have passed to call it over. */
  mendedAt?: number;
}

interface Decided extends Counts {
  position: number;
}

const leastRuns = 3;
const streakLevel = 0.01;
const onsetLevel = 0.02;

/** Oldest first. `starts` are the positions at which each release, runtime or image begins. */
export function spellsOf(counts: Counts[], starts: number[]): Stretch[] {
  const runs = counts.flatMap((cell, position) => (cell.pass + cell.fail > 0 ? [{ ...cell, position }] : []));
  const failing = runs.filter(({ fail }) => fail > 0);
  if (failing.length === 0) return [];
  const spell = (state: Stretch['state'], own: Decided[]): Stretch => {
    const [first, last] = [own[0]?.position ?? 0, own.at(-1)?.position ?? 0];
    const passes = runs.filter(({ position, fail }) => position > last && fail === 0);
    return { state, first, last, mendedAt: passes.length >= leastRuns ? passes[0]?.position : undefined };
  };

  const { state, since = 0 } = stateOf(counts);
  const earlier = state === 'broken' ? runs.filter(({ position }) => position < since) : runs;
  const breaks = unluckyStreaks(earlier, ({ pass, fail }) => fail > pass);
  const spells = [
    ...breaks.map((streak) => spell('broken', streak)),
    ...(state === 'broken' ? [spell('broken', runs.slice(earlier.length))] : []),
  ];
  if (spells.length > 0) return spells;
  if (state === 'steady') return [spell(failing.every(({ pass }) => pass === 0) ? 'broken' : 'flaky', failing)];
  const flurries = unluckyStreaks(runs, ({ fail }) => fail > 0);
  if (flurries.length > 0) return flurries.map((streak) => spell('flaky', streak));
  // A rare failure leaves many clean runs behind it by luck, so these do not mend it.
  return beganLate(runs, starts) ? [{ ...spell('flaky', failing), mendedAt: undefined }] : [];
}

/** From the first failure to the last, if the rest is too clean for luck. With repeats, one bad night is enough. */
export function burstOf(counts: Counts[]): Pick<Stretch, 'first' | 'last'> | undefined {
  const [first, last] = [counts.findIndex(({ fail }) => fail > 0), counts.findLastIndex(({ fail }) => fail > 0)];
  if (first < 0) return undefined;
  const inside = sumCounts(counts.slice(first, last + 1));
  const outside = sumCounts([...counts.slice(0, first), ...counts.slice(last + 1)]);
  return fisher(sampleOf(inside), sampleOf(outside)).p <= streakLevel ? { first, last } : undefined;
}

/** Runs are counted, and not attempts, since the repeats of one run share its luck. */
function unluckyStreaks(runs: Decided[], isBad: (run: Decided) => boolean): Decided[][] {
  const streaks: Decided[][] = [[]];
  for (const run of runs) {
    if (isBad(run)) streaks.at(-1)?.push(run);
    else streaks.push([]);
  }
  const good = streaks.length - 1;
  const long = streaks.filter(({ length }) => length >= leastRuns);
  // Where a test changes only after long streaks, bad or good, one streak is no sign that another was luck.
  const changes = runs.flatMap((run, index) =>
    index > 0 && isBad(run) !== isBad(runs[index - 1] ?? run) ? [index] : [],
  );
  const hasStrays =
    streaks.some(({ length }) => length > 0 && length < leastRuns) ||
    pairs(changes).some(([earlier, later]) => later - earlier < leastRuns);
  return long.filter(({ length }) => {
    const others = hasStrays ? runs.length - good - length : 0;
    const { p } = fisher({ failures: length, runs: length }, { failures: others, runs: others + good });
    // It could have come between any two good runs.
    return p * streaks.length <= streakLevel;
  });
}

/** Whether the first failure came later into its release than luck would have it, and the failures go on. */
function beganLate(runs: Decided[], starts: number[]): boolean {
  const first = runs.find(({ fail }) => fail > 0)?.position ?? 0;
  const [from = 0, to] = [starts.findLast((start) => start <= first), starts.find((start) => start > first)];
  const own = runs.filter(({ position }) => position >= from && (to === undefined || position < to));
  const since = own.filter(({ position }) => position >= first);
  const failures = since.filter(({ fail }) => fail > 0).length;
  const { p } = fisher({ failures: 0, runs: own.length - since.length }, { failures, runs: since.length });
  const cleanSince = runs.length - 1 - runs.findLastIndex(({ fail }) => fail > 0);
  const goesOn =
    cleanSince <
    Math.max(
      leastRuns,
      since.findLastIndex(({ fail }) => fail > 0),
    );
  return failures > 1 && goesOn && p <= onsetLevel;
}
