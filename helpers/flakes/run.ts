import type { Attempt, Results } from '../history/results.js';
import { type RecordedFacts, factsOf } from './cluster-facts.js';

export const outcomes = ['pass', 'fail', 'inconclusive', 'known', 'skipped'] as const;
export type AttemptVerdict = Attempt['verdict'];

export interface Observation {
  verdict: AttemptVerdict;
  message: string;
  durationMs?: number;
  measures?: { name: string; ms: number }[];
}

export interface TestCase {
  id: string;
  /** Another tool's `classname`. Empty for podlife's checks. */
  suite: string;
  /** The names of the `<testsuite>`s around another tool's case. */
  testsuite?: string;
  attempts: Observation[];
  /** Why its `known` attempts are known. */
  knownIssue?: string;
}

export const dimensions = ['release', 'runtime', 'image'] as const;
export type Dimension = (typeof dimensions)[number];

export interface RunFacts extends Partial<Record<Dimension, string>> {
  /** Equal for two copies of one run. */
  key: string;
  path: string;
  startedAt: number;
  interrupted: boolean;
  /** Shards of one run share `family` and differ in `slot`. */
  shard?: { family: string; slot: string };
}

/** What one process wrote, whichever tool it was: a run, or a shard of one. */
export interface Run extends RunFacts {
  cluster: RecordedFacts;
  cases: TestCase[];
}

export function runOfResults(results: Results, path: string): Run {
  const { runId, startedAt, interrupted, cluster, shard, seed, checks } = results;
  return {
    key: runId,
    path,
    startedAt: Date.parse(startedAt),
    interrupted,
    release: cluster.kubernetesVersion,
    runtime: cluster.runtime,
    image: cluster.nodeImage,
    shard: shard && { family: `${shard.group} ${seed}`, slot: String(shard.index) },
    cluster: factsOf(results),
    cases: checks.map(({ id, attempts, verdict, message, knownIssue }) => ({
      id,
      suite: '',
      knownIssue: knownIssue?.reason,
      // A check that never started has a verdict and no attempt.
      attempts: attempts.length === 0 && verdict !== 'flaky' ? [{ verdict, message }] : attempts,
    })),
  };
}
