/** Whether Services kept a ready endpoint, and what the requests of a probe met when they were dropped. */
import { greatest, rollups } from 'd3-array';
import { nodeMonitorGraceMs } from '../../model/node.js';
import type { WatchedCluster } from '../../model/watch/cluster.js';
import type { Burst } from '../../model/watch/probes.js';
import type { EndpointStop, Gap } from '../../model/watch/services.js';
import type { WatchedWorkload } from '../../model/watch/workloads.js';
import { formatSeconds, seconds, touching } from '../../support/duration.js';
import { type Ruling, brokenAt, notExercised, someOf } from '../ruling.js';
import { tolerances } from '../tolerances.js';

/** A cloud's balancer can go on sending to a pod for minutes after its delete. */
export const stillSentToMs = 300_000;
/** A drop that its pod's stop explains begins within this of that pod's TERM. */
const stopExplainsMs = 60_000;
/** Over the latest drop that was seen, since requests only sample the time. */
const margin = { share: 1.25, seconds: 1 };

/** Nothing for a Service that never had several endpoints. */
export function gapRuling(
  { now }: WatchedCluster,
  { service, from, to, had, pods, workloads }: Gap,
): Ruling | undefined {
  if (had < 2) return undefined;
  if (to === undefined && workloads.every(({ wanted }) => wanted === undefined))
    return notExercised(`Service ${service} has no ready endpoint, and podlife cannot tell whether it is meant to.`);
  const length = `${formatSeconds((to ?? now) - from)}${to === undefined ? ', and still had none at the end' : ''}`;
  return brokenAt(
    { lane: service, from, to },
    `Service ${service} had ${had} ready endpoints, and then none for ${length}. The last to leave: ${someOf(pods).join(', ')}.`,
  );
}

/** `workload` is the one whose pods' stops the drops met. */
export function dropRuling(cluster: WatchedCluster, { url, drops }: Burst): Ruling & { workload?: WatchedWorkload } {
  const [from, to] = [drops[0]?.at ?? NaN, drops.at(-1)?.at ?? NaN];
  const reasons = rollups(
    drops,
    (alike) => alike.length,
    ({ why }) => why,
  ).map(([why, count]) => `${count} ${why}`);
  const seen = `${url} dropped ${drops.length === 1 ? '1 request' : `${drops.length} requests`} in ${formatSeconds(to - from)} (${reasons.join(', ')}).`;
  const frozen = cluster.surroundings.blindSince(from, []).filter(({ source }) => source === 'podlife');
  const wasAnswered = (why: string): boolean => why === 'refused' || why.startsWith('HTTP');
  if (drops.every(({ at, why }) => !wasAnswered(why) && touching(frozen, at, at + seconds(10)).length > 0))
    return notExercised(`${seen} podlife itself was not running for some of that time.`);
  const { cause, workload } = whatDropsMet(cluster, drops, from, to);
  return { ...brokenAt({ lane: url, from, to }, `${seen} ${cause}`), workload };
}

function whatDropsMet(
  cluster: WatchedCluster,
  drops: Burst['drops'],
  from: number,
  to: number,
): { cause: string; workload?: WatchedWorkload } {
  const slackMs = tolerances.clocks.ms;
  const [gap] = cluster.services.gaps.filter(
    (each) => Math.abs(each.from - from) < stopExplainsMs && each.from <= to + slackMs && (each.to ?? Infinity) >= from,
  );
  if (gap) return { cause: `Service ${gap.service} had no ready endpoint.`, workload: gap.workloads[0] };

  const termOf = ({ at, delayMs }: EndpointStop): number => at + delayMs;
  const stoppedBy = (time: number, stops: EndpointStop[]): EndpointStop | undefined =>
    greatest(
      stops.filter((stop) => termOf(stop) <= time + slackMs),
      termOf,
    );
  const first = stoppedBy(from, cluster.services.stops);
  if (first && from - termOf(first) < stopExplainsMs) {
    const own = cluster.services.stops.filter(({ workload }) => workload === first.workload);
    const delays = drops.map(({ at }) => {
      const stop = stoppedBy(at, own) ?? first;
      return { stop, ms: Math.max(0, at - stop.at) };
    });
    const { stop, ms } = greatest(delays, (delay) => delay.ms) ?? { stop: first, ms: 0 };
    const advised = Math.ceil((ms / 1000) * margin.share) + margin.seconds;
    return {
      cause: `Requests still came ${formatSeconds(ms)} after the delete of ${stop.pod}. If that pod served them, give ${stop.workload.name} a preStop sleep of ${advised} s, inside its terminationGracePeriodSeconds.`,
      workload: stop.workload,
    };
  }

  const down = cluster.nodes.filter(({ outages }) =>
    outages.some(
      (each) => each.from - nodeMonitorGraceMs <= to && each.to >= from && each.from > cluster.begin.at + slackMs,
    ),
  );
  if (down.length > 0) return { cause: `They met an outage of ${down.map(({ name }) => name).join(', ')}.` };
  return { cause: 'No stop of a watched pod and no outage of a node came near them.' };
}
