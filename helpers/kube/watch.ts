import { setTimeout as delay } from 'node:timers/promises';
import { Watch } from '@kubernetes/client-node';
import type { Kube, Selection } from './client.js';
import { type Kind, type Kinds, type KubeObject, apiVersionOf } from './objects.js';

export interface WatchHandlers<T> {
  /** `afterGap` if the server no longer had the events since the watch broke, and a new list showed the change. */
  changed(object: T, afterGap: boolean): void;
  /** `object` is its last known state. */
  deleted(object: T, afterGap: boolean): void;
  /** Nothing that was there before is listed, and nothing is remembered. What a gap hides is lost. */
  onlyNews?: boolean;
  /** The watch has failed, and may have heard nothing since this time. It is called again at each failure. */
  lost?(since: number): void;
  /** The watch works. */
  current?: () => void;
  /** A new list has made up for events that the server no longer had. */
  skipped?(): void;
}

/** The server ends each watch after this long, so a longer one is a dead connection. */
const watchSeconds = 20;
/** A server that no longer has the events accepts the watch first, and says so within this. */
const refusalMs = 500;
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

  const apply = (type: string, object: Kinds[K], afterGap = false): void => {
    if (type === 'DELETED') {
      known.delete(object.metadata.uid);
      handlers.deleted(object, afterGap);
    } else {
      delete object.metadata.managedFields;
      if (!handlers.onlyNews) known.set(object.metadata.uid, object);
      handlers.changed(object, afterGap);
    }
  };

  const relist = async (afterGap: boolean): Promise<void> => {
    if (handlers.onlyNews) {
      const page: KubeObject = await kube.request(path, { query: { ...selectors, limit: 1 }, signal });
      resourceVersion = page.metadata.resourceVersion;
      return;
    }
    const listed = new Map<string | undefined, Kinds[K]>();
    const version = await kube.scan(kind, selection, (item) => listed.set(item.metadata.uid, item), signal);
    for (const [uid, object] of known) if (!listed.has(uid)) apply('DELETED', object, afterGap);
    for (const [uid, object] of listed)
      if (known.get(uid)?.metadata.resourceVersion !== object.metadata.resourceVersion)
        apply('MODIFIED', object, afterGap);
    resourceVersion = version;
  };

  const watchOnce = async (): Promise<void> => {
    const query = { ...selectors, resourceVersion, allowWatchBookmarks: true, timeoutSeconds: watchSeconds };
    const ended = new AbortController();
    const began = Date.now();
    let heardAt = began;
    let closedCleanly = false as boolean;
    const onEvent = (type: string, object: KubeObject): void => {
      if (ended.signal.aborted) return;
      if (type === 'ERROR') {
        resourceVersion = undefined;
        ended.abort();
        return;
      }
      resourceVersion = object.metadata.resourceVersion;
      pause = pauseMs.least;
      heardAt = Date.now();
      // client-node swallows what its callback throws.
      if (type !== 'BOOKMARK') queueMicrotask(() => apply(type, object as Kinds[K]));
    };
    const onDone = (error?: { statusCode?: number } | null): void => {
      if (ended.signal.aborted) return;
      if (error?.statusCode === 410) resourceVersion = undefined;
      // A connection that ends at once tells no more than one that fails.
      closedCleanly = !error && Date.now() - began > refusalMs;
      ended.abort();
    };
    kube.transport.requestCount += 1;
    const connection = new Watch(kube.transport.configUntil(ended.signal))
      .watch(path, query, onEvent, onDone)
      .catch(() => ended.abort());
    void connection
      .then(() => delay(refusalMs, undefined, { signal: ended.signal }))
      .then(handlers.current, () => undefined);
    const stop = (): void => ended.abort();
    signal.addEventListener('abort', stop);
    await delay((watchSeconds + 5) * 1000, undefined, { signal: ended.signal }).catch(() => undefined);
    signal.removeEventListener('abort', stop);
    ended.abort();
    if (!closedCleanly && !signal.aborted) handlers.lost?.(heardAt);
    void connection.then((controller) => controller?.abort());
  };

  const keepFollowing = async (): Promise<void> => {
    while (!signal.aborted) {
      if (resourceVersion !== undefined) await watchOnce();
      else
        await relist(true).then(
          () => handlers.skipped?.(),
          () => undefined,
        );
      await delay(pause, undefined, { signal }).catch(() => undefined);
      pause = Math.min(pause * 2, pauseMs.most);
    }
  };

  await relist(false);
  void keepFollowing();
}
