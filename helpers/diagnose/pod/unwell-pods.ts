import { type Pod, isReady } from '../../kube/objects.js';
import { killingsIn } from '../events.js';
import { type Link, examineSample, isUnwell, most } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { missingRoute, nodeDown } from '../node/pod-node.js';
import { uidOnNode } from '../objects.js';
import { containerLinks } from './pod-status.js';
import { examinePod } from './pod.js';
import { containersBeingStopped } from './stop-reason.js';

/** Looks at all the pods cheaply, and at a few closely. `namespace` is the one that holds them all, if one does. */
export async function unwellPods(inquiry: Inquiry, pods: Pod[], namespace?: string): Promise<Link[]> {
  const live = pods.filter(({ metadata, status }) => metadata.deletionTimestamp ?? status?.phase !== 'Succeeded');
  if (live.length === 0) return [];
  const nodes = [...new Set(live.flatMap(({ spec }) => spec?.nodeName ?? []))];
  if (nodes.length > most.nodes)
    inquiry.couldNotSee(`routes on ${nodes.length - most.nodes} more nodes`, 'there are too many');

  const killings = await killingsIn(inquiry, namespace);
  const isSuspect = async (pod: Pod): Promise<boolean> => {
    if (pod.metadata.deletionTimestamp || !isReady(pod) || containerLinks(pod, [], inquiry.now).length > 0) return true;
    const own = killings.filter(({ involvedObject }) => involvedObject.uid === uidOnNode(pod));
    if (containersBeingStopped(pod, own).length > 0) return true;
    const node = pod.spec?.nodeName ?? '';
    if (!nodes.slice(0, most.nodes).includes(node)) return false;
    return Boolean((await nodeDown(inquiry, node)) ?? (await missingRoute(inquiry, pod, node)));
  };
  const suspicions = await Promise.all(live.map(isSuspect));
  const suspects = live.filter((_, index) => suspicions[index]);
  // A Ready pod may sit on a dead mount, which only a closer look shows.
  return examineSample(inquiry, suspects.length > 0 ? suspects : live, (pod) => examinePod(inquiry, pod), isUnwell);
}
