import { group } from 'd3-array';
import { type Pod, isMirror, isReady, runLabel, statusesOf } from './objects.js';

/** On the pods of podlife's workloads, a label with the workload's name. On a user's, an annotation with its id. */
export const workloadLabel = 'podlife/workload';

/** What a pod counts towards, or nothing for Jobs, bare pods and pods that never restart. */
export function workloadOf(pod: Pod): string | undefined {
  const { namespace = '', name, labels, ownerReferences } = pod.metadata;
  if (pod.spec?.restartPolicy !== 'Always') return undefined;
  if (isMirror(pod)) return `static pod ${namespace}/${name}`;
  const owner = ownerReferences?.find(({ controller }) => controller);
  if (owner?.kind === 'DaemonSet') return `DaemonSet ${namespace}/${owner.name} on ${pod.spec.nodeName ?? ''}`;
  const hash = labels?.['pod-template-hash'];
  if (owner?.kind === 'ReplicaSet' && hash) return `Deployment ${namespace}/${owner.name.replace(`-${hash}`, '')}`;
  return owner && `${owner.kind} ${namespace}/${owner.name}`;
}

export function isFinished({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** Whether a drain evicts it. podlife's own pods are what is being tested, and stay. */
export function mustLeave(pod: Pod): boolean {
  const { labels, ownerReferences = [] } = pod.metadata;
  const isDaemon = ownerReferences.some(({ kind }) => kind === 'DaemonSet');
  return !isFinished(pod) && !isMirror(pod) && labels?.[runLabel] === undefined && !isDaemon;
}

/** Those that are neither finished nor being deleted. */
export function groupByWorkload(pods: Iterable<Pod>): Map<string, Pod[]> {
  const live = [...pods].filter((pod) => !pod.metadata.deletionTimestamp && !isFinished(pod));
  const groups = group(live, (pod) => workloadOf(pod) ?? '');
  groups.delete('');
  return groups;
}

/** Matches what `describePod` says of a pod whose image cannot be had. */
export const cannotPull = /ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull/;

/** For a wait that runs out. */
export function describePod(pod: Pod | undefined): string {
  if (!pod) return 'no such pod';
  const { phase = 'Pending', conditions = [], message } = pod.status ?? {};
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False')?.message;
  const waiting = statusesOf(pod).flatMap(({ name, state }) =>
    state?.waiting
      ? `${name} is ${[state.waiting.reason, state.waiting.message].filter(Boolean).join(': ') || 'waiting'}`
      : [],
  );
  return [phase, isReady(pod) ? 'ready' : 'not ready', message, unscheduled, ...waiting].filter(Boolean).join(', ');
}

/** A witness that serves listens on the first, and never on the second. */
export const witnessPorts = { open: 8080, closed: 8081 };
