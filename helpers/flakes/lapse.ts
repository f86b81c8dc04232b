import type { AttemptVerdict } from './run.js';
import { type Counts, outcomeOf } from './state.js';
import { fisher } from './statistics.js';

/** A test's latest runs, where it once passed and now neither passes nor fails. No rate shows that. */
export interface Streak {
  /** It is too long to be a bad night, or a race that a known issue describes. */
  stoppedPassing: boolean;
  runs: number;
  /** What it has been in those runs, latest first. */
  outcomes: AttemptVerdict[];
  /** The positions of the first and the last of them. */
  first: number;
  last: number;
}

const leastRuns = 3;
const level = 0.01;

export function lapseOf(counts: Counts[]): Streak | undefined {
  const lastDecided = counts.findLastIndex(({ pass, fail }) => pass + fail > 0);
  const streak = counts.slice(lastDecided + 1).flatMap((cell, index) => {
    const outcome = outcomeOf(cell);
    return outcome ? [{ outcome, position: lastDecided + 1 + index }] : [];
  });
  const [first, last] = [streak[0], streak.at(-1)];
  if (!first || !last || !counts.some(({ pass }) => pass > 0)) return undefined;

  const firstPass = counts.findIndex(({ pass }) => pass > 0);
  const past = counts.slice(firstPass, lastDecided + 1).filter((cell) => outcomeOf(cell));
  const gaps = past.filter(({ pass, fail }) => pass + fail === 0).length;
  const { p } = fisher({ failures: streak.length, runs: streak.length }, { failures: gaps, runs: past.length });
  return {
    stoppedPassing: streak.length >= leastRuns && (gaps === 0 || p <= level),
    runs: streak.length,
    outcomes: [...new Set(streak.map(({ outcome }) => outcome).reverse())],
    first: first.position,
    last: last.position,
  };
}
