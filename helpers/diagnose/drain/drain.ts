// What would block the drain of a node, or be lost in it.
import leven from 'leven';
import { isFinished } from '../../kube/workloads.js';
import { withoutRefusedSteps } from '../admission/guard.js';
import type { Entry, Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { podsOn } from '../node/pod-node.js';
import { controllerOf } from '../objects.js';
import { counted, firstFew } from '../wording.js';
import { budgetEntries } from './budgets.js';
import { otherBlockers } from './other-blockers.js';
import { hasEmptyDir, localData } from './local-data.js';
import { runningJobs, soleReplicas, withoutController } from './losses.js';
import { placeReplacements } from './replacements.js';
import { type DrainPods, classifyPods } from './classify.js';

export async function surveyDrain(inquiry: Inquiry, name: string): Promise<Link> {
  const node = await inquiry.get('Node', name);
  if (node === null) return { says: `Node ${name} does not exist.${await likelyNodes(inquiry, name)}` };
  const pods = node && (await podsOn(inquiry, name));
  if (!pods) return { says: `${node ? `The pods on ${name}` : `Node ${name}`} could not be read.` };

  const classified = await classifyPods(inquiry, pods);
  const { evicted, unmanaged, replaced } = classified;
  const isEmpty = evicted.length === 0;
  const [budgetList, allPods] = isEmpty
    ? []
    : await Promise.all([inquiry.listAll('PodDisruptionBudget'), inquiry.listAll('Pod'), inquiry.listAll('Namespace')]);
  const budgets = budgetList?.items ?? [];
  // With some pods unread, a replica elsewhere would be missed, and so would what fills another node.
  const everyPod = allPods?.isWhole ? allPods.items : undefined;
  const placement = await placeReplacements(inquiry, name, classified, everyPod);

  const budgeted = budgetEntries(evicted, budgets, new Set([...unmanaged, ...placement.unplaced]));
  const blockers = [
    ...(await otherBlockers(inquiry, name, classified)),
    ...(await Promise.all(budgeted.entries.map((entry) => withoutRefusedSteps(inquiry, entry)))),
  ];
  const losses = [
    ...withoutController(unmanaged),
    ...(await localData(inquiry, name, evicted)),
    ...placement.entries,
    ...(everyPod ? soleReplicas(name, replaced, everyPod, budgets) : []),
    ...runningJobs(evicted),
  ];
  return {
    says: headline(name, blockers, losses, inquiry.hasMissedRead),
    because: [...blockers, ...losses, ...budgeted.notes, { says: describeDrain(classified) }, ...placement.notes],
  };
}

async function likelyNodes(inquiry: Inquiry, name: string): Promise<string> {
  const names = (await inquiry.listAll('Node'))?.items.map(({ metadata }) => metadata.name) ?? [];
  names.sort((a, b) => leven(a, name) - leven(b, name));
  return names.length > 0 ? ` The nodes are ${firstFew(names, 5)}.` : '';
}

function headline(node: string, blockers: Entry[], losses: Entry[], isPartial: boolean): string {
  const unread = isPartial ? ' There may be more: not everything could be read.' : '';
  if (blockers.length > 0)
    return `A drain of ${node} would be blocked${losses.length > 0 ? ', and would lose or interrupt something' : ''}.${unread}`;
  if (losses.length > 0) return `A drain of ${node} would lose or interrupt something.${unread}`;
  return isPartial
    ? `Not everything could be read, so it is not known whether ${node} can be drained.`
    : `Nothing was found that would block a drain of ${node}, or be lost in it.`;
}

function describeDrain({ evicted, finished, deleted, daemons, mirrors }: DrainPods): string {
  // kubectl asks for these flags even for a pod that is already terminating.
  const live = deleted.filter((pod) => !isFinished(pod));
  const flags = [
    live.some((pod) => !controllerOf(pod)) && '--force',
    live.some(hasEmptyDir) && '--delete-emptydir-data',
  ].filter(Boolean);
  const needs = flags.length > 0 ? `, for which it needs ${flags.join(' and ')}` : '';
  const parts = [
    `evict ${counted(evicted.length, 'pod')}`,
    finished.length > 0 && `remove ${counted(finished.length, 'finished pod')}`,
    deleted.length > 0 && `wait for ${counted(deleted.length, 'terminating pod')}${needs}`,
    mirrors.length > 0 && `leave ${counted(mirrors.length, 'static pod')}`,
    daemons.length > 0 && `leave ${counted(daemons.length, 'DaemonSet pod')}, for which it needs --ignore-daemonsets`,
  ];
  return `kubectl drain would ${parts.filter(Boolean).join('; ')}.`;
}
