// Which step a deleted pod is at: pull, shim, hook, grace period, network, unmount, or the kubelet's final delete.
import { type Pod, statusesOf } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import { lines } from '../../node/scratch.js';
import { blockersOf, quotedRefusals } from '../admission/refusals.js';
import { type Event, eventTime, eventsOf } from '../events.js';
import type { Change, Link } from '../explanation.js';
import { finalizerLinks } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { type KubeletError, kubeletErrors } from '../node/kubelet-log.js';
import { nodeDown } from '../node/pod-node.js';
import { processesOf, whatRuns } from '../node/processes.js';
import { haltedShim } from '../node/runtime.js';
import { pastGraceMs, uidOnNode } from '../objects.js';
import { mountsOf } from '../storage/mounts.js';
import { unmountErrors } from '../storage/unmount-errors.js';
import { brokenVolumes, csiDriversOf, volumesLeft } from '../storage/volumes.js';
import { dated, firstFew, formatDuration, nameOf } from '../wording.js';
import { type PodEvidence, insideGrace, killSlackMs, staleRunningStatus } from './grace.js';
import { heldByPull, pullUnderWay } from './pulls.js';

/** What keeps a deleted pod. */
export async function whyPodStays(inquiry: Inquiry, pod: Pod): Promise<Link[]> {
  const node = pod.spec?.nodeName;
  // The kubelet says that it has finished by setting the grace period to 0.
  if (!node || pod.metadata.deletionGracePeriodSeconds === 0) return finalizerLinks(pod);
  // A finalizer's owner rightly waits for the pod to stop, so its removal is not advised yet.
  const later = finalizerLinks(pod).map((link) => ({ ...link, next: undefined }));
  return [...(await whyNodeKeeps(inquiry, pod, node)), ...later];
}

async function whyNodeKeeps(inquiry: Inquiry, pod: Pod, node: string): Promise<Link[]> {
  const down = await nodeDown(inquiry, node);
  if (down) return [down];
  const name = nameOf(pod);
  const [mounts, processes, events, logged] = await Promise.all([
    mountsOf(inquiry, pod, node),
    processesOf(inquiry, pod, node),
    eventsOf(inquiry, pod),
    kubeletErrors(inquiry, node, name, [uidOnNode(pod), `status for pod" pod="${name}"`]),
  ]);
  const { now } = inquiry;
  const evidence = { pod, node, events, processes, now };
  // Whatever else the kubelet reports then follows from one of these two.
  const pull = pullUnderWay(pod, events, now);
  if (pull) return [await heldByPull(inquiry, pull, node)];
  const isOverdue = pastGraceMs(pod, now) > killSlackMs;
  const shim = isFinished(pod) ? undefined : await haltedShim(inquiry, pod, node, isOverdue);
  if (shim) return [shim];

  const teardown = teardownError(pod, events, logged, now);
  if (teardown)
    return [await failingTeardown(inquiry, node, teardown), ...(await brokenVolumes(inquiry, pod, node, mounts ?? []))];

  const { running, exited } = whatRuns(pod, processes);
  const errors = unmountErrors(logged);
  const hasRun = isFinished(pod) || exited.length > 0 || statusesOf(pod).some(({ state }) => state?.terminated);
  if (running.length > 0 || !(hasRun || errors.length > 0)) {
    const links = [...(await brokenVolumes(inquiry, pod, node, mounts ?? [])), ...insideGrace(evidence)];
    return links.length > 0 ? links : orOverdue(await refusedReports(inquiry, pod, logged), evidence, logged);
  }

  const volumes = await volumesLeft(inquiry, pod, node, mounts ?? [], errors);
  if (volumes.length > 0) return volumes;
  const refused = await refusedReports(inquiry, pod, logged);
  return orOverdue(
    refused.length > 0 || mounts || !isFinished(pod) ? refused : await csiDriversOf(inquiry, pod, node),
    evidence,
    logged,
  );
}

/** The kubelet ends by writing the pod's status and deleting it once more, and admission sees both. */
async function refusedReports(inquiry: Inquiry, pod: Pod, logged: KubeletError[]): Promise<Link[]> {
  const refusal = logged.find(({ message, ageMs }) => message.includes('status for pod"') && ageMs < 30_000);
  const error = /err="(.*)"/s.exec(refusal?.message ?? '')?.[1] ?? '';
  const quoted = await quotedRefusals(
    inquiry,
    error,
    "the kubelet's report that it has stopped",
    pod.metadata.namespace,
  );
  if (quoted.length > 0) return quoted;
  const changes: Change[] = [
    { operation: 'UPDATE', object: pod, subresource: 'status' },
    { operation: 'DELETE', object: pod },
  ];
  return (await Promise.all(changes.map((change) => blockersOf(inquiry, change))))
    .flatMap(({ refusing }) => refusing)
    .slice(0, 3);
}

