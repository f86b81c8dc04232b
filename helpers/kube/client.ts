import { text } from 'node:stream/consumers';
import { type KubeConfig, PatchStrategy, type V1APIResource } from '@kubernetes/client-node';
import pRetry from 'p-retry';
import { Unreachable, hasStatus, isTransient } from './api-error.js';
import { type Kind, type Kinds, type KubeObject, apiVersionOf, groupPath, ref } from './objects.js';
import { type Request, Transport } from './transport.js';

export interface Call extends Request {
  /** How long to keep trying what is transient. With 0 the first answer stands. */
  retryMs?: number;
  timeoutMs?: number;
}

export interface Selection {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[] | null;
}

export const defaultRetryMs = 30_000;

/** The API, with a deadline on every request and retries for what is transient. */
export class Kube {
  readonly transport: Transport;
  /** For requests with no `retryMs` of their own. A change also applies to requests that are under way. */
  retryMs = defaultRetryMs;
  private readonly resources = new Map<string, V1APIResource[]>();

  constructor(readonly config: KubeConfig) {
    this.transport = new Transport(config);
  }

  request<T>(path: string, { retryMs, timeoutMs = 15_000, ...request }: Call = {}): Promise<T> {
    const once = async (): Promise<T> => {
      const stop = new AbortController();
      const abort = (): void => stop.abort();
      const deadline = setTimeout(abort, timeoutMs);
      request.signal?.addEventListener('abort', abort);
      try {
        const response = await this.transport.open(path, { ...request, signal: stop.signal });
        const body = await text(response).catch((cause: unknown) => {
          throw new Unreachable(`${path}: the answer broke off`, { cause });
        });
        return JSON.parse(body) as T;
      } catch (error) {
        request.signal?.throwIfAborted();
        throw error;
      } finally {
        clearTimeout(deadline);
        request.signal?.removeEventListener('abort', abort);
      }
    };
    const began = Date.now();
    return pRetry(once, {
      retries: Infinity,
      minTimeout: 200,
      maxTimeout: 1000,
      signal: request.signal,
      shouldRetry: ({ error }) => isTransient(error) && Date.now() - began < (retryMs ?? this.retryMs),
    });
  }

  async collectionPath(apiVersion: string, kind: string, namespace?: string): Promise<string> {
    const group = groupPath(apiVersion);
    const resources =
      this.resources.get(group) ?? (await this.request<{ resources: V1APIResource[] }>(group)).resources;
    this.resources.set(group, resources);
    const resource = resources.find((candidate) => candidate.kind === kind && !candidate.name.includes('/'));
    if (!resource) {
      // Its definition may be installed later.
      this.resources.delete(group);
      throw new Error(`The cluster has no kind ${kind} in ${apiVersion}.`);
    }
    const scope = resource.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
    return `${group}${scope}/${resource.name}`;
  }

  async pathOf({ apiVersion, kind, metadata }: KubeObject): Promise<string> {
    return `${await this.collectionPath(apiVersion, kind, metadata.namespace)}/${encodeURIComponent(metadata.name)}`;
  }

  /** The object as it is now, or nothing if it is gone. */
  async read<T extends KubeObject>(object: T): Promise<T | undefined> {
    return unlessGone(this.request<T>(await this.pathOf(object)));
  }

  get<K extends Kind>(kind: K, name: string, namespace?: string): Promise<Kinds[K] | undefined> {
    return this.read(ref(kind, name, namespace) as Kinds[K]);
  }

  async list<K extends Kind>(kind: K, selection: Selection = {}): Promise<Kinds[K][]> {
    const items: Kinds[K][] = [];
    await this.scan(kind, selection, (item) => items.push(item));
    return items;
  }

  /** Visits a list a page at a time, and returns the version to watch from. */
  async scan<K extends Kind>(
    kind: K,
    selection: Selection,
    visit: (item: Kinds[K]) => void,
    signal?: AbortSignal,
  ): Promise<string> {
    const { namespace, ...selectors } = selection;
    const apiVersion = apiVersionOf(kind);
    const path = await this.collectionPath(apiVersion, kind, namespace);
    for (let next: string | undefined; ;) {
      const page: Page<Kinds[K]> = await this.request(path, {
        query: { ...selectors, limit: 500, continue: next },
        signal,
      });
      for (const item of page.items ?? []) visit({ ...item, apiVersion, kind });
      next = page.metadata.continue;
      if (!next) return page.metadata.resourceVersion;
    }
  }

  async create<T extends KubeObject>(object: T, { dryRun = false } = {}): Promise<T> {
    const path = await this.collectionPath(object.apiVersion, object.kind, object.metadata.namespace);
    const post: Call = { method: 'POST', body: object, query: { dryRun: dryRun ? 'All' : undefined } };
    try {
      return await this.request<T>(path, { ...post, retryMs: 0 });
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    try {
      return await this.request<T>(path, post);
    } catch (error) {
      // An earlier request worked, and only its answer was lost.
      const created = hasStatus(error, 409) && !dryRun ? await this.read(object) : undefined;
      if (created) return created;
      throw error;
    }
  }

  /** A JSON merge patch, unless told otherwise. Nothing if the object is gone. */
  async patch<T extends KubeObject>(
    object: T,
    body: unknown,
    contentType: string = PatchStrategy.MergePatch,
  ): Promise<T | undefined> {
    return unlessGone(this.request<T>(await this.pathOf(object), { method: 'PATCH', body, contentType }));
  }

  /** Nothing if the object was already gone. */
  async delete(object: KubeObject, options: { gracePeriodSeconds?: number } = {}): Promise<KubeObject | undefined> {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', ...options };
    return unlessGone(this.request<KubeObject>(await this.pathOf(object), { method: 'DELETE', body }));
  }

  /** False when a disruption budget refuses or, given a pod's UID, when another pod has its name by now. */
  async evict(pod: KubeObject): Promise<boolean> {
    const { name, namespace, uid } = pod.metadata;
    const deleteOptions = uid === undefined ? undefined : { preconditions: { uid } };
    const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace }, deleteOptions };
    try {
      await unlessGone(this.request(`${await this.pathOf(pod)}/eviction`, { method: 'POST', body, retryMs: 0 }));
      return true;
    } catch (error) {
      if (hasStatus(error, 429) && error.message.includes('disruption budget')) return false;
      if (hasStatus(error, 409) && deleteOptions) return false;
      throw error;
    }
  }

  async removeFinalizer(object: KubeObject, finalizer: string): Promise<void> {
    const remove = async (): Promise<void> => {
      const { finalizers = [], resourceVersion } = (await this.read(object))?.metadata ?? {};
      if (!finalizers.includes(finalizer)) return;
      await this.patch(object, {
        metadata: { resourceVersion, finalizers: finalizers.filter((name) => name !== finalizer) },
      });
    };
    await pRetry(remove, { minTimeout: 50, shouldRetry: ({ error }) => hasStatus(error, 409) });
  }
}

async function unlessGone<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}
