import type { Disruption } from '../history/operations.js';
import type { Kube } from '../kube/client.js';
import type { Kinds } from '../kube/objects.js';
import type { SuppliedImages } from './load-images.js';

/** The cluster under test, and what one run may do to it. */
export interface Target {
  kube: Kube;
  runId: string;
  /** The run's own. It begins the name of everything that the run makes. */
  namespace: string;
  witnessImage: string;
  /** A Node.js image, for podlife's CSI driver. */
  csiImage: string;
  /** On podlife's own cluster in the user's engine, what podlife has loaded into the nodes. */
  images?: SuppliedImages;
  /** How many of the run's pods may exist at once, where the kernel that the nodes share sets a limit. */
  mostPods?: number;
  /** On podlife's own cluster, if a claim needs it: the path of a folder that is the same on every node. */
  sharedFolder?: string;
  /** The API server's. */
  version: string;
  /** The cluster is deleted after this run, or after a few. */
  throwaway: boolean;
  allowed: Disruption[];
  nodes: Map<string, Kinds['Node']>;
  /** Where scenarios run. */
  workers: string[];
  /** Those that scenarios may disrupt, given the `control-plane` permission. */
  controlPlanes: string[];
  /** A node that no scenario on a worker disrupts, if there is one. */
  bystander?: string;
  storageClass?: Kinds['StorageClass'];
  /** Why there is no `storageClass`. */
  noStorageClass?: string;
}
