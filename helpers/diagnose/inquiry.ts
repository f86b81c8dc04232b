import type { V1APIResource, V1APIResourceList } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import type { Kinds, KubeObject } from '../kube/objects.js';
import type { Layout } from '../node/layout.js';
import type { NodeAccess } from '../node/node-access.js';
import { messageOf } from '../support/exit.js';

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

export interface Collection {
  apiVersion: string;
  kind: string;
  plural: string;
  namespace?: string;
  /** `what` completes the plural, as in "pods on worker", and must tell this selection from every other. */
  only?: { what: string; query: { fieldSelector?: string; labelSelector?: string } };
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
  Service: 'services',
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
    { apiVersion, kind, plural, namespace, only }: Collection,
    pages = 1,
  ): Promise<Listing<T> | undefined> {
    const where = [apiVersion !== 'v1' && `(${apiVersion})`, only?.what, namespace && `in ${namespace}`];
    const what = [plural, ...where].filter(Boolean).join(' ');
    const items: T[] = [];
    let page: Page<T> | undefined;
    for (let count = 0; count < pages && (!page || page.metadata.continue); count++) {
      const query = { limit: pageSize, continue: page?.metadata.continue, ...only?.query };
      const next = await this.look(count === 0 ? what : `${what} after the first ${items.length}`, (limitMs) =>
        this.request<Page<T>>(collectionPath(apiVersion, plural, namespace), limitMs, query).catch(
          (error: unknown): Page<T> => {
            // This release does not have the kind.
            if (hasStatus(error, 404)) return { metadata: {}, items: [] };
            throw error;
          },
        ),
      );
      if (!next) break;
      page = next;
      items.push(...(page.items ?? []).map((item) => ({ ...item, apiVersion, kind })));
    }
    if (page?.metadata.continue) this.couldNotSee(`${what} after the first ${items.length}`, 'there are too many');
    return page && { items, total: items.length + (page.metadata.remainingItemCount ?? 0) };
  }

  /** How the API serves the object's kind. */
  async resourceOf({
    apiVersion,
    kind,
  }: Pick<KubeObject, 'apiVersion' | 'kind'>): Promise<V1APIResource | null | undefined> {
    const served = await this.read<V1APIResourceList>(`the kinds of ${apiVersion}`, groupPath(apiVersion));
    return served && (served.resources.find((each) => each.kind === kind && !each.name.includes('/')) ?? null);
  }

  /** Runs a script of `manifests/node/` there. */
  async onNode(
    name: string,
    what: string,
    script: string,
    args: (layout: Layout) => string[],
  ): Promise<string | undefined> {
    const node = await this.look(`processes, mounts and routes on ${name}`, async () => {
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
