/** Waits and rules about namespaces, claims and volumes. A name is the full one. */
import type { Seen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { WatchedKind } from '../history/states.js';
import type { Life } from '../model/life.js';
import { modelOf } from '../model/model.js';
import { laneOf } from '../model/outline.js';
import type { PodHistory } from '../model/pod.js';
import { type Time, formatSeconds, seconds } from '../support/duration.js';
import { premise } from '../support/premise.js';
import { type Ruling, brokenAt, held, notExercised } from './ruling.js';
import { tolerances } from './tolerances.js';
import { type Question, type Waited, diagnosed, seenInApi, seenInSnapshots } from './waits.js';

export function objectGoes(
  history: History,
  kind: WatchedKind,
  name: string,
  {
    states = history.seen(kind, name),
    ...timing
  }: Pick<Question, 'measure' | 'from' | 'limitMs'> & { states?: Seen[] },
): Waited {
  const namespace = history.operations('create').find((made) => made.name === name && made.kind === kind)?.namespace;
  const what = `${kind} ${namespace ? `${namespace}/` : ''}${name} to go`;
  const question = { what, lane: laneOf(history, kind, name), ...timing };
  const wait = seenInApi(history, question, states, ({ gone }) => (gone ? undefined : 'it is there'), {
    lasts: true,
  });
  return diagnosed(history, name, wait);
}

export function deleteOf(history: History, kind: WatchedKind, name: string): Time {
  const deleted = history.done('delete').find((operation) => operation.kind === kind && operation.name === name);
  premise(deleted, `${laneOf(history, kind, name)} was never deleted.`);
  return deleted;
}

/** Until the namespace goes, or a ConfigMap in it. It is given the longest period among its pods, and the budget. */
export function namespaceGoes(
  history: History,
  name: string,
  { configMap, graceSeconds = 0, from }: { configMap?: string; graceSeconds?: number; from?: Time } = {},
): Waited {
  const periods = modelOf(history).apiPods.flatMap((pod) =>
    pod.namespace === name && pod.hasSpec ? pod.periodMs : [],
  );
  return objectGoes(history, configMap ? 'ConfigMap' : 'Namespace', configMap ?? name, {
    measure: 'delete to gone',
    from: from ?? deleteOf(history, 'Namespace', name),
    limitMs: Math.max(seconds(graceSeconds), ...periods) + history.budgetMs('removal'),
  });
}

/** Until the namespace's conditions name a pod and the finalizer that holds it, from when that pod was deleted. */
export function namesBlocker(history: History, name: string, limitMs: number = tolerances.prompt.ms): Waited {
  const blocker = history.seen('Pod').find(({ deleting, state }) => deleting && state.finalizers);
  const question = {
    what: "the namespace's conditions to name what blocks it",
    measure: 'pod delete to conditions',
    lane: laneOf(history, 'Namespace', name),
    from: history.timeOf(blocker?.at ?? history.now),
    limitMs,
  };
  const names = ['pods', ...(blocker?.state.finalizers ?? []).slice(0, 1)];
  return seenInApi(history, question, history.seen('Namespace', name), ({ state: { conditions } }) => {
    const messages = conditions.filter(({ holds }) => holds).map(({ message }) => message);
    if (names.every((word) => messages.some((message) => message.includes(word)))) return undefined;
    if (conditions.length === 0) return 'no conditions';
    return messages.join('; ') || `${conditions.length} conditions, none of them true`;
  });
}

export function claimGoes(history: History, name: string, from: Time | number): Waited {
  const timing = { measure: 'last use to claim gone', from, limitMs: history.budgetMs('removal') };
  return objectGoes(history, 'PersistentVolumeClaim', name, timing);
}

/** Until the claim's volume has followed the reclaim policy that it had while it was bound. */
export function volumeReclaimed(history: History, claim: string): Waited {
  const lane = laneOf(history, 'PersistentVolumeClaim', claim);
  const policy = history.snapshots('volume', claim)[0]?.shows?.policy;
  premise(policy, `The volume of ${lane} was never seen.`);
  const promised = policy === 'Delete' ? 'gone' : 'Released';
  const gone = history.seen('PersistentVolumeClaim', claim).find((seen) => seen.gone);
  premise(gone, `${lane} never went, so its volume could not be reclaimed.`);
  const question = {
    what: `the volume of ${lane}, whose policy is ${policy}, to be ${promised}`,
    measure: 'claim gone to reclaimed',
    lane,
    from: history.timeOf(gone.at),
    limitMs: history.budgetMs('removal'),
  };
  return seenInSnapshots(history, question, ['volume', claim], (volume) => {
    const phase = volume?.phase ?? 'gone';
    return phase === promised ? undefined : `it is ${phase}. ${volume?.message ?? ''}`.trim();
  });
}

/** An object that a process depends on goes only once that has died. `name` is for messages: "The ConfigMap". */
export function outlived(wait: Waited, life: Life, name: string): Ruling {
  const { at, earliest = at } = wait;
  if (at === undefined || earliest === undefined) return notExercised(`${name} was not seen to go.`);
  const afterDeathMs = at - life.lastSeen;
  if (afterDeathMs < -tolerances.clocks.ms)
    return brokenAt(
      { lane: wait.lane, from: at, to: life.lastSeen },
      `${name} was deleted ${formatSeconds(-afterDeathMs)} before the pod died (allowed: only after it).`,
    );
  if (life.unheard !== undefined || life.death === undefined)
    return notExercised(`${life.lane} was not watched until its death.`);
  if (earliest - life.death < -tolerances.clocks.ms)
    return notExercised(`${name} may have gone before the pod died, while podlife could not see. ${wait.blind ?? ''}`);
  return held(`${name} went ${formatSeconds(afterDeathMs)} after the pod died (allowed: only after it).`);
}

/**
 * Like `outlived`, for a ConfigMap. Where podlife could not see when that went, the API's own order of writes may still
 * show that it went before the pod was even deleted.
 */
export function outlivedByConfigMap(pod: PodHistory, wait: Waited, configMap: string): Ruling {
  const life = pod.life();
  const ruling = outlived(wait, life, 'The ConfigMap');
  if (ruling.answer !== 'not exercised' || life.term === undefined) return ruling;
  const states = pod.history.seen('ConfigMap', configMap);
  const writes = [states[0], pod.seen[0], states.find(({ gone }) => gone), pod.seen.find(({ deleting }) => deleting)];
  // The versions of two kinds compare only if one store holds both, and then they interleave like this.
  const versions = writes.map((seen) => (seen?.afterGap ? NaN : (seen?.version ?? NaN)));
  if (!versions.every((version, index) => version > (versions[index - 1] ?? 0))) return ruling;
  return brokenAt(
    { lane: wait.lane, from: life.term, to: life.lastSeen },
    `The ConfigMap was deleted ${formatSeconds(life.lastSeen - life.term)} before the pod died, or sooner: the API wrote that before the pod's own deletion (allowed: only after it).`,
  );
}
