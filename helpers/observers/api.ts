import { setTimeout as delay } from 'node:timers/promises';
import pMemoize from 'p-memoize';
import type { Target } from '../cluster/target.js';
import type { WatchedKind } from '../history/states.js';
import { isTransient } from '../kube/api-error.js';
import { type Kind, type KubeObject, runLabel, mirrorAnnotation } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { type WatchHandlers, follow } from '../kube/watch.js';
import type { Feed } from './feed.js';

const probeEveryMs = 1000;
const probeTimeoutMs = 3000;
/** For the events that were held up to arrive. */
const catchUpMs = 2000;

/** Follows the run's objects with one watch a kind, and records when the API could not be followed. */
export class ApiObserver {
  /** Of every pod that the run has made, as the kubelet knows them. */
  readonly podUids = new Set<string>();

  constructor(
    private readonly target: Pick<Target, 'kube' | 'runId' | 'namespace'>,
    private readonly feed: Feed,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves when the watch works, so that no state of what is made next is missed. */
  async watch(kind: WatchedKind, limitMs: number): Promise<void> {
    await this.follow(kind);
    await waitFor({ what: `the watch of ${kind} objects to work`, limitMs, signal: this.signal }, () =>
      this.feed.isBlind({ source: 'watch', subject: kind }) ? notYet('it keeps failing') : true,
    );
  }

  /** A watch stays open on a server that has hung, so only a request shows that. It runs until the signal aborts. */
  async probe(): Promise<void> {
    const { feed, signal } = this;
    const request = { retryMs: 0, timeoutMs: probeTimeoutMs, signal };
    for (let answeredAt = Date.now(); !signal.aborted;) {
      const sentAt = Date.now();
      const failed = await this.target.kube
        .request(`/api/v1/namespaces/${this.target.namespace}`, request)
        .then(() => false, isTransient);
      const podlifeWasFrozen = Date.now() - sentAt > 2 * probeTimeoutMs;
      if (failed && !podlifeWasFrozen)
        feed.beginBlindSpot({ source: 'api', why: 'The API did not answer.', from: answeredAt });
      else answeredAt = failed ? Date.now() : sentAt;
      if (!failed) feed.endBlindSpot({ source: 'api' }, Date.now() + catchUpMs);
      await delay(probeEveryMs, undefined, { signal }).catch(() => undefined);
    }
  }

  private readonly follow = pMemoize((kind: Kind): Promise<void> => {
    const { kube, runId } = this.target;
    const tell = (gone: boolean) => (object: KubeObject, afterGap: boolean) => {
      const { name, namespace = '', uid = '', annotations } = object.metadata;
      if (kind === 'Pod') this.podUids.add(annotations?.[mirrorAnnotation] ?? uid);
      // A user's own objects keep their names, in a namespace of the attempt's.
      (this.feed.ownerOf(namespace) ?? this.feed.ownerOf(name))?.object(object, { gone, afterGap });
    };
    const handlers = { changed: tell(false), deleted: tell(true), ...blindSpotsOfWatch(this.feed, kind) };
    return follow(kube, kind, { labelSelector: `${runLabel}=${runId}` }, handlers, this.signal);
  });
}

/** `subject` names the watch. */
export function blindSpotsOfWatch(feed: Feed, subject: string): Pick<WatchHandlers<never>, 'lost' | 'current'> {
  return {
    lost: (from) =>
      feed.beginBlindSpot({ source: 'watch', subject, why: `The watch of ${subject} objects was lost.`, from }),
    current: () => feed.endBlindSpot({ source: 'watch', subject }, Date.now()),
  };
}
