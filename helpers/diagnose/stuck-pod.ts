import type { Pod } from '../kube/objects.js';
import type { Finding } from './explanation.js';
import { finalizerFindings } from './finalizers.js';
import type { Inquiry } from './inquiry.js';
import { brokenMount, lingeringMount } from './mounts.js';
import { byVolume, kubeletError, mountsOf, nodeDown, uidOnNode } from './pod-node.js';
import { some, span } from './wording.js';

const networkTeardown = /destroy network|teardown network|KillPodSandbox|StopPodSandbox/i;

/** What keeps a deleted pod. */
export async function whyPodStays(inquiry: Inquiry, pod: Pod): Promise<Finding[]> {
  const node = pod.spec?.nodeName;
  // The kubelet says that it has finished by cutting the period to nothing.
  const waitsForNode = node && pod.metadata.deletionGracePeriodSeconds !== 0;
  return [...(waitsForNode ? await whyNodeKeeps(inquiry, pod, node) : []), ...finalizerFindings(pod)];
}

async function whyNodeKeeps(inquiry: Inquiry, pod: Pod, node: string): Promise<Finding[]> {
  const down = await nodeDown(inquiry, node);
  if (down) return [down];
  const [mounts, warnings, logged] = await Promise.all([
    mountsOf(inquiry, pod, node),
    inquiry.warnings(pod, [pod.metadata.uid, uidOnNode(pod)]),
    kubeletError(inquiry, pod, node),
  ]);
  const errors = [warnings.find(({ reason }) => reason === 'FailedKillPod')?.message, logged];
  const teardown = errors.find((error) => error && networkTeardown.test(error));
  const broken = await byVolume(inquiry, pod, mounts, (mount) => brokenMount(mount, node));
  if (teardown) {
    const advice = `Repair the network plugin on ${node}; the kubelet keeps trying. Forcing the pod's deletion would leak its address.`;
    return [
      {
        says: `The teardown of its network on ${node} fails: ${teardown}`,
        cause: 'network-teardown',
        next: { advice },
      },
      ...broken,
    ];
  }
  if (broken.length > 0) return broken;

  const { containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
  const running = [...initContainerStatuses, ...containerStatuses]
    .filter(({ state }) => state?.running)
    .map(({ name }) => name);
  const leftMs = Date.parse(pod.metadata.deletionTimestamp ?? '') - inquiry.now;
  const stopped = running.length === 0 && containerStatuses.some(({ state }) => state?.terminated);
  if (stopped && mounts.length > 0) {
    const busy = mounts.filter(({ user }) => user);
    return byVolume(inquiry, pod, busy.length > 0 ? busy : mounts, (mount) => lingeringMount(mount, node));
  }
  const stillRuns = running.length > 0 ? ` Still running: ${some(running)}.` : '';
  if (leftMs > 0) {
    const says = `It is inside its grace period of ${pod.metadata.deletionGracePeriodSeconds ?? 0} s, with ${span(leftMs)} left.${stillRuns}`;
    return [
      {
        says,
        cause: 'grace-period',
        next: { advice: `Wait ${span(leftMs)}. A process that exits on TERM ends the period early.` },
      },
    ];
  }
  const error = errors.find(Boolean);
  return [
    {
      says: `Its grace period ended ${span(-leftMs)} ago, and the kubelet on ${node} has not reported it gone.${stillRuns}`,
      because: error ? [{ says: `The kubelet's latest error: ${error}` }] : [],
      cause: 'unknown',
      next: {
        advice: `On ${node}, see that the kubelet and the runtime run, and search their logs for ${uidOnNode(pod)}.`,
      },
    },
  ];
}
