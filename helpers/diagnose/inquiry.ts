import type { V1APIResource, V1APIResourceList } from '@kubernetes/client-node';
import { group } from 'd3-array';
import pLimit from 'p-limit';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import { type Kind, type Kinds, type KubeObject, apiVersionOf, groupPath } from '../kube/objects.js';
import type { Inspected } from '../node/hosts.js';
import type { Layout } from '../node/layout.js';
import { messageOf } from '../support/exit.js';

export interface Sources {
  kube: Kube;
  /** Nothing without node access. May reject when the node is down. */
  node(name: string): Promise<Inspected | undefined>;
}

export interface Listing<T> {
  items: T[];
  /** Including those that were not fetched, where the server says. */
  total: number;
  /** Every page was read. */
  isWhole: boolean;
}

export interface Collection<T = KubeObject> {
  apiVersion: string;
  kind: string;
  /** Only a built-in kind's follows from its name. */
  plural?: string;
  namespace?: string;
  /** `what` completes the plural, as in "pods on worker", and must tell this selection from every other. */
  only?: {
    what: string;
    query: { fieldSelector?: string; labelSelector?: string };
    /** The same selection, for a kind that is cached. */
    matches?: (item: T) => boolean;
  };
}

/** podlife does not read Secrets. */
export type ReadableKind = Exclude<Kind, 'Secret'>;

type Query = Record<string, string | number | undefined>;

interface Page<T> {
  metadata: { continue?: string; remainingItemCount?: number };
  items: T[] | null;
}

const pageSize = 500;

