import { setTimeout as delay } from 'node:timers/promises';
import { Watch } from '@kubernetes/client-node';
import type { Kube, Selection } from './client.js';
import { type Kind, type Kinds, type KubeObject, apiVersionOf } from './objects.js';

export interface WatchHandlers<T> {
  changed(object: T): void;
  /** `object` is its last known state. */
  deleted(object: T): void;
  /** The server no longer had the events since the watch broke. A new list has made up the difference. */
  skipped(): void;
}

/** The server ends each watch after this long, so a longer one is a dead connection. */
const watchSeconds = 20;
const pauseMs = { least: 100, most: 1000 };

/**
 * Lists, then follows until `signal` aborts. It resolves after the first list. A dropped watch resumes from the last
 * event seen.
 */
export async function follow<K extends Kind>(
  kube: Kube,
  kind: K,
  selection: Selection,
  handlers: WatchHandlers<Kinds[K]>,
  signal: AbortSignal,
): Promise<void> {
  const { namespace, ...selectors } = selection;
  const path = await kube.collectionPath(apiVersionOf(kind), kind, namespace);
  const known = new Map<string | undefined, Kinds[K]>();
  let resourceVersion: string | undefined;
  let pause = pauseMs.least;

  const apply = (type: string, object: Kinds[K]): void => {
    if (type === 'DELETED') {
      known.delete(object.metadata.uid);
      handlers.deleted(object);
    } else {
      delete object.metadata.managedFields;
      known.set(object.metadata.uid, object);
      handlers.changed(object);
    }
  };

  const relist = async (): Promise<void> => {
    const listed = new Map<string | undefined, Kinds[K]>();
    const version = await kube.scan(kind, selection, (item) => listed.set(item.metadata.uid, item), signal);
    for (const [uid, object] of known) if (!listed.has(uid)) apply('DELETED', object);
    for (const object of listed.values()) apply('MODIFIED', object);
    resourceVersion = version;
  };

  const watchOnce = async (): Promise<void> => {
    const query = { ...selectors, resourceVersion, allowWatchBookmarks: true, timeoutSeconds: watchSeconds };
    const ended = new AbortController();
    const onEvent = (type: string, object: KubeObject): void => {
      if (ended.signal.aborted) return;
      resourceVersion = type === 'ERROR' ? undefined : object.metadata.resourceVersion;
      if (type === 'ERROR') ended.abort();
      else pause = pauseMs.least;
      // client-node swallows what its callback throws.
      if (type !== 'ERROR' && type !== 'BOOKMARK') queueMicrotask(() => apply(type, object as Kinds[K]));
    };
    const onDone = (error?: { statusCode?: number } | null): void => {
      if (!ended.signal.aborted && error?.statusCode === 410) resourceVersion = undefined;
      ended.abort();
    };
    kube.transport.requestCount += 1;
    const connection = new Watch(kube.transport.configUntil(ended.signal))
      .watch(path, query, onEvent, onDone)
      .catch(() => ended.abort());
    const stop = (): void => ended.abort();
    signal.addEventListener('abort', stop);
    await delay((watchSeconds + 5) * 1000, undefined, { signal: ended.signal }).catch(() => undefined);
    signal.removeEventListener('abort', stop);
    ended.abort();
    void connection.then((controller) => controller?.abort());
  };

  const keepFollowing = async (): Promise<void> => {
    while (!signal.aborted) {
      if (resourceVersion !== undefined) await watchOnce();
      else
        await relist().then(
          () => handlers.skipped(),
          () => undefined,
        );
      await delay(pause, undefined, { signal }).catch(() => undefined);
      pause = Math.min(pause * 2, pauseMs.most);
    }
  };

  await relist();
  void keepFollowing();
}
