// Whether the replacement of each evicted pod would find a node.
import { groups } from 'd3-array';
import { type Pod, describeObject } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import type { Entry, Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { controllerOf } from '../objects.js';
import { counted, firstFew, nameOf } from '../wording.js';
import { claimedVolumes } from './local-data.js';
import { entryWithItems } from './losses.js';
import { cordonTaint, tolerates } from './scheduling/node-rules.js';
import { type Unplaced, placeElsewhere } from './scheduling/placement.js';
import type { DrainPods } from './classify.js';

export interface Placement {
  entries: Entry[];
  unplaced: Pod[];
  notes: Link[];
}

const notConsidered =
  'Room on other nodes is an estimate. It leaves out preemption, autoscalers, pods that already wait for a node, ' +
  "quotas, limits on attached volumes, devices, and the scheduler's own configuration.";

/** `everyPod` is absent if not all could be read. */
export async function placeReplacements(
  inquiry: Inquiry,
  node: string,
  classified: DrainPods,
  everyPod?: Pod[],
): Promise<Placement> {
  const { replaced } = classified;
  if (replaced.length === 0) return { entries: [], unplaced: [], notes: [] };
  const [nodes, namespaces, pins] = await Promise.all([
    inquiry.listAll('Node'),
    inquiry.listAll('Namespace'),
    Promise.all(replaced.map((pod) => nodeInTemplate(inquiry, pod))),
  ]);
  const pinned = replaced.filter((_, index) => pins[index] === node);
  const scheduled = replaced.filter((_, index) => !pins[index]);
  noteUnknowns(inquiry, scheduled);

  let unplaced: Unplaced[] = [];
  if (everyPod && nodes?.isWhole && namespaces?.isWhole) {
    const leaving = new Set([...classified.evicted, ...classified.deleted].map(({ metadata }) => metadata.uid));
    // A pod inside its grace period will have made room by the time that it matters.
    const isGoing = ({ metadata }: Pod): boolean => Date.parse(metadata.deletionTimestamp ?? '') > inquiry.now;
    const pods = everyPod.filter((pod) => !isFinished(pod) && !isGoing(pod) && !leaving.has(pod.metadata.uid));
    const replacements = await Promise.all(
      scheduled.map(async (pod) => ({
        pod,
        volumes: (await claimedVolumes(inquiry, pod)).map(({ volume }) => volume),
      })),
    );
    unplaced = placeElsewhere(replacements, node, { nodes: nodes.items, namespaces: namespaces.items, pods });
  } else {
    inquiry.couldNotSee('whether the pods fit on other nodes', 'that takes every node, namespace and pod');
  }

  const reasons = [
    ...pinned.map((pod) => ({
      pod,
      why: `the pod template sets nodeName, so a replacement comes back to ${node}, cordoned or not.`,
    })),
    ...unplaced.map((each) => ({ pod: each.pod, why: describeUnplaced(each, node) })),
  ];
  const items = groups(reasons, ({ pod, why }) => `${describeObject(controllerOf(pod) ?? pod)} ${why}`).map(
    ([, alike]) => {
      const pods = alike.map(({ pod }) => pod);
      return { says: `${firstFew(pods.map(nameOf))}: ${alike[0]?.why ?? ''}`, pods };
    },
  );
  const says = `${counted(reasons.length, 'pod')} would fit on no other node.`;
  const advice =
    'Add or uncordon a node that fits, or loosen what the pods ask for. Otherwise they wait until this node is back.';
  return {
    entries: entryWithItems({ says, cause: 'no-other-node', next: { advice } }, items),
    // A pinned pod is replaced at once, and gives its budget's room back.
    unplaced: unplaced.map(({ pod }) => pod).filter((pod) => !tolerates(pod, cordonTaint)),
    notes: scheduled.length > 0 ? [{ says: notConsidered }] : [],
  };
}

/** The pod itself does not show whether its nodeName came from the scheduler. */
async function nodeInTemplate(inquiry: Inquiry, pod: Pod): Promise<string | undefined> {
  const controller = controllerOf(pod);
  const kind = (['Deployment', 'StatefulSet', 'Job'] as const).find((each) => each === controller?.kind);
  if (!controller || !kind) return undefined;
  const workload = await inquiry.get(kind, controller.metadata.name, pod.metadata.namespace);
  return workload?.spec?.template.spec?.nodeName;
}

function noteUnknowns(inquiry: Inquiry, pods: Pod[]): void {
  for (const pod of pods) {
    const { schedulerName = 'default-scheduler', resourceClaims = [] } = pod.spec ?? {};
    if (schedulerName !== 'default-scheduler')
      inquiry.couldNotSee(
        `where ${schedulerName} would put ${nameOf(pod)}`,
        "only the default scheduler's rules were applied",
      );
    if (resourceClaims.length > 0)
      inquiry.couldNotSee(`the devices that ${nameOf(pod)} claims`, 'podlife does not read ResourceClaims');
  }
}

function describeUnplaced({ pod, objections, fitsAlone }: Unplaced, node: string): string {
  const counts = groups(objections, (objection) => objection)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([objection, { length }]) => `${objection} (${counted(length, 'node')})`);
  const why = counts.length > 0 ? firstFew(counts, 5) : 'the cluster has no other node';
  const comesBack = tolerates(pod, cordonTaint) ? ` It tolerates a cordon, so it may come back to ${node}.` : '';
  return `${fitsAlone ? 'once the other evicted pods are placed, ' : ''}${why}.${comesBack}`;
}
