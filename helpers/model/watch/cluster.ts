/** All that a watch knows of its cluster so far. It is given the record a line at a time, live or from its file. */
import type { Entry } from '../../history/entries.js';
import type { Beginning } from '../../history/record.js';
import type { NodeStory, WatchStory } from '../../history/watch.js';
import { overlapMs } from '../../support/duration.js';
import { PodTrails } from './pod-trails.js';
import { Probes } from './probes.js';
import { Services } from './services.js';
import { Surroundings } from './surroundings.js';
import { Workloads } from './workloads.js';

export class WatchedCluster {
  readonly surroundings = new Surroundings();
  readonly workloads = new Workloads();
  readonly probes = new Probes();
  readonly pods: PodTrails;
  readonly services: Services;
  /** The latest time that the record speaks for. */
  now: number;
  command?: { program: string; from: number; to?: number; failure?: string };

  constructor(readonly begin: Beginning) {
    this.now = begin.at;
    this.pods = new PodTrails(begin, this.surroundings);
    this.services = new Services(this.pods, this.workloads);
  }

  add(entry: Entry): void {
    if ('at' in entry) this.now = Math.max(this.now, entry.at);
    if (entry.type === 'command') this.command = { program: entry.program, from: entry.at };
    if (entry.type === 'command-ended' && this.command)
      this.command = { ...this.command, to: entry.at, failure: entry.failure };
    for (const part of [this.surroundings, this.pods, this.workloads, this.services, this.probes]) part.add(entry);
  }

  get nodes(): NodeStory[] {
    return this.surroundings.nodeNames.map((name) => this.surroundings.storyOf(name, this.now));
  }

  /** What is wrong at this moment, in words. */
  get troubles(): string[] {
    const { surroundings, workloads, pods } = this;
    return [
      ...surroundings.nodeNames
        .filter((name) => surroundings.statesOf(name).at(-1)?.ready !== 'True')
        .map((name) => `node ${name} is not Ready`),
      ...workloads.all
        .filter((workload) => !workload.isFullyReady && workload.pods.size > 0 && !workload.name.startsWith('Job '))
        .map(({ name, ready, wanted, pods: own }) => `${name} has ${ready} of ${wanted ?? own.size} pods ready`),
      ...pods.all.filter(({ states }) => states.at(-1)?.deleting).map(({ name }) => `pod ${name} is being deleted`),
    ];
  }

  get story(): WatchStory {
    const { begin, now, command, services } = this;
    const { gaps } = services;
    const workloads = this.workloads.all.flatMap((workload) => {
      const own = gaps.filter((gap) => gap.workloads.includes(workload)).map(({ from, to = now }) => ({ from, to }));
      const unservedMs = overlapMs(own, begin.at, now);
      return workload.isTouched || unservedMs > 0 ? { ...workload.story, unservedMs } : [];
    });
    return {
      from: begin.at,
      to: now,
      command: command && { ...command, to: command.to ?? now },
      pods: this.pods.count,
      nodes: this.nodes.filter(({ name }) =>
        this.surroundings.statesOf(name).some(({ isNew }, index) => isNew ?? index > 0),
      ),
      workloads: workloads.sort((a, b) => a.name.localeCompare(b.name)),
      probes: this.probes.totals,
    };
  }
}
