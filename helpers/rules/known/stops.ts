/** Upstream's bugs in how containers are stopped. */
import { rejectionOf } from '../../model/evidence.js';
import { stopBegan } from '../../model/life.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { type StopCause, appsDoneAt, causeOfStop } from '../../model/stop-cause.js';
import { soonest } from '../../support/duration.js';
import { restartsNear } from '../interruptions.js';
import { kubernetes } from '../sources.js';
import { stopRequestOf, whatDelayedStop, livedOnePeriodAfter, sleepMs } from '../stopping.js';
import { minimumGraceMs, tolerances } from '../tolerances.js';
import { type KnownBug, type Suspect, kubeletSource } from './known-bug.js';

const runtimeAway = {
  reason:
    'When the runtime could not be asked to stop a container, the kubelet goes on to stop the sandbox, which kills it. No report of it was found.',
  link: kubeletSource('kuberuntime/kuberuntime_manager.go'),
};

const askedOfKubelet: (StopCause | undefined)[] = [
  'delete',
  'eviction',
  'manifest change',
  'deadline',
  'sandbox loss',
  'end of the app containers',
  'probe',
];

export const stopBugs: KnownBug[] = [
  {
    signature: 'no-late-kill.shortened',
    ways: ['first-delete', 'shorter-period'],
    explains: (suspect) => ranItsOwnPeriod(suspect) && wasStopping(suspect),
    upstream: { check: 'termination.shortened-grace' },
  },
  {
    signature: 'no-late-kill.forced',
    ways: ['shorter-period'],
    explains: (suspect) => ranItsOwnPeriod(suspect) && suspect.pod.operations('delete')[0]?.graceSeconds === 0,
    upstream: { check: 'termination.force-delete' },
  },
  {
    signature: 'no-late-kill.probe-period-under-never',
    ways: ['probe-period-under-never'],
    explains: ({ pod, run, from }) => run !== undefined && livedOnePeriodAfter(pod, run, from - sleepMs(run)),
    upstream: { check: 'termination.probe-grace' },
  },
  {
    signature: 'no-late-kill.second-period-after-hook',
    ways: ['late', 'probe-period'],
    explains: ({ pod, run, from }) =>
      run?.term !== undefined && run.term > from && livedOnePeriodAfter(pod, run, run.term),
    upstream: { check: 'termination.prestop-budget' },
  },
  ...['term-first', 'sidecar-order'].map((rule) => ({
    signature: `${rule}.behind-poststart`,
    ways: ['late'],
    explains: waitedForPostStart,
    upstream: { check: 'startup.poststart' },
  })),
  {
    signature: 'sidecar-order.waits-for-unstarted',
    ways: ['late'],
    explains: ({ pod, run }) =>
      run !== undefined &&
      run.lastSeen - (run.stopAsked ?? run.start) <= pod.periodMs + tolerances.prompt.ms &&
      pod.spec.containers.slice(run.place).some(({ name }) => !pod.runs.some(({ container }) => container === name)),
    upstream: { check: 'startup.sidecar-init' },
  },
  {
    signature: 'term-first.no-term-for-orphan',
    ways: ['no-term', 'no-term-after-kubelet-restart'],
    explains: ({ pod, run }) => run !== undefined && diedAsOrphan(pod, run) && !hadVolumeMounted(pod, run),
    upstream: {
      reason:
        'A new kubelet removes the cgroup of a pod that it has no spec for, if no volume is mounted. That kills it before its TERM. It has been raised upstream.',
      link: kubernetes(90999),
    },
  },
  {
    signature: 'term-first.no-term-after-runtime-restart',
    ways: ['no-term', 'no-term-after-kubelet-restart'],
    explains: stopMetRuntimeRestart,
    upstream: runtimeAway,
  },
  ...['pod', 'static-pod'].map((kind) => ({
    signature: `no-early-kill.${kind}-stopped-as-runtime-restarted`,
    ways: [`${kind}-after-runtime-restart`, `${kind}-after-kubelet-restart`],
    explains: stopMetRuntimeRestart,
    upstream: runtimeAway,
  })),
  {
    signature: 'term-first.no-term-after-failed-stop',
    ways: ['no-term', 'no-term-after-kubelet-restart'],
    explains: diedAfterFailedStop,
    upstream: runtimeAway,
  },
  {
    signature: 'no-early-kill.after-failed-stop',
    ways: ['pod', 'static-pod'].flatMap((kind) => [kind, `${kind}-after-kubelet-restart`]),
    explains: diedAfterFailedStop,
    upstream: runtimeAway,
  },
];

