/** The Services of a watch: the times for which each had no ready endpoint, and when its pods were asked to stop. */
import { max, sum } from 'd3-array';
import type { Entry, EntryOf, Seen } from '../../history/entries.js';
import { seconds } from '../../support/duration.js';
import type { PodTrails } from './pod-trails.js';
import type { WatchedWorkload, Workloads } from './workloads.js';

export interface Gap {
  /** As NAMESPACE/NAME. */
  service: string;
  from: number;
  /** Absent while it lasts. */
  to?: number;
  /** The most ready endpoints that the Service had had, or fewer if its workloads asked for fewer as the gap began. */
  had: number;
  /** The last pods to leave it, and their workloads. */
  pods: string[];
  workloads: WatchedWorkload[];
}

/** A delete of a pod that a Service had been sending requests to. */
export interface EndpointStop {
  pod: string;
  workload: WatchedWorkload;
  at: number;
  /** Its preStop delay, where that is a plain sleep. */
  delayMs: number;
}

interface Service {
  ready: Set<string>;
  most: number;
  workloads: Set<WatchedWorkload>;
  hasLostOne: boolean;
  hasHadNone?: boolean;
  /** Whether some changes to its endpoints were lost. */
  wasMissed?: boolean;
  gap?: Gap;
}

/** A pod's endpoint and its workload are followed by separate watches, so either can be heard of first. */
const outOfOrderMs = 5000;

export class Services {
  private readonly byName = new Map<string, Service>();
  private readonly begun: Gap[] = [];
  /** By UID. A pod stays here until it is asked to stop, since its endpoint may leave first. */
  private readonly served = new Set<string>();
  private isListed = false;
  /** Oldest first. */
  stops: EndpointStop[] = [];

  constructor(
    private readonly pods: PodTrails,
    private readonly workloads: Workloads,
  ) {}

  add(entry: Entry): void {
    if (entry.type === 'listed') this.isListed = true;
    if (entry.type === 'endpoints') this.see(entry);
    if (entry.type === 'unfollowed') this.served.delete(entry.uid);
    if (entry.type === 'object' && (entry.deleting ?? entry.gone) && this.served.delete(entry.uid))
      this.noteStop(entry as Seen<'Pod'>);
  }

  /** Those that nobody asked for, by scaling their workloads to nothing or by deleting them or the Service. */
  get gaps(): Gap[] {
    return this.begun.filter(({ from, workloads }) =>
      workloads.some((workload) => workload.replacesPods && !workload.wasUnwantedSince(from - outOfOrderMs)),
    );
  }

  /** Those that had several ready endpoints, lost one or more, and were never seen to have none. */
  get tested(): { name: string; wasMissed?: boolean }[] {
    return [...this.byName].flatMap(([name, { most, hasLostOne, hasHadNone, wasMissed }]) =>
      most > 1 && hasLostOne && !hasHadNone ? { name, wasMissed } : [],
    );
  }

  forgetStopsBefore(time: number): void {
    this.stops = this.stops.filter(({ at }) => at >= time);
  }

  private see({ service: name, at, ready, unready, gone, afterGap }: EntryOf<'endpoints'>): void {
    const service: Service = this.byName.get(name) ?? {
      ready: new Set(),
      most: 0,
      workloads: new Set(),
      hasLostOne: false,
    };
    this.byName.set(name, service);
    if (gone) {
      // As when its namespace is deleted, which stops the pods first.
      if (service.gap) this.begun.splice(this.begun.indexOf(service.gap), 1);
      this.byName.delete(name);
      return;
    }
    for (const target of unready) service.ready.delete(target);
    for (const target of ready) {
      service.ready.add(target);
      if (this.pods.get(target)) this.served.add(target);
    }
    service.most = Math.max(service.most, service.ready.size);
    for (const workload of this.workloadsOf([...ready, ...unready])) service.workloads.add(workload);
    const left = unready.flatMap((target) => this.pods.get(target)?.name ?? []);
    service.hasLostOne ||= this.isListed && left.length > 0;
    service.wasMissed ||= afterGap;
    if (service.gap && service.ready.size > 0) {
      service.gap.to = at;
      service.gap = undefined;
    } else if (this.isListed && service.ready.size === 0 && left.length > 0) {
      const wanted = sum(service.workloads, (workload) => workload.wanted ?? service.most);
      const workloads = this.workloadsOf(unready);
      service.gap = { service: name, from: at, had: Math.min(service.most, wanted), pods: left, workloads };
      this.begun.push(service.gap);
      service.hasHadNone = true;
    }
  }

  private workloadsOf(targets: string[]): WatchedWorkload[] {
    const names = targets.flatMap((target) => this.pods.get(target)?.states.at(-1)?.state.owner ?? []);
    return [...new Set(names)].map((name) => this.workloads.named(name));
  }

  private noteStop({ uid, at }: Seen<'Pod'>): void {
    const trail = this.pods.get(uid);
    const [workload] = this.workloadsOf([uid]);
    if (!trail || !workload) return;
    const delaySeconds = max(trail.spec?.containers ?? [], ({ preStop }) => preStop?.seconds) ?? 0;
    this.stops.push({ pod: trail.name, workload, at, delayMs: seconds(delaySeconds) });
  }
}
