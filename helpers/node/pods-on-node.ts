/** One look at what a node runs and holds for its pods, and at where it sends traffic. */
import { group, rollup } from 'd3-array';
import type { PodFile, PodOnNode } from '../history/states.js';
import { Cri, type Listed } from './cri.js';
import type { Inspected } from './hosts.js';
import { lines } from './scratch.js';

/**
 * What the node has of one pod. `sandboxes` holds the ids of the pod's sandboxes seen so far, and the call adds to it,
 * since an address lease can outlive the runtime's record of its sandbox.
 */
export type NodeView = (uid: string, sandboxes: Set<string>) => PodOnNode;

/** cgroup v1 writes "no limit" as a number near 2 ** 63. */
const unlimited = 2 ** 60;

export async function lookAtNode(host: Inspected, leaseFolder = ''): Promise<NodeView> {
  const { access, layout } = host;
  const cri = new Cri(access, layout.runtimeSocket);
  const [state, files, containers, sandboxes] = await Promise.all([
    access.script('pod-state', [layout.kubeletRoot, leaseFolder]),
    readFiles(host),
    cri.containers(),
    cri.sandboxes(),
  ]);
  return viewOf(state, { files, containers, sandboxes }, Date.now());
}

export async function readFiles({ access, layout }: Inspected): Promise<PodFile[]> {
  return lines(await access.script('pod-files', [layout.kubeletRoot])).map((line) => {
    const [uid = '', kind = '', ...path] = line.split(' ');
    return { uid, kind, path: path.join(' ') };
  });
}

interface Listings {
  files: PodFile[];
  containers: Listed[];
  sandboxes: Listed[];
}

/** `state` is what `manifests/node/pod-state.sh` printed at that time. */
export function viewOf(state: string, listings: Listings, at: number): NodeView {
  const byKind = group(
    lines(state).map((line) => line.trim().split(' ')),
    ([kind]) => kind,
  );
  const linesOf = (kind: string): string[][] => (byKind.get(kind) ?? []).map((words) => words.slice(1));
  const limits = new Map(linesOf('cgroup').map(([path = '', limit]) => [ownerOfCgroup(path), Number(limit)]));
  const limitOf = (owner: string): number | undefined => {
    const limit = limits.get(owner) ?? NaN;
    return limit < unlimited ? limit : undefined;
  };
  const logs = rollup(
    linesOf('termination-log').map(([path = '']) => path.split('/')),
    ({ length }) => length,
    (path) => path.at(-3),
    (path) => path.at(-1) ?? '',
  );
  const bootedAt = at - Number(linesOf('up')[0]?.[0]) * 1000;

  return (uid, sandboxIds) => {
    const own = <T extends { uid: string }>(things: T[]): T[] => things.filter((thing) => thing.uid === uid);
    const [containers, sandboxes] = [own(listings.containers), own(listings.sandboxes)];
    for (const { id } of sandboxes) sandboxIds.add(id);
    const isOwn = (id = ''): boolean => sandboxIds.has(id) || containers.some((container) => container.id === id);
    return {
      bootedAt,
      running: containers
        .filter(({ isRunning }) => isRunning)
        .map(({ name, id }) => ({ name, id, hasCgroup: limits.has(id), memoryLimit: limitOf(id) })),
      memoryLimit: limitOf(uid),
      holds: [
        ...sandboxes.filter(({ isRunning }) => isRunning).map(({ id }) => ({ kind: 'sandbox', name: id.slice(0, 12) })),
        ...(limits.has(uid) ? [{ kind: 'cgroup', name: `pod${uid}` }] : []),
        ...own(listings.files).map(({ kind, path }) => ({ kind, name: path })),
        ...linesOf('lease').flatMap(([name = '', sandbox]) => (isOwn(sandbox) ? { kind: 'lease', name } : [])),
      ],
      sandboxes: sandboxes.length,
      kept: [...(logs.get(uid) ?? [])].map(([name, terminationLogs]) => ({
        name,
        terminationLogs,
        containers: containers.filter((container) => container.name === name).length,
      })),
      haltedShims: linesOf('shim').flatMap(([pid, code, id]) =>
        isOwn(id) ? { pid: Number(pid), isStopped: code !== 'D' } : [],
      ),
    };
  };
}

/** A pod's UID or a container's id. The systemd driver writes a UID with underscores. */
function ownerOfCgroup(path: string): string | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (name.includes('conmon')) return undefined;
  return /[\da-f]{64}/.exec(name)?.[0] ?? /pod([\da-f_-]{36})/.exec(name)?.[1]?.replaceAll('_', '-');
}

/** Each is `rule ADDRESS`, `flow ADDRESS`, `dialled SERVICE_ADDRESS ADDRESS` or `unread WORDS`. */
export async function readTrafficTargets({ access }: Inspected): Promise<Set<string>> {
  return new Set(lines(await access.script('traffic-targets')));
}
