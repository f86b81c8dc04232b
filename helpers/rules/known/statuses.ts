/** Upstream's bugs in what the API says of a pod. */
import type { PodHistory, Run } from '../../model/pod.js';
import { wasStoppingBy } from '../../model/stop-cause.js';
import { kubernetes } from '../sources.js';
import { tolerances } from '../tolerances.js';
import { type KnownBug, type Suspect, kubeletSource } from './known-bug.js';

export const statusBugs: KnownBug[] = [
  {
    signature: 'true-phase.none',
    ways: ['not-terminal'],
    // The pod leaves the API in the phase that it had at its delete.
    explains: ({ pod }) => ['Pending', 'Running'].includes(pod.seen.at(-1)?.state.phase ?? ''),
    upstream: { check: 'termination.terminal-phase' },
  },
  {
    signature: 'steady-status.address-after-the-end',
    ways: ['address-lost'],
    explains: (suspect) => wasDeleted(suspect) && lostItOnlyInLastStatus(suspect),
    upstream: {
      reason:
        "Garbage collection can remove a deleted pod's sandbox before its last status is made, which then has no address. No report of that cause was found.",
      link: kubeletSource('pleg/generic.go'),
    },
  },
  {
    signature: 'steady-status.address-of-deleted-pod',
    ways: ['address-lost'],
    explains: wasDeleted,
    upstream: { check: 'status.pod-ip' },
  },
  {
    signature: 'steady-status.address',
    ways: ['address-lost'],
    // The kubelet forgets it with the sandbox, as the pod ends.
    explains: ({ pod, from }) => from - (pod.ended?.at ?? -Infinity) <= tolerances.prompt.ms,
    upstream: { check: 'status.pod-ip' },
  },
  {
    signature: 'phase-order.succeeded-to-failed-as-deadline-exceeded',
    ways: ['Succeeded-to-Failed-as-DeadlineExceeded'],
    explains: (suspect) => wasDeleted(suspect) && suspect.pod.spec.deadlineSeconds !== undefined,
    upstream: {
      reason:
        'A deadline that passes while a deleted pod stops overrules the phase that the kubelet has published. No report of it was found.',
      link: kubeletSource('kubelet_pods.go'),
    },
  },
  {
    signature: 'node-agrees.frozen-during-stop',
    ways: ['not-running'],
    // The kubelet writes no status until all of a stop is done. `pod-goes` and `no-late-kill` bound that.
    explains: ({ pod, from }) => wasStoppingBy(pod, from),
    upstream: { check: 'status.container-exit' },
  },
  {
    signature: 'node-agrees.resized-while-not-running',
    ways: ['memory-limit'],
    explains: ({ pod, message }) => message.includes("the pod's cgroup") && wasResizedWhileNotRunning(pod),
    upstream: { fixed: { in: ['1.37.0'], link: kubernetes(138760) } },
  },
  {
    signature: 'true-status.deadline-exceeded-while-running',
    ways: ['DeadlineExceeded-while-running'],
    explains: ({ pod, run, from }) => run !== undefined && run.lastSeen - from <= pod.periodMs + tolerances.prompt.ms,
    upstream: {
      fixed: { in: ['1.22.9', '1.23.6', '1.24.0'], link: 'https://github.com/kubernetes/kubernetes/pull/108366' },
    },
  },
];

function wasDeleted({ pod, from }: Suspect): boolean {
  return pod.seen.some(({ at, deleting }) => deleting && at <= from);
}

/** The kubelet takes a moment to act on a resize, and to learn of a start. */
function wasResizedWhileNotRunning(pod: PodHistory): boolean {
  return pod.operations('resize').some(({ container, sentAt }) => {
    const ranThrough = ({ start, lastSeen }: Run): boolean => start < sentAt - 2000 && sentAt + 2000 < lastSeen;
    return !pod.runs.some((run) => run.container === container && ranThrough(run));
  });
}

/** A pod in which nothing has run gets its terminal phase only with that last status. */
function lostItOnlyInLastStatus({ pod }: Suspect): boolean {
  const { address, containers = [] } = pod.ended?.state ?? {};
  const nothingRan = containers.length > 0 && !pod.shownStarted && pod.knownLives.length === 0;
  return address !== undefined || nothingRan;
}
