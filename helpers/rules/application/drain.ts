/** Whether a workload lets a node be drained, and is served meanwhile. */
import type { Seen } from '../../history/entries.js';
import type { Performed } from '../../history/operations.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { premise } from '../../support/premise.js';
import { podsLeave } from '../nodes.js';
import { type Ruling, allOf, brokenAt, held, heldBut, notExercised } from '../ruling.js';
import { type Waited, happened } from '../waits.js';
import { advised } from './advice.js';
import { servedWhileReplaced } from './drops.js';
import { needsFreedomToMove, needsFreedomToSchedule } from './stand-ins.js';

type Cordon = Pick<Performed<'cordon'>, 'node' | 'sentAt' | 'undoneAt'>;

const podsOn = (workload: WorkloadHistory, { node, sentAt }: Cordon): Seen<'Pod'>[] =>
  workload.podsAt(sentAt).filter(({ state }) => state.node === node);

/** Until its pods have left the node. */
export function leavesNode(workload: WorkloadHistory, cordon: Cordon): Waited {
  const { history, lane } = workload;
  const uids = podsOn(workload, cordon).map(({ uid }) => uid);
  const wait = podsLeave(history, cordon.node, uids, cordon.sentAt);
  const unready = workload
    .podsAt(cordon.undoneAt ?? history.now)
    .find(({ state, deleting }) => !state.ready && !deleting);
  const why = unready ? `, and ${unready.name} is ${unready.state.summary}` : '';
  return {
    ...wait,
    what: `${lane} to leave ${cordon.node}`,
    lane,
    lastSeen: wait.lastSeen && `${wait.lastSeen}${why}`,
  };
}

/** Broken if an eviction was refused for a reason that waiting cannot remove, and otherwise nothing. */
export function neverLeaves(workload: WorkloadHistory, cordon: Cordon): Ruling | undefined {
  const { history, outline } = workload;
  const names = podsOn(workload, cordon).map(({ name }) => name);
  const refusal = history
    .operations('evict')
    .findLast(({ name, sentAt, answeredAt }) => names.includes(name) && sentAt >= cordon.sentAt && answeredAt);
  if (!refusal || refusal.outcome === 'done') return undefined;
  const blocked = (why: string): Ruling =>
    brokenAt({ lane: refusal.name, from: refusal.sentAt }, `${cordon.node} cannot be drained: ${refusal.name} ${why}.`);
  if (refusal.message?.includes('more than one PodDisruptionBudget'))
    return advised(blocked('can never be evicted'), [
      {
        cause: `the API evicts no pod that several budgets cover, as ${outline.budgets.join(' and ')} do.`,
        change: 'keep one of them.',
      },
    ]);
  for (const name of outline.budgets) {
    const { desired = 0, expected = 0 } = history.seen('PodDisruptionBudget', name).at(-1)?.state ?? {};
    if (expected < outline.replicas || desired < expected) continue;
    return advised(blocked('was refused its eviction'), [
      {
        cause: `the budget ${name} never has room: it wants ${desired} of ${expected} pods healthy.`,
        change: 'give it maxUnavailable: 1, or run more replicas than its minAvailable.',
      },
    ]);
  }
  return undefined;
}

/** A node can be drained within its budgets, and with several replicas it stays served. */
export function drainsCleanly(workload: WorkloadHistory): Ruling {
  const cordons = workload.history.done('cordon').filter((cordon) => podsOn(workload, cordon).length > 0);
  premise(cordons[0], `${workload.title} had no pod on a node that was drained.`);
  workload.needsHealthAt(cordons[0].sentAt, 'the drain');
  // After a drain that it did not recover from, another shows nothing new.
  const judged = cordons.filter(({ sentAt }) => workload.isHealthyAt(sentAt));
  return allOf(judged.map((cordon) => (workload.outline.kind === 'DaemonSet' ? staysPut : leaves)(workload, cordon)));
}

function leaves(workload: WorkloadHistory, cordon: Cordon): Ruling {
  const wait = leavesNode(workload, cordon);
  const stuck = wait.at === undefined ? neverLeaves(workload, cordon) : undefined;
  if (wait.at === undefined && !stuck) {
    workload.needsOpenGates();
    needsFreedomToSchedule(workload, cordon.undoneAt ?? workload.history.now);
  }
  const left = advised(happened(wait), [
    {
      cause:
        'its budget waits for a new pod that cannot become ready on another node, or a finalizer holds the old one.',
      change: 'give it room on another node, and no volume or affinity that ties it to one.',
    },
  ]);
  if (stuck ?? left.answer !== 'held') return stuck ?? left;
  return allOf([held(`It left ${cordon.node}.`), left, served(workload, cordon), emptyDirsLost(workload)]);
}

/** Only its owner can tell a cache from a database. */
function emptyDirsLost({ outline: { emptyDirs = [] } }: WorkloadHistory): Ruling {
  if (emptyDirs.length === 0) return held();
  const volumes = `emptyDir ${emptyDirs.join(', ')}`;
  return {
    ...held(`The drain threw away all data in its ${volumes}.`),
    notChecked: [
      `Whether it can lose its ${volumes}, which the drain threw away. kubectl drain refuses such a pod without --delete-emptydir-data. Data that must last needs a claim.`,
    ],
  };
}

/** A drain evicts no pod of a DaemonSet, but may evict what that depends on. */
function staysPut(workload: WorkloadHistory, cordon: Cordon): Ruling {
  const { history, lane } = workload;
  const { node, sentAt: from, undoneAt: to = history.now } = cordon;
  const lapse = workload.states.find(({ at }) => from <= at && at <= to && !workload.isHealthyAt(at));
  if (lapse)
    return advised(
      brokenAt({ lane, from: lapse.at }, `While ${node} was drained, ${lapse.name} turned ${lapse.state.summary}.`),
      [{ cause: 'it fails when another workload is away for a moment.', change: 'have it retry its connections.' }],
    );
  const { blind } = history.timeOf(to);
  if (blind ?? workload.states.some(({ afterGap }) => afterGap))
    return notExercised(`Not every state of ${lane} was seen. ${blind ?? ''}`);
  return allOf([held(`A drain leaves its pod on ${node}, and that stayed ready.`), served(workload, cordon)]);
}

function served(workload: WorkloadHistory, cordon: Cordon): Ruling {
  const { sentAt: from, undoneAt: to = workload.history.now } = cordon;
  const { replicas, ports, budgets } = workload.outline;
  if (replicas === 1)
    return ports.length > 0 ? heldBut('Requests during the drain, since it has one replica.') : held();
  const ruling = servedWhileReplaced(
    workload,
    { from, to },
    {
      cause: `all its pods were on that node, and ${budgets.length > 0 ? 'its budget let' : 'no disruption budget kept'} them ${budgets.length > 0 ? 'go' : 'from going'} at once.`,
      change: 'cover it with a PodDisruptionBudget of maxUnavailable: 1, and spread it over nodes.',
    },
  );
  const drained = podsOn(workload, cordon);
  if (ruling.answer === 'broken' && drained.length >= replicas) needsFreedomToMove(workload, drained, drained);
  return ruling;
}
