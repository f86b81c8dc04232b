import type { Kinds, Pod } from '../../kube/objects.js';
import type { Inquiry, ReadableKind } from '../inquiry.js';
import { type Workload, workloadKinds } from '../pod/workload.js';

/** As much as could be read. The inquiry knows what could not. */
export interface Inventory {
  nodes: Kinds['Node'][];
  namespaces: Kinds['Namespace'][];
  workloads: Workload[];
  pods: Pod[];
  claims: Kinds['PersistentVolumeClaim'][];
  volumes: Kinds['PersistentVolume'][];
}

export async function readInventory(inquiry: Inquiry): Promise<Inventory> {
  const all = async <K extends ReadableKind>(kind: K): Promise<Kinds[K][]> =>
    (await inquiry.listAll(kind))?.items ?? [];
  const [nodes, namespaces, workloads, claims, volumes] = await Promise.all([
    all('Node'),
    all('Namespace'),
    Promise.all(workloadKinds.map(all)),
    all('PersistentVolumeClaim'),
    all('PersistentVolume'),
  ]);
  // Last, or a workload that is scaled up meanwhile would seem to lack pods.
  const pods = await all('Pod');
  return { nodes, namespaces, workloads: workloads.flat(), pods, claims, volumes };
}
