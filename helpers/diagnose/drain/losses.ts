// The pods and the work that a drain would end.
import { groups } from 'd3-array';
import { type Budget, budgetsOf } from '../../kube/eviction.js';
import { type Pod, describeObject, isReady } from '../../kube/objects.js';
import type { Entry, Link } from '../explanation.js';
import { controllerOf } from '../objects.js';
import { counted, firstFew, nameOf } from '../wording.js';

/** A line of an entry, and the pods that it tells of. */
export interface Item {
  says: string;
  pods: Pod[];
}

/** Nothing if there are no items. All are shown: whoever drains must know of each. */
export function entryWithItems(link: Link, items: Item[]): Entry[] {
  if (items.length === 0) return [];
  const objects = [...new Set(items.flatMap(({ pods }) => pods))];
  return [{ ...link, because: items.map(({ says }) => ({ says })), objects }];
}

export function withoutController(unmanaged: Pod[]): Entry[] {
  const items = unmanaged.map((pod) => {
    const lost = controllerOf(pod);
    const why = lost ? `belongs to ${describeObject(lost)}, which does not exist` : 'has no controller';
    return { says: `${describeObject(pod)} ${why}.`, pods: [pod] };
  });
  const advice = 'Put each under a controller, or save its manifest. Then give kubectl drain --force.';
  const says = `Nothing would replace ${counted(unmanaged.length, 'pod')}, so kubectl drain stops unless it is given --force.`;
  return entryWithItems({ says, cause: 'no-controller', next: { advice } }, items);
}

/** The workloads whose every ready pod is on the node. */
export function soleReplicas(node: string, replaced: Pod[], everyPod: Pod[], budgets: Budget[]): Entry[] {
  const elsewhere = everyPod.filter((pod) => pod.spec?.nodeName !== node && serves(pod));
  const servedElsewhere = new Set(elsewhere.map(workloadName));
  // Such a budget has the drain wait for a replacement before it takes the last pod.
  const isKeptUp = (pod: Pod): boolean =>
    budgetsOf(pod, budgets).some(({ status }) => (status?.desiredHealthy ?? 0) > 0);
  const items = groups(replaced.filter(serves), workloadName).flatMap(([name, pods]) => {
    if (!name || servedElsewhere.has(name) || (pods.length > 1 && pods.every(isKeptUp))) return [];
    const which = pods.length > 1 ? `all its ${pods.length} ready pods` : 'its only ready pod';
    return { says: `${name} has ${which} here: ${firstFew(pods.map(({ metadata }) => metadata.name))}.`, pods };
  });
  const says = `${counted(items.length, 'workload')} would have no ready pod until a replacement is ready.`;
  const advice = 'Cordon the node and add a replica, which then starts elsewhere. Or accept the gap.';
  return entryWithItems({ says, cause: 'sole-replica', next: { advice } }, items);
}

/** A pod that runs to completion is no replica. */
function serves(pod: Pod): boolean {
  return isReady(pod) && !pod.metadata.deletionTimestamp && (pod.spec?.restartPolicy ?? 'Always') === 'Always';
}

function workloadName(pod: Pod): string | undefined {
  const controller = controllerOf(pod);
  return controller && describeObject(controller);
}

export function runningJobs(evicted: Pod[]): Entry[] {
  const running = evicted.filter((pod) => controllerOf(pod)?.kind === 'Job' && pod.status?.phase === 'Running');
  const items = groups(running, workloadName).map(([name = '', pods]) => ({
    says: `${name} is running ${firstFew(pods.map(nameOf))}.`,
    pods,
  }));
  const says = `${counted(items.length, 'Job')} would lose work under way. An eviction counts against backoffLimit, unless a podFailurePolicy ignores it.`;
  const advice = 'Cordon the node, and drain it once those pods have finished.';
  return entryWithItems({ says, cause: 'running-job', next: { advice } }, items);
}
