/** The workloads of a watch: how many pods each asks for and has ready, and what has happened to it. */
import { sum } from 'd3-array';
import type { Entry, Seen } from '../../history/entries.js';
import type { WorkloadStory } from '../../history/watch.js';
import { isTerminal } from '../pod.js';

interface Replica {
  /** As NAMESPACE/NAME. */
  name: string;
  ready: boolean;
  restarts: number;
  summary: string;
}

export class WatchedWorkload {
  readonly story: WorkloadStory;
  /** By UID, those that are neither stopping nor finished. */
  readonly pods = new Map<string, Replica>();
  /** Absent where podlife does not follow its kind of owner. */
  wanted?: number;
  /** The last time at which it asked for no pod. */
  unwantedAt?: number;
  /** Whether it has had all its pods ready, during the watch. Until then it has nothing to recover. */
  wasFullyReady = false;
  lostReadyPod = false;
  /** While it lacks a ready pod: when that began or, if later, when a pod last became ready. */
  waitingSince?: number;
  /** The most pods that it has had ready and asked for. Those that a scale-up adds were never lost. */
  mostReady = 0;

  constructor(readonly name: string) {
    this.story = { name, stops: 0, restarts: 0, kills: 0, unservedMs: 0, drops: 0 };
  }

  /** A Job's pods are meant to end, and nothing replaces a bare pod. */
  get replacesPods(): boolean {
    return !/^(Job|Pod) /.test(this.name);
  }

  get ready(): number {
    return sum(this.pods.values(), ({ ready }) => Number(ready));
  }

  get isFullyReady(): boolean {
    return this.ready >= (this.wanted ?? this.pods.size);
  }

  get isTouched(): boolean {
    const { stops, restarts, kills, unservedMs, drops } = this.story;
    return this.lostReadyPod || stops + restarts + kills + unservedMs + drops > 0;
  }

  /** Whether it has asked for no pod at any time from this one on. */
  wasUnwantedSince(time: number): boolean {
    return this.wanted === 0 || (this.unwantedAt ?? -Infinity) >= time;
  }

  reassess(at: number, hasProgressed = false): void {
    const { ready, wanted = this.pods.size } = this;
    this.mostReady = Math.max(this.mostReady, Math.min(ready, wanted));
    // One that asks for nothing has not shown that it can run.
    if (ready >= wanted) this.wasFullyReady = this.pods.size > 0 || (this.wasFullyReady && this.wanted !== 0);
    if (ready >= Math.min(wanted, this.mostReady)) this.waitingSince = undefined;
    else if (this.wasFullyReady && !this.name.startsWith('Job ')) {
      this.lostReadyPod = true;
      if (hasProgressed || this.waitingSince === undefined) this.waitingSince = at;
    }
  }
}

export class Workloads {
  private readonly byName = new Map<string, WatchedWorkload>();
  private readonly byPod = new Map<string, WatchedWorkload>();
  private isListed = false;

  add(entry: Entry): void {
    if (entry.type === 'listed') {
      this.isListed = true;
      for (const workload of this.all) workload.reassess(entry.at);
    }
    if (entry.type === 'owner') {
      const workload = this.named(entry.name);
      if (workload.wanted === 0) workload.unwantedAt = entry.at;
      workload.wanted = entry.wanted;
      this.reassess(workload, entry.at);
    }
    if (entry.type === 'object' && entry.kind === 'Pod') this.see(entry as Seen<'Pod'>);
    if (entry.type === 'unfollowed') {
      const workload = this.byPod.get(entry.uid);
      this.byPod.delete(entry.uid);
      workload?.pods.delete(entry.uid);
      // The pod may be as ready as ever.
      if (workload) workload.wasFullyReady = false;
    }
  }

  get all(): WatchedWorkload[] {
    return [...this.byName.values()];
  }

  named(name: string): WatchedWorkload {
    const workload = this.byName.get(name) ?? new WatchedWorkload(name);
    this.byName.set(name, workload);
    return workload;
  }

  private see({ uid, at, name, namespace = '', deleting, gone, state }: Seen<'Pod'>): void {
    // A pod that is orphaned or adopted counts for the workload that it has now.
    const [former, workload] = [this.byPod.get(uid), this.named(state.owner ?? `Pod ${namespace}/${name}`)];
    const before = former?.pods.get(uid);
    former?.pods.delete(uid);
    const restarts = sum(state.containers, (container) => container.restarts);
    const isStopped =
      (deleting ?? gone ?? false) || (isTerminal(state.phase) && (state.reason ?? state.disruption) !== undefined);
    if (this.isListed && before) {
      workload.story.restarts += Math.max(0, restarts - before.restarts);
      if (isStopped && !state.mirror) workload.story.stops += 1;
    }
    if (isStopped || isTerminal(state.phase)) this.byPod.delete(uid);
    else {
      workload.pods.set(uid, { name: `${namespace}/${name}`, ready: state.ready, restarts, summary: state.summary });
      this.byPod.set(uid, workload);
    }
    if (former && former !== workload) this.reassess(former, at);
    this.reassess(workload, at, state.ready && !isStopped && !before?.ready);
  }

  private reassess(workload: WatchedWorkload, at: number, hasProgressed = false): void {
    if (this.isListed) workload.reassess(at, hasProgressed);
    // A CronJob makes a new workload each time that it runs.
    if (workload.pods.size === 0 && !workload.replacesPods && !workload.isTouched) this.byName.delete(workload.name);
  }
}
