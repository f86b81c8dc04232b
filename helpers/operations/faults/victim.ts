import type { Kube } from '../../kube/client.js';
import type { Inspected } from '../../node/hosts.js';

/** The throwaway cluster that a fault breaks. A fault knows nothing of the checks that will run on it. */
export interface Victim {
  kube: Kube;
  workers: Inspected[];
  /** Aborts when the fault is to stop acting. */
  signal: AbortSignal;
  /** Told of what goes wrong in a fault after it has been injected. */
  onError: (error: unknown) => void;
}

export type Undo = () => Promise<void>;
