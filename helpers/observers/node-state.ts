/** Looks at what pods hold on a node: addresses, interfaces, routes, rules, mounts and directories. */
import type { Snapshots } from '../history/states.js';
import type { Kube } from '../kube/client.js';
import { madeByPodlife, nodeMarks } from '../kube/made.js';
import { describeObject, isReady, mirrorAnnotation } from '../kube/objects.js';
import { isFinished } from '../kube/workloads.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Host, Inspected } from '../node/hosts.js';
import { lines } from '../node/scratch.js';
import { hostPortTables } from '../platforms/index.js';
import { messageOf } from '../support/exit.js';
import { csiDriversOf } from './csi-volume.js';
import type { Observers } from './observers.js';
import { readFiles } from '../node/pods-on-node.js';

export async function readNetwork({ access, layout }: Inspected): Promise<Snapshots['network']> {
  const folder = (await readCniConfig(access, layout.cniConfig))?.leases ?? '';
  const [state, store] = await Promise.all([
    access.script('network-state', [folder, hostPortTables.rules, hostPortTables.elements]),
    access.attempt(['stat', '--file-system', '--format=%T', folder]),
  ]);
  const kept = store.stdout.trim() === 'tmpfs' ? 'wiped at boot' : 'kept';
  return { things: lines(state), leases: store.code === 0 ? kept : 'unreadable' };
}

/** The pods are listed last, so that one which starts meanwhile accounts for what it holds. */
export async function readHoldings(kube: Kube, host: Inspected): Promise<Snapshots['holdings']> {
  const [{ things, leases }, files] = await Promise.all([readNetwork(host), readFiles(host)]);
  const pods = await kube.list('Pod', { fieldSelector: `spec.nodeName=${host.access.name}` });
  return {
    network: { things: things.filter((thing) => thing.startsWith('lease ')), leases },
    files,
    podUids: pods.flatMap(({ metadata }) => metadata.annotations?.[mirrorAnnotation] ?? metadata.uid ?? []),
    addresses: pods.flatMap((pod) => (isFinished(pod) ? [] : (pod.status?.podIPs?.map(({ ip }) => ip) ?? []))),
  };
}

/** `offsetMs` moves a time from the node's clock to podlife's. */
export async function readNodeStatus(kube: Kube, name: string, offsetMs: number): Promise<Snapshots['node-status']> {
  try {
    const node = await kube.get('Node', name);
    if (!node) return { error: 'no such node' };
    // A kubelet makes its lease some seconds after it has joined, and not at all if it is cut off before then.
    const lease = await kube.get('Lease', name, 'kube-node-lease');
    const renewed = lease?.spec?.renewTime;
    const unreachable = node.spec?.taints?.some(({ key }) => key === 'node.kubernetes.io/unreachable') || undefined;
    return {
      ready: isReady(node),
      unreachable,
      leaseRenewedAt: renewed ? Math.round(Date.parse(renewed) + offsetMs) : 0,
    };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export async function readStat({ access }: Inspected, path: string): Promise<Snapshots['stat']> {
  const { code, stderr } = await access.attempt(['timeout', '5', 'stat', path]);
  return { error: code === 0 ? undefined : stderr.trim() };
}

/** Which container answers at a URL of the node's, if any does within a few seconds. */
export async function readHostPort({ access }: Inspected, url: string, port: number): Promise<Snapshots['host-port']> {
  const patience = ['--max-time', '4', '--retry', '2', '--retry-connrefused'];
  const { stdout } = await access.attempt(['curl', '--silent', '--fail', '--noproxy', '*', ...patience, url]);
  return { port, answeredBy: stdout.trim() || undefined };
}

export async function readCniRecorder(
  { access, layout }: Inspected,
  plugins: string[],
): Promise<Snapshots['cni-recorder']> {
  const named = (await readCniConfig(access, layout.cniConfig))?.plugins ?? [];
  const wrapped = lines((await access.attempt(['grep', '-l', 'podlife-cni-recorder', ...plugins])).stdout);
  return { inPlace: named.length > 0 && named.every((name) => wrapped.some((path) => path.endsWith(`/${name}`))) };
}

/** What any of the run's scenarios made and is still there. */
export async function readLeftovers(observers: Observers): Promise<Snapshots['leftovers']> {
  const { kube, runId, namespace } = observers.target;
  const { opened } = observers.hosts;
  const objects = (await madeByPodlife(kube, runId)).filter(
    ({ kind, metadata }) =>
      kind === 'PersistentVolume' || new RegExp(`^${namespace}-(\\d+[-.]|csi-)`).test(metadata.name),
  );
  const marks = await nodeMarks(kube, runId);
  const onNodes = await Promise.all(opened.map((host) => leftOn(host, observers)));
  const marked = marks.map(({ mark, node }) => `a ${mark} on ${node}`);
  return { things: [...objects.map(describeObject), ...marked, ...onNodes.flat()], nodes: opened.length };
}

async function leftOn(host: Host, { target, api, nodeLogs }: Observers): Promise<string[]> {
  const { access, scratch } = host;
  const mounts = lines(await access.run(['findmnt', '--list', '--noheadings', '--output', 'TARGET']));
  const files = (await readFiles(host)).filter(({ uid }) => api.podUids.has(uid));
  const running = await nodeLogs.running(access.name, `${target.namespace}-`);
  const drivers = csiDriversOf(await target.kube.get('Node', access.name));
  const left = [
    ...drivers.filter((name) => name.startsWith(`${target.namespace}-`)).map((name) => `the registration of ${name}`),
    ...(await scratch.changes()),
    ...mounts.filter((path) => path.startsWith(scratch.path)).map((path) => `mount ${path}`),
    ...files.map(({ kind, path }) => `${kind} ${path}`),
    ...[...new Set(running)].map((witness) => `the process of ${witness}`),
  ];
  return left.map((thing) => `on ${access.name}: ${thing}`);
}
