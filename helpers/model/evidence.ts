/** A pod's kubelet events, which only a watch records, and the snapshots of the pod on its node. */
import type { KubeletEvent, Seen, Snapshot } from '../history/entries.js';
import { soonest, touching } from '../support/duration.js';
import type { PodHistory } from './pod.js';

/** An event and a status come by different ways, so either can be seen this much before the other. */
export const outOfOrderMs = 10_000;

const resentWithinMs = 30_000;
const routine = ['Killing', 'Pulling', 'Pulled', 'Failed', 'SandboxChanged', 'ImageChanged'];

export function eventsOf({ history, uid }: PodHistory, ...reasons: string[]): KubeletEvent[] {
  return history.all('event').filter((event) => event.uid === uid && reasons.includes(event.reason));
}

/**
 * When a kubelet refused to admit it, and why. The status says so only once the containers have stopped, and never if
 * they exited with 0. An event's `Evicted` alone shows nothing, since an eviction gives the same reason.
 */
export function rejectionOf(pod: PodHistory): { at: number; reason: string } | undefined {
  const shown = pod.seen.find(({ state }) => state.rejected);
  const reason = shown ? (shown.state.reason ?? '') : 'NodeAffinity';
  const at = soonest(shown?.at, eventsOf(pod, reason)[0]?.at);
  return at === undefined ? undefined : { at, reason };
}

/** The reasons of the kubelet's warnings at about this time, among which is that of an eviction or a rejection. */
export function warningsAt({ history, uid }: PodHistory, time: number): string[] {
  return history
    .all('event')
    .filter((event) => event.uid === uid && !routine.includes(event.reason) && Math.abs(event.at - time) < outOfOrderMs)
    .map(({ reason }) => reason);
}

/** Whether events can have been lost in this time, or held back by a kubelet that could not send them. */
export function mayLackEvents({ history }: PodHistory, from: number, to: number): boolean {
  return touching(history.blindSpots('podlife', 'api', 'watch'), from - resentWithinMs, to).length > 0;
}

/** An image pull that had begun by `from`, and had not ended by `to`. */
export function pullUnderWay(pod: PodHistory, from: number, to: number): KubeletEvent | undefined {
  const last = eventsOf(pod, 'Pulling', 'Pulled', 'Failed').findLast(({ at }) => at <= to);
  return last?.reason === 'Pulling' && last.at <= from && !mayLackEvents(pod, last.at, to) ? last : undefined;
}

/** The snapshots up to the history's end, which the pod's states can be compared with. A watch may have later ones. */
export function looksAt(pod: PodHistory): Snapshot<'pod-on-node'>[] {
  return everyLookAt(pod).filter(({ at }) => at <= pod.history.now);
}

/** When its node had last booted, by the first look after this time. */
export function bootSeenAfter(pod: PodHistory, time: number): number | undefined {
  return everyLookAt(pod).find(({ began }) => began > time)?.shows.bootedAt;
}

function everyLookAt({ history, uid, version }: PodHistory): Snapshot<'pod-on-node'>[] {
  return uid === undefined || version !== undefined ? [] : history.snapshots('pod-on-node', uid);
}

export function stateAt({ seen }: PodHistory, time: number): Seen<'Pod'> | undefined {
  return seen.findLast(({ at }) => at <= time);
}