function orOverdue(links: Link[], { pod, node, events, processes, now }: PodEvidence, logged: KubeletError[]): Link[] {
  if (links.length > 0) return links;
  const { running } = whatRuns(pod, processes);
  const overMs = pastGraceMs(pod, now);
  const stopped = `Its containers have stopped, and the kubelet on ${node} has yet to ${isFinished(pod) ? 'unmount its volumes and remove it' : 'tear down its network'}.`;
  if (overMs < killSlackMs)
    return [
      {
        says: stopped,
        because: staleRunningStatus(pod, processes),
        cause: 'retry',
        next: { advice: 'That takes a few seconds. Ask again.' },
      },
    ];

  const error = logged[0] ?? failedKill(events, now);
  const stillRuns =
    running.length > 0 ? ` ${processes ? 'Still' : 'Last reported'} running: ${firstFew(running)}.` : '';
  return [
    {
      says: `Its grace period ended ${formatDuration(overMs)} ago, and the kubelet on ${node} has not reported it gone.${stillRuns}`,
      because: [
        ...staleRunningStatus(pod, processes),
        ...(running.length === 0 ? [{ says: stopped }] : []),
        ...(error ? [{ says: `The kubelet's latest error: ${dated(error.message, error.ageMs)}` }] : []),
      ],
      cause: 'unknown',
      culprit: node,
      next: {
        advice: `On ${node}, see that the kubelet and the runtime run, and search their logs for ${uidOnNode(pod)}.`,
      },
    },
  ];
}

function failedKill(events: Event[], now: number): KubeletError | undefined {
  const event = events.find(({ reason }) => reason === 'FailedKillPod');
  return event && { message: event.message ?? '', ageMs: now - eventTime(event) };
}

const networkTeardown = /destroy network|teardown network|KillPodSandbox|StopPodSandbox/i;
/** The kubelet tries again within seconds, but once an event has recurred often it is written only every five minutes. */
const lastsMs = { logged: 150_000, event: 360_000, onceFinished: 20_000 };

/** The error, unless something shows that the kubelet has got past it. */
function teardownError(pod: Pod, events: Event[], logged: KubeletError[], now: number): KubeletError | undefined {
  const event = failedKill(events, now);
  const reports = [
    ...logged.filter(({ ageMs }) => ageMs < lastsMs.logged),
    ...(event && event.ageMs < lastsMs.event ? [event] : []),
  ].sort((a, b) => a.ageMs - b.ageMs);
  // Volumes are unmounted, and the phase turns final, only once the sandbox has stopped.
  const latest = reports.find(({ message }) => networkTeardown.test(message) || message.includes('UnmountVolume'));
  if (!latest || !networkTeardown.test(latest.message)) return undefined;
  return isFinished(pod) && latest.ageMs > lastsMs.onceFinished ? undefined : latest;
}

async function failingTeardown(inquiry: Inquiry, node: string, { message, ageMs }: KubeletError): Promise<Link> {
  const error = message
    .replace(/^.*?(?=failed to destroy network)/s, '')
    .replace(/\\+"/g, '"')
    .replace(/"+ (pod|logger)=.*/s, '');
  if (!/network|cni|plugin/i.test(error)) {
    const advice = `podlife has not seen why. A shim or a network plugin that does not answer are two ways, and the runtime's log on ${node} says which call is waiting.`;
    return {
      says: `The runtime on ${node} fails to stop its sandbox: ${dated(error, ageMs)}`,
      cause: 'runtime',
      culprit: node,
      next: { advice },
    };
  }
  const says = `The teardown of its network on ${node} fails: ${dated(error, ageMs)}`;
  const [, sandbox, network] = /sandbox "([0-9a-f]{64})".*network "([\w.-]+)" cached result/s.exec(error) ?? [];
  if (sandbox && network) return { says, because: [await damagedCache(inquiry, node, sandbox, network)] };
  const advice = `Repair the network plugin on ${node}; the kubelet keeps trying. Forcing the pod's deletion would leak its address.`;
  return { says, cause: 'network-teardown', culprit: node, next: { advice } };
}

/** libcni reads the result of the ADD before it calls any plugin, so the plugin is not at fault. */
async function damagedCache(inquiry: Inquiry, node: string, sandbox: string, network: string): Promise<Link> {
  const output = await inquiry.runScript(
    node,
    `the CNI results of ${sandbox.slice(0, 13)}`,
    'diagnose-cni-cache',
    () => [sandbox],
  );
  const damaged = lines(output ?? '').map((line) => ({
    isEmpty: line.startsWith('0 '),
    path: line.replace(/^\d+ /, ''),
  }));
  if (output !== undefined && damaged.length === 0) {
    const next = { advice: "Wait a few seconds for the kubelet's next try, and ask again." };
    return { says: 'No CNI result file of that sandbox is empty or cut short now.', cause: 'retry', next };
  }
  const usual = `/var/lib/cni/results/${network}-${sandbox}-${network === 'cni-loopback' ? 'lo' : 'eth0'}`;
  const paths = damaged.length > 0 ? damaged.map(({ path }) => path) : [usual];
  const state = damaged.length > 0 && damaged.every(({ isEmpty }) => isEmpty) ? 'empty' : 'damaged';
  return {
    says: `The runtime's CNI result file is ${state}, as a crash can leave one, so the plugin is never called. It is ${output === undefined ? 'usually at ' : ''}${paths.join(', ')}`,
    cause: 'cni-cache',
    culprit: sandbox,
    next: {
      advice: "Remove the file. The teardown goes ahead without it at the kubelet's next try.",
      onNode: { node, command: ['rm', '--', ...paths] },
    },
  };
}
