// Where a node's runtime and cgroups differ from what the API says of a pod.
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js';
import type { PodOnNode } from '../../history/states.js';
import { type Pod, statusesOf } from '../../kube/objects.js';
import { lookAtNode } from '../../node/pods-on-node.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { uidOnNode } from '../objects.js';
import { deleting } from '../wording.js';

const mebibyte = 2 ** 20;

async function onItsNode(inquiry: Inquiry, pod: Pod, node: string): Promise<PodOnNode | undefined> {
  const view = await inquiry.withNode(node, "the runtime's containers and shims", (opened) => lookAtNode(opened));
  return view?.(uidOnNode(pod), new Set());
}

/** Any process waits in the kernel now and then, so that counts only for a stop that `isOverdue`. */
export async function haltedShim(
  inquiry: Inquiry,
  pod: Pod,
  node: string,
  isOverdue: boolean,
): Promise<Link | undefined> {
  const shim = (await onItsNode(inquiry, pod, node))?.haltedShims.find(({ isStopped }) => isStopped || isOverdue);
  if (!shim) return undefined;
  const pid = String(shim.pid);
  const next = shim.isStopped
    ? { advice: 'Let it run again, unless someone is debugging it.', onNode: { node, command: ['kill', '-CONT', pid] } }
    : {
        advice: 'See what it waits for, which is often a disk or a mount.',
        onNode: { node, command: ['cat', `/proc/${pid}/stack`] },
      };
  return {
    says: `The runtime's shim for it, process ${pid} on ${node}, ${shim.isStopped ? 'has been stopped by a signal' : 'waits in the kernel'}. Until that answers, its containers get no signal and cannot be removed.`,
    cause: 'shim',
    next,
  };
}

/** For a container that has been restarted, and has more memory by its status than its pod's cgroup allows. */
export async function staleMemoryLimit(inquiry: Inquiry, pod: Pod, node: string): Promise<Link | undefined> {
  const restarted = statusesOf(pod).flatMap(({ name, resources, restartCount }) => {
    const bytes = Number(quantityToScalar(resources?.limits?.memory ?? '0'));
    return bytes > 0 && restartCount > 0 ? { name, bytes } : [];
  });
  if (restarted.length === 0) return undefined;
  const inForce = (await onItsNode(inquiry, pod, node))?.memoryLimit;
  if (inForce === undefined) return undefined;
  const short = restarted.find(({ bytes }) => bytes - inForce >= mebibyte);
  if (!short) return undefined;
  const inMi = (bytes: number): string => `${Math.round(bytes / mebibyte)}Mi`;
  return {
    says: `By its status the container ${short.name} has ${inMi(short.bytes)} of memory, but the pod's cgroup on ${node} allows ${inMi(inForce)}. A resize has not reached the node.`,
    cause: 'memory-limit',
    next: {
      advice: 'Put the new limit in the manifest or template that the pod is made from, and replace the pod:',
      ...deleting(pod),
    },
  };
}