/** Whether it died soon after a kubelet began that had no spec for it, or that rejected it and so gave it no worker. */
export function diedAsOrphan(pod: PodHistory, run: Run): boolean {
  const lostSpecAt = pod.version === undefined ? pod.gone?.earliest : run.stopAsked;
  const orphanedAt = soonest(lostSpecAt, rejectionOf(pod)?.at);
  if (run.death === undefined || orphanedAt === undefined || orphanedAt >= run.death) return false;
  return restartsNear(pod, run, 'kubelet').some(({ to }) => run.lastSeen - to <= tolerances.prompt.ms);
}

function hadVolumeMounted({ history, uid }: PodHistory, { lastSeen }: Run): boolean {
  const calls = history.all('csi').filter(({ podUid, step }) => podUid === uid && step === 'done');
  return calls.findLast(({ at }) => at <= lastSeen + tolerances.clocks.ms)?.call === 'publish';
}

function ranItsOwnPeriod({ pod, run }: Suspect): boolean {
  const begun = run && (run.term ?? stopBegan(run));
  return (
    begun !== undefined &&
    run !== undefined &&
    run.lastSeen - begun <= pod.periodMs + minimumGraceMs + tolerances.lateKill.ms
  );
}

/** Whether the kubelet had begun to stop the pod when the shorter delete came. */
function wasStopping({ pod, from }: Suspect): boolean {
  const shorter = pod.operations('delete').findLast(({ sentAt }) => sentAt <= from);
  if (!shorter) return false;
  const { sentAt, answeredAt = sentAt } = shorter;
  const began = [pod.stopAsked?.earliest, appsDoneAt(pod), ...pod.sandboxLosses];
  return (
    began.some((at) => at !== undefined && at < sentAt) ||
    pod.spec.deadlineSeconds !== undefined ||
    pod.runs.some((run) => run.lastSeen > answeredAt && (stopBegan(run) ?? Infinity) - sleepMs(run) < answeredAt)
  );
}

function waitedForPostStart({ pod, run }: Suspect): boolean {
  const asked = run && stopRequestOf(run);
  if (!asked) return false;
  const begun = (stopBegan(run) ?? run.lastSeen) - sleepMs(run);
  return whatDelayedStop(pod, run, asked.at, begun) === 'postStart hook';
}

/** It had a reason to stop before the runtime was back, and died as that reason met the restart. */
function stopMetRuntimeRestart({ pod, run }: Suspect): boolean {
  if (run?.death === undefined || !askedOfKubelet.includes(causeOfStop(pod, run))) return false;
  const { death, stopAskedEarliest = -Infinity } = run;
  return pod.host
    .outagesOf('runtime-restart')
    .some(
      ({ from, to }) =>
        from <= death + run.precisionMs + tolerances.clocks.ms &&
        death <= to + pod.periodMs + tolerances.prompt.ms &&
        (stopAskedEarliest <= to + tolerances.termDelay.ms || stopAskedEarliest > death),
    );
}

/** The sandbox is stopped as soon as the pod's other containers have been, which takes a grace period at most. */
function diedAfterFailedStop({ pod, run }: Suspect): boolean {
  if (run?.death === undefined || !askedOfKubelet.includes(causeOfStop(pod, run))) return false;
  const { death, precisionMs } = run;
  return pod.criCalls.some(
    ({ call, does, at }) =>
      call === 'StopContainer' &&
      does === 'fail' &&
      at <= death + precisionMs + tolerances.clocks.ms &&
      death <= at + pod.periodMs + tolerances.prompt.ms,
  );
}
