import { sum } from 'd3-array';
import type { Append } from '../history/entries.js';
import type { Member } from '../history/states.js';
import { type Kind, type KubeObject, type Pod, isReady, ref, runLabel } from '../kube/objects.js';
import { follow } from '../kube/watch.js';
import { describePod, groupByWorkload, workloadOf } from '../kube/workloads.js';
import { blindSpotsOfWatch } from './api.js';
import type { Clocks } from './clock.js';
import type { Observers } from './observers.js';

/** Follows everyone's workloads, bar those of other attempts, and records those that it is asked to. */
export class WorkloadObserver {
  private readonly pods = new Map<string | undefined, Pod>();
  /** By workload, its members as last appended. */
  private readonly recorded = new Map<string, string>();

  constructor(
    private readonly shared: Observers,
    private readonly prefix: string,
    private readonly append: Append,
  ) {}

  /** Resolves after the first list, and follows until `signal` aborts. */
  async start(signal: AbortSignal): Promise<void> {
    const { feed, target } = this.shared;
    const isOthers = ({ metadata }: Pod): boolean =>
      metadata.labels?.[runLabel] !== undefined && !metadata.name.startsWith(this.prefix);
    const see = (gone: boolean) => (pod: Pod) => {
      if (gone) this.pods.delete(pod.metadata.uid);
      else if (!isOthers(pod)) this.pods.set(pod.metadata.uid, pod);
      const name = workloadOf(pod);
      if (name !== undefined && this.recorded.has(name)) this.record(name);
    };
    const spots = blindSpotsOfWatch(feed, `${this.prefix}workload`);
    signal.addEventListener('abort', () => spots.current?.());
    const handlers = { changed: see(false), deleted: see(true), ...spots };
    await follow(target.kube, 'Pod', { fieldSelector: 'spec.nodeName!=' }, handlers, signal);
  }

  /** One of the attempt's own pods that is not ready. */
  get ownUnready(): Pod | undefined {
    const members = [...groupByWorkload(this.pods.values()).values()].flat();
    return members.find((pod) => pod.metadata.name.startsWith(this.prefix) && !isReady(pod));
  }

  /** From now on, records the workloads that have pods on these nodes. */
  recordThoseOn(nodes: string[]): void {
    for (const [name, members] of groupByWorkload(this.pods.values()))
      if (members.some(({ spec }) => nodes.includes(spec?.nodeName ?? ''))) this.record(name);
  }

  /** An autoscaler or a person may have shrunk or deleted a workload. */
  async readReplicas(): Promise<void> {
    for (const workload of this.recorded.keys()) {
      const [, kind, namespace, name] = /^(Deployment|StatefulSet) (.+)\/(.+)$/.exec(workload) ?? [];
      if (!kind || !name) continue;
      const owner: KubeObject & { spec?: { replicas?: number } } = ref(kind as Kind, name, namespace);
      const now = await this.shared.target.kube.read(owner).catch(() => owner);
      this.record(workload, now ? now.spec?.replicas : 0);
    }
  }

  private record(name: string, replicas?: number): void {
    const pods = groupByWorkload(this.pods.values()).get(name) ?? [];
    const members = pods.map((pod) => memberOf(pod, this.shared.clocks));
    const text = JSON.stringify(members);
    if (text !== this.recorded.get(name) || replicas !== undefined)
      this.append({ type: 'workload', at: Date.now(), name, members, replicas });
    this.recorded.set(name, text);
  }
}

export function memberOf(pod: Pod, clocks: Clocks): Member {
  const node = pod.spec?.nodeName ?? '';
  const containers = pod.status?.containerStatuses ?? [];
  const startedAt = Math.min(...containers.map(({ state }) => Date.parse(state?.running?.startedAt ?? '')));
  return {
    node,
    ready: isReady(pod),
    restarts: sum(containers, ({ restartCount }) => restartCount),
    startedAt: Number.isFinite(startedAt) ? clocks.of(node).toOwn(startedAt) : undefined,
    summary: describePod(pod),
  };
}

/** Other people's workloads that have pods on a node. */
export async function readResidents({ target, clocks }: Observers, node: string): Promise<Record<string, Member[]>> {
  const pods = await target.kube.list('Pod', { fieldSelector: `spec.nodeName=${node}`, labelSelector: `!${runLabel}` });
  const groups = [...groupByWorkload(pods)];
  return Object.fromEntries(groups.map(([name, members]) => [name, members.map((pod) => memberOf(pod, clocks))]));
}
