// Why a pod is being stopped. Until the kubelet has finished, only its events say that it has begun.
import { type Pod, statusesOf } from '../../kube/objects.js';
import { type Event, containerOf, eventTime } from '../events.js';
import type { Cause, Link } from '../explanation.js';
import { conditionOf, containerNamed } from '../objects.js';
import { readingLog } from '../wording.js';
import { policyOf, rulesOf } from './restart-policy.js';

export interface Stop {
  container: string;
  /** The kubelet's report that it began. */
  killing: Event;
}

/** By the reason in a pod's events, its DisruptionTarget condition, or its status once it has failed. */
export const stopCauses = new Map<string | undefined, Cause>([
  ['Evicted', 'evicted'],
  ['EvictionByEvictionAPI', 'evicted'],
  ['DeletionByTaintManager', 'evicted'],
  ['DeadlineExceeded', 'deadline'],
  ['Preempted', 'preempted'],
  ['Preempting', 'preempted'],
  ['PreemptionByScheduler', 'preempted'],
  ['PreemptionByKubeScheduler', 'preempted'],
  ['Terminated', 'node-shutdown'],
  ['NodeShutdown', 'node-shutdown'],
  ['Shutdown', 'node-shutdown'],
]);

/** A failure that is further from the stop than this did not cause it. */
const probeToStopMs = 60_000;

/** Whether an event is of the container's present life. Times are whole seconds, so a tie may be of the life before. */
export function isOfThisLife(pod: Pod, container: string, event: Event): boolean {
  const status = statusesOf(pod).find(({ name }) => name === container);
  const started = Date.parse(status?.state?.running?.startedAt ?? '');
  return (
    containerOf(event) === container &&
    (status?.restartCount ? eventTime(event) > started : eventTime(event) >= started)
  );
}

export function containersBeingStopped(pod: Pod, events: Event[]): Stop[] {
  return statusesOf(pod).flatMap(({ name }) => {
    const killing = events.find((event) => event.reason === 'Killing' && isOfThisLife(pod, name, event));
    return killing ? { container: name, killing } : [];
  });
}

/** Why the whole pod is stopped, by what was reported after `since`. */
export function disruption(pod: Pod, events: Event[], since: number, now: number): Link | undefined {
  const { activeDeadlineSeconds: deadline, nodeName = '' } = pod.spec ?? {};
  if (deadline !== undefined && now - Date.parse(pod.status?.startTime ?? '') > deadline * 1000) {
    const next = {
      advice: 'It will end as Failed. If its work needs longer, raise activeDeadlineSeconds where the pod is made.',
    };
    return { says: `It has run past its activeDeadlineSeconds of ${deadline}.`, cause: 'deadline', next };
  }
  const condition = conditionOf(pod, 'DisruptionTarget');
  const recent = events.filter((event) => eventTime(event) >= since);
  const { reason, message = '' } = [...recent, condition].find((each) => stopCauses.has(each?.reason)) ?? {};
  const cause = stopCauses.get(reason);
  if (cause === 'preempted') {
    const next = { advice: 'To keep such a pod, give it a higher priorityClassName, or add room for both.' };
    return { says: `It is preempted by a pod of higher priority: ${message}`, cause, next };
  }
  // Whoever asked for an eviction through the API knows why, so there is nothing to advise.
  if (cause !== 'evicted') return undefined;
  if (reason !== 'Evicted') return { says: `It was evicted: ${message}` };
  return {
    says: `The kubelet on ${nodeName} is evicting it: ${message}`,
    cause,
    next: { advice: `It will end as Failed. ${evictionRemedy(message, nodeName)}` },
  };
}

export function evictionRemedy(message: string, node: string): string {
  return /exceed(s|ed) .*limit/.test(message) && !message.includes('The node')
    ? 'Raise that limit, or have it write less.'
    : `Relieve the pressure on ${node}, or have the pod request what it uses, so that others are evicted first.`;
}

/** The kubelet names the probe only if it will restart the container. Otherwise the probe's last failure tells. */
export function failedProbe(
  pod: Pod,
  { container, killing }: Stop,
  events: Event[],
): (Link & { seconds?: number }) | undefined {
  const named = /failed (liveness|startup) probe/.exec(killing.message ?? '')?.[1];
  const failure = events.find(
    (event) =>
      event.reason === 'Unhealthy' &&
      isOfThisLife(pod, container, event) &&
      new RegExp(`^(${named ?? 'liveness|startup'}) probe`, 'i').test(event.message ?? '') &&
      (Boolean(named) || Math.abs(eventTime(killing) - eventTime(event)) <= probeToStopMs),
  );
  const probe =
    named ?? (policyOf(pod, container) === 'Never' ? failure?.message?.split(' ')[0]?.toLowerCase() : undefined);
  if (!probe) return undefined;
  const own = containerNamed(pod, container)?.[probe === 'startup' ? 'startupProbe' : 'livenessProbe']
    ?.terminationGracePeriodSeconds;
  const detail = failure?.message?.replace(/^\w+ probe \w+:?/, '').trim();
  const advice = `${afterProbe(pod, container)} Mend what the probe tests, or loosen the probe. Its log:`;
  const ignored = `Its probe asks for a grace period of ${own ?? 0} s, but the kubelet is stopping the whole pod, and gives it the pod's.`;
  return {
    says: `The kubelet is stopping the container ${container}, whose ${probe} probe failed${detail ? `: ${detail}` : '.'}`,
    because: own !== undefined && !named ? [{ says: ignored }] : [],
    cause: 'probe',
    next: readingLog(advice, pod, '-c', container),
    seconds: named ? own : undefined,
  };
}

function afterProbe(pod: Pod, container: string): string {
  if (policyOf(pod, container) !== 'Never') return 'It will be restarted.';
  return rulesOf(pod, container).length > 0
    ? 'It will be restarted only if its exit code matches one of its restartPolicyRules.'
    : 'It will not be restarted.';
}
