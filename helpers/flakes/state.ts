import type { Verdict } from '../history/results.js';
import type { Series } from './history.js';
import { type AttemptVerdict, outcomes } from './run.js';
import { type Sample, fisher } from './statistics.js';
import type { Timeline } from './timeline.js';

export type Counts = Record<AttemptVerdict, number>;

/** Worst first. A test that does not pass or fail, or no longer does, is `known` or else `untested`. */
export const states = ['broken', 'flaky', 'known', 'untested', 'steady'] as const;
export type State = (typeof states)[number];

/** A streak overrides the past only when it is this long and luck would rarely give it. Good news needs more proof. */
const leastStreakRuns = 3;
const streakLevel = { broken: 0.01, steady: 0.001 };

/** One test's attempts in each run of the timeline. */
export function countByRun(series: Series, timeline: Timeline): Counts[] {
  const counts = timeline.runs.map(noCounts);
  series.forEach((run, outcome) => {
    const [cell, name] = [counts[timeline.positions.get(run) ?? -1], outcomes[outcome]];
    if (cell && name) cell[name]++;
  });
  return counts;
}

/** The same without the attempts that an interrupt cut short, which say nothing of the test. */
export function finishedByRun(series: Series, timeline: Timeline): Counts[] {
  const counts = countByRun(series, timeline);
  return counts.map((cell, position) => (timeline.runs[position]?.interrupted ? { ...cell, inconclusive: 0 } : cell));
}

/** Several attempts count as the first of these that any had. `inconclusive` is late, since such an attempt is retried. */
export const outcomePrecedence: readonly AttemptVerdict[] = ['fail', 'known', 'pass', 'inconclusive', 'skipped'];

export function outcomeOf(counts: Counts): AttemptVerdict | undefined {
  return outcomePrecedence.find((outcome) => counts[outcome] > 0);
}

export function verdictOf(counts: Counts): Verdict | undefined {
  return counts.fail > 0 && counts.pass > 0 ? 'flaky' : outcomeOf(counts);
}

export function sumCounts(counts: Counts[]): Counts {
  const sum = noCounts();
  for (const cell of counts) for (const outcome of outcomes) sum[outcome] += cell[outcome];
  return sum;
}

export function sampleOf({ pass, fail }: Counts): Sample {
  return { failures: fail, runs: pass + fail };
}

/** What the test is now, and the index of the run since which it has been so. */
export function stateOf(counts: Counts[]): { state: State; since?: number } {
  const decided = ({ pass, fail }: Counts): boolean => pass + fail > 0;
  if (!counts.some(decided)) return { state: counts.some(({ known }) => known > 0) ? 'known' : 'untested' };
  const lastPass = counts.findLastIndex(({ pass }) => pass > 0);
  const lastFail = counts.findLastIndex(({ fail }) => fail > 0);
  const state = lastFail > lastPass ? 'broken' : 'steady';
  const streakStart = Math.min(lastPass, lastFail) + 1;
  const since = counts.findIndex((cell, index) => index >= streakStart && decided(cell));
  if (streakStart === 0) return { state, since };

  const [past, streak] = [counts.slice(0, streakStart), counts.slice(streakStart).filter(decided)];
  const { p } = fisher(sampleOf(sumCounts(streak)), sampleOf(sumCounts(past)));
  if (streak.length >= leastStreakRuns && p <= streakLevel[state]) return { state, since };
  return { state: 'flaky', since: counts.findIndex(({ fail }) => fail > 0) };
}

export function noCounts(): Counts {
  return { pass: 0, fail: 0, inconclusive: 0, known: 0, skipped: 0 };
}
