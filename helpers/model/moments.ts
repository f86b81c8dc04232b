/** The moments of a pod's life that an operation can be aimed at. */
import type { History } from '../history/history.js';
import { isTerminal } from './pod.js';

export const momentEvents = [
  'created',
  'start',
  'poststart-start',
  'prestop-start',
  'term',
  'exit',
  'finished',
] as const;

/** Such as the second exit of `main`. `created` and `finished` are the pod's own, and the rest a witness reports. */
export interface Moment {
  event: (typeof momentEvents)[number];
  container?: string;
  /** Counts from 1, which is the default. */
  nth?: number;
}

/** One that an owner made counts from when it was first seen. */
export function timeMade(history: History, pod: string): number | undefined {
  const made = history
    .operations('create', 'write-manifest')
    .find((operation) => (operation.op === 'create' ? operation.name : operation.pod) === pod);
  return made ? made.answeredAt : history.seen('Pod', pod)[0]?.at;
}

/** In order. It is quick, since an operation waits on it. */
export function momentsOf(history: History, pod: string): (Moment & { at: number })[] {
  const madeAt = timeMade(history, pod);
  const finished = history.seen('Pod', pod).find(({ state }) => isTerminal(state.phase));
  const counts = new Map<string, number>();
  const reported = history.all('report').flatMap(({ pod: name, who, event: said, at }) => {
    const event = name === pod ? momentEvents.find((each) => each === said) : undefined;
    if (!event) return [];
    const container = who.replace(/@.*/, '');
    const nth = (counts.get(`${container} ${event}`) ?? 0) + 1;
    counts.set(`${container} ${event}`, nth);
    return { event, container, nth: nth > 1 ? nth : undefined, at };
  });
  return [
    ...(madeAt === undefined ? [] : [{ event: 'created' as const, at: madeAt }]),
    ...reported,
    ...(finished ? [{ event: 'finished' as const, at: finished.at }] : []),
  ].sort((a, b) => a.at - b.at);
}

export function timeOfMoment(history: History, pod: string, { event, container, nth = 1 }: Moment): number | undefined {
  return momentsOf(history, pod).find(
    (each) => each.event === event && each.container === container && (each.nth ?? 1) === nth,
  )?.at;
}

/** The pod's last moment before a time, and how long before. */
export function momentBefore(history: History, pod: string, time: number): { at: Moment; afterMs: number } | undefined {
  const last = momentsOf(history, pod).findLast(({ at }) => at <= time);
  return last && { at: { event: last.event, container: last.container, nth: last.nth }, afterMs: time - last.at };
}
