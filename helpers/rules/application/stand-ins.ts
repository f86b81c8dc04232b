/** A stand-in volume ties its pods to one node. What follows from that alone is not the application's fault. */
import type { StandIn } from '../../history/application.js';
import type { Seen } from '../../history/entries.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { skipUnless } from '../../support/premise.js';

function standInsOf(workload: WorkloadHistory, { name }: Seen<'Pod'>): StandIn[] {
  const claims = workload.specOf(name)?.claims ?? [];
  const { standIns = [] } = workload.history.all('application')[0] ?? {};
  return standIns.filter(({ claim }) => claims.includes(claim));
}

/**
 * For a failure that comes of where these pods are, or that they have no node. Skips the check if the user's own
 * storage could have let one of them run elsewhere, beside the pods that are `holding` their volumes.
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
}
