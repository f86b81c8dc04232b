/** Looks at what pods hold on a node: addresses, interfaces, routes, rules, mounts and directories. */
import type { Snapshots } from '../history/states.js';
import type { Kube } from '../kube/client.js';
import { isReady } from '../kube/objects.js';
import { isFinished } from '../kube/workloads.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Inspected } from '../node/hosts.js';
import { lines } from '../node/scratch.js';
import { hostPortTables } from '../platforms/index.js';
import { messageOf } from '../support/exit.js';

export async function readFiles({ access, layout }: Inspected): Promise<Snapshots['files']> {
  return lines(await access.script('pod-files', [layout.kubeletRoot])).map((line) => {
    const [uid = '', kind = '', ...path] = line.split(' ');
    return { uid, kind, path: path.join(' ') };
  });
}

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
    podUids: pods.flatMap(
      ({ metadata }) => metadata.annotations?.['kubernetes.io/config.mirror'] ?? metadata.uid ?? [],
    ),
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
