/** Upstream's bugs in which containers run. */
import { max } from 'd3-array';
import { stopBegan } from '../../model/life.js';
import type { PodHistory } from '../../model/pod.js';
import { restartsNear, startWasCancelled } from '../interruptions.js';
import { kubernetes } from '../sources.js';
import { tolerances } from '../tolerances.js';
import type { KnownBug, Suspect } from './known-bug.js';

/** The kubelet waits this long for a pod's volumes, and then tries again within its resync. */
const missedChangeMs = 240_000;
const missedChange = { link: kubernetes(109596) };
const containerStart = 'https://github.com/containerd/containerd/blob/v2.1.9/internal/cri/server/container_start.go';

export const startBugs: KnownBug[] = [
  {
    signature: 'init-order.after-unstarted-app',
    ways: ['beside-init', 'init-skipped', 'init-not-rerun'],
    explains: hasLeftoverApp,
    upstream: { fixed: { in: ['1.37.0'], link: 'https://github.com/kubernetes/kubernetes/pull/138514' } },
  },
  {
    signature: 'init-order.startup-probe-skipped-after-kubelet-restart',
    ways: ['startup-probe-skipped'],
    explains: sidecarMetNewKubelet,
    upstream: {
      kubelet: '>=1.35.4',
      reason:
        'A restarted kubelet takes a sidecar with no probe worker yet for started, and records that as a pass of its startup probe. Open upstream.',
      link: kubernetes(142305),
    },
  },
  {
    signature: 'one-life.static-versions-after-kubelet-restart',
    ways: ['two-versions'],
    explains({ pod, run }) {
      const old = pod.replacedVersions[0]?.heard.at(-1);
      if (!run || !old) return false;
      const restarted = restartsNear(pod, { ...old, lastSeen: run.start }, 'kubelet');
      return restarted.some(({ to }) => old.lastSeen - to <= missedChangeMs);
    },
    upstream: {
      reason:
        'A new kubelet starts a changed static pod at once, and only later finds the old one among the orphans. Reported upstream, and closed.',
      link: kubernetes(112814),
    },
  },
  {
    signature: 'one-life.static-versions',
    ways: ['two-versions'],
    explains: ({ pod, run }) => {
      const [old] = pod.replacedVersions;
      const overlapEnd = old?.heard.at(-1)?.lastSeen;
      return (
        run !== undefined &&
        old !== undefined &&
        overlapEnd !== undefined &&
        overlapEnd - run.start <= old.periodMs + tolerances.prompt.ms
      );
    },
    upstream: { check: 'static.replace-no-overlap' },
  },
  {
    signature: 'progress.sandbox-lost-under-never',
    explains({ pod, way, from, allowedMs = 0 }) {
      const hasYetToRun = pod.spec.containers.some(({ name }) => !pod.runs.some(({ container }) => container === name));
      if (way === 'deadline' || !hasYetToRun) return false;
      const made = pod.seen[0]?.at ?? Infinity;
      const losses = [...pod.sandboxLosses, ...pod.host.outagesOf('boot').map((boot) => boot.from)];
      // It explains no wait that had run out before the loss.
      return pod.spec.restartPolicy === 'Never' && losses.some((at) => made < at && at < from + allowedMs);
    },
    upstream: {
      reason: 'Under restartPolicy Never the kubelet neither replaces a lost sandbox nor fails the pod. Open upstream.',
      link: 'https://github.com/kubernetes/kubernetes/pull/141948',
    },
  },
  {
    signature: 'progress.stateful-set-keeps-broken-pod',
    ways: ['rolled-back'],
    explains: ({ pod }) => pod.creation?.kind === 'StatefulSet',
    upstream: {
      reason:
        'A StatefulSet waits for a broken pod to turn ready before it applies the template that would mend it. Open upstream.',
      link: kubernetes(67250),
    },
  },
  {
    signature: 'no-late-kill.manifest-change-missed',
    ways: ['after-interruption'],
    explains: ({ pod, run, from }) =>
      run !== undefined &&
      askedAsKubeletBegan(pod) &&
      isBetween((stopBegan(run) ?? run.lastSeen) - from, tolerances.prompt.ms, missedChangeMs),
    upstream: {
      ...missedChange,
      reason:
        "A kubelet that has not yet heard from the API drops a static pod's removal, and then waits two minutes for its volumes. Reported upstream, and closed.",
    },
  },
  {
    signature: 'progress.manifest-change-missed',
    ways: ['start'],
    explains: ({ pod, from }) =>
      pod.replacedVersions.some(askedAsKubeletBegan) &&
      (pod.heard[0]?.start ?? pod.stopAsked?.at ?? pod.history.now) - from <= missedChangeMs + pod.periodMs,
    upstream: {
      ...missedChange,
      reason:
        "A static pod's new version waits for the old, whose removal a starting kubelet dropped. Reported upstream, and closed.",
    },
  },
  {
    signature: 'network-released.manifest-change-missed',
    ways: ['no-del'],
    explains: ({ pod, from }) =>
      askedAsKubeletBegan(pod) &&
      (pod.cniCalls.findLast(({ command, at }) => command === 'DEL' && at > from)?.at ?? pod.history.now) - from <=
        missedChangeMs,
    upstream: {
      ...missedChange,
      reason:
        'A static pod whose removal a starting kubelet dropped keeps its sandbox for two minutes. Reported upstream, and closed.',
    },
  },
  {
    signature: 'term-first.start-cancelled',
    ways: ['no-term', 'no-term-after-kubelet-restart'],
    explains: ({ pod, run }) => run !== undefined && startWasCancelled(pod, run),
    upstream: {
      reason:
        'A kubelet that stops cancels the starts that it has asked for, and containerd kills those containers. No report of it was found.',
      link: containerStart,
    },
  },
  {
    signature: 'true-status.start-cancelled',
    ways: ['wrong-exit-code'],
    explains: ({ pod, run }) =>
      run !== undefined &&
      startWasCancelled(pod, run) &&
      pod.seen.some(({ state }) =>
        state.containers.some(({ name, reason }) => name === run.container && reason === 'StartError'),
      ),
    upstream: {
      reason:
        'containerd reports a start that a stopping kubelet cancelled as failed, even if the process ran. No report of it was found.',
      link: containerStart,
    },
  },
];

