/**
 * What queries make of a history. None of it is stored, except as part of a scenario's own facts.
 *
 * Times are milliseconds since the epoch. Each node's times are shifted by its measured offset from podlife's clock,
 * so the difference between two times from one node comes from that node's clock alone.
 */

export interface Span {
  from: number;
  to: number;
}

/** Something happened no later than `at`, and no sooner than `earliest`. */
export interface Time {
  earliest: number;
  at: number;
}

/** Something that a witness reported between its start and its death, such as `prestop-start` or `network`. */
export interface Mark {
  event: string;
  at: number;
  detail: string;
  /** Of a report that repeats, a life lists only the first and the latest. The latest says how many there were. */
  count?: number;
}

/** One run of one container, as the process itself told it, unless it has a `source`. */
export interface Life {
  /** Names the row in a timeline: the pod, and the container where there are several. */
  lane: string;
  pod: string;
  container: string;
  /** Of a static pod's manifest. */
  version?: string;
  /** Who told of a container that has no witness. */
  source?: 'runtime' | 'status';
  node: string;
  /** Absent on the host network. */
  address?: string;
  /** The index, on the node, of the other end of the pod's interface. */
  peerLink?: number;
  start: number;
  /** When it had been asked to stop: by a delete, an eviction, a manifest change. */
  stopAsked?: number;
  /** The soonest that this can have been. */
  stopAskedEarliest?: number;
  term?: number;
  lastSeen: number;
  /** The last sign of life of a process that is known to be gone. */
  death?: number;
  /** Present when it exited by itself. */
  exitCode?: number;
  marks: Mark[];
  /** Where heartbeats show that the machine did not run it. */
  stalls: Span[];
  /** Where the machine had far more to run than it had cores. */
  overloads: Span[];
  /** Where the API did not answer, so that the kubelet may not have heard what was asked. */
  outages?: Span[];
  /** Why some of what it reported may be missing. */
  unheard?: string;
}

/** What a history shows of something that should happen within a limit. */
export interface Waited {
  /** Completes "waited for …". */
  what: string;
  /** Names the measure, the same in every run, such as "delete to gone". */
  measure: string;
  lane: string;
  from: number;
  /** The soonest that `from` can have been. */
  fromEarliest?: number;
  limitMs: number;
  /** When it was seen to have happened. Absent if it never was. */
  at?: number;
  /** The soonest that it can have happened. Without `at`, it is known not to have happened until then. */
  earliest?: number;
  lastSeen?: string;
  /** How much of the wait the scenario's node was overloaded for. */
  overloadedMs?: number;
  /** How much of the wait the API did not answer for. */
  outageMs?: number;
  /** Why podlife could not see some of the wait. */
  blind?: string;
}

export type EventKind =
  'create' | 'delete' | 'gone' | 'cni-add' | 'cni-del' | 'mount' | 'unmount' | 'down' | 'up' | 'restart' | 'note';

/** What podlife did or saw from outside. Hooks, TERM and death are in the lives. */
export interface TimelineEvent {
  /** A pod's name, or `node/NAME`, `volume/NAME` or `namespace/NAME`. */
  lane: string;
  kind: EventKind;
  at: number;
  detail?: string;
  failed?: boolean;
}

export interface PhaseChange {
  pod: string;
  uid: string;
  phase: string;
  at: number;
}

export type Budgets = Record<'start' | 'removal' | 'boot' | 'recovery', number>;

export interface Beginning {
  formatVersion: 1 | 2;
  /** The scenario's id, such as `static/replace-a-static-pod`. */
  scenario: string;
  /** Counts from 1, up to `--repeat`. */
  repeat: number;
  /** Counts from 1. Only an inconclusive attempt is followed by another. */
  try: number;
  /** Begins the name of every object that the attempt made. */
  prefix: string;
  node?: string;
  /** In seconds. Absent in format 1. */
  budgets?: Budgets;
  nodeAccess?: boolean;
  at: number;
}

export interface Ending {
  outcome: 'completed' | 'skipped' | 'error' | 'interrupted';
  message?: string;
  at: number;
}

/** An attempt in outline, as a timeline draws it. */
export interface ScenarioRecord {
  begin: Beginning;
  events: TimelineEvent[];
  lives: Life[];
  /** Every round of the witnesses that send traffic. Format 1 has only the first and the latest with each result. */
  probes?: (Mark & Pick<Life, 'pod'>)[];
  phases: PhaseChange[];
  /** Pods whose teardown the scenario broke on purpose. */
  staged: string[];
  /** What the scenario returned. */
  facts?: unknown;
  /** Absent when podlife was killed. */
  end?: Ending;
}
