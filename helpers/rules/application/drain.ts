/** Whether a workload lets a node be drained, and is served meanwhile. */
import type { Seen } from '../../history/entries.js';
import type { Performed } from '../../history/operations.js';
import { isTerminal } from '../../model/pod.js';
import type { WorkloadHistory } from '../../model/workload.js';
import type { Span } from '../../support/duration.js';
import { premise } from '../../support/premise.js';
import { podsLeave } from '../nodes.js';
import { type Ruling, allOf, brokenAt, held, heldBut, notExercised } from '../ruling.js';
import { type Waited, happened } from '../waits.js';
import { advised } from './advice.js';
import { servedWhileReplaced } from './drops.js';
import { type Disturbance, survivesDisturbance } from './jobs.js';
import { missingBudgetWarning, quorumWarning } from './quorum.js';
import { isTied, isUnschedulable, needsFreedomToMove, needsFreedomToSchedule } from './stand-ins.js';
import { lastHeard } from './traffic.js';

type Cordon = Pick<Performed<'cordon'>, 'node' | 'sentAt' | 'undoneAt'>;

const podsOn = (workload: WorkloadHistory, { node, sentAt }: Cordon): Seen<'Pod'>[] =>
  workload.podsAt(sentAt).filter(({ state, deleting }) => state.node === node && !deleting && !isTerminal(state.phase));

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
    return advised(workload, blocked('can never be evicted'), [
      {
        cause: `the API evicts no pod that several budgets cover, as ${outline.budgets.join(' and ')} do.`,
        change: 'keep one of them.',
        field: 'budget',
      },
    ]);
  for (const name of outline.budgets) {
    const { desired = 0, expected = 0 } = history.seen('PodDisruptionBudget', name).at(-1)?.state ?? {};
    if (expected < outline.replicas || desired < expected) continue;
    return advised(workload, blocked('was refused its eviction'), [
      {
        cause: `the budget ${name} never has room: it wants ${desired} of ${expected} pods healthy.`,
        change: 'give it maxUnavailable: 1, or run more replicas than its minAvailable.',
        field: 'budget',
      },
    ]);
  }
  return undefined;
}

function cordonsUnder(workload: WorkloadHistory): Cordon[] {
  return workload.history.done('cordon').filter((cordon) => podsOn(workload, cordon).length > 0);
}

export function lastDrainOf(workload: WorkloadHistory): Disturbance | undefined {
  const cordon = cordonsUnder(workload).at(-1);
  return cordon && { event: 'the drain', node: cordon.node, from: cordon.sentAt };
}

/** Its nodes can be drained one after another within its budgets, and with several replicas it stays served. */
export function drainsCleanly(workload: WorkloadHistory): Ruling {
  const { history, outline } = workload;
  const [cordons, last] = [cordonsUnder(workload), lastDrainOf(workload)];
  const [first] = cordons;
  workload.skipIfCompleted(first);
  premise(first && last, `${workload.title} had no pod on a node that was drained.`);
  workload.needsHealthAt(history.done('cordon')[0]?.sentAt ?? first.sentAt, 'the drain');
  const span = spanOf(workload, cordons);
  if (outline.kind === 'DaemonSet') return allOf([staysPut(workload, span), served(workload, first, span)]);

  const departures: Ruling[] = [];
  for (const cordon of cordons) {
    const left = leaves(workload, cordon);
    // It was not evicted again.
    if (left.answer !== 'held') return left;
    departures.push(left, waitedForNode(workload, cordon));
  }
  const nodes = new Intl.ListFormat('en-GB').format(cordons.map(({ node }) => node));
  const goesOn = outline.runsToCompletion ? survivesDisturbance(workload, last) : served(workload, first, span);
  const risk = quorumWarning(workload, span) ?? (goesOn.answer === 'held' ? missingBudgetWarning(workload) : held());
  return allOf([held(`It left ${nodes}.`), ...departures, goesOn, risk, emptyDirsLost(workload)]);
}

/** From the first cordon until it had recovered from the last, as far as the client was heard. */
function spanOf(workload: WorkloadHistory, cordons: Cordon[]): Span {
  const { history, states } = workload;
  const { undoneAt = history.now } = cordons.at(-1) ?? {};
  const times = [undoneAt, ...states.flatMap(({ at }) => (at > undoneAt ? at : []))];
  const recoveredAt = times.find((time) => workload.isHealthyAt(time)) ?? history.now;
  return { from: cordons[0]?.sentAt ?? undoneAt, to: Math.max(undoneAt, Math.min(recoveredAt, lastHeard(workload))) };
}

/** A new pod that no other node would take. The upgrade of a node lasts minutes, and it would be missing for all of those. */
function waitedForNode(workload: WorkloadHistory, { node, undoneAt }: Cordon): Ruling {
  const waiting = workload.podsAt(undoneAt ?? workload.history.now).find(({ state }) => isUnschedulable(state));
  if (!waiting) return held();
  const tie = isTied(workload, waiting) ? ", to which podlife's local volume ties it" : ': no other node would take it';
  return held(`${waiting.name} stayed Pending while ${node} was cordoned${tie}.`);
}

function leaves(workload: WorkloadHistory, cordon: Cordon): Ruling {
  const wait = leavesNode(workload, cordon);
  const stuck = wait.at === undefined ? neverLeaves(workload, cordon) : undefined;
  if (wait.at === undefined && !stuck) {
    workload.needsOpenGates();
    needsFreedomToSchedule(workload, cordon.undoneAt ?? workload.history.now);
  }
  const left = advised(workload, happened(wait), [
    {
      cause:
        'its budget waits for a new pod that cannot become ready on another node, or a finalizer holds the old one.',
      change: 'give it room on another node, and no volume or affinity that ties it to one.',
      field: 'affinity',
    },
  ]);
  return stuck ?? left;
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
function staysPut(workload: WorkloadHistory, { from, to }: Span): Ruling {
  const { history, lane } = workload;
  const lapse = workload.states.find(({ at }) => from <= at && at <= to && !workload.isHealthyAt(at));
  if (lapse)
    return advised(
      workload,
      brokenAt({ lane, from: lapse.at }, `While its nodes were drained, ${lapse.name} turned ${lapse.state.summary}.`),
      [{ cause: 'it fails when another workload is away for a moment.', change: 'have it retry its connections.' }],
    );
  const { blind } = history.timeOf(to);
  if (blind ?? workload.states.some(({ afterGap }) => afterGap))
    return notExercised(`Not every state of ${lane} was seen. ${blind ?? ''}`);
  return held('A drain leaves its pods where they are, and they stayed ready.');
}

function served(workload: WorkloadHistory, first: Cordon, span: Span): Ruling {
  const { replicas, ports, budgets } = workload.outline;
  if (replicas === 1)
    return ports.length > 0 ? heldBut('Requests during the drain, since it has one replica.') : held();
  const ruling = servedWhileReplaced(workload, span, {
    cause: `for a while it had no ready pod: ${budgets.length > 0 ? 'its budget let the last one go' : 'no disruption budget kept the last one'}, and an upgrade does not wait for a new pod by itself.`,
    change: 'cover it with a PodDisruptionBudget of maxUnavailable: 1, and spread it over nodes.',
    field: 'budget',
  });
  const drained = podsOn(workload, first);
  if (ruling.answer === 'broken' && drained.length >= replicas) needsFreedomToMove(workload, drained, drained);
  return ruling;
}
