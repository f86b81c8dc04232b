import { setTimeout as delay } from 'node:timers/promises';
import type { Append, NodeSeen } from '../history/entries.js';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import type { Kinds } from '../kube/objects.js';
import type { Feed } from './feed.js';
import { summariseNode } from './summaries.js';

export const askEveryMs = 4000;

/** Records the readiness and versions of the nodes in use. It asks for each, since a run has no right to watch nodes. */
export class NodeObserver {
  /** As the API last showed them. */
  readonly objects = new Map<string, Kinds['Node'] | 'deleted' | undefined>();
  private readonly states = new Map<string, Omit<NodeSeen, 'at'>>();

  constructor(
    private readonly kube: Kube,
    private readonly feed: Feed,
  ) {}

  /** From now on, for the rest of the run. The attempt is told how each node stands. */
  follow(node: string, append: Append): void {
    if (!this.objects.has(node)) this.objects.set(node, undefined);
    for (const state of this.states.values()) append({ type: 'node', at: Date.now(), ...state });
  }

  async keepAsking(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await Promise.all([...this.objects.keys()].map((node) => this.ask(node, signal)));
      await delay(askEveryMs, undefined, { signal, ref: false }).catch(() => undefined);
    }
  }

  private async ask(node: string, signal: AbortSignal): Promise<void> {
    const path = `/api/v1/nodes/${encodeURIComponent(node)}`;
    try {
      this.see(node, await this.kube.request(path, { retryMs: 0, timeoutMs: askEveryMs, signal }));
    } catch (error) {
      if (hasStatus(error, 404)) this.objects.set(node, 'deleted');
    }
  }

  private see(node: string, object: Kinds['Node']): void {
    const known = this.states.get(node);
    const state = summariseNode(object, known);
    if (JSON.stringify(state) !== JSON.stringify(known)) this.feed.toAll({ type: 'node', at: Date.now(), ...state });
    this.states.set(node, state);
    this.objects.set(node, object);
  }
}
