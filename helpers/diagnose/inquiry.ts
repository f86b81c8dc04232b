import pLimit from 'p-limit';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import type { Kinds, KubeObject } from '../kube/objects.js';
import type { Layout } from '../node/layout.js';
import type { NodeAccess } from '../node/node-access.js';
import { messageOf } from '../history/exit.js';

export interface OpenNode {
  access: NodeAccess;
  layout: Layout;
}

export interface Sources {
  kube: Kube;
  /** Nothing without node access. May reject when the node is down. */
  node(name: string): Promise<OpenNode | undefined>;
}

export interface Listing<T> {
  items: T[];
  /** Including those that were not fetched, where the server says. */
  total: number;
}

interface Page<T> {
  metadata: { continue?: string; remainingItemCount?: number };
  items: T[] | null;
}

const plurals = {
  Event: 'events',
  Node: 'nodes',
  PersistentVolume: 'persistentvolumes',
  PersistentVolumeClaim: 'persistentvolumeclaims',
  Namespace: 'namespaces',
  Pod: 'pods',
  StorageClass: 'storageclasses',
} as const;
export type KnownKind = keyof typeof plurals;

const pageSize = 500;

export function isKnownKind({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === 'v1' && Object.hasOwn(plurals, kind);
}

export function groupPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

export function collectionPath(apiVersion: string, plural: string, namespace?: string): string {
  return `${groupPath(apiVersion)}${namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ''}/${plural}`;
}

/**
 * Every look that one explanation takes. It only reads, asks each thing once, and ends by one deadline. A look that
 * fails gives `undefined` and is noted in `unseen`; an object that does not exist is `null`.
 */
export class Inquiry {
  readonly now = Date.now();
  private readonly gaps = new Map<string, string[]>();
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly requests = pLimit(12);
  private readonly deadline: number;

  constructor(
    private readonly sources: Sources,
    private readonly limitMs: number,
  ) {
    this.deadline = performance.now() + limitMs;
  }

  get unseen(): { why: string; what: string[] }[] {
    return [...this.gaps].map(([why, what]) => ({ why, what }));
  }

  couldNotSee(what: string, why: string): void {
    this.gaps.set(why, [...new Set([...(this.gaps.get(why) ?? []), what])]);
  }

  /** `work` is told how long it has. One look gets only half of the time, so that one that hangs leaves some over. */
  look<T>(what: string, work: (limitMs: number) => Promise<T>): Promise<T | undefined> {
    const attempt = async (): Promise<T | undefined> => {
      const limitMs = Math.floor(Math.min(this.limitMs / 2, this.deadline - performance.now()));
      let timer: NodeJS.Timeout | undefined;
      try {
        if (limitMs <= 0) throw new Error('no time was left');
        const late = new Promise<never>(
          (_, reject) => (timer = setTimeout(reject, limitMs, new Error('no answer in time'))),
        );
        return await Promise.race([late, work(limitMs)]);
      } catch (error) {
        this.couldNotSee(what, hasStatus(error, 403) ? 'this user lacks the right (403 Forbidden)' : messageOf(error));
        return undefined;
      } finally {
        clearTimeout(timer);
      }
    };
    if (!this.answers.has(what)) this.answers.set(what, attempt());
    return this.answers.get(what) as Promise<T | undefined>;
  }

  request<T>(path: string, timeoutMs: number, query: Record<string, string | number | undefined> = {}): Promise<T> {
    const signal = AbortSignal.timeout(timeoutMs);
    return this.requests(() => this.sources.kube.request<T>(path, { query, timeoutMs, signal, retryMs: 0 }));
  }

  read<T>(what: string, path: string): Promise<T | null | undefined> {
    return this.look(what, (limitMs) =>
      this.request<T>(path, limitMs).catch((error: unknown) => {
        if (hasStatus(error, 404)) return null;
        throw error;
      }),
    );
  }

  get<K extends KnownKind>(kind: K, name: string, namespace?: string): Promise<Kinds[K] | null | undefined> {
    const path = `${collectionPath('v1', plurals[kind], namespace)}/${encodeURIComponent(name)}`;
    return this.read(`${kind} ${namespace ? `${namespace}/` : ''}${name}`, path);
  }

  list<K extends KnownKind>(kind: K, namespace?: string): Promise<Listing<Kinds[K]> | undefined> {
    const apiVersion = kind === 'StorageClass' ? 'storage.k8s.io/v1' : 'v1';
    return this.listAny({ apiVersion, kind, plural: plurals[kind], namespace }, 4);
  }

  async listAny<T extends KubeObject>(
    { apiVersion, kind, plural, namespace }: { apiVersion: string; kind: string; plural: string; namespace?: string },
    pages: number,
  ): Promise<Listing<T> | undefined> {
    const what = `${plural}${apiVersion === 'v1' ? '' : ` (${apiVersion})`}${namespace ? ` in ${namespace}` : ''}`;
    const items: T[] = [];
    let page: Page<T> | undefined;
    for (let count = 0; count < pages && (!page || page.metadata.continue); count++) {
      const query = { limit: pageSize, continue: page?.metadata.continue };
      const next = await this.look(count === 0 ? what : `${what} after the first ${items.length}`, (limitMs) =>
        this.request<Page<T>>(collectionPath(apiVersion, plural, namespace), limitMs, query),
      );
      if (!next) break;
      page = next;
      items.push(...(page.items ?? []).map((item) => ({ ...item, apiVersion, kind })));
    }
    if (page?.metadata.continue) this.couldNotSee(`${what} after the first ${items.length}`, 'there are too many');
    return page && { items, total: items.length + (page.metadata.remainingItemCount ?? 0) };
  }

  /** The object's warnings, newest first. `uids` keeps out those of an earlier object of the same name. */
  async warnings({ kind, metadata }: KubeObject, uids = [metadata.uid]): Promise<Kinds['Event'][]> {
    const fieldSelector = `type=Warning,involvedObject.kind=${kind},involvedObject.name=${metadata.name}`;
    const page = await this.look(`the events of ${kind} ${metadata.name}`, (limitMs) =>
      this.request<Page<Kinds['Event']>>(collectionPath('v1', 'events', metadata.namespace ?? 'default'), limitMs, {
        fieldSelector,
      }),
    );
    const at = (event: Kinds['Event']): number =>
      Date.parse(event.lastTimestamp ?? event.metadata.creationTimestamp ?? '');
    return (page?.items ?? [])
      .filter(({ involvedObject }) => uids.includes(involvedObject.uid))
      .sort((a, b) => at(b) - at(a));
  }

  /** Runs a script of `manifests/node/` there. */
  async onNode(
    name: string,
    what: string,
    script: string,
    args: (layout: Layout) => string[],
  ): Promise<string | undefined> {
    const node = await this.look(`mounts and routes on ${name}`, async () => {
      const opened = await this.sources.node(name);
      if (!opened) throw new Error('there is no node access; --node-driver gives it');
      return opened;
    });
    return (
      node &&
      this.look(`${what} on ${name}`, (timeoutMs) => node.access.script(script, args(node.layout), { timeoutMs }))
    );
  }
}
