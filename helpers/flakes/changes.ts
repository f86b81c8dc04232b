import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readResults } from '../history/results-file.js';
import { type CheckResult, type Results, type Verdict, verdicts } from '../history/results.js';
import { Refusal } from '../support/exit.js';
import { type ClusterDifference, FactValues, factsOf } from './cluster-facts.js';

export interface VerdictChange {
  id: string;
  kind: 'broken' | 'mended' | 'other';
  before: Verdict;
  after: Verdict;
  /** What this run said of the check. */
  message: string;
}

export interface RunChanges {
  /** A `pass` became anything else. */
  regressed: boolean;
  cluster: ClusterDifference[];
  /** Broken first, then mended, then the rest. */
  verdicts: VerdictChange[];
  unchanged: number;
  /** In the baseline, and not in this run. */
  notSelected: string[];
  /** In this run, and not in the baseline. */
  added: string[];
}

const kinds: VerdictChange['kind'][] = ['broken', 'mended', 'other'];

export function compareRuns(baseline: Results[], current: Results): RunChanges {
  const before = worstVerdicts(baseline.flatMap((run) => run.checks));
  const selected = new Set(current.checks.map(({ id }) => id));
  const changed = current.checks.flatMap(({ id, verdict, message, lostToBreakdown }): VerdictChange[] => {
    const old = before.get(id);
    if (old === undefined || old === verdict || lostToBreakdown) return [];
    return [{ id, kind: kindOf(old, verdict), before: old, after: verdict, message }];
  });
  return {
    regressed: changed.some(({ kind }) => kind === 'broken'),
    cluster: valuesOf([current]).differencesFrom(valuesOf(baseline)),
    verdicts: kinds.flatMap((kind) => changed.filter((change) => change.kind === kind)),
    unchanged: current.checks.filter(({ id, verdict }) => before.get(id) === verdict).length,
    notSelected: [...before.keys()].filter((id) => !selected.has(id)),
    added: [...selected].filter((id) => !before.has(id)),
  };
}

export function kindOf(before: Verdict, after: Verdict): VerdictChange['kind'] {
  if (before === 'pass') return 'broken';
  return after === 'pass' && ['fail', 'flaky', 'known'].includes(before) ? 'mended' : 'other';
}

/** Every shard judges the invariants, so one id can have several verdicts. A skip yields to a shard that ran it. */
function worstVerdicts(checks: CheckResult[]): Map<string, Verdict> {
  const rank = (verdict: Verdict): number => (verdict === 'skipped' ? verdicts.length : verdicts.indexOf(verdict));
  const worst = new Map<string, Verdict>();
  for (const { id, verdict } of checks) {
    const other = worst.get(id);
    if (other === undefined || rank(verdict) < rank(other)) worst.set(id, verdict);
  }
  return worst;
}

function valuesOf(runs: Results[]): FactValues {
  return runs.reduce((values, run) => values.add(factsOf(run)), new FactValues());
}

/** Reads a run folder, or a folder of one run's shard folders. */
export function readBaseline(folder: string): Results[] {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) throw new Refusal(`The baseline ${folder} does not exist. Give the --out folder of an earlier run.`);
  if (!stats.isDirectory()) throw new Refusal(`The baseline ${folder} is a file. Give the run folder that holds it.`);
  const isRun = (path: string): boolean => existsSync(join(path, 'results.json'));
  if (isRun(folder)) {
    const run = readResults(folder);
    refuseUnfinished(run, `The baseline ${folder}`);
    return [run];
  }

  const children = readdirSync(folder)
    .sort()
    .map((name) => join(folder, name))
    .filter(isRun);
  const runs = children.map(readResults);
  if (runs.length === 0) {
    throw new Refusal(`The baseline ${folder} has no results.json, nor have the folders in it. Give a run folder.`);
  }
  if (!areShardsOfOneRun(runs)) {
    throw new Refusal(
      `The baseline ${folder} holds ${runs.length} runs that are not shards of one run. ` +
        `Give one of them, such as ${children.at(-1) ?? folder}, or compare rates with "podlife flakes --baseline".`,
    );
  }
  runs.forEach((run, index) => refuseUnfinished(run, `In the baseline ${folder}, ${children[index] ?? ''}`));
  return runs;
}

/** A check that never finished is no pass in the baseline, so its breaking would go unnoticed. */
function refuseUnfinished({ interrupted, breakdown }: Results, subject: string): void {
  if (!interrupted && !breakdown) return;
  throw new Refusal(
    `${subject} was interrupted, lost its cluster or is still running, so its verdicts are incomplete. Give a run that finished.`,
  );
}

function areShardsOfOneRun(runs: Results[]): boolean {
  const groups = new Set(runs.map(({ shard, seed }) => `${shard?.group ?? ''} ${seed}`));
  const indexes = new Set(runs.map(({ shard }) => shard?.index));
  return runs.length === 1 || (groups.size === 1 && indexes.size === runs.length);
}
