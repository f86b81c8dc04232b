import { type Kinds, describeObject, isReady } from '../../kube/objects.js';
import { type Link, isUnwell } from '../explanation.js';
import { examineAnything } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { unwellPods } from '../pod/unwell-pods.js';
import { failedUnstages } from '../storage/unmount-errors.js';
import { firstFew } from '../wording.js';
import { nodeDown, podsOn } from './pod-node.js';

type Node = Kinds['Node'];

const remedies: Record<string, string> = {
  MemoryPressure: 'Free memory on it, or move pods away: the kubelet evicts pods until there is enough.',
  DiskPressure: 'Free disk space or inodes on it: the kubelet evicts pods until there is enough.',
  PIDPressure: 'Find what makes so many processes on it: the kubelet evicts pods until there are fewer.',
  NetworkUnavailable: 'See that the network plugin runs on it, and read its log.',
};

export async function examineNode(inquiry: Inquiry, node: Node): Promise<Link> {
  if (node.metadata.deletionTimestamp) return examineAnything(node, inquiry.now);
  const { name } = node.metadata;
  const [down, pods = []] = await Promise.all([nodeDown(inquiry, name, 'It'), podsOn(inquiry, name)]);
  const state = `${describeObject(node)} is ${isReady(node) ? 'ready' : 'not ready'}${node.spec?.unschedulable ? ' and cordoned' : ''}`;
  if (down) {
    const waiting = pods.filter(({ metadata }) => metadata.deletionTimestamp).map(describeObject);
    const because = waiting.length > 0 ? [{ says: `These are deleted and wait for it: ${firstFew(waiting)}.` }] : [];
    // A kubelet that still reports, reports its pressures too.
    return { says: `${state}.`, because: [{ ...down, because }, ...pressures(node)] };
  }
  const [unwell, unstages] = await Promise.all([unwellPods(inquiry, pods), failedUnstages(inquiry, name)]);
  const because = [...pressures(node), ...unwell, ...unstages];
  return {
    says: `${state}, ${because.some(isUnwell) ? 'but not all on it is well' : 'and nothing was found wrong with its pods'}.`,
    because,
  };
}

export function pressures({ status }: Node): Link[] {
  return (status?.conditions ?? []).flatMap(({ type, status, message = '' }): Link[] => {
    const advice = status === 'True' && Object.hasOwn(remedies, type) && remedies[type];
    return advice ? [{ says: `It has ${type}: ${message}`, cause: 'node-pressure', next: { advice } }] : [];
  });
}
