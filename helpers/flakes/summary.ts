import { sum } from 'd3-array';
import type { ClusterDifference } from './cluster-facts.js';
import { compareRates } from './compare.js';
import { type Contrast, contrastsOf } from './contrasts.js';
import type { LeftOut } from './discover.js';
import type { History, Tally } from './history.js';
import { suiteSeparator } from './junit-suites.js';
import { Quotes } from './quotes.js';
import { type Dimension, outcomes } from './run.js';
import { type Counts, countByRun, states, sumCounts, withoutCutShort } from './state.js';
import type { Sample } from './statistics.js';
import { type TestSummary, mostLatestRuns, summariseTest } from './test-summary.js';
import { type RunSummary, type Timeline, timelineOf } from './timeline.js';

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
  /** With a baseline. */
  clusterDifferences?: ClusterDifference[];
  /** Where the history is split. */
  contrasts?: Contrast[];
  groups: Group[];
  /** Worst first. */
  tests: TestSummary[];
  leftOut: LeftOut[];
  notes: string[];
}

export function summarise(history: History, baseline?: History): FlakeSummary {
  const names = [...new Set(history.runs.map((run) => history.groupOf(run)))];
  const timelines = names
    .sort((a = '', b = '') => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => ({ name, timeline: timelineOf(history.runs, (run) => history.groupOf(run) === name) }));
  const baselineTimeline = baseline && timelineOf(baseline.runs);
  const quotes = new Quotes(history);
  const timeCount = sum(history.tallies.values(), ({ measures }) => 1 + measures.size);
  const entries = timelines.flatMap(({ name, timeline }) =>
    [...history.tallies]
      .filter(([, tally]) => tally.group === name)
      .map(([key, tally]) => {
        const before = baseline?.tallies.get(key);
        const attemptsBefore = before && baselineTimeline && finishedAttempts(before, baselineTimeline);
        return { test: summariseTest(tally, { timeline, quotes, timeCount }, attemptsBefore), before };
      }),
  );
  quotes.fill();
  const comparisons =
    baseline && compareRates(entries.map(({ test, before }) => ({ current: test, baseline: sampleOfTally(before) })));
  const tests = tellNamesakesApart(entries.map(({ test }, index) => ({ ...test, ...comparisons?.[index] })));
  return {
    by: history.by,
    runCount: sum(timelines, ({ timeline }) => timeline.runs.length),
    baselineRunCount: baselineTimeline?.runs.length,
    clusterDifferences: baseline && history.clusters.differencesFrom(baseline.clusters),
    contrasts: history.by && contrastsOf(tests, timelines.length),
    groups: timelines.map(({ name, timeline: { runs } }) => ({
      name,
      runCount: runs.length,
      from: runs[0]?.startedAt ?? '',
      latestRuns: runs.slice(-mostLatestRuns),
    })),
    tests: tests.toSorted(worstFirst),
    leftOut: [...history.leftOut, ...(baseline?.leftOut ?? [])],
    notes: notesOn(history, baseline),
  };
}

function finishedAttempts(tally: Tally, timeline: Timeline): Counts {
  return sumCounts(withoutCutShort(countByRun(tally.outcomes, timeline), timeline));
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
    Number(b.verdictChange?.kind === 'broken') - Number(a.verdictChange?.kind === 'broken') ||
    rankOf(a) - rankOf(b) ||
    b.interval[0] - a.interval[0] ||
    Number(hasStep(b)) - Number(hasStep(a)) ||
    b.inconclusive - a.inconclusive ||
    b.known - a.known ||
    a.id.localeCompare(b.id, 'en')
  );
}

/** A test that has stopped passing comes after those that fail, and before those that never passed. */
function rankOf({ state, lapse }: TestSummary): number {
  return lapse?.stoppedPassing ? states.indexOf('flaky') + 0.5 : states.indexOf(state);
}

function hasStep({ duration, measures }: TestSummary): boolean {
  return [duration, ...measures].some((timing) => timing?.drift);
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
