// Which of a cluster's objects may be stuck, and how each is examined. Telling that takes no request for any of them.
import { type Kinds, type KubeObject, type Pod, describeObject, isReady } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import { contentFailure, quotedRefusals, refusalBy } from '../admission/refusals.js';
import { webhookGates } from '../admission/webhooks.js';
import type { Link } from '../explanation.js';
import { examineAnything, orUnknown } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { apiServiceOf, unavailableApis } from '../namespace/discovery.js';
import { examineNamespace } from '../namespace/namespace.js';
import { pressures } from '../node/node.js';
import { nodeDown } from '../node/pod-node.js';
import { conditionOf } from '../objects.js';
import { containerLinks } from '../pod/pod-status.js';
import { examinePod } from '../pod/pod.js';
import { type Workload, desiredPods, examineWithoutPods, isSuspect, podsOf } from '../pod/workload.js';
import { examineClaim, examineVolume } from '../storage/storage.js';
import { describeTerminating } from '../wording.js';
import type { Inventory } from './inventory.js';

type Node = Kinds['Node'];
type Namespace = Kinds['Namespace'];

export interface Suspect {
  object: KubeObject;
  examine: () => Link | Promise<Link>;
}

/** Something is always starting or stopping in a busy cluster. It is stuck only after this long. */
const patienceMs = 60_000;
/** Examining a namespace takes a list of every kind that the API serves. */
const mostNamespaces = 20;

/** Objects that others get stuck behind come first, since an entry takes its first object as the example. */
export async function findSuspects(
  inquiry: Inquiry,
  { nodes, namespaces, workloads, pods, claims, volumes }: Inventory,
): Promise<{ suspects: Suspect[]; underWay: Pod[] }> {
  const { now } = inquiry;
  const each = <T extends KubeObject>(
    objects: T[],
    examine: (inquiry: Inquiry, object: T) => Promise<Link>,
  ): Suspect[] => objects.map((object) => ({ object, examine: () => examine(inquiry, object) }));

  const working = new Set(nodes.filter((node) => !isLost(node, now)).map(({ metadata }) => metadata.name));
  // With no list of nodes, every pod would seem to have lost its own.
  const isStranded = ({ spec }: Pod): boolean =>
    nodes.length > 0 && Boolean(spec?.nodeName && !working.has(spec.nodeName));
  const live = pods.filter((pod) => pod.metadata.deletionTimestamp ?? !isFinished(pod));
  const stuckPods = new Set(live.filter((pod) => isStranded(pod) || isPodLate(pod, now)));
  const deleted = namespaces.filter(
    ({ metadata }) => metadata.deletionTimestamp && isLate(metadata.deletionTimestamp, now),
  );

  const suspects = [
    ...each(
      nodes.filter((node) => isNodeSuspect(node, now)),
      examineNodeAlone,
    ),
    ...(await unavailableWebhooksAndApis(inquiry)),
    ...each(
      claims.filter((claim) => isClaimLate(claim, now)),
      examineClaim,
    ),
    ...each([...stuckPods], examinePod),
    ...each(workloads.filter(isWorkloadSuspect), examineWorkloadAlone),
    ...each(
      volumes.filter((volume) => isVolumeLate(volume, now)),
      examineVolume,
    ),
    ...each(deleted.slice(0, mostNamespaces), examineNamespace),
    ...each(deleted.slice(mostNamespaces), examineByConditions),
  ];
  const underWay = live.filter((pod) => !stuckPods.has(pod) && (pod.metadata.deletionTimestamp ?? !isReady(pod)));
  return { suspects, underWay };
}

/** What has no date is not taken to be recent. */
function isLate(since: string | undefined, now: number): boolean {
  return since === undefined || now - Date.parse(since) > patienceMs;
}

/** A node that has just joined is not ready until its network plugin runs. */
function isLost(node: Node, now: number): boolean {
  if (isReady(node)) return false;
  return Boolean(conditionOf(node, 'Ready', 'Unknown')) || isLate(node.metadata.creationTimestamp, now);
}

function isNodeSuspect(node: Node, now: number): boolean {
  const { deletionTimestamp, creationTimestamp } = node.metadata;
  if (isLost(node, now)) return true;
  if (deletionTimestamp) return isLate(deletionTimestamp, now);
  return pressures(node).length > 0 && isLate(creationTimestamp, now);
}

