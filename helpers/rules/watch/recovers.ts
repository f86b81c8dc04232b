import type { WatchedCluster } from '../../model/watch/cluster.js';
import type { WatchedWorkload } from '../../model/watch/workloads.js';
import { formatSeconds, overlapMs, seconds } from '../../support/duration.js';
import { type Ruling, brokenAt, held, notExercised, someOf } from '../ruling.js';

const followed = ['Pod', 'Deployment', 'StatefulSet', 'DaemonSet'];

/** Nothing for a workload that never lost a pod, or that has been taken away. */
export function recovers(cluster: WatchedCluster, workload: WatchedWorkload): Ruling | undefined {
  const { name, pods, wanted, ready, mostReady, waitingSince, lostReadyPod, story } = workload;
  if (waitingSince === undefined) {
    if (wanted === undefined && workload.replacesPods && story.stops > 0 && ready < mostReady)
      return notExercised(
        `${name} has ${ready} of the ${mostReady} pods that it had, and podlife cannot tell how many it asks for.`,
      );
    return workload.wasFullyReady && pods.size > 0 && (lostReadyPod || story.stops > 0) ? held() : undefined;
  }
  const state = `${name} has ${ready} of ${wanted ?? pods.size} pods ready`;
  const [blind] = cluster.surroundings.blindSince(cluster.now, followed);
  if (blind) return notExercised(`${state}, as far as podlife could see. ${blind.why}`);
  if (cluster.now <= recoveryDueAt(cluster, waitingSince))
    return notExercised(`${state}, and the watch ended before the recovery budget did.`);
  const unready = [...pods.values()].filter((pod) => !pod.ready).map((pod) => `${pod.name} is ${pod.summary}`);
  const cause = unready.length > 0 ? `${someOf(unready).join('; ')}.` : 'The others have not been made.';
  const message = `${state}, and has gained none for ${formatSeconds(cluster.now - waitingSince)}. ${cause}`;
  return brokenAt({ lane: name, from: waitingSince, to: cluster.now }, message);
}

/** The budget runs from the command's end, since that may hold a pod back. The API's absence counts twice, as in any wait. */
export function recoveryDueAt({ begin, command, surroundings, now }: WatchedCluster, waitingSince: number): number {
  const from = Math.max(waitingSince, command ? (command.to ?? now) : 0);
  const outages = surroundings.blindSince(from, []).filter(({ source }) => source === 'api');
  return from + seconds(begin.budgets?.recovery ?? 0) + 2 * overlapMs(outages, from, now);
}
