/**
 * What one attempt at a scenario saw.
 *
 * Times are milliseconds since the epoch. Each node's times are shifted by one constant, its measured offset from
 * podlife's clock, so the difference between two times from one node comes from that node's clock alone.
 */

export interface Span {
  from: number;
  to: number;
}

/** Something that a witness reported between its start and its death, such as `prestop-start` or `network`. */
export interface Mark {
  event: string;
  at: number;
  detail: string;
  /** Of a report that repeats, only the first and the latest are kept. The latest says how many there were. */
  count?: number;
}

/** One run of one container, as the process itself told it. */
export interface Life {
  /** Names the row in a timeline: the pod, and the container where there are several. */
  lane: string;
  pod: string;
  container: string;
  node: string;
  /** Absent on the host network. */
  address?: string;
  /** The index, on the node, of the other end of the pod's interface. */
  peerLink?: number;
  start: number;
  /** When podlife asked for it to stop: a delete, an eviction, a manifest change. */
  stopAsked?: number;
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
}

/** A wait whose outcome a check judges. */
export interface Waited {
  /** Completes "waited for …". */
  what: string;
  /** Names the measure, the same in every run, such as "delete to gone". */
  measure: string;
  lane: string;
  from: number;
  /** With what was added for an overload. */
  limitMs: number;
  /** Absent when the wait ran out. */
  at?: number;
  lastSeen?: string;
  /** How much of the wait the scenario's node was overloaded for. */
  overloadedMs?: number;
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

export interface Beginning {
  formatVersion: 1;
  /** The scenario's id, such as `static/replace-a-static-pod`. */
  scenario: string;
  /** Counts from 1, up to `--repeat`. */
  repeat: number;
  /** Counts from 1. Only an inconclusive attempt is followed by another. */
  try: number;
  /** Begins the name of every object that the attempt made. */
  prefix: string;
  node?: string;
  at: number;
}

export interface Ending {
  outcome: 'completed' | 'skipped' | 'error' | 'interrupted';
  message?: string;
  at: number;
}

/** A line of a record file. */
export type Entry =
  | ({ type: 'begin' } & Beginning)
  | ({ type: 'event' } & TimelineEvent)
  | ({ type: 'life' } & Life)
  | ({ type: 'phase' } & PhaseChange)
  /** A pod whose teardown the scenario broke on purpose. */
  | { type: 'staged'; pod: string }
  | { type: 'facts'; facts: unknown }
  | ({ type: 'end' } & Ending);

export interface ScenarioRecord {
  begin: Beginning;
  events: TimelineEvent[];
  lives: Life[];
  phases: PhaseChange[];
  staged: string[];
  /** What the scenario returned. */
  facts?: unknown;
  /** Absent when podlife was killed. */
  end?: Ending;
}
