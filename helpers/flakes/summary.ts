import { sum } from 'd3-array';
import type { Cause } from './causes.js';
import { type Comparison, compareRates } from './compare.js';
import type { LeftOut } from './discover.js';
import type { History, Tally } from './history.js';
import { suiteSeparator } from './junit-suites.js';
import { type Dimension, outcomes } from './run.js';
import { type Counts, type State, countByRun, sampleOf, stateOf, states, sumCounts } from './state.js';
import { type Interval, type Sample, wilson } from './statistics.js';
import { type RunSummary, type Timeline, timelineOf } from './timeline.js';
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
  causes: Cause[];
  duration?: Timing;
  measures: (Timing & { name: string })[];
  /** The failure rate in each stretch of the history, oldest first. */
  trend: (number | null)[];
  /** Its attempts in each of its group's `latestRuns`. */
  latest: Counts[];
}

export interface Group {
  /** Absent when the history is not split. */
  name?: string;
  runCount: number;
  from: string;
  latestRuns: RunSummary[];
}

export interface FlakeSummary {
  by?: Dimension;
  runCount: number;
  baselineRunCount?: number;
  groups: Group[];
  /** Worst first. */
  tests: TestSummary[];
  leftOut: LeftOut[];
  notes: string[];
}

const mostLatestRuns = 48;

export function summarise(history: History, baseline?: History): FlakeSummary {
  const names = [...new Set(history.runs.map((run) => history.groupOf(run)))];
  const timelines = names
    .sort((a = '', b = '') => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => ({ name, timeline: timelineOf(history.runs, (run) => history.groupOf(run) === name) }));
  const entries = timelines.flatMap(({ name, timeline }) =>
    [...history.tallies]
      .filter(([, tally]) => tally.group === name)
      .map(([key, tally]) => ({ test: summariseTest(tally, timeline), before: baseline?.tallies.get(key) })),
  );
  const comparisons =
    baseline && compareRates(entries.map(({ test, before }) => ({ current: test, baseline: sampleOfTally(before) })));
  const tests = entries.map(({ test }, index) => ({ ...test, ...comparisons?.[index] }));
  return {
    by: history.by,
    runCount: sum(timelines, ({ timeline }) => timeline.runs.length),
    baselineRunCount: baseline && timelineOf(baseline.runs).runs.length,
    groups: timelines.map(({ name, timeline: { runs } }) => ({
      name,
      runCount: runs.length,
      from: runs[0]?.startedAt ?? '',
      latestRuns: runs.slice(-mostLatestRuns),
    })),
    tests: tellNamesakesApart(tests).sort(worstFirst),
    leftOut: [...history.leftOut, ...(baseline?.leftOut ?? [])],
    notes: notesOn(history, baseline),
  };
}

function summariseTest(tally: Tally, timeline: Timeline): TestSummary {
  const counts = countByRun(tally.outcomes, timeline);
  const total = sumCounts(counts);
  const { runs, failures } = sampleOf(total);
  const interval = wilson({ runs, failures });
  const { state, since } = stateOf(counts);
  const stretches = stretchesOf(counts.length);
  const byStretch = Array.from({ length: stretches.count }, (): Counts[] => []);
  counts.forEach((cell, position) => byStretch[stretches.of(position)]?.push(cell));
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
    since: timeline.runs[since ?? -1],
    causes: tally.causes.commonestFirst(),
    duration: timingOf(tally.durations, timeline),
    measures: [...tally.measures].flatMap(([name, series]) => {
      const timing = timingOf(series, timeline);
      return timing ? [{ name, ...timing }] : [];
    }),
    trend: byStretch.map((stretch) => rateOf(sumCounts(stretch))),
    latest: counts.slice(-mostLatestRuns),
  };
}

function rateOf({ pass, fail }: Counts): number | null {
  return pass + fail > 0 ? fail / (pass + fail) : null;
}

function sampleOfTally(tally: Tally | undefined): Sample {
  const sample = { runs: 0, failures: 0 };
  tally?.outcomes.forEach((_run, outcome) => {
    if (outcomes[outcome] === 'fail') sample.failures++;
    if (outcomes[outcome] === 'fail' || outcomes[outcome] === 'pass') sample.runs++;
  });
  return sample;
}

/** A name that two classes use gets its class in front. If that is not enough, it gets its `<testsuite>` too. */
function tellNamesakesApart(tests: TestSummary[]): TestSummary[] {
  return prefixShared(prefixShared(tests, 'suite', ': '), 'testsuite', suiteSeparator);
}

function prefixShared(tests: TestSummary[], key: 'suite' | 'testsuite', separator: string): TestSummary[] {
  const onePrefix = new Map(tests.map((test) => [test.id, test[key]]));
  const shared = new Set(tests.filter((test) => onePrefix.get(test.id) !== test[key]).map(({ id }) => id));
  return tests.map((test) => {
    const prefix = test[key];
    return prefix && shared.has(test.id) ? { ...test, id: prefix + separator + test.id } : test;
  });
}

/** Within a state, the low end of the interval decides: 30 failures in 100 say more than 1 in 2. */
function worstFirst(a: TestSummary, b: TestSummary): number {
  return (
    Number(b.change === 'regressed') - Number(a.change === 'regressed') ||
    states.indexOf(a.state) - states.indexOf(b.state) ||
    b.interval[0] - a.interval[0] ||
    b.inconclusive - a.inconclusive ||
    b.known - a.known ||
    a.id.localeCompare(b.id, 'en')
  );
}

/** Whether any attempt passed or failed. */
export function hasRates({ tallies }: History): boolean {
  return [...tallies.values()].some((tally) => sampleOfTally(tally).runs > 0);
}

function noteInterrupted(subject: string, history: History): string[] {
  const paths = history.interruptedPaths();
  return paths.length > 0 ? [`${subject}, of which only the finished attempts count: ${countAndName(paths)}.`] : [];
}

function countAndName(names: string[]): string {
  return `${names.length} (${names.slice(0, 5).join(', ')}${names.length > 5 ? ', …' : ''})`;
}

function notesOn(history: History, baseline: History | undefined): string[] {
  const notes = [...history.notes, ...(baseline?.notes ?? [])];
  const duplicates = history.duplicates + (baseline?.duplicates ?? 0);
  if (duplicates > 0) notes.push(`Copies of a run already read, and not counted again: ${duplicates}.`);
  notes.push(...noteInterrupted('Interrupted runs', history));
  if (!baseline) return notes;
  notes.push(...noteInterrupted('Interrupted runs in the baseline', baseline));
  const shared = [...baseline.keys].filter((key) => history.keys.has(key)).length;
  if (shared > 0) notes.push(`Runs on both sides, which make any change look smaller: ${shared}.`);
  const gone = [...baseline.tallies].filter(([key]) => !history.tallies.has(key)).map(([, { id }]) => id);
  if (gone.length > 0) notes.push(`Tests only in the baseline, and not compared: ${countAndName(gone)}.`);
  if (history.by && gone.length === baseline.tallies.size) {
    notes.push(`Each ${history.by} is compared only with itself. To compare one with another, leave out --by.`);
  }
  return notes;
}
