/** The lines of a record, in format 2. They hold what was done and seen, never what was concluded. */
import type { Span } from '../support/duration.js';
import type { Asked, Installed, Requests } from './application.js';
import type { Answer, Operation, OperationStatus } from './operations.js';
import type { Beginning, Ending, TimelineEvent } from './record.js';
import type {
  CniCall,
  CriCall,
  CsiCall,
  Member,
  ObjectStates,
  SnapshotKind,
  Snapshots,
  SpecSummary,
  WatchedKind,
} from './states.js';
import type { WatchEntry } from './watch.js';

export const formatVersion = 2;

/** A heartbeat comes every quarter second, and one that is half a second late is a stall. */
export const stallMs = 750;

/** A state of an API object, at the time that podlife saw it. */
export interface Seen<K extends WatchedKind = WatchedKind> {
  at: number;
  kind: K;
  name: string;
  namespace?: string;
  uid: string;
  /** Its resourceVersion. */
  version?: number;
  deleting?: boolean;
  gone?: boolean;
  /** It changed while the watch was lost, so states before this one may be missing. */
  afterGap?: boolean;
  state: ObjectStates[K];
}

/** A Node object, at the attempt's beginning and whenever one of these has changed. */
export interface NodeSeen {
  at: number;
  node: string;
  /** The status of its Ready condition. */
  ready: string;
  bootId: string;
  kubelet: string;
  runtime: string;
  /** Only a watch records the rest. This is how many times it has seen a kubelet start there. */
  kubeletStarts?: number;
  cordoned?: boolean;
  isNew?: boolean;
  gone?: boolean;
}

/** What a kubelet said that it did to a pod. The reason `ImageChanged` is podlife's own, for an edit that it saw. */
export interface KubeletEvent {
  at: number;
  uid: string;
  reason: string;
  container?: string;
  /** Of a `Killing`. A container's own reason is a probe, a hook or a resize. */
  why?: 'pod stops' | 'definition changed' | 'own reason';
}

/** `who` is the container, with `@VERSION` for a static pod. `life` tells its runs apart. */
export interface Process {
  node: string;
  pod: string;
  who: string;
  life: string;
}

/** A line from a witness. */
export interface Report extends Process {
  at: number;
  event: string;
  detail: string;
  /** Format 1 kept only the first and the latest of a report that repeats. */
  count?: number;
}

/** What it shows was so at some time from `began` to `at`. */
export interface Snapshot<K extends SnapshotKind = SnapshotKind> {
  began: number;
  at: number;
  of: K;
  subject: string;
  shows: Snapshots[K];
}

export interface WorkloadSeen {
  at: number;
  name: string;
  members: Member[];
  /** How many its owner asks for now, where that was looked up. */
  replicas?: number;
}

/** A time in which podlife could not see. It is written when it begins, and again when it has ended. */
export interface BlindSpot {
  /**
   * `podlife` was not running, the `api` did not answer, a `watch` or the connection to a `node` was down: what
   * happened meanwhile is seen late. For the `witness`, it is lost.
   */
  source: 'podlife' | 'api' | 'watch' | 'node' | 'witness';
  /** The kind, node or pod that it is limited to. */
  subject?: string;
  why: string;
  from: number;
  to?: number;
}

export type Entry =
  | ({ type: 'begin' } & Beginning)
  | { type: 'sent'; id: number; at: number; operation: Operation }
  | {
      type: 'answered';
      id: number;
      at: number;
      outcome: OperationStatus;
      answer?: Answer;
      message?: string;
      causes?: string[];
    }
  | { type: 'undone'; id: number; at: number; failure?: string }
  | ({ type: 'object' } & Seen)
  /** As the API stored it. */
  | { type: 'spec'; pod: string; uid?: string; spec: SpecSummary }
  | ({ type: 'node' } & NodeSeen)
  | ({ type: 'event' } & KubeletEvent)
  | ({ type: 'report' } & Report)
  /** An unbroken run of heartbeats. */
  | ({ type: 'alive' } & Process & Span)
  /** Whether the node had such a process. Every line logged before it has been recorded. */
  | { type: 'probe'; at: number; pod: string; who: string; running: boolean }
  /** Without node access: the container's log was read to its end. */
  | ({ type: 'log-ended'; containerId: string } & Process)
  | ({ type: 'cni' } & CniCall)
  | ({ type: 'cri' } & CriCall)
  | ({ type: 'csi' } & CsiCall)
  | ({ type: 'snapshot' } & Snapshot)
  | ({ type: 'workload' } & WorkloadSeen)
  | ({ type: 'application' } & Installed)
  | ({ type: 'requests' } & Requests)
  | ({ type: 'asked' } & Asked)
  | ({ type: 'blind' } & BlindSpot)
  | ({ type: 'stall'; node: string } & Span)
  | ({ type: 'overload'; node: string } & Span)
  /** What `why` said of an object that was waited for in vain. */
  | { type: 'diagnosis'; name: string; text: string }
  | ({ type: 'note' } & TimelineEvent)
  /** A pod whose teardown the scenario breaks on purpose. */
  | { type: 'staged'; pod: string }
  | { type: 'facts'; facts: unknown }
  /** The scenario has ended. What follows is its clean-up. */
  | ({ type: 'end' } & Ending)
  | { type: 'closed'; at: number }
  | WatchEntry;

export type EntryOf<Type extends Entry['type']> = Entry & { type: Type };
export type Append = (entry: Entry) => void;
