/** Records which endpoints of each Service become ready, and which cease to be. */
import type { Append } from '../../history/entries.js';
import { type Kinds, serviceNameLabel } from '../../kube/objects.js';
import type { WatchHandlers } from '../../kube/watch.js';

type Slice = Kinds['EndpointSlice'];

interface Service {
  /** By the slice's name, its ready endpoints. */
  slices: Map<string, string[]>;
  recorded: Set<string>;
  isDue: boolean;
  /** A new list showed the change that is due. */
  afterGap?: true;
}

export function endpointHandlers(append: Append): WatchHandlers<Slice> {
  const services = new Map<string, Service>();

  const record = (name: string, service: Service): void => {
    const [before, now] = [service.recorded, new Set([...service.slices.values()].flat())];
    const ready = [...now].filter((target) => !before.has(target));
    const unready = [...before].filter((target) => !now.has(target));
    // A Service with no endpoints keeps an empty slice.
    const gone = service.slices.size === 0 || undefined;
    if (gone ?? ready.length + unready.length > 0)
      append({ type: 'endpoints', at: Date.now(), service: name, ready, unready, gone, afterGap: service.afterGap });
    if (gone) services.delete(name);
    service.recorded = now;
    service.isDue = false;
    service.afterGap = undefined;
  };

  const see = ({ metadata }: Slice, afterGap: boolean, ready?: string[]): void => {
    const label = metadata.labels?.[serviceNameLabel];
    if (label === undefined) return;
    const name = `${metadata.namespace ?? ''}/${label}`;
    const service: Service = services.get(name) ?? { slices: new Map(), recorded: new Set(), isDue: false };
    services.set(name, service);
    if (ready) service.slices.set(metadata.name, ready);
    else service.slices.delete(metadata.name);
    // A new list tells of a slice that has gone before it tells of the one that took its place.
    if (!service.isDue) setImmediate(record, name, service);
    service.isDue = true;
    if (afterGap) service.afterGap = true;
  };

  return { changed: (slice, afterGap) => see(slice, afterGap, readyIn(slice)), deleted: see };
}

function readyIn(slice: Slice): string[] {
  // The API sends null for a slice with no endpoints, and a readiness that is not given means ready.
  // Under `publishNotReadyAddresses`, one that is terminating is called ready too.
  return ((slice.endpoints as Slice['endpoints'] | null) ?? [])
    .filter(({ conditions }) => (conditions?.ready ?? true) && !conditions?.terminating)
    .map(({ targetRef, addresses }) => targetRef?.uid ?? addresses[0] ?? '');
}
