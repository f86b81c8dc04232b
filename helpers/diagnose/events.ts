// An event tells of the past. Whoever quotes one must first see that it still holds.
import { type Kinds, type KubeObject, mirrorAnnotation } from '../kube/objects.js';
import type { Inquiry } from './inquiry.js';
import { dated } from './wording.js';

export type Event = Kinds['Event'];

const events = { apiVersion: 'v1', kind: 'Event' };
const onlyWarnings = { what: 'that are warnings', query: { fieldSelector: 'type=Warning' } };
const onlyKillings = { what: 'of containers being stopped', query: { fieldSelector: 'reason=Killing' } };

export function eventTime({ series, lastTimestamp, eventTime, metadata }: Event): number {
  return Date.parse(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp ?? '');
}

export function quoted(event: Event, now: number): string {
  return dated(event.message ?? event.reason ?? '', now - eventTime(event));
}

export function containerOf({ involvedObject }: Event): string | undefined {
  return /\{(.+)\}$/.exec(involvedObject.fieldPath ?? '')?.[1];
}

/** Newest first, and without those of an earlier object of the same name. */
export async function eventsOf(inquiry: Inquiry, { kind, metadata }: KubeObject): Promise<Event[]> {
  const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${metadata.name}`;
  const only = {
    what: `of ${kind} ${metadata.name}`,
    query: { fieldSelector },
    matches: ({ involvedObject }: Event) => involvedObject.name === metadata.name,
  };
  const listing = await inquiry.listAny<Event>({ ...events, namespace: metadata.namespace ?? 'default', only });
  // The kubelet reports on a static pod by its manifest's hash.
  const uids = [metadata.uid, metadata.annotations?.[mirrorAnnotation]].filter(Boolean);
  return (listing?.items ?? [])
    .filter(({ involvedObject }) => uids.includes(involvedObject.uid))
    .sort((a, b) => eventTime(b) - eventTime(a));
}

export async function warningsOf(inquiry: Inquiry, object: KubeObject): Promise<Event[]> {
  return (await eventsOf(inquiry, object)).filter(({ type }) => type === 'Warning');
}

/** The kubelet's reports that it stops a container, for a whole namespace or cluster at once. */
export async function killingsIn(inquiry: Inquiry, namespace: string | undefined): Promise<Event[]> {
  return (await inquiry.listAny<Event>({ ...events, namespace, only: onlyKillings }, 4))?.items ?? [];
}

/** Reads once, for the whole cluster, the events that explanations quote, so that no object needs a request of its own. */
export async function cacheEvents(inquiry: Inquiry): Promise<void> {
  const selections = [onlyWarnings, onlyKillings];
  const listings = await Promise.all(selections.map((only) => inquiry.listAny<Event>({ ...events, only }, Infinity)));
  inquiry.cache(
    'Event',
    listings.flatMap((listing) => listing?.items ?? []),
  );
}