/** Of a built-in kind. */
function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/ss$/, 'sse').replace(/y$/, 'ie')}s`;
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
  /** By type, then by namespace. */
  private readonly cached = new Map<string, Map<string | undefined, KubeObject[]>>();
  private readonly requests = pLimit(12);
  private readonly deadline: number;
  private looksAtNodes = true;
  private missedRead = false;

  constructor(
    private readonly sources: Sources,
    private readonly limitMs: number,
  ) {
    this.deadline = performance.now() + limitMs;
  }

  get unseen(): { why: string; what: string[] }[] {
    return [...this.gaps].map(([why, what]) => ({ why, what }));
  }

  /** Something that was asked of the API is not known. What was not seen on a node does not count. */
  get hasMissedRead(): boolean {
    return this.missedRead;
  }

  couldNotSee(what: string, why: string): void {
    this.gaps.set(why, [...new Set([...(this.gaps.get(why) ?? []), what])]);
  }

  /**
   * Runs `work` once for each `what`, and tells it how long it has. That is at most half of the inquiry's time, so that a
   * look that hangs leaves time for others.
   */
  look<T>(what: string, work: (limitMs: number) => Promise<T>): Promise<T | undefined> {
    const attempt = async (): Promise<T | undefined> => {
      const limitMs = Math.floor(Math.min(this.limitMs / 2, this.deadline - performance.now()));
      let timer: NodeJS.Timeout | undefined;
      try {
        if (limitMs <= 0) throw new Error('no time was left');
        const late = new Promise<never>((_, reject) => {
          timer = setTimeout(reject, limitMs, new Error('no answer in time'));
        });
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

  request<T>(path: string, timeoutMs: number, query: Query = {}): Promise<T> {
    const signal = AbortSignal.timeout(timeoutMs);
    return this.requests(() => this.sources.kube.request<T>(path, { query, timeoutMs, signal, retryMs: 0 }));
  }

  async read<T>(what: string, path: string, query?: Query): Promise<T | null | undefined> {
    const answer = await this.look(what, (limitMs) =>
      this.request<T>(path, limitMs, query).catch((error: unknown) => {
        if (hasStatus(error, 404)) return null;
        throw error;
      }),
    );
    if (answer === undefined) this.missedRead = true;
    return answer;
  }

  get<K extends ReadableKind>(kind: K, name: string, namespace?: string): Promise<Kinds[K] | null | undefined> {
    // One that is not cached may have been made since the list.
    const cached = this.cachedIn({ apiVersion: apiVersionOf(kind), kind, namespace });
    const found = cached?.find(({ metadata }) => metadata.name === name);
    if (found) return Promise.resolve(found as Kinds[K]);
    const path = `${collectionPath(apiVersionOf(kind), pluralOf(kind), namespace)}/${encodeURIComponent(name)}`;
    return this.read(`${kind} ${namespace ? `${namespace}/` : ''}${name}`, path);
  }

  list<K extends ReadableKind>(kind: K, namespace?: string): Promise<Listing<Kinds[K]> | undefined> {
    return this.listAny({ apiVersion: apiVersionOf(kind), kind, namespace }, 4);
  }

  /** Every page, of every namespace. If all were read, later looks at that kind cost no request. */
  async listAll<K extends ReadableKind>(kind: K): Promise<Listing<Kinds[K]> | undefined> {
    const listing = await this.listAny<Kinds[K]>({ apiVersion: apiVersionOf(kind), kind }, Infinity);
    if (listing?.isWhole) this.cache(kind, listing.items);
    return listing;
  }

  /** From now on `items` are taken to be all the objects of their kind. */
  cache(kind: ReadableKind, items: KubeObject[]): void {
    const byNamespace = group(items, ({ metadata }) => metadata.namespace);
    this.cached.set(`${apiVersionOf(kind)} ${kind}`, byNamespace);
  }

  private cachedIn({ apiVersion, kind, namespace }: Omit<Collection, 'only'>): KubeObject[] | undefined {
    const byNamespace = this.cached.get(`${apiVersion} ${kind}`);
    if (!byNamespace) return undefined;
    if (namespace) return byNamespace.get(namespace) ?? [];
    return byNamespace.get(undefined) ?? [...byNamespace.values()].flat();
  }

  async listAny<T extends KubeObject>(collection: Collection<T>, pages = 1): Promise<Listing<T> | undefined> {
    const { only } = collection;
    const cached = this.cachedIn(collection) as T[] | undefined;
    if (!cached || (only && !only.matches)) return this.fetchPages(collection, pages);
    const items = only?.matches ? cached.filter(only.matches) : cached;
    return { items, total: items.length, isWhole: true };
  }

  private async fetchPages<T extends KubeObject>(
    { apiVersion, kind, plural = pluralOf(kind), namespace, only }: Collection<T>,
    pages: number,
  ): Promise<Listing<T> | undefined> {
    const where = [apiVersion !== 'v1' && `(${apiVersion})`, only?.what, namespace && `in ${namespace}`];
    const what = [plural, ...where].filter(Boolean).join(' ');
    const path = collectionPath(apiVersion, plural, namespace);
    const items: T[] = [];
    let page: Page<T> | undefined;
    let count = 0;
    for (; count < pages && (!page || page.metadata.continue); count++) {
      const query = { limit: pageSize, continue: page?.metadata.continue, ...only?.query };
      const next = await this.read<Page<T>>(
        count === 0 ? what : `${what} after the first ${items.length}`,
        path,
        query,
      );
      if (next === undefined) break;
      // Null where this release does not have the kind.
      page = next ?? { metadata: {}, items: [] };
      // These are often half of an object, and nothing here reads them.
      for (const { metadata } of page.items ?? []) delete metadata.managedFields;
      items.push(...(page.items ?? []).map((item) => ({ ...item, apiVersion, kind })));
    }
    if (!page) return undefined;
    const isWhole = !page.metadata.continue;
    if (!isWhole && count === pages) {
      this.couldNotSee(`${what} after the first ${items.length}`, 'there are too many');
      this.missedRead = true;
    }
    return { items, total: items.length + (page.metadata.remainingItemCount ?? 0), isWhole };
  }

  /** How the API serves the object's kind. */
  async resourceOf({
    apiVersion,
    kind,
  }: Pick<KubeObject, 'apiVersion' | 'kind'>): Promise<V1APIResource | null | undefined> {
    const served = await this.read<V1APIResourceList>(`the kinds of ${apiVersion}`, groupPath(apiVersion));
    return served && (served.resources.find((each) => each.kind === kind && !each.name.includes('/')) ?? null);
  }

  /** While `work` runs, nothing is asked of any node, and that is not noted as unseen. */
  async fromApiAlone<T>(work: () => Promise<T>): Promise<T> {
    this.looksAtNodes = false;
    try {
      return await work();
    } finally {
      this.looksAtNodes = true;
    }
  }

  /** `work` must only read. */
  async withNode<T>(
    name: string,
    what: string,
    work: (node: Inspected, limitMs: number) => Promise<T>,
  ): Promise<T | undefined> {
    if (!this.looksAtNodes) return undefined;
    const node = await this.look(`processes, mounts and routes on ${name}`, async () => {
      const opened = await this.sources.node(name);
      if (!opened) throw new Error('there is no node access; --node-driver gives it');
      return opened;
    });
    return node && this.look(`${what} on ${name}`, (limitMs) => work(node, limitMs));
  }

  /** Runs a script of `manifests/node/` on the node. */
  runScript(
    name: string,
    what: string,
    script: string,
    args: (layout: Layout) => string[],
  ): Promise<string | undefined> {
    return this.withNode(name, what, ({ access, layout }, timeoutMs) =>
      access.script(script, args(layout), { timeoutMs }),
    );
  }
}
