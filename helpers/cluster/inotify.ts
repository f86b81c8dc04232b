/** All nodes of a kind cluster draw on one user's inotify allowance. A kubelet that finds it used up does not start. */
import { manifestText } from '../kube/manifest.js';
import { Refusal } from '../support/exit.js';
import { type CommandOptions, attempt } from './command.js';
import { type Engine, clusterLabel } from './engine.js';

const resources = ['instances', 'watches'] as const;
type Resource = (typeof resources)[number];

export type Inotify = Record<Resource, { limit: number; used: number }> & { isCgroupV2: boolean };

/** The nodes that are yet to be made. */
export interface NewNodes {
  controlPlanes: number;
  workers: number;
}

export function parseInotify(output: string): Inotify | undefined {
  const match = /^(\d+)\n(\d+)\n(\d+)\n(\d+)\n(\S+)\s*$/.exec(output);
  if (!match) return undefined;
  const numberAt = (line: number): number => Number(match[line]);
  return {
    instances: { limit: numberAt(1), used: numberAt(2) },
    watches: { limit: numberAt(3), used: numberAt(4) },
    isCgroupV2: match[5] === 'cgroup2fs',
  };
}

const script = (): string => manifestText('kind/inotify-use.sh');

/** Only root sees what is in use. */
export async function localInotify(signal?: AbortSignal): Promise<Inotify | undefined> {
  return parseInotify((await attempt('/bin/sh', ['-c', script()], { seconds: 60, signal })).stdout);
}

/** A container sees the engine's kernel, also in a virtual machine, and root's processes. It is removed with `cluster`. */
export async function inotifyInside(
  engine: Engine,
  { image, cluster }: { image: string; cluster?: string },
  options: Partial<CommandOptions>,
): Promise<Inotify | undefined> {
  const label = cluster === undefined ? [] : [`--label=${clusterLabel}=${cluster}`];
  const container = ['--rm', '--network=none', '--read-only', '--privileged', '--pid=host', ...label];
  const args = ['run', ...container, '--entrypoint=/bin/sh', image, '-c', script()];
  return parseInotify((await attempt(engine.command, args, { ...options, env: engine.env, seconds: 120 })).stdout);
}

/**
 * A node's systemd, containerd, kubelet and kube-proxy hold 15 instances, and a control plane 13 more. On cgroup v2
 * containerd adds one for every container and sandbox: a node is one and has two pods, and a control plane has seven more.
 */
function costsOf(resource: Resource, isCgroupV2: boolean): { node: number; controlPlane: number; pod: number } {
  // The kubelet watches every cgroup, which v1 has once for each controller.
  if (resource === 'watches') return { node: 250, controlPlane: 250, pod: 50 };
  return isCgroupV2 ? { node: 20, controlPlane: 27, pod: 3 } : { node: 16, controlPlane: 13, pod: 0 };
}

/** With what is in use already. */
function neededFor(pods: number, resource: Resource, inotify: Inotify, { controlPlanes, workers }: NewNodes): number {
  const cost = costsOf(resource, inotify.isCgroupV2);
  const forNodes = (controlPlanes + workers) * cost.node + controlPlanes * cost.controlPlane;
  return inotify[resource].used + forNodes + pods * cost.pod;
}

/** How many of a run's pods fit at once. */
export function roomForPods(inotify: Inotify, nodes: NewNodes): number {
  const rooms = resources.map((resource) => {
    const left = inotify[resource].limit - neededFor(0, resource, inotify, nodes);
    const { pod } = costsOf(resource, inotify.isCgroupV2);
    if (left < 0) return 0;
    return pod === 0 ? Infinity : Math.floor(left / pod);
  });
  return Math.min(...rooms);
}

/** More than a run has at once. */
const podsAtFullSpeed = 120;

function adviceOn(inotify: Inotify, nodes: NewNodes, pods: number): string {
  const withSpare = { ...nodes, workers: nodes.workers + 1 };
  const settings = resources.flatMap((resource) => {
    const wanted = neededFor(Math.max(pods, podsAtFullSpeed), resource, inotify, withSpare);
    const rounded = Math.max(2 ** Math.ceil(Math.log2(wanted)), resource === 'watches' ? 524_288 : 512);
    return wanted > inotify[resource].limit ? `fs.inotify.max_user_${resource}=${rounded}` : [];
  });
  return `Raise the limit where the engine runs (in its virtual machine, if it has one): sudo sysctl ${settings.join(' ')}`;
}

/** Refuses unless the nodes and `pods` more fit. Gives a line if the run must hold pods back. */
export function checkInotify(inotify: Inotify, nodes: NewNodes, pods: number): string[] {
  const count = nodes.controlPlanes + nodes.workers;
  const what = `${count > 0 ? `${count} nodes and ` : ''}${pods} ${pods === 1 ? 'pod' : 'pods'}`;
  const shortages = resources.flatMap((resource) => {
    const { limit, used } = inotify[resource];
    const needed = neededFor(pods, resource, inotify, nodes);
    if (needed <= limit) return [];
    return `The engine's kernel allows ${limit} inotify ${resource}, of which ${used} are in use, and this run needs ${needed - used} for ${what}.`;
  });
  if (shortages.length > 0) throw new Refusal([...shortages, adviceOn(inotify, nodes, pods)].join('\n'));
  const room = roomForPods(inotify, nodes);
  if (room >= podsAtFullSpeed) return [];
  const slower = `The engine's inotify limits leave room for ${room} pods at once, so the run may take longer.`;
  return [`${slower} ${adviceOn(inotify, nodes, pods)}`];
}
