/** Waits about Deployments and DaemonSets. A name is the full one. */
import { sum } from 'd3-array';
import type { Seen, WorkloadSeen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Member, PodStatus } from '../history/states.js';
import type { Life } from '../model/life.js';
import { modelOf } from '../model/model.js';
import type { PodHistory } from '../model/pod.js';
import { touching } from '../support/duration.js';
import { premise } from '../support/premise.js';
import { listed } from './ruling.js';
import { type Problem, type Sighting, type Waited, seenInApi, seenInLog, waited } from './waits.js';

export interface Booted {
  node: string;
  askedAt: number;
  upAt: number;
}

export interface Recovery {
  healthy: Waited;
  workloads: number;
  /** Not healthy before the disruption, and so not judged. */
  excused: string[];
}

/** A container that crashes soon after starting is Ready for a moment. The kubelet's first back-off is this long. */
const steadyMs = 10_000;

export function podsOf(history: History, workload: string): PodHistory[] {
  history.require('which workload a pod belongs to');
  return modelOf(history).apiPods.filter(({ owner }) => owner === workload);
}

/** Every life that was heard of its witnesses, oldest first. */
export function livesOfWorkload(history: History, workload: string): Life[] {
  return podsOf(history, workload)
    .flatMap(({ heard }) => heard)
    .sort((a, b) => a.start - b.start);
}

export function replicasOf(history: History, workload: string): number {
  return history.operations('create').find(({ name, asked }) => name === workload && asked)?.replicas ?? 1;
}

/** Until the new pods are ready and the old are gone. */
export function rollsOut(history: History, workload: string): Waited {
  const rollOut = history.done('roll-out').findLast(({ name }) => name === workload);
  const lane = history.short(workload);
  premise(rollOut, `${lane} was never updated.`);
  const states = statesOf(history, workload);
  const old = new Set(states.filter(({ at }) => at < rollOut.earliest).map(({ name }) => name));
  const periodMs = Math.max(0, ...podsOf(history, workload).flatMap((pod) => (old.has(pod.name) ? pod.periodMs : [])));
  const limitMs = history.budgetMs('start') + periodMs + history.budgetMs('removal');
  const question = { what: `the rolling update of ${lane} to finish`, measure: 'rolling update', lane, limitMs };
  const pods = new Map<string, Seen<'Pod'>>();
  return seenInApi(history, { ...question, from: rollOut }, states, (seen) => {
    pods.set(seen.name, seen);
    const present = [...pods.values()].filter(({ gone }) => !gone);
    const left = present.find(({ name }) => old.has(name));
    const fresh = present.filter(({ name }) => !old.has(name));
    return unready(fresh, replicasOf(history, workload)) ?? (left && `the old pod ${left.name} is still there`);
  });
}

/** Until its containers have started since the reboot and its pods are ready. */
export function readyAgain(history: History, workload: string, { askedAt, upAt }: Booted): Waited {
  const lane = history.short(workload);
  const question = { what: `${lane} to be ready again`, measure: 'time to recover', lane, from: upAt };
  const pods = new Map<string, Seen<'Pod'>>();
  return seenInApi(
    history,
    { ...question, limitMs: history.budgetMs('recovery') },
    statesOf(history, workload),
    (seen) => {
      pods.set(seen.name, seen);
      const fresh = [...pods.values()].filter(({ state }) => startedSince(state, askedAt));
      return unready(fresh, replicasOf(history, workload));
    },
  );
}

/** Until its witness runs again. What the kubelet restarted while the node was going down did not outlive the boot. */
export function runsAgain(
  history: History,
  workload: string,
  { askedAt, upAt }: Omit<Booted, 'node'>,
): Waited & { life?: Life } {
  const lane = history.short(workload);
  const life = livesOfWorkload(history, workload).find(
    ({ container, start, lastSeen }) => container === 'main' && start > askedAt && lastSeen > upAt,
  );
  const limitMs = history.budgetMs('recovery');
  const question = { what: `${lane} to run again`, measure: 'boot to start', lane, from: upAt, limitMs };
  const lastSeen = statesOf(history, workload).at(-1)?.state.summary ?? 'no pod';
  return { ...seenInLog(history, question, life?.start, lastSeen), life };
}

