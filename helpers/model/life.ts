import { type Span, soonest } from '../support/duration.js';

/** 128 + SIGKILL. */
export const killedExitCode = 137;

/** Something that a witness reported between its start and its death, such as `prestop-start` or `network`. */
export interface Mark {
  event: string;
  at: number;
  detail: string;
  /** Of a report that repeats, a life lists only the first and the latest. The latest says how many there were. */
  count?: number;
}

/** One run of one container. */
export interface Life {
  /** Names the row in a timeline: the pod, and the container where there are several. */
  lane: string;
  pod: string;
  container: string;
  /** Of a static pod's manifest. */
  version?: string;
  /** Only a witness tells of TERM, hooks and addresses, or shows that a process still runs. */
  source: 'witness' | 'runtime' | 'status';
  /** Its start and its death may have come this much later. A status gives whole seconds, rounded down. */
  precisionMs: number;
  /** Of its pod. Absent for a static pod, and where the API never showed one. */
  uid?: string;
  /** As a status gives it, with the runtime's name before it. A witness does not know it. */
  containerId?: string;
  /** The runtime's word for how it ended, such as `OOMKilled`. */
  reason?: string;
  init?: boolean;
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
  /** A witness gives one only when it exits by itself. Other sources give 137 for a process that was killed. */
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

export function marksOf(life: Life, event: string): Mark[] {
  return life.marks.filter((mark) => mark.event === event).sort((a, b) => a.at - b.at);
}

/** When the witness first reported this, if it did. */
export function timeOf(life: Life, event: string): number | undefined {
  return marksOf(life, event)[0]?.at;
}

/** When the kubelet began to stop it: with its preStop hook, or else with TERM. */
export function stopBegan(life: Life): number | undefined {
  return soonest(life.term, timeOf(life, 'prestop-start'));
}