/** A pod's deletion timestamp is the end of its grace period. An error of a container counts at once. */
function isPodLate(pod: Pod, now: number): boolean {
  const { deletionTimestamp, creationTimestamp } = pod.metadata;
  if (deletionTimestamp) return isLate(deletionTimestamp, now);
  if (containerLinks(pod, [], now).length > 0) return true;
  const ready = pod.status?.conditions?.find(({ type }) => type === 'Ready');
  return !isReady(pod) && isLate(ready?.lastTransitionTime ?? creationTimestamp, now);
}

function isClaimLate({ metadata, status }: Kinds['PersistentVolumeClaim'], now: number): boolean {
  if (metadata.deletionTimestamp) return isLate(metadata.deletionTimestamp, now);
  return status?.phase !== 'Bound' && isLate(metadata.creationTimestamp, now);
}

function isVolumeLate({ metadata, spec, status }: Kinds['PersistentVolume'], now: number): boolean {
  if (metadata.deletionTimestamp) return isLate(metadata.deletionTimestamp, now);
  const awaitsReclaim = status?.phase === 'Released' && spec?.persistentVolumeReclaimPolicy !== 'Retain';
  return status?.phase === 'Failed' || (awaitsReclaim && isLate(status.lastPhaseTransitionTime, now));
}

/** A Job that has failed is over, and waits for nothing. */
function isWorkloadSuspect(workload: Workload): boolean {
  return isSuspect(workload) && Boolean(workload.metadata.deletionTimestamp ?? !conditionOf(workload, 'Failed'));
}

/** Without its pods, which are suspects of their own. */
async function examineNodeAlone(inquiry: Inquiry, node: Node): Promise<Link> {
  const down = await nodeDown(inquiry, node.metadata.name, 'It');
  if (!down && node.metadata.deletionTimestamp) return examineAnything(node, inquiry.now);
  return {
    says: `${describeObject(node)} is ${down ? 'not ready' : 'ready'}.`,
    because: [...(down ? [down] : []), ...pressures(node)],
  };
}

/** Without its pods, which are suspects of their own. */
async function examineWorkloadAlone(inquiry: Inquiry, workload: Workload): Promise<Link> {
  const { deletionTimestamp, creationTimestamp } = workload.metadata;
  const { says, because = [] } = await examineWithoutPods(inquiry, workload);
  if (deletionTimestamp) return { says, because: isLate(deletionTimestamp, inquiry.now) ? because : [] };
  const pods = (await podsOf(inquiry, workload)).filter((pod) => !isFinished(pod));
  // A rollout that waits for a pod has that pod's cause.
  if (pods.some((pod) => pod.metadata.deletionTimestamp ?? !isReady(pod)))
    return { says, because: because.filter(({ cause }) => cause !== 'rollout') };
  const lacksPods = workload.kind !== 'Job' && pods.length < desiredPods(workload) && !workload.spec?.paused;
  const isUnexplained = lacksPods && isLate(creationTimestamp, inquiry.now) && !inquiry.hasMissedRead;
  return { says, because: isUnexplained ? orUnknown(because, workload) : because };
}

/** These are entries even before anything is stuck behind them. */
async function unavailableWebhooksAndApis(inquiry: Inquiry): Promise<Suspect[]> {
  const [gates = [], apis] = await Promise.all([webhookGates(inquiry), unavailableApis(inquiry)]);
  const webhooks = gates
    .filter(({ hasRules }) => hasRules)
    .map(async (gate): Promise<Suspect[]> => {
      const link = await refusalBy(gate, 'every request that it matches');
      return link ? [{ object: gate.object, examine: () => link }] : [];
    });
  return [
    ...(await Promise.all(webhooks)).flat(),
    ...[...apis].map(([apiVersion, link]) => ({ object: apiServiceOf(apiVersion), examine: () => link })),
  ];
}

/** What stops many namespaces at once is quoted in the conditions of each. */
async function examineByConditions(inquiry: Inquiry, namespace: Namespace): Promise<Link> {
  const { name } = namespace.metadata;
  const says = describeTerminating(namespace, inquiry.now);
  const refusals = await quotedRefusals(inquiry, contentFailure(namespace), 'the deletion of its content', name);
  const apis = conditionOf(namespace, 'NamespaceDeletionDiscoveryFailure') && (await unavailableApis(inquiry));
  const because = [...refusals, ...(apis?.values() ?? [])];
  if (because.length > 0) return { says, because };
  const unexamined: Link = {
    says: `What is left in it was not listed, since more than ${mostNamespaces} namespaces are terminating.`,
    cause: 'unknown',
    culprit: 'too many namespaces',
    next: { advice: `Ask about each by itself, as in podlife why ns/${name}.` },
  };
  return { says, because: [unexamined] };
}
