/** The shape of `results.json`. */

import type { SourceLine } from './application.js';
import type { Eviction } from './operations.js';
import type { WatchStory } from './watch.js';

export const verdicts = ['fail', 'flaky', 'inconclusive', 'known', 'skipped', 'pass'] as const;
export type Verdict = (typeof verdicts)[number];

/** A length of time that a check judged. Its promised window runs from `from + minMs` to `from + maxMs`. */
export interface Measure {
  /** The same in every run, such as "delete to TERM". One attempt may hold a name several times, once a lane. */
  name: string;
  lane: string;
  from: number;
  ms: number;
  minMs?: number;
  maxMs?: number;
  /** Its end never came, and `ms` is how long that was awaited. */
  ranOut?: boolean;
  /** It is what the check found broken. One that is outside its window may instead have been excused. */
  broken?: boolean;
}

/** A moment or a span in one lane of a timeline or, without `from`, the whole lane. */
export interface Place {
  lane: string;
  from?: number;
  to?: number;
}

/** What a check found broken, where no measure shows it. */
export interface Breach extends Place {
  what: string;
}

/** What upstream knows of a breach. */
export interface Recognition {
  /** `fixed` is in a later release than this one. */
  status: 'new' | 'fixed' | 'known';
  upstream?: { reason: string; link?: string; check?: string };
}

export interface PodBreach extends Recognition {
  /** The rule, and the way in which it was broken: `no-late-kill.forced`. */
  signature: string;
  pod?: { namespace?: string; name: string; uid?: string };
  /** In milliseconds since the epoch, where they are known. */
  from?: number;
  to?: number;
  message: string;
  record: string;
}

/** What a user should change in a workload, and why. */
export interface Flaw {
  seen: string;
  cause: string;
  change: string;
  source?: SourceLine;
  /** It broke no guarantee in this run. */
  isWarning?: boolean;
}

export interface Attempt {
  repeat: number;
  try: number;
  verdict: Exclude<Verdict, 'flaky'>;
  message: string;
  durationMs: number;
  node?: string;
  measures: Measure[];
  breaches?: Breach[];
  /** Of a general rule: each breach, of which the message tells only some. */
  podBreaches?: PodBreach[];
  /** Of a user's workload. */
  flaws?: Flaw[];
  /** The parts of the guarantee that could not be checked here. */
  notChecked?: string[];
  /** It is inconclusive for a reason that another try would not remove. */
  lasting?: boolean;
  /** The check's own code threw. No other attempt makes up for that, and it is among the run's `errors`. */
  threw?: boolean;
  /** Why it was not judged again, and is as it was stored with the run. */
  keptFor?: string;
  /** What it was before its record was damaged, for when that file is put back. */
  beforeDamage?: Attempt;
  /** Paths relative to the run folder, with forward slashes. */
  record?: string;
  evidence?: string;
  /** Of a report to upstream, for a breach. */
  draft?: string;
}

export interface CheckResult {
  id: string;
  guarantee: string;
  /** The title of the scenario that feeds it. */
  scenario: string;
  verdict: Verdict;
  message: string;
  /** The parts of the guarantee that a `pass` does not speak for. Absent in format 1. */
  notChecked?: string[];
  durationMs: number;
  attempts: Attempt[];
  /** Why a breach matters. */
  consequence?: string;
  /** For a `fail` on a release that upstream has since fixed: "Fixed in 1.22.5 and 1.23.0: kubernetes/kubernetes#104743". */
  fixedIn?: string;
  /** The entry that describes the breach seen. */
  knownIssue?: { reason: string; link?: string; intermittent?: boolean };
  /** It is inconclusive because of the run's breakdown. */
  lostToBreakdown?: boolean;
  /** The command that runs it again, where it did not pass. */
  again?: string;
}

export interface NodeFacts {
  name: string;
  role: 'control-plane' | 'worker';
  kubeletVersion: string;
  runtime: string;
  osImage: string;
  kernel: string;
}

