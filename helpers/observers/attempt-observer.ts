import { group } from 'd3-array';
import pLimit from 'p-limit';
import type { Append } from '../history/entries.js';
import type { SnapshotKind, Snapshots, WatchedKind } from '../history/states.js';
import type { Kind, Kinds, KubeObject, Pod } from '../kube/objects.js';
import { type WatchHandlers, follow } from '../kube/watch.js';
import type { Life } from '../model/life.js';
import { blindSpotsOfWatch } from './api.js';
import { ContainerLogs } from './container-logs.js';
import { eventHandlers } from './kubelet-events.js';
import type { Observers } from './observers.js';
import { isWatched, summariseSpec, summariseState } from './summaries.js';

/** An object as the API last showed it, whole. */
export interface Latest<T extends KubeObject = KubeObject> {
  object: T;
  gone: boolean;
}

/** Several missed heartbeats: worth asking the node whether the process is still there. */
const silentMs = 900;

/** Appends to one attempt's history what concerns the objects and processes that bear its prefix. */
export class AttemptObserver {
  private readonly latest = new Map<string, Latest>();
  /** By object or pod, what was last appended, so that only changes are. */
  private readonly appended = new Map<string, string>();
  /** As `KIND NAMESPACE`, what has a watch of the attempt's own. */
  private readonly followed = new Set<string>();
  private readonly closing = new AbortController();
  private readonly logs?: ContainerLogs;
  private readonly unsubscribe: () => void;

  constructor(
    readonly shared: Observers,
    private readonly prefix: string,
    readonly append: Append,
  ) {
    const { target, hosts, clocks, feed } = shared;
    if (!hosts.driver) this.logs = new ContainerLogs(target.kube, clocks, append, this.closing.signal);
    this.unsubscribe = feed.subscribe(prefix, {
      append,
      object: (object, how) => {
        if (!this.followed.has(`${object.kind} ${object.metadata.namespace ?? ''}`)) this.see(object, how);
      },
    });
  }

  close(): void {
    this.unsubscribe();
    this.closing.abort();
    for (const { object } of this.objects('Pod')) this.shared.podLooks.forget(object.metadata.uid ?? '');
  }

  find<K extends Kind>(kind: K, name: string): Latest<Kinds[K]> | undefined {
    return this.objects(kind).findLast(({ object }) => object.metadata.name === name);
  }

  objects<K extends Kind>(kind?: K): Latest<Kinds[K]>[] {
    return [...this.latest.values()].filter(({ object }) => object.kind === (kind ?? object.kind)) as Latest<
      Kinds[K]
    >[];
  }

  /**
   * Records all such objects of a namespace, also those without the run's label, as an operator's may be. `adopt` gives
   * what is to be recorded of each.
   */
  async followNamespace<K extends WatchedKind>(
    kind: K,
    namespace: string,
    adopt: (object: Kinds[K]) => Promise<KubeObject>,
  ): Promise<void> {
    this.followed.add(`${kind} ${namespace}`);
    const inOrder = pLimit(1);
    const tell = (gone: boolean) => (object: Kinds[K], afterGap: boolean) =>
      void inOrder(async () => this.see(await adopt(object), { gone, afterGap }));
    await this.followOwn(kind, namespace, { changed: tell(false), deleted: tell(true) });
  }

  /** Records what kubelets say that they do to the attempt's pods in the run's namespace. */
  async followEvents(): Promise<void> {
    const isOwn = (uid: string): boolean => this.objects('Pod').some(({ object }) => object.metadata.uid === uid);
    await this.followOwn('Event', this.shared.target.namespace, eventHandlers(this.append, isOwn));
  }

  /** Records a pod's spec as the API stored it. */
  seeSpec({ metadata: { name, uid }, spec }: Pod): void {
    const summary = summariseSpec(spec);
    if (this.isNew(`spec ${uid ?? name}`, summary)) this.append({ type: 'spec', pod: name, uid, spec: summary });
  }

  /** The watch never shows an object that came and went while it was lost. Only a request can say that it has gone. */
  async confirmPresent(object: KubeObject): Promise<void> {
    const { kind, metadata } = object;
    const isUnseen = (): boolean => !this.find(kind as Kind, metadata.name);
    if (isWatched(kind) && isUnseen() && !(await this.shared.target.kube.read(object)) && isUnseen())
      this.see(object, { gone: true, afterGap: true });
  }

  /** Asks the nodes about those of these lives that have fallen silent. */
  async probe(lives: Life[]): Promise<void> {
    if (this.logs) return;
    const silent = lives.filter(({ death, lastSeen }) => death === undefined && Date.now() - lastSeen > silentMs);
    const probes = [...group(silent, ({ node }) => node)].map(async ([node, onNode]) => {
      const at = Date.now();
      const running = await this.shared.nodeLogs.running(node, this.prefix);
      for (const { pod, container, version } of onNode) {
        const who = version ? `${container}@${version}` : container;
        this.append({ type: 'probe', at, pod, who, running: running.includes(`${pod} ${who}`) });
      }
    });
    await Promise.all(probes);
  }

  /** Looks, and records what that showed. */
  async snapshot<K extends SnapshotKind>(
    of: K,
    subject: string,
    look: () => Promise<Snapshots[K]>,
  ): Promise<Snapshots[K]> {
    const began = Date.now();
    const shows = await look();
    this.append({ type: 'snapshot', began, at: Date.now(), of, subject, shows });
    return shows;
  }

  private async followOwn<K extends Kind>(
    kind: K,
    namespace: string,
    handlers: WatchHandlers<Kinds[K]>,
  ): Promise<void> {
    const { target, feed } = this.shared;
    const blindSpots = blindSpotsOfWatch(feed, `${namespace}'s ${kind}`);
    this.closing.signal.addEventListener('abort', () => blindSpots.current?.());
    await follow(target.kube, kind, { namespace }, { ...handlers, ...blindSpots }, this.closing.signal);
  }

  private see(object: KubeObject, { gone = false, afterGap = false }): void {
    const { kind, metadata } = object;
    const { name, namespace, uid = '' } = metadata;
    if (!isWatched(kind)) return;
    const pod = kind === 'Pod' ? (object as Pod) : undefined;
    const state = summariseState(kind, object, this.shared.clocks.of(pod?.spec?.nodeName).offset);
    const seen = {
      kind,
      name,
      namespace,
      uid,
      deleting: metadata.deletionTimestamp ? true : undefined,
      gone: gone || undefined,
      state,
    };
    this.latest.set(`${kind} ${name} ${uid}`, { object, gone });
    if (pod?.spec) this.seeSpec(pod);
    if (this.isNew(`${kind} ${name}`, seen) || afterGap)
      this.append({
        type: 'object',
        at: Date.now(),
        ...seen,
        version: Number(metadata.resourceVersion) || undefined,
        afterGap: afterGap || undefined,
      });
    if (pod) this.shared.podLooks.see(pod, gone ? 'gone' : 'changed', this.append);
    if (pod && !gone) this.logs?.follow(pod);
  }

  private isNew(key: string, value: object): boolean {
    const [last, text] = [this.appended.get(key), JSON.stringify(value)];
    this.appended.set(key, text);
    return text !== last;
  }
}
