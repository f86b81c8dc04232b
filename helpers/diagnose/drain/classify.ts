// What `kubectl drain` does with each pod of a node.
import { type Pod, isMirror } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import type { Inquiry } from '../inquiry.js';
import { controllerOf } from '../objects.js';

export interface DrainPods {
  /** These stay. */
  mirrors: Pod[];
  daemons: Pod[];
  /** These are removed without any flag, whatever their owner or volumes. */
  finished: Pod[];
  /** These are already terminating, and the drain waits for them. */
  deleted: Pod[];
  evicted: Pod[];
  /** Those of `evicted` that nothing would replace. */
  unmanaged: Pod[];
  /** The rest of `evicted`. */
  replaced: Pod[];
}

export async function classifyPods(inquiry: Inquiry, pods: Pod[]): Promise<DrainPods> {
  const classified: DrainPods = {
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
    if (isMirror(pod)) classified.mirrors.push(pod);
    else if (controller?.kind === 'DaemonSet' && !isFinished(pod)) classified.daemons.push(pod);
    else if (pod.metadata.deletionTimestamp) classified.deleted.push(pod);
    else if (isFinished(pod)) classified.finished.push(pod);
    else {
      classified.evicted.push(pod);
      (controller ? classified.replaced : classified.unmanaged).push(pod);
    }
  }
  return classified;
}

/** kubectl goes by the owner's kind alone, and looks for it among the built-in DaemonSets. */
async function hasLostDaemonSet(inquiry: Inquiry, pod: Pod): Promise<boolean> {
  const controller = controllerOf(pod);
  if (controller?.kind !== 'DaemonSet' || isFinished(pod)) return false;
  return (await inquiry.get('DaemonSet', controller.metadata.name, pod.metadata.namespace)) === null;
}