export interface ClusterFacts {
  /** As the API server reports it: "v1.34.3". */
  kubernetesVersion: string;
  /** As the first worker reports it: "containerd://1.7.24". */
  runtime: string;
  /** The kind node image, or else the first worker's OS image. */
  nodeImage: string;
  context: string;
  /** Present when podlife made the cluster. */
  engine?: string;
  nodeDriver: string;
  networkPlugins?: string[];
  storageClass?: string;
  witnessImage: string;
  nodes: NodeFacts[];
}

export interface KnownIssue {
  check: string;
  /** A semver range. */
  kubernetes?: string;
  /** A semver range, for a bug of the kubelet's. Nodes lag the API server during an upgrade. */
  kubelet?: string;
  /** A runtime's name, then optionally a semver range: "containerd <2.2". */
  runtime?: string;
  /** A regular expression that the failure's message must match. */
  symptom: string;
  /** A race, so a pass does not show that it has been fixed. */
  intermittent?: boolean;
  reason: string;
  link?: string;
  /** The last day on which it applies, as YYYY-MM-DD. */
  expires?: string;
}

/** What a later `judge` needs to reach the same verdicts. */
export interface Judging {
  strict: boolean;
  require: string[];
  /** Absent in format 1. */
  skip?: string[];
  knownIssues: KnownIssue[];
  /** The ids of all that there were, selected or not. `judge` adds those that came later. */
  generalRules?: string[];
  /** Absolute paths of the user's own suites. `judge` names them, and never loads them unasked. */
  suites: string[];
  /** The flags, bar the selection, that repeat the run. */
  againFlags: string[];
}

export interface RunHeader {
  formatVersion: 1 | 2;
  /** Unique to one process. Each shard has its own. */
  runId: string;
  podlifeVersion: string;
  /** ISO 8601. */
  startedAt: string;
  seed: number;
  repeat: number;
  /** Shards of one run share `group`, which stands for the selection, repeats and release. */
  shard?: { index: number; total: number; group: string };
  cluster: ClusterFacts;
  judging: Judging;
  /** What was unhealthy before the run began, and is blamed on nobody. */
  unhealthyBefore: string[];
  /** With `--quick`: the ids of the checks that were not run. */
  leftOut?: string[];
  /** With `--workload`: what was left out of the copy, changed in it or not judged. They are among the `notes` too. */
  copyNotes?: string[];
  /** With `--workload`: each that has checks, with a title such as `Deployment/web`. Absent in older runs. */
  workloads?: { id: string; title: string; source?: SourceLine }[];
}

export interface Evicted extends Eviction {
  node: string;
  /** Its drain did not finish, so it may have stayed. */
  unsure?: boolean;
  /** Its workload at the end of the run. */
  after?: {
    pods: number;
    ready: number;
    readyOn: string[];
    problem?: string;
    /** Where the pod of the same name is ready, as a StatefulSet's can be. */
    namesakeOn?: string;
  };
}

/** Why a run was ended early: the API server, a node or the engine was lost, or nothing could be judged. */
export interface Breakdown {
  cause: string;
  /** From this time on, in milliseconds since the epoch, a breach may be its doing, and is no verdict. */
  since: number;
}

export interface Results extends RunHeader {
  durationMs: number;
  interrupted: boolean;
  breakdown?: Breakdown;
  /** Failures of podlife itself, outside any one scenario. With any, the run does not exit 0. */
  errors: string[];
  /** For the user's attention, such as a known issue whose check passed. */
  notes: string[];
  /** What `--drain` evicted. */
  evicted?: Evicted[];
  /** Present if `podlife watch` made it. */
  watch?: WatchStory;
  /** What podlife itself took. Absent if it was killed. */
  cost?: { setUpMs: number; tearDownMs: number; cpuMs: number; peakMemoryMb: number; apiRequests: number };
  checks: CheckResult[];
}
