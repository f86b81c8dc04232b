/** Looks at what a drain of a node would do. */
import { type Eviction, lostWithPod } from '../history/operations.js';
import type { Kube } from '../kube/client.js';
import { type Kinds, type Pod, describeObject, isReady } from '../kube/objects.js';
import { mustLeave, workloadOf } from '../kube/workloads.js';
import { selects } from '../support/selector.js';

type Budget = Kinds['PodDisruptionBudget'];

export interface DrainPlan {
  node: string;
  evictions: Eviction[];
  /** Why the drain could not finish. With any, no pod is evicted. */
  blockers: string[];
}

export async function readDrainPlan(kube: Kube, node: string): Promise<DrainPlan> {
  const pods = (await kube.list('Pod', { fieldSelector: `spec.nodeName=${node}` })).filter(mustLeave);
  const budgets = pods.length > 0 ? await kube.list('PodDisruptionBudget') : [];
  const evictions: Eviction[] = [];
  for (const pod of pods.filter(({ metadata }) => !metadata.deletionTimestamp)) {
    const { namespace = '', name, uid } = pod.metadata;
    evictions.push({ namespace, name, uid, workload: workloadOf(pod), boundData: await boundData(kube, pod) });
  }
  return { node, evictions, blockers: pods.flatMap((pod) => blockersOf(pod, budgets)) };
}

export function describeEviction({ namespace, name, boundData }: Eviction): string {
  return `${namespace}/${name}${boundData.length > 0 ? `  DATA ON THIS NODE: ${boundData.join('; ')}` : ''}`;
}

export function blockersOf(pod: Pod, budgets: Budget[]): string[] {
  const { namespace, labels = {}, ownerReferences, deletionTimestamp } = pod.metadata;
  if (deletionTimestamp) return [];
  const covering = budgets.filter(
    ({ metadata, spec }) => metadata.namespace === namespace && spec?.selector && selects(spec.selector, labels),
  );
  const blockers = covering
    .filter((budget) => !hasRoomFor(budget, pod))
    .map((budget) => `${describeObject(budget)} has no room for ${describeObject(pod)}`);
  if (covering.length > 1)
    blockers.push(`the API evicts no pod that several budgets cover, as they do ${describeObject(pod)}`);
  if (!ownerReferences?.some(({ controller }) => controller))
    blockers.push(`nothing would recreate ${describeObject(pod)}`);
  return blockers;
}

/** As the Eviction API decides it. */
function hasRoomFor({ spec, status }: Budget, pod: Pod): boolean {
  const { disruptionsAllowed = 0, currentHealthy = 0, desiredHealthy = 0 } = status ?? {};
  if (disruptionsAllowed > 0 || pod.status?.phase === 'Pending') return true;
  if (isReady(pod)) return false;
  return spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow' || (currentHealthy >= desiredHealthy && desiredHealthy > 0);
}

/** What the pod keeps on its node, and would not have on another. */
async function boundData(kube: Kube, { metadata, spec }: Pod): Promise<string[]> {
  const found: string[] = [];
  for (const { name, emptyDir, hostPath, persistentVolumeClaim, ephemeral } of spec?.volumes ?? []) {
    if (emptyDir) found.push(`the emptyDir ${name}${lostWithPod}`);
    if (hostPath) found.push(`the hostPath ${hostPath.path}`);
    if (ephemeral) found.push(`the ephemeral volume ${name}${lostWithPod}`);
    if (!persistentVolumeClaim) continue;
    const { claimName } = persistentVolumeClaim;
    const volumeName = (await kube.get('PersistentVolumeClaim', claimName, metadata.namespace))?.spec?.volumeName;
    const volume = volumeName ? await kube.get('PersistentVolume', volumeName) : undefined;
    if (volume && isOnOneNode(volume)) found.push(`the volume ${volume.metadata.name} of the claim ${claimName}`);
  }
  return found;
}

/** A zone's disk follows a pod to another node. A driver that keeps data on a node names it in its topology. */
export function isOnOneNode({ spec }: Kinds['PersistentVolume']): boolean {
  const terms = spec?.nodeAffinity?.required?.nodeSelectorTerms ?? [];
  const keys = terms.flatMap(({ matchExpressions = [], matchFields = [] }) => [...matchExpressions, ...matchFields]);
  return (
    Boolean(spec?.hostPath ?? spec?.local) ||
    keys.some(({ key }) => /(hostname|node|nodename|^metadata\.name)$/i.test(key))
  );
}
