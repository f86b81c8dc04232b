// Why the teardown of a pod's network fails.
import type { Pod } from '../kube/objects.js';
import { isFinished } from '../kube/workloads.js';
import { lines } from '../node/scratch.js';
import { type Event, eventTime } from './events.js';
import type { Link } from './explanation.js';
import type { Inquiry } from './inquiry.js';
import type { Reported } from './kubelet-log.js';
import { dated } from './wording.js';

const networkTeardown = /destroy network|teardown network|KillPodSandbox|StopPodSandbox/i;
/** The kubelet tries again within seconds, but once an event has recurred often it is written only every five minutes. */
const lastsMs = { logged: 150_000, event: 360_000, onceFinished: 20_000 };

/** The error, unless something shows that the kubelet has got past it. */
export function teardownError(pod: Pod, events: Event[], logged: Reported[], now: number): Reported | undefined {
  const event = events.find(({ reason }) => reason === 'FailedKillPod');
  const reports = [
    ...logged.filter(({ ageMs }) => ageMs < lastsMs.logged),
    ...(event && now - eventTime(event) < lastsMs.event
      ? [{ message: event.message ?? '', ageMs: now - eventTime(event) }]
      : []),
  ].sort((a, b) => a.ageMs - b.ageMs);
  // Volumes are unmounted, and the phase turns final, only once the sandbox has stopped.
  const latest = reports.find(({ message }) => networkTeardown.test(message) || message.includes('UnmountVolume'));
  if (!latest || !networkTeardown.test(latest.message)) return undefined;
  return isFinished(pod) && latest.ageMs > lastsMs.onceFinished ? undefined : latest;
}

export async function failingTeardown(inquiry: Inquiry, node: string, { message, ageMs }: Reported): Promise<Link> {
  const error = message
    .replace(/^.*?(?=failed to destroy network)/s, '')
    .replace(/\\+"/g, '"')
    .replace(/"+ (pod|logger)=.*/s, '');
  const says = `The teardown of its network on ${node} fails: ${dated(error, ageMs)}`;
  const [, sandbox, network] = /sandbox "([0-9a-f]{64})".*network "([\w.-]+)" cached result/s.exec(error) ?? [];
  if (sandbox && network) return { says, because: [await damagedCache(inquiry, node, sandbox, network)] };
  const advice = `Repair the network plugin on ${node}; the kubelet keeps trying. Forcing the pod's deletion would leak its address.`;
  return { says, cause: 'network-teardown', next: { advice } };
}

/** libcni reads the result of the ADD before it calls any plugin, so the plugin is not at fault. */
async function damagedCache(inquiry: Inquiry, node: string, sandbox: string, network: string): Promise<Link> {
  const output = await inquiry.onNode(node, `the CNI results of ${sandbox.slice(0, 13)}`, 'diagnose-cni-cache', () => [
    sandbox,
  ]);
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
    next: {
      advice: "Remove the file. The teardown goes ahead without it at the kubelet's next try.",
      onNode: { node, command: ['rm', '--', ...paths] },
    },
  };
}
