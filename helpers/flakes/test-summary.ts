import type { Cause } from './causes.js';
import { type VerdictChange, kindOf } from './changes.js';
import type { Comparison } from './compare.js';
import type { Tally } from './history.js';
import { type Streak, lapseOf } from './lapse.js';
import type { Quote, Quotes } from './quotes.js';
import {
  type Counts,
  type State,
  countByRun,
  sampleOf,
  stateOf,
  sumCounts,
  verdictOf,
  withoutCutShort,
} from './state.js';
import { type Interval, type Sample, wilson } from './statistics.js';
import type { RunSummary, Timeline } from './timeline.js';
import { type Timing, stretchesOf, timingOf } from './timing.js';

export interface TestSummary extends Sample, Partial<Comparison> {
  id: string;
  suite?: string;
  testsuite?: string;
  group?: string;
  /** Null when `runs` is 0. */
  rate: number | null;
  interval: Interval;
  /** For a test that never failed: its runs rule out any rate above this. */
  rulesOut?: number;
  inconclusive: number;
  known: number;
  skipped: number;
  state: State;
  since?: RunSummary;
  /** What it said in that run. */
  saidThen?: Quote;
  lapse?: Lapse;
  verdictChange?: SideChange;
  causes: Cause[];
  duration?: Timing;
  measures: (Timing & { name: string })[];
  /** The failure rate in each stretch of the history, oldest first. */
  trend: (number | null)[];
  /** Each of its group's `latestRuns`. */
  latest: Cell[];
}

export interface Cell {
  counts: Counts;
  /** Absent where the run did not have the test. */
  said?: Quote;
}

export interface Lapse extends Omit<Streak, 'first' | 'last'> {
  since?: RunSummary;
  /** What it said in the last of those runs. */
  reason?: Quote;
}

/** The verdict of all the attempts on one side of a baseline, against that of the other. */
export interface SideChange extends Pick<VerdictChange, 'kind' | 'before' | 'after'> {
  attemptsBefore: Counts;
  attemptsAfter: Counts;
  /** What it said in the latest run that had the new verdict. */
  reason?: Quote;
}

export interface Setting {
  timeline: Timeline;
  quotes: Quotes;
  /** How many durations and measures the whole report holds. */
  timeCount: number;
}

export const mostLatestRuns = 60;

/** `before` is the test's finished attempts in the baseline. */
export function summariseTest(tally: Tally, { timeline, quotes, timeCount }: Setting, before?: Counts): TestSummary {
  const counts = countByRun(tally.outcomes, timeline);
  const finished = withoutCutShort(counts, timeline);
  const total = sumCounts(counts);
  const { runs, failures } = sampleOf(total);
  const interval = wilson({ runs, failures });
  const { state, since = -1, streak } = standingOf(counts, finished);
  const changed = before && changeOf(before, finished);

  const firstLatest = Math.max(0, counts.length - mostLatestRuns);
  const older = [since, streak?.last, changed?.position];
  const said = quotes.ask(tally, timeline, (position) => position >= firstLatest || older.includes(position));
  return {
    id: tally.id,
    suite: tally.suite || undefined,
    testsuite: tally.testsuite || undefined,
    group: tally.group,
    runs,
    failures,
    rate: rateOf(total),
    interval,
    rulesOut: runs > 0 && failures === 0 ? interval[1] : undefined,
    inconclusive: total.inconclusive,
    known: total.known,
    skipped: total.skipped,
    state,
    since: timeline.runs[since],
    saidThen: said.get(since),
    lapse: streak && {
      stoppedPassing: streak.stoppedPassing,
      runs: streak.runs,
      outcomes: streak.outcomes,
      since: timeline.runs[streak.first],
      reason: said.get(streak.last),
    },
    verdictChange: changed && { ...changed.change, reason: said.get(changed.position) },
    causes: tally.causes.commonestFirst(),
    duration: timingOf(tally.durations, timeline, timeCount),
    measures: [...tally.measures].flatMap(([name, series]) => {
      const timing = timingOf(series, timeline, timeCount);
      return timing ? [{ name, ...timing }] : [];
    }),
    trend: trendOf(counts),
    latest: counts.slice(firstLatest).map((cell, index) => ({ counts: cell, said: said.get(firstLatest + index) })),
  };
}

/** The passes of a test that has stopped passing no longer say what it is. One that was broken stays so. */
function standingOf(counts: Counts[], finished: Counts[]): { state: State; since?: number; streak?: Streak } {
  const byRate = stateOf(counts);
  const streak = byRate.state === 'broken' ? undefined : lapseOf(finished);
  if (!streak?.stoppedPassing) return { ...byRate, streak };
  return { state: streak.outcomes.includes('known') ? 'known' : 'untested', since: streak.first, streak };
}

function changeOf(attemptsBefore: Counts, finished: Counts[]): { change: SideChange; position: number } | undefined {
  const attemptsAfter = sumCounts(finished);
  // A known race that struck now and then must not hide that it no longer passes at all.
  const lostItsPasses = attemptsBefore.pass > 0 && attemptsAfter.pass === 0;
  const before = verdictOf(lostItsPasses ? { ...attemptsBefore, known: 0 } : attemptsBefore);
  const after = verdictOf(attemptsAfter);
  if (!before || !after || before === after) return undefined;
  return {
    change: { kind: kindOf(before, after), before, after, attemptsBefore, attemptsAfter },
    position: finished.findLastIndex((cell) => cell[after === 'flaky' ? 'fail' : after] > 0),
  };
}

function trendOf(counts: Counts[]): (number | null)[] {
  const stretches = stretchesOf(counts.length);
  const byStretch = Array.from({ length: stretches.count }, (): Counts[] => []);
  counts.forEach((cell, position) => byStretch[stretches.of(position)]?.push(cell));
  return byStretch.map((stretch) => rateOf(sumCounts(stretch)));
}

function rateOf({ pass, fail }: Counts): number | null {
  return pass + fail > 0 ? fail / (pass + fail) : null;
}