function isBetween(ms: number, least: number, most: number): boolean {
  return least < ms && ms <= most;
}

/** Whether a static pod was asked to stop so soon after a kubelet began that it may not have heard from the API yet. */
function askedAsKubeletBegan({ host, version, stopAsked }: PodHistory): boolean {
  if (version === undefined || !stopAsked) return false;
  return host.kubeletRestarts.some(
    ({ from, to }) => from < stopAsked.at && stopAsked.at < to + tolerances.termDelay.ms,
  );
}

/** Whether the last sandbox that it had lost by then held an app container that was created and never started. */
function hasLeftoverApp({ pod, from }: Suspect): boolean {
  const losses = [...pod.host.outagesOf('boot').map((boot) => boot.from), ...pod.sandboxLosses];
  const lostAt = max(losses.filter((at) => at < from));
  // Only a container that is still `created` waits with no reason.
  return (
    lostAt !== undefined &&
    pod.seen.some(
      ({ at, state }) =>
        at > lostAt && state.containers.some(({ init, id, is, reason }) => !init && id && is === 'waiting' && !reason),
    )
  );
}

/** Whether the kubelet was restarted during a life of a probed sidecar that lasted until about the breach. */
function sidecarMetNewKubelet({ pod, from: breachAt }: Suspect): boolean {
  const probed = pod.spec.containers.filter(({ startupProbe }) => startupProbe?.neverPasses).map(({ name }) => name);
  return pod.runs
    .filter(({ container, lastSeen }) => probed.includes(container) && lastSeen >= breachAt - tolerances.termDelay.ms)
    .some(({ start, lastSeen }) =>
      pod.host.kubeletRestarts.some(({ from }) => start < from && from < Math.min(breachAt, lastSeen)),
    );
}
