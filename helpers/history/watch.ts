/** What only a watch records, and what its results say happened. */
import type { Span } from '../support/duration.js';

/** A watch has one record, of the whole cluster. */
export const watchScenario = 'watch/cluster';

export type WatchEntry =
  /** What comes before this was there when the watch began. */
  | { type: 'listed'; at: number }
  /** podlife was still watching. Judging goes by these, so that a later `judge` takes the same steps. */
  | { type: 'tick'; at: number }
  /** A watch records a status's times as its node gave them. Adding this moves them to podlife's clock. */
  | { type: 'clock'; node: string; offsetMs: number }
  /** How many pods a Deployment, a StatefulSet or a DaemonSet asks for. One that has gone asks for none. */
  | { type: 'owner'; at: number; name: string; wanted: number }
  /** The endpoints of a Service that became ready, and those that ceased to be: each a pod's UID, or an address. */
  | {
      type: 'endpoints';
      at: number;
      service: string;
      ready: string[];
      unready: string[];
      gone?: boolean;
      afterGap?: boolean;
    }
  /** The pod's labels no longer match `--selector`. */
  | { type: 'unfollowed'; at: number; uid: string }
  /** Its arguments may hold secrets, and are not recorded. */
  | { type: 'command'; at: number; program: string }
  | { type: 'command-ended'; at: number; failure?: string };

export interface NodeStory {
  name: string;
  cordons: Span[];
  /** The times for which it was not Ready. */
  outages: Span[];
  /** Such as "rebooted" or "kubelet v1.34.0 to v1.34.3". */
  changes: { at: number; what: string }[];
}

export interface WorkloadStory {
  /** Such as "Deployment shop/web". */
  name: string;
  /** Pods that were deleted or evicted while they ran. */
  stops: number;
  restarts: number;
  /** Containers that were killed at the end of their grace period. */
  kills: number;
  /** For how long one of its Services had no ready endpoint. */
  unservedMs: number;
  /** Requests of `--probe` that were dropped as its pods stopped. */
  drops: number;
}

/** The `watch` key of `results.json`. It has only the nodes and workloads to which something happened. */
export interface WatchStory extends Span {
  command?: Span & { program: string; failure?: string };
  pods: number;
  nodes: NodeStory[];
  workloads: WorkloadStory[];
  probes: { url: string; served: number; dropped: number }[];
}
