/** What a Deployment, a StatefulSet or a Job of one witness owes each of its pods. */
import type { Performed } from '../history/operations.js';
import { modelOf } from '../model/model.js';
import type { PodHistory } from '../model/pod.js';
import { soonest } from '../support/duration.js';
import { type Waited, waited } from './waits.js';

/** Something that the kubelet or an owner has to do for a pod. */
export interface Duty {
  way: string;
  what: string;
  from: number;
  /** When it was done. */
  at?: number;
  /** When it ceased to be owed, other than by a delete of the pod or its owner. */
  until?: number;
  backOffMs?: number;
}

export type DutyWait = Waited & Pick<Duty, 'way' | 'backOffMs'>;

const firstJobBackOffMs = 10_000;

/** A duty that lapsed within its limit is left out. */
export function ownerDutiesOf(pod: PodHistory): DutyWait[] {
  const { history, lane, owner, namespace, creation } = pod;
  if (owner === undefined || creation?.replicas !== 1 || creation.kind === 'DaemonSet') return [];
  const siblings = modelOf(history).apiPods.filter((each) => each.owner === owner);
  const ownerDeleted = history.operations('delete').find(({ name }) => name === owner || name === namespace);
  const duties = [
    ...replacement(pod, creation, siblings),
    ...rollBacks(pod, siblings),
    ...rollOuts(pod, creation, siblings),
  ];
  return duties.flatMap(({ way, what, from, at, until, backOffMs = 0 }) => {
    const limitMs = history.budgetMs('removal') + backOffMs;
    const lapsed = soonest(until, ownerDeleted?.sentAt) ?? Infinity;
    const doneAt = at !== undefined && at <= lapsed ? at : undefined;
    const began = history.timeOf(from);
    if (doneAt === undefined && lapsed - began.earliest <= limitMs) return [];
    const lastSeen = pod.seen.findLast((each) => each.at < lapsed)?.state.summary;
    const sighting = { ...history.timeOf(doneAt ?? Math.min(lapsed, history.now)), at: doneAt, lastSeen };
    const question = { what, measure: 'wait for its owner', lane, from: began, limitMs };
    return { ...waited(history, question, sighting), way, backOffMs };
  });
}

/** A Job replaces only a pod that has failed, and waits twice as long each time. */
function replacement(pod: PodHistory, { kind }: Performed<'create'>, siblings: PodHistory[]): Duty[] {
  const from = kind === 'Job' ? pod.ended?.at : (pod.gone?.at ?? (pod.stopAsked ? undefined : pod.ended?.at));
  const hasSucceeded = siblings.some(({ seen }) => seen.some(({ state }) => state.phase === 'Succeeded'));
  if (from === undefined || (kind === 'Job' && hasSucceeded)) return [];
  const order = siblings.toSorted((a, b) => madeAt(a) - madeAt(b));
  const before = order.filter((each) => madeAt(each) < madeAt(pod));
  const after = order.filter((each) => madeAt(each) > madeAt(pod));
  // An update that is rolled back leaves the older pod.
  const successor = after[0] ?? before.find((each) => (soonest(each.stopAsked?.at, each.ended?.at) ?? Infinity) > from);
  const duty = { way: 'replacement', what: `the ${kind} to replace ${pod.lane}`, from };
  const backOffMs = kind === 'Job' ? firstJobBackOffMs * 2 ** before.length : 0;
  return [{ ...duty, at: successor && Math.max(from, madeAt(successor)), backOffMs }];
}

/** A pod of the broken template can never run. A Deployment keeps it while no other is ready (`reconcileOldReplicaSets`). */
function rollBacks(pod: PodHistory, siblings: PodHistory[]): Duty[] {
  const { history, owner, seen, lane } = pod;
  const isBroken = seen.some(({ state }) => state.containers.some(({ reason }) => reason === 'ErrImageNeverPull'));
  const back = history.done('roll-back').find(({ name, at }) => name === owner && at > madeAt(pod));
  if (!isBroken || !back) return [];
  const [owed] =
    back.kind === 'Deployment' ? siblings.flatMap((each) => firstReadySpan(each, back.at) ?? []) : [{ from: back.at }];
  const what = `the ${back.kind} to delete ${lane}, whose template had been rolled back`;
  return owed ? [{ way: 'rolled-back', what, ...owed, at: deletedOrEnded(pod, owed.from) }] : [];
}

/** An update goes on only while a pod is ready: a StatefulSet's own, or a Deployment's new one. */
function rollOuts(pod: PodHistory, { kind }: Performed<'create'>, siblings: PodHistory[]): Duty[] {
  const { history, owner, lane } = pod;
  const update = history.done('roll-out').find(({ name, sentAt }) => name === owner && sentAt > madeAt(pod));
  if (!update) return [];
  const awaited = kind === 'StatefulSet' ? pod : siblings.find((each) => madeAt(each) > update.at);
  const owed = awaited && firstReadySpan(awaited, update.at);
  const what = `the ${kind} to delete ${lane}, whose template had been updated`;
  return owed ? [{ way: 'rolled-out', what, ...owed, at: deletedOrEnded(pod, owed.from) }] : [];
}

function firstReadySpan({ seen }: PodHistory, since: number): Pick<Duty, 'from' | 'until'> | undefined {
  const current = seen.findLastIndex(({ at }) => at <= since);
  const states = seen.slice(Math.max(0, current));
  const ready = states.find(({ state }) => state.ready);
  if (!ready) return undefined;
  return { from: Math.max(since, ready.at), until: states.find(({ at, state }) => at > ready.at && !state.ready)?.at };
}

/** A ReplicaSet no longer counts a pod that has ended, and so does not delete it. */
function deletedOrEnded({ stopAsked, ended }: PodHistory, from: number): number | undefined {
  const at = soonest(stopAsked?.at, ended?.at);
  return at === undefined ? undefined : Math.max(from, at);
}

function madeAt({ seen }: PodHistory): number {
  return seen[0]?.at ?? NaN;
}
