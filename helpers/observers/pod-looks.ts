/** Looks at the node of each pod that has just changed, and at every node's traffic to one that has just gone. */
import { setTimeout as delay } from 'node:timers/promises';
import { group } from 'd3-array';
import pLimit from 'p-limit';
import pMemoize from 'p-memoize';
import type { Append } from '../history/entries.js';
import type { Snapshots } from '../history/states.js';
import type { Kube } from '../kube/client.js';
import { type Pod, isMirror } from '../kube/objects.js';
import { unlessAborted } from '../kube/wait.js';
import { isFinished } from '../kube/workloads.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Hosts, Inspected } from '../node/hosts.js';
import { seconds } from '../support/duration.js';
import { messageOf } from '../support/exit.js';
import { lookAtNode, readTrafficTargets } from '../node/pods-on-node.js';

interface Subject {
  uid: string;
  node: string;
  /** Absent on the host's network. */
  address?: string;
  sandboxes: Set<string>;
  periodSeconds: number;
  dueUntil: number;
  /** Once it has gone, the looks that have not yet come back empty. */
  awaited?: Set<'node' | 'traffic'>;
  append: Append;
}

interface LookOptions {
  /** Those that may be asked now. */
  nodes: () => string[];
  /** A pod that has gone is looked for until this long past its period. */
  removalMs: number;
  /** Another node of a run may be cut off by another scenario, which this pod's history would not show. */
  trafficOn: 'its own node' | 'every node';
}

const everyMs = 10_000;
/** Long enough for a disagreement to be seen to last. */
const afterChangeMs = 60_000;
const answerMs = 8000;
const mostAtOnce = 16;

export class PodLooks {
  /** By node, why its last look failed. */
  readonly failures = new Map<string, string>();
  readonly answered = new Set<string>();
  /** In words, what the looks at traffic could not see. */
  readonly unread = new Set<string>();
  private readonly restartedAt = new Map<string, number>();
  private readonly subjects = new Map<string, Subject>();
  private readonly unanswered = new Set<string>();
  private readonly limit = pLimit(mostAtOnce);
  private round = Promise.resolve();

  constructor(
    private readonly kube: Kube,
    private readonly hosts: Hosts,
    private readonly options: LookOptions,
  ) {}

  /** A mirror pod's status and its going say nothing of what its node should hold. */
  see(pod: Pod, change: 'found' | 'changed' | 'gone', append: Append): void {
    const { spec, status } = pod;
    const uid = pod.metadata.uid ?? '';
    if (spec?.nodeName === undefined || isMirror(pod)) return;
    const subject: Subject = this.subjects.get(uid) ?? {
      uid,
      node: spec.nodeName,
      sandboxes: new Set(),
      periodSeconds: spec.terminationGracePeriodSeconds ?? 0,
      dueUntil: 0,
      append,
    };
    subject.periodSeconds = Math.max(subject.periodSeconds, pod.metadata.deletionGracePeriodSeconds ?? 0);
    this.subjects.set(uid, subject);
    if (!spec.hostNetwork) subject.address = status?.podIP ?? subject.address;
    if (change === 'changed') subject.dueUntil = Date.now() + afterChangeMs;
    if (change === 'gone') {
      subject.dueUntil = Date.now() + seconds(subject.periodSeconds) + this.options.removalMs + 2 * everyMs;
      subject.awaited = new Set(subject.address === undefined ? ['node'] : ['node', 'traffic']);
    }
  }

  /** One of its daemons, or all of it. */
  nodeRestarted(node: string): void {
    this.restartedAt.set(node, Date.now());
    for (const subject of this.subjects.values())
      if (subject.node === node) subject.dueUntil = Math.max(subject.dueUntil, Date.now() + afterChangeMs);
  }

  forget(uid: string): void {
    this.subjects.delete(uid);
  }

  /** The UIDs of the pods that have gone, and that a node which answers has not yet been seen to let go of. */
  get awaited(): string[] {
    const answering = this.options.nodes().filter((node) => !this.failures.has(node));
    return [...this.subjects.values()].flatMap(({ uid, node, awaited }) =>
      awaited && answering.includes(node) ? uid : [],
    );
  }

  async keepLooking(signal: AbortSignal): Promise<void> {
    while (await delay(everyMs, true, { signal, ref: false }).catch(() => false)) await this.look();
  }

  /** It begins after any that is under way, and never rejects. */
  look(): Promise<void> {
    this.round = this.round.then(() => this.lookAtDue());
    return this.round;
  }

  /** It leaves the node among those `answered`, or the `failures`. A first connection can be slow. */
  async tryNode(node: string): Promise<void> {
    await this.ask(node, lookAtNode, 4 * answerMs);
  }