/** Until every workload that was healthy when first seen has its ready count back, and keeps it with no restart. */
export function workloadsRecover(history: History, from: number, reboots: Booted[] = []): Recovery {
  history.require('the states of workloads');
  const changes = history.all('workload');
  const before = changes.filter(({ name }, index) => changes.findIndex((other) => other.name === name) === index);
  const healthy = before.filter(({ members }) => members.every(({ ready }) => ready));
  const question = {
    what: 'every workload that was healthy to be so again, and stay so',
    measure: 'time to recover',
    lane: `node/${reboots.at(-1)?.node ?? history.begin.node ?? ''}`,
    from,
    limitMs: history.budgetMs('recovery'),
  };
  return {
    healthy: waited(history, question, findSteady(history, { healthy, changes }, from, reboots)),
    workloads: healthy.length,
    excused: before.filter((workload) => !healthy.includes(workload)).map(({ name }) => name),
  };
}

/** Time that podlife could not see does not count as steady, and may have hidden a recovery. */
export function findSteady(
  history: History,
  { healthy, changes: all }: Record<'healthy' | 'changes', WorkloadSeen[]>,
  from: number,
  reboots: Booted[],
): Sighting {
  const wanted = new Map(healthy.map(({ name, members }) => [name, members.length]));
  const members = new Map(healthy.map((workload) => [workload.name, workload.members]));
  const spots = touching(history.blindSpots('podlife', 'api', 'watch'), from, history.now).sort(
    (a, b) => a.from - b.from,
  );
  const changes = all.filter(({ name }) => wanted.has(name));
  let hidden = spots.find((spot) => spot.to - spot.from >= steadyMs);
  let steady: { since: number; restarts: number } | undefined;
  let lastSeen = 'containers keep restarting';

  for (const [index, { at, name, replicas = Infinity, ...change }] of changes.entries()) {
    members.set(name, change.members);
    wanted.set(name, Math.min(wanted.get(name) ?? 0, replicas));
    const problems = [...wanted].flatMap(
      ([each, count]) => shortfall(each, members.get(each) ?? [], count, reboots) ?? [],
    );
    const restarts = sum([...members.values()].flat(), (member) => member.restarts);
    if (problems.length > 0) {
      steady = undefined;
      lastSeen = listed(problems);
    } else if (steady?.restarts !== restarts) {
      if (steady) lastSeen = 'containers keep restarting';
      steady = { since: Math.max(at, from), restarts };
    }
    if (!steady) continue;

    const until = changes[index + 1]?.at ?? history.now;
    let since = steady.since;
    for (const spot of spots) {
      if (spot.to < since || spot.from >= Math.min(since + steadyMs, until)) continue;
      since = spot.to;
      hidden = hidden && hidden.from < spot.from ? hidden : spot;
    }
    if (since + steadyMs <= until) return { at: since, ...soonest(since) };
  }
  const { earliest, blind } = history.timeOf(steady?.since ?? history.now);
  return { blind, ...soonest(earliest), lastSeen };

  function soonest(time: number): Sighting {
    return hidden && hidden.from <= time ? { earliest: hidden.from - steadyMs, blind: hidden.why } : { earliest: time };
  }
}

export function shortfall(workload: string, members: Member[], wanted: number, reboots: Booted[]): Problem {
  const isStale = ({ node, startedAt = -Infinity }: Member): boolean =>
    reboots.some((reboot) => reboot.node === node && startedAt <= reboot.askedAt);
  const behind = members.filter((member) => !member.ready || isStale(member));
  const ready = members.length - behind.length;
  const why = behind[0]?.ready ? 'its status is from before the reboot' : (behind[0]?.summary ?? 'no such pod');
  return ready < wanted ? `${workload} has ${ready} of ${wanted} ready: ${why}` : undefined;
}

function statesOf(history: History, workload: string): Seen<'Pod'>[] {
  return history.seen('Pod').filter(({ state }) => state.owner === workload);
}

export function unready(pods: Seen<'Pod'>[], replicas: number): Problem {
  const live = pods.filter(({ deleting, gone }) => !deleting && !gone);
  const ready = live.filter(({ state }) => state.ready).length;
  const why = live.find(({ state }) => !state.ready)?.state.summary ?? 'no such pod';
  return ready < replicas ? `${ready} of ${replicas} pods ready; ${why}` : undefined;
}

/** After a reboot the API goes on showing the old containers as running. */
function startedSince({ containers }: PodStatus, at: number): boolean {
  return containers.every(({ init, is, startedAt = -Infinity }) => init ?? (is === 'running' && startedAt > at));
}
