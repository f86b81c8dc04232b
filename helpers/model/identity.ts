/** Tells apart the pods that have had one name, as a StatefulSet's do. Plugins and operations know only names. */
import { group } from 'd3-array';
import type { Seen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Time } from '../support/duration.js';

export interface Identity {
  uid: string;
  /** Absent where the record does not say. */
  namespace?: string;
  states: Seen<'Pod'>[];
  made: Time;
}

/** A process can begin this long before podlife sees its pod. */
const seenWithinMs = 1000;

/** Oldest first. Mirror pods are left out. */
export function identitiesOf(history: History, name: string): Identity[] {
  return history.derived(`identities of ${name}`, () => {
    const creations = history.operations('create').filter((made) => made.kind === 'Pod' && made.name === name);
    const states = history.seen('Pod', name).filter(({ state }) => !state.mirror);
    return [...group(states, ({ uid }) => uid)].map(([uid, own]) => {
      const creation = creations.find(({ answer }) => answer?.uid === uid);
      const made = creation ? { earliest: creation.sentAt, at: creation.sentAt } : history.timeOf(own[0]?.at ?? NaN);
      return { uid, namespace: own[0]?.namespace ?? creation?.namespace, states: own, made };
    });
  });
}

/** The pod that an operation sent at this time reached. */
export function uidAskedAt(
  history: History,
  { name, namespace }: { name: string; namespace?: string },
  time: number,
): string | undefined {
  const alike = identitiesOf(history, name).filter(
    (each) => (each.namespace ?? namespace) === (namespace ?? each.namespace),
  );
  return (alike.findLast(({ made }) => made.at <= time) ?? alike[0])?.uid;
}

/** The pod of a process or a sandbox that began on this node at this time. */
export function uidStartedAt(
  history: History,
  name: string,
  node: string | undefined,
  time: number,
): string | undefined {
  const all = identitiesOf(history, name);
  const there = all.filter(({ states }) => states.some(({ state }) => state.node === node));
  const alike = there.length > 0 ? there : all;
  return (alike.findLast(({ made }) => made.earliest - seenWithinMs <= time) ?? alike[0])?.uid;
}

/** Whether one pod of this name followed another unseen, so that a process may be either's. */
export function namesakesAreBlurred(history: History, name: string): boolean {
  return identitiesOf(history, name).some(({ made }, index) => index > 0 && made.earliest < made.at);
}