  private async lookAtDue(): Promise<void> {
    for (const { uid, awaited, dueUntil } of this.subjects.values())
      if (awaited && dueUntil < Date.now()) this.forget(uid);
    const due = [...this.subjects.values()].filter(({ dueUntil }) => dueUntil >= Date.now());
    const gone = due.filter(({ awaited }) => awaited);
    const byNode = group(
      due.filter(({ awaited }) => awaited?.has('node') ?? true),
      ({ node }) => node,
    );
    await Promise.all(this.options.nodes().map((node) => this.lookAtPods(node, byNode.get(node) ?? [])));
    await this.lookAtTraffic(gone.filter(({ awaited }) => awaited?.has('traffic')));
    for (const { uid, awaited } of gone) if (awaited?.size === 0) this.forget(uid);
  }

  private async lookAtPods(node: string, subjects: Subject[]): Promise<void> {
    if (subjects.length === 0) return;
    const began = Date.now();
    const gone = subjects.filter(({ awaited }) => awaited);
    const view = await this.ask(node, async (host) => lookAtNode(host, await this.leaseFolderOf(host)));
    if (!view) return;
    for (const subject of subjects) {
      const shows = view(subject.uid, subject.sandboxes);
      this.record(subject, began, 'pod-on-node', shows);
      if (gone.includes(subject) && shows.running.length + shows.holds.length === 0) subject.awaited?.delete('node');
    }
  }

  private async lookAtTraffic(subjects: Subject[]): Promise<void> {
    const began = Date.now();
    const nodesOf = ({ node }: Subject): string[] =>
      this.options.nodes().filter((each) => each === node || this.options.trafficOn === 'every node');
    const looks = [...new Set(subjects.flatMap(nodesOf))].map(
      async (node) => [node, await this.ask(node, readTrafficTargets)] as const,
    );
    const targets = new Map(await Promise.all(looks));
    const unread = [...new Set([...targets.values()].flatMap((lines) => [...(lines ?? [])]))]
      .filter((line) => line.startsWith('unread '))
      .map((line) => line.slice('unread '.length));
    for (const words of unread) this.unread.add(words);

    await this.limit.map(subjects, async (subject) => {
      const { address = '', awaited } = subject;
      const nodes = nodesOf(subject).filter((node) => this.answered.has(node));
      const leads = nodes.flatMap((node) =>
        (['rule', 'flow'] as const).flatMap((kind) =>
          targets.get(node)?.has(`${kind} ${address}`) ? { kind, node } : [],
        ),
      );
      const isClear = leads.length === 0 && nodes.length > 0 && nodes.every((node) => targets.get(node));
      // The proxy of a node that has just come back has yet to catch up.
      const late = leads.filter(({ node }) => began - (this.restartedAt.get(node) ?? -Infinity) > afterChangeMs);
      if (!isClear && late.length === 0) return;
      const isItsOwn = isClear || (await this.isUnused(address));
      if (isItsOwn) this.record(subject, began, 'traffic-to-pod', { address, leads: late, unread });
      if (isClear || !isItsOwn) awaited?.delete('traffic');
    });
  }

  /** A new pod, in any namespace, may have been given the address. Not if podlife cannot tell. */
  private async isUnused(address: string): Promise<boolean> {
    // From the server's cache, since it has no index of addresses.
    const query = { fieldSelector: `status.podIP=${address}`, resourceVersion: '0' };
    try {
      const { items } = await this.kube.request<{ items: Pod[] }>('/api/v1/pods', {
        query,
        retryMs: 0,
        timeoutMs: answerMs,
      });
      return items.every(isFinished);
    } catch {
      this.unread.add('Some rules and flows, since the pods of all namespaces could not be listed.');
      return false;
    }
  }

  /** Nothing from a node that fails or is slow, which is not asked again until it has answered. */
  private ask<T>(node: string, read: (host: Inspected) => Promise<T>, limitMs = answerMs): Promise<T | undefined> {
    return this.limit(async () => {
      if (this.unanswered.has(node) || !this.options.nodes().includes(node)) return undefined;
      this.unanswered.add(node);
      const reading = this.hosts
        .inspect(node)
        .then(read)
        .finally(() => this.unanswered.delete(node));
      try {
        const answer = await unlessAborted(reading, AbortSignal.timeout(limitMs));
        if (answer === undefined) throw new Error(`It did not answer in ${limitMs / 1000} s.`);
        this.answered.add(node);
        this.failures.delete(node);
        return answer;
      } catch (error) {
        this.failures.set(node, messageOf(error));
        return undefined;
      }
    });
  }

  private readonly leaseFolderOf = pMemoize(
    async ({ access, layout }: Inspected) => (await readCniConfig(access, layout.cniConfig))?.leases,
  );

  private record<K extends 'pod-on-node' | 'traffic-to-pod'>(
    { uid, append }: Subject,
    began: number,
    of: K,
    shows: Snapshots[K],
  ): void {
    if (this.subjects.has(uid)) append({ type: 'snapshot', began, at: Date.now(), of, subject: uid, shows });
  }
}
