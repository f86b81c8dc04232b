/** A stand-in volume ties its pods to one node. What follows from that alone is not the application's fault. */
import type { StandIn } from '../../history/application.js';
import type { Seen } from '../../history/entries.js';
import type { PodStatus } from '../../history/states.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { isNamed, skipUnless } from '../../support/premise.js';

/** The longest that the scheduler waits before it tries a pod again on a node that has changed, and some to spare. */
const schedulerBackOffMs = 15_000;

function standInsOf(workload: WorkloadHistory, { name }: Seen<'Pod'>): StandIn[] {
  const claims = workload.specOf(name)?.claims ?? [];
  const { standIns = [] } = workload.history.all('application')[0] ?? {};
  return standIns.filter(({ claim }) => claims.includes(claim));
}

export function isTied(workload: WorkloadHistory, pod: Seen<'Pod'>): boolean {
  return standInsOf(workload, pod).length > 0;
}

/**
 * For a failure caused by where these pods run, or by their having no node. Skips the check if real storage could have
 * let one of them run elsewhere. `holding` are the pods that have their volumes in use.
 */
export function needsFreedomToMove(workload: WorkloadHistory, pods: Seen<'Pod'>[], holding: Seen<'Pod'>[]): void {
  for (const pod of pods) {
    const held = holding.filter(({ uid }) => uid !== pod.uid).flatMap((other) => standInsOf(workload, other));
    const own = standInsOf(workload, pod);
    // Any storage keeps the pods that share a ReadWriteOnce claim on one node.
    if (own.some((standIn) => !standIn.isForManyNodes && held.includes(standIn))) continue;
    skipUnless(
      !own[0],
      `Needs storage that can follow a pod to another node. podlife gave the claim ${own[0]?.claim ?? ''} a local volume, which ties ${workload.title} to one. Use a cluster that has such storage, with --context.`,
    );
  }
}

/** For a wait that ran out at this time, if a pod then had no node. */
export function needsFreedomToSchedule(workload: WorkloadHistory, time: number): void {
  const pods = workload.podsAt(time);
  const [waiting, placed] = [pods.filter(({ state }) => !state.node), pods.filter(({ state }) => state.node)];
  needsFreedomToMove(workload, waiting, placed);
  skipUnless(
    !(workload.outline.isBoundToZones && waiting.some(({ state }) => state.summary.includes('topology spread'))),
    `Needs several nodes in a zone. Each of podlife's has one, so a pod of ${workload.title} had nowhere to go. Give --kind-config with more workers and their zones, or use --context.`,
  );
}

/** Whether the scheduler has given up on a pod for a reason that is podlife's own. Waiting longer would not help. */
export function isStuckOnStandIn(workload: WorkloadHistory, since: number): boolean {
  const { now } = workload.history;
  const isStuck = ({ at, state }: Seen<'Pod'>): boolean =>
    isUnschedulable(state) && now - Math.max(at, since) > schedulerBackOffMs;
  if (!workload.podsAt(now).some(isStuck)) return false;
  try {
    needsFreedomToSchedule(workload, now);
    return false;
  } catch (error) {
    return isNamed(error, 'Skipped');
  }
}

export function isUnschedulable({ node, summary }: PodStatus): boolean {
  return !node && summary.includes('nodes are available');
}

/** Skips the check if an operator gave one of its pods a claim whose volume keeps nothing. */
export function needsLastingStorage(workload: WorkloadHistory): void {
  const { unkeptClaims = [] } = workload.history.all('application')[0] ?? {};
  const claim = workload.states
    .flatMap(({ name }) => workload.specOf(name)?.claims ?? [])
    .find((each) => unkeptClaims.includes(each));
  skipUnless(
    claim === undefined,
    `Needs storage that lasts. Its operator made the claim ${claim ?? ''} with the default class of podlife's private engine, which keeps nothing over a reboot or a move. Use Docker or Podman, or install a class with --setup.`,
  );
}
