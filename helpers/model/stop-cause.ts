/** Why a container stopped, where the history shows a reason. */
import { least } from 'd3-array';
import type { History } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import type { Evicted } from '../history/results.js';
import { seconds, soonest } from '../support/duration.js';
import { eventsOf } from './evidence.js';
import { type Life, stopBegan } from './life.js';
import type { PodHistory, Run } from './pod.js';

export type StopCause =
  | 'delete'
  | 'eviction'
  | 'manifest change'
  | 'container change'
  | 'deadline'
  | 'sandbox loss'
  | 'end of the app containers'
  | 'node going down'
  | 'own limit'
  | 'own exit'
  | 'probe';

/** A process that has gone shows as gone within this. */
export const exitNoticedMs = 5000;

export function restarts({ spec: { restartPolicy } }: PodHistory, { role, exitCode, spec }: Run): boolean {
  if (spec.restartsOnCodes) return spec.restartsOnCodes.includes(exitCode ?? NaN);
  return role === 'sidecar' || restartPolicy === 'Always' || (restartPolicy === 'OnFailure' && exitCode !== 0);
}

/** When every app container had ended for good. The kubelet then stops the sidecars, unasked. */
export function appsDoneAt(pod: PodHistory): number | undefined {
  const { runs, spec } = pod;
  const ends = spec.containers
    .filter(({ role }) => role === 'app')
    .map((container) => runs.findLast((run) => run.spec === container))
    .map((last) => (last && !restarts(pod, last) ? last.death : undefined));
  return ends.every((end) => end !== undefined) ? Math.max(...ends) : undefined;
}

/** When the kubelet first had a reason, other than a delete, to stop all of the pod's containers during this life. */
export function stoppedUnaskedAt(pod: PodHistory, life: Life): number | undefined {
  if (!pod.hasSpec) return undefined;
  const appsDone = pod.containerOf(life)?.role === 'sidecar' ? appsDoneAt(pod) : undefined;
  const reasons = [...pod.sandboxLosses, deadlineOf(pod), appsDone];
  return soonest(...reasons.filter((at) => at !== undefined && at > life.start));
}

/** Whether the kubelet had begun by this time to stop the pod or one of its containers, or had been asked to. */
export function wasStoppingBy(pod: PodHistory, time: number): boolean {
  const deadline = pod.hasSpec ? deadlineOf(pod) : undefined;
  const ofContainers = [...pod.heard.map(stopBegan), ...eventsOf(pod, 'Killing').map(({ at }) => at)];
  return [pod.stopAsked?.earliest, deadline, ...pod.sandboxLosses, ...ofContainers].some(
    (at) => at !== undefined && at <= time,
  );
}

function deadlineOf({ seen, spec: { deadlineSeconds } }: PodHistory): number | undefined {
  return deadlineSeconds === undefined ? undefined : (seen.at(-1)?.state.startedAt ?? 0) + seconds(deadlineSeconds);
}

/** Whether its kubelet evicted it, and so chose its period. One that is restarted meanwhile may never say so. */
export function wasEvictedByKubelet(pod: PodHistory, life: Life): boolean {
  if (pod.seen.some(({ state }) => state.reason === 'Evicted') || eventsOf(pod, 'Evicted').length > 0) return true;
  const stoppedAt = stopBegan(life) ?? life.lastSeen;
  if (pod.version !== undefined || (life.stopAsked ?? Infinity) < stoppedAt) return false;
  return thresholdsSet(pod.history).some(
    ({ sentAt, undoneAt = Infinity }) => sentAt < stoppedAt && stoppedAt < undoneAt + exitNoticedMs,
  );
}

/** The changes that gave a kubelet thresholds for eviction. */
export function thresholdsSet(history: History): Performed[] {
  return history
    .operations('configure-kubelet')
    .filter(({ settings }) => 'evictionSoft' in settings || 'evictionHard' in settings);
}

/** A node that goes down, or a sandbox that is stopped through the runtime, gives a container no grace period. */
export function endedWithNodeOrSandbox(pod: PodHistory, { lastSeen, precisionMs }: Life): boolean {
  const stops = pod
    .operations('stop-sandbox')
    .map(({ sentAt, answeredAt = Infinity }) => ({ from: sentAt, to: answeredAt }));
  return [...pod.host.possibleShutdowns, ...stops].some(
    ({ from, to }) => from < lastSeen + precisionMs + exitNoticedMs && lastSeen < to + exitNoticedMs,
  );
}

/** Whether a command of the scenario's own ran on its node as it ended. podlife cannot tell what that did. */
export function endedDuringCommand({ history }: PodHistory, { node, lastSeen, precisionMs }: Life): boolean {
  return history
    .operations('run', 'change')
    .filter((command) => command.node === node)
    .some(
      ({ sentAt, answeredAt = Infinity }) => sentAt - 1000 < lastSeen + precisionMs && lastSeen < answeredAt + 1000,
    );
}

/** When its container's spec was changed, if this is the first life to outlast that, and so may be of the old spec. */
export function changeThatEnds(pod: PodHistory, { container, start }: Life): number | undefined {
  const own = pod.knownLives.filter((life) => life.container === container);
  return pod.changesOf(container).find((at) => own.find(({ lastSeen }) => lastSeen >= at)?.start === start);
}

/** The earliest cause. Nothing for a life that has not ended, or that was stopped for no reason that shows. */
export function causeOfStop(pod: PodHistory, run: Run): StopCause | undefined {
  const { death, term, exitCode, reason, spec, source, precisionMs } = run;
  if (death === undefined) return undefined;
  if (reason === 'OOMKilled') return 'own limit';
  const { stopAsked, seen, version } = pod;
  const isEvicted =
    pod.operations('evict').length > 0 || seen.some(({ state }) => state.disruption) || wasEvictedByKubelet(pod, run);
  const causes: [StopCause, number | undefined][] = [
    [version !== undefined ? 'manifest change' : isEvicted ? 'eviction' : 'delete', stopAsked?.earliest],
    ['deadline', deadlineOf(pod)],
    ['container change', changeThatEnds(pod, run)],
    ['sandbox loss', pod.sandboxLosses.find((at) => at > run.start - exitNoticedMs)],
    ['end of the app containers', run.role === 'sidecar' ? appsDoneAt(pod) : undefined],
  ];
  const by = (term ?? death) + precisionMs + 1000;
  const inTime = causes.filter(([, at]) => at !== undefined && at <= by);
  const first = least(inTime, ([, at]) => at);
  if (first) return first[0];
  if (isEvicted) return 'eviction';
  if (endedWithNodeOrSandbox(pod, run)) return 'node going down';
  const hasExited = exitCode !== undefined && (source === 'witness' ? term === undefined : exitCode < 128);
  if (hasExited) return 'own exit';
  // Only of a witness is it known whether its probes fail.
  const probes = [spec.livenessProbe, spec.startupProbe];
  return probes.some((probe) => probe && (probe.neverPasses ?? source !== 'witness')) ? 'probe' : undefined;
}

/** What `--drain` evicted in one attempt. A drain that failed half-way may have evicted any of its pods. */
export function evictedIn(history: History): Evicted[] {
  return history
    .operations('drain')
    .filter(({ outcome }) => outcome !== 'refused')
    .flatMap(({ node, outcome, evictions = [] }) =>
      evictions.map((eviction) => ({ ...eviction, node, ...(outcome === 'unknown' && { unsure: true }) })),
    );
}
