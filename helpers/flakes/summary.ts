import { sum } from 'd3-array';
import type { ClusterDifference } from './cluster-facts.js';
import { compareRates } from './compare.js';
import { type Contrast, contrastsOf } from './contrasts.js';
import type { LeftOut } from './discover.js';
import { type History, tallyKey } from './history.js';
import { suiteSeparator } from './junit.js';
import type { LineTimes } from './line-times.js';
import { type Dimension, outcomes } from './run.js';
import { type SharedStep, sharedSteps } from './shared-steps.js';
import { states } from './state.js';
import { leastRunsASide, leastRunsAtJoint } from './steps.js';
import { Survey } from './survey.js';
import { type TestSummary, leadingChange, mostLatestRuns } from './test-summary.js';
import { type RunSummary, timelineOf } from './timeline.js';
import type { Upgrade } from './upgrades.js';

export interface Group {
  /** Absent when the history is not split. */
  name?: string;
  runCount: number;
  from: string;
  /** The release, runtime or image that took its place. */
  replacedBy?: string;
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
  upgrades?: Upgrade[];
  /** The steps that most durations share. */
  machineSteps: SharedStep[];
  groups: Group[];
  /** Worst first. */
  tests: TestSummary[];
  leftOut: LeftOut[];
  notes: string[];
}

export function summarise(history: History, baseline?: History): FlakeSummary {
  const survey = new Survey(history, baseline);
  const { stages, lines, pairs } = survey;
  const { entries, splits } = survey.examineTests();
  const comparisons =
    baseline && compareRates(entries.map(({ test, before }) => ({ current: test, baseline: before })));
  const tests = tellNamesakesApart(entries.map(({ test }, index) => ({ ...test, ...comparisons?.[index] })));
  const named = splits.map(({ split, entry }) => ({ ...split, id: tests[entry]?.id ?? '' }));
  const upgrades = pairs.map(({ upgrade }) => upgrade);
  const groups = stages.map(({ name, timeline: { runs } }) => ({
    name,
    runCount: runs.length,
    from: runs[0]?.startedAt ?? '',
    replacedBy: upgrades.find(({ before, since }) => since && before === name)?.after,
    latestRuns: runs.slice(-mostLatestRuns),
  }));
  const replaced = new Set(groups.filter(({ replacedBy }) => replacedBy !== undefined).map(({ name }) => name));
  return {
    by: history.by,
    runCount: sum(groups, ({ runCount }) => runCount),
    baselineRunCount: baseline && timelineOf(baseline.runs).runs.length,
    clusterDifferences: baseline && history.clusters.differencesFrom(baseline.clusters),
    contrasts: history.by && contrastsOf(named, stages.length),
    upgrades: history.by && upgrades,
    machineSteps: sharedSteps(lines),
    groups,
    tests: tests.toSorted((a, b) => worstFirst(a, b, replaced)),
    leftOut: [...history.leftOut, ...(baseline?.leftOut ?? [])],
    notes: notesOn(history, baseline, lines),
  };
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
function worstFirst(a: TestSummary, b: TestSummary, replaced: Set<string | undefined>): number {
  const hasLostPass = (test: TestSummary): boolean =>
    leadingChange(test)?.kind === 'broken' && !test.spell?.mended && !replaced.has(test.group);
  return (
    Number(b.change === 'regressed') - Number(a.change === 'regressed') ||
    Number(hasLostPass(b)) - Number(hasLostPass(a)) ||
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
  let found = false;
  for (const tally of tallies.values())
    tally.outcomes.forEach((_run, outcome) => (found ||= outcomes[outcome] === 'pass' || outcomes[outcome] === 'fail'));
  return found;
}

/** What a reader should know of the runs before trusting the figures. */
function notesOn(history: History, baseline: History | undefined, lines: LineTimes[]): string[] {
  const notes = [...history.notes, ...(baseline?.notes ?? [])];
  const duplicates = history.duplicates + (baseline?.duplicates ?? 0);
  if (duplicates > 0) notes.push(`Copies of a run already read, and not counted again: ${duplicates}.`);
  notes.push(...noteInterrupted('Interrupted runs', history));
  if (!baseline) return notes;
  notes.push(...noteInterrupted('Interrupted runs in the baseline', baseline));
  const shared = [...baseline.keys].filter((key) => history.keys.has(key)).length;
  if (shared > 0) notes.push(`Runs on both sides, which make any change look smaller: ${shared}.`);
  const current = new Set(history.testNames().map(tallyKey));
  const gone = baseline.testNames().filter((test) => !current.has(tallyKey(test)));
  if (gone.length > 0)
    notes.push(`Tests only in the baseline, and not compared: ${countAndName(gone.map(({ id }) => id))}.`);
  if (lines.some(({ lacksRuns }) => lacksRuns)) {
    notes.push(
      `Too few runs to tell whether a time rose against the baseline: that takes ${leastRunsAtJoint} on the two ` +
        `sides together, and ${leastRunsASide} on the slower side.`,
    );
  }
  return notes;
}

function noteInterrupted(subject: string, history: History): string[] {
  const paths = history.interruptedPaths();
  return paths.length > 0 ? [`${subject}, of which only the finished attempts count: ${countAndName(paths)}.`] : [];
}

function countAndName(names: string[]): string {
  return `${names.length} (${names.slice(0, 5).join(', ')}${names.length > 5 ? ', …' : ''})`;
}
