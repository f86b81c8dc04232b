/** Upstream's bugs in what follows a pod's end. */
import { looksAt } from '../../model/evidence.js';
import { exitNoticedMs } from '../../model/stop-cause.js';
import { touching } from '../../support/duration.js';
import { leakedSandbox } from '../network.js';
import { kubernetes } from '../sources.js';
import { tolerances } from '../tolerances.js';
import { type KnownBug, type Suspect, kubeletSource } from './known-bug.js';
import { diedAsOrphan } from './stops.js';

export const teardownBugs: KnownBug[] = [
  {
    signature: 'pod-goes.missing-volume',
    ways: ['never-ran'],
    explains: ({ pod }) => pod.isWitnessed && pod.lacksVolume,
    upstream: { check: 'startup.missing-volume' },
  },
  {
    signature: 'pod-goes.waits-for-pull',
    ways: ['behind-pull'],
    explains: ({ pod }) =>
      pod.criCalls.some(
        ({ call, at, heldMs }) =>
          call === 'PullImage' &&
          (pod.gone?.at ?? pod.history.now) <= at + heldMs + pod.periodMs + tolerances.prompt.ms,
      ),
    upstream: {
      reason:
        'The kubelet does not cancel a pull when the pod is deleted, and the pod goes only once that has ended. Open upstream.',
      link: kubernetes(125050),
    },
  },
  {
    signature: 'network-released.after-failed-add-and-del',
    ways: ['after-failed-add-and-del', 'no-del'],
    explains: ({ pod }) =>
      ['ADD', 'DEL'].every((each) => leakedSandbox(pod).some(({ command, ok }) => command === each && !ok)),
    upstream: { check: 'teardown.failed-add' },
  },
  {
    signature: 'network-released.add-cut-short',
    ways: ['no-del'],
    explains: addWasCutShort,
    upstream: {
      runtime: 'containerd',
      fixed: { in: ['1.7.31', '2.0.8', '2.1.7', '2.2.2'], link: 'https://github.com/containerd/containerd/pull/12923' },
    },
  },
  {
    signature: 'volumes-released.unpublished-under-orphan',
    ways: ['unpublished-while-running'],
    explains: ({ pod, run }) => run !== undefined && diedAsOrphan(pod, run),
    upstream: {
      reason:
        'A new kubelet unmounts the volumes of a pod that it has no spec for, without waiting for its containers to stop. No report of it was found.',
      link: kubeletSource('volumemanager/reconciler/reconciler_common.go'),
    },
  },
  {
    signature: 'node-released.termination-logs',
    ways: ['grows'],
    explains: keepsOneFileARun,
    upstream: {
      reason: "The kubelet keeps the termination log of each of a container's runs until the pod goes.",
      link: kubernetes(121180),
    },
  },
  {
    signature: 'no-teardown-errors.second-unmount',
    explains: ({ pod, message }) =>
      /NewUnmounter failed.*failed to open volume data file/.test(message) ||
      (pod.host.outagesOf('boot').length > 0 &&
        /TearDown failed.*~local-volume\/\S+: no mount point specified\.$/.test(message)),
    upstream: {
      reason:
        'The kubelet begins a second unmount as the first ends, and logs that the files are gone. It is only noise.',
      link: kubernetes(120086),
    },
  },
];

/** The status may be a run behind the node. */
function keepsOneFileARun({ pod }: Suspect): boolean {
  const runsOf = (name: string): number =>
    1 +
    Math.max(
      ...pod.seen.flatMap(({ state }) => state.containers.flatMap((each) => (each.name === name ? each.restarts : []))),
    );
  return looksAt(pod).every(({ shows }) =>
    shows.kept.every(({ name, terminationLogs }) => terminationLogs <= runsOf(name) + 2),
  );
}

/** Whether the runtime was stopped as it added a sandbox, in which nothing then ran. */
function addWasCutShort({ pod }: Suspect): boolean {
  const [added] = leakedSandbox(pod);
  if (!added) return false;
  const next = pod.cniCalls.find(({ sandbox, at }) => sandbox !== added.sandbox && at > added.at)?.at ?? Infinity;
  if (pod.heard.some(({ start }) => added.at < start && start < next)) return false;
  return (
    touching(pod.host.outagesOf('boot', 'runtime-restart'), added.at - exitNoticedMs, added.at + exitNoticedMs).length >
    0
  );
}
