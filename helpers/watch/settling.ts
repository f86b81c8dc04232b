/** What a watch still waits for, once its command has ended. */
import type { WatchedCluster } from '../model/watch/cluster.js';
import { recoveryDueAt } from '../rules/watch/recovers.js';

/** A controller takes a moment to begin its next step, and a balancer to drop its next request. */
export const quietMs = 5000;

/** In words. What is past its budget has had its ruling, and is not waited for. */
export function unsettled(cluster: WatchedCluster, now: number): string[] {
  const { surroundings, pods, workloads, probes } = cluster;
  const hasGoneDown = (node: string): boolean => {
    const states = surroundings.statesOf(node);
    return states.some(({ ready }) => ready === 'True') && states.at(-1)?.ready !== 'True' && !states.at(-1)?.gone;
  };
  return [
    ...(surroundings.blindSince(now, ['Pod', 'Node']).length > 0 ? ['the API to answer'] : []),
    ...surroundings.nodeNames.filter(hasGoneDown).map((node) => `node ${node} to be Ready`),
    ...pods.stopping(now).map(({ name }) => `pod ${name} to go`),
    ...workloads.all
      .filter(({ waitingSince }) => waitingSince !== undefined && now <= recoveryDueAt(cluster, waitingSince))
      .map(({ name }) => `${name} to be ready`),
    ...(now - (probes.latestDropAt ?? -Infinity) < quietMs ? ['a probe to be served'] : []),
  ];
}
