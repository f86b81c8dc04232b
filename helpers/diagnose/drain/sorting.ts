// What `kubectl drain` does with each pod of a node.
import { type Pod, isMirror } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import type { Inquiry } from '../inquiry.js';
import { controllerOf } from '../pod/controller.js';

export interface Sorted {
  /** These stay. */
  mirrors: Pod[];
  daemons: Pod[];
  /** These go with no question asked, whatever their owner or volumes. */
  finished: Pod[];
  /** These are already on their way, and the drain waits for them. */
  deleted: Pod[];
  evicted: Pod[];
  /** Those of `evicted` that nothing would replace. */
  unmanaged: Pod[];
  /** The rest of `evicted`. */
  replaced: Pod[];
}

export async function sortPods(inquiry: Inquiry, pods: Pod[]): Promise<Sorted> {
  const sorted: Sorted = {
    mirrors: [],
    daemons: [],
    finished: [],
    deleted: [],
    evicted: [],
    unmanaged: [],
    replaced: [],
  };
  const orphans = await Promise.all(pods.map((pod) => hasLostDaemonSet(inquiry, pod)));
  for (const [index, pod] of pods.entries()) {
    const controller = orphans[index] ? undefined : controllerOf(pod);
    if (isMirror(pod)) sorted.mirrors.push(pod);
    else if (controller?.kind === 'DaemonSet' && !isFinished(pod)) sorted.daemons.push(pod);
    else if (pod.metadata.deletionTimestamp) sorted.deleted.push(pod);
    else if (isFinished(pod)) sorted.finished.push(pod);
    else {
      sorted.evicted.push(pod);
      (controller ? sorted.replaced : sorted.unmanaged).push(pod);
    }
  }
  return sorted;
}

/** kubectl goes by the owner's kind alone, and looks for it among the built-in DaemonSets. */
async function hasLostDaemonSet(inquiry: Inquiry, pod: Pod): Promise<boolean> {
  const controller = controllerOf(pod);
  if (controller?.kind !== 'DaemonSet' || isFinished(pod)) return false;
  return (await inquiry.get('DaemonSet', controller.metadata.name, pod.metadata.namespace)) === null;
}
