import type { Kube } from '../../kube/client.js';
import type { Layout } from '../../node/layout.js';
import type { NodeAccess } from '../../node/node-access.js';

export interface Worker {
  access: NodeAccess;
  layout: Layout;
}

/** The throwaway cluster that a fault breaks. A fault knows nothing of the checks that will run on it. */
export interface Victim {
  kube: Kube;
  workers: Worker[];
  /** Aborts when the fault is to stop acting. */
  signal: AbortSignal;
  /** Told of what goes wrong in a fault after it has been injected. */
  onError: (error: unknown) => void;
}

export type Undo = () => Promise<void>;
