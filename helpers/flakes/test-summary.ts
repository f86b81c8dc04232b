import type { Cause } from './causes.js';
import type { Comparison } from './compare.js';
import type { Spell, Streak } from './course.js';
import type { Quote, Quotes } from './quotes.js';
import { type Counts, type State, countByRun, sampleOf, sumCounts } from './state.js';
import { type Interval, type Sample, wilson } from './statistics.js';
import type { RunSummary } from './timeline.js';
import { type Timing, stretchesOf, timingOf } from './timing.js';
import type { Track } from './track.js';
import type { Difference } from './upgrades.js';
import type { Shift } from './verdict-shift.js';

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
  /** The latest stretch in which its failures gather. */
  spell?: Spell;
  lapse?: Lapse;
  /** Against the baseline. */
  verdictChange?: SideChange;
  /** The baseline's release, runtime or image with which it is compared, where that is not its own. */
  baselineGroup?: string;
  /** Against the release, runtime or image that its own replaced, and the one that runs beside it. */
  differences?: Difference<SideChange>[];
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

export interface SideChange extends Shift {
  /** What it said in the latest run that had the new verdict. */
  reason?: Quote;
}

export const mostLatestRuns = 60;

export function summariseTest(
  { stage: { timeline }, tally, finished, standing, steps }: Track,
  { fromBaseline, differences }: { fromBaseline?: Shift; differences: Difference[] },
  quotes: Quotes,
): TestSummary {
  const counts = countByRun(tally.outcomes, timeline);
  const total = sumCounts(counts);
  const { runs, failures } = sampleOf(total);
  const interval = wilson({ runs, failures });
  const { state, since, spell, lapse } = standing;

  const positionOf = (run?: RunSummary): number => (run ? timeline.runs.indexOf(run) : -1);
  const lastShown = (shift?: Shift): number =>
    shift ? finished.findLastIndex((cell) => cell[shift.after === 'flaky' ? 'fail' : shift.after] > 0) : -1;
  const shifts = [fromBaseline, ...differences.map(({ verdictChange }) => verdictChange)];
  const older = [positionOf(since), positionOf(lapse?.until), ...shifts.map(lastShown)];
  const firstLatest = Math.max(0, counts.length - mostLatestRuns);
  const said = quotes.ask(tally, timeline, (position) => position >= firstLatest || older.includes(position));
  const withReason = (shift?: Shift): SideChange | undefined =>
    shift && { ...shift, reason: said.get(lastShown(shift)) };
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
    since,
    saidThen: said.get(positionOf(since)),
    spell,
    lapse: lapse && {
      stoppedPassing: lapse.stoppedPassing,
      runs: lapse.runs,
      outcomes: lapse.outcomes,
      since: lapse.since,
      reason: said.get(positionOf(lapse.until)),
    },
    verdictChange: withReason(fromBaseline),
    differences:
      differences.length > 0
        ? differences.map((difference) => ({ ...difference, verdictChange: withReason(difference.verdictChange) }))
        : undefined,
    causes: tally.causes.commonestFirst(),
    duration: timingOf(tally.durations, timeline, steps.get(undefined) ?? []),
    measures: [...tally.measures].flatMap(([name, series]) => {
      const timing = timingOf(series, timeline, steps.get(name) ?? []);
      return timing ? [{ name, ...timing }] : [];
    }),
    trend: stretchesOf(counts.length).map(([from, to]) => rateOf(sumCounts(counts.slice(from, to)))),
    latest: counts.slice(firstLatest).map((cell, index) => ({ counts: cell, said: said.get(firstLatest + index) })),
  };
}

/** The change of verdict that a test's row shows: that against the baseline, or else that at its upgrade. */
export function leadingChange({ verdictChange, differences }: TestSummary): SideChange | undefined {
  return verdictChange ?? differences?.find(({ sideBySide }) => !sideBySide)?.verdictChange;
}

function rateOf({ pass, fail }: Counts): number | null {
  return pass + fail > 0 ? fail / (pass + fail) : null;
}
