import { group } from 'd3-array';
import type { Seen } from '../../history/entries.js';
import { eventsOf, mayLackEvents, outOfOrderMs, stateAt, warningsAt } from '../../model/evidence.js';
import type { PodHistory } from '../../model/pod.js';
import { type Time, soonest, touching } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { clearedInTime, rulingIfDue } from '../remains.js';
import { notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { tolerances } from '../tolerances.js';
import { type Question, latestOf, timeFrom, waited } from '../waits.js';

export default generalRule({
  name: 'traffic-follows',
  guarantee:
    'A pod that is stopping, for whatever cause, leaves the ready endpoints, and once it has gone no rule or flow leads to its address.',
  source: podLifecycle('pod-termination-flow'),
  consequence: 'Requests go to a pod that no longer answers them.',
  needs: [],
  heading: 'Traffic was still sent to pods that had stopped',
  judge: eachPod((pod) => [...leavesOnDelete(pod), ...leavesOnKubeletStop(pod), ...nothingLeadsTo(pod)], {
    wasSeen: true,
  }),
  caveats(histories) {
    if (!histories.some(({ begin }) => begin.nodeAccess)) return ['Rules and flows, which only node access can see.'];
    return [
      ...new Set(
        histories.flatMap((history) => history.snapshots('traffic-to-pod')).flatMap(({ shows }) => shows.unread ?? []),
      ),
    ];
  },
});

/** Each Service or slice that had it as a ready endpoint at this time, and when that ended. */
function servingAt(pod: PodHistory, time: number): { name: string; leftAt?: number }[] {
  const serves = ({ gone, state }: Seen<'EndpointSlice'>): boolean =>
    !gone && state.endpoints.some((each) => each.pod === pod.name && each.ready && !each.terminating);
  return [...group(pod.history.seen('EndpointSlice'), ({ name }) => name)].flatMap(([name, states]) => {
    const then = states.findLast(({ at }) => at <= time);
    if (!then || !serves(then)) return [];
    return { name, leftAt: states.find((seen) => seen.at > time && !serves(seen))?.at };
  });
}

function ruleOn(pod: PodHistory, question: Omit<Question, 'lane'>, endedAt: number | undefined): PodRuling[] {
  const { history, lane } = pod;
  const seen = { ...history.timeOf(endedAt ?? history.now), at: endedAt, lastSeen: 'a ready endpoint' };
  return rulingIfDue(pod, waited(history, { ...question, lane }, seen));
}

/** Only a controller has to act, and in an upgrade it may be away while the API answers. */
function leavesOnDelete(pod: PodHistory): PodRuling[] {
  const { stopAsked: from, history, lane } = pod;
  if (!from) return [];
  const limitMs = history.budgetMs('removal');
  return servingAt(pod, from.earliest - tolerances.clocks.ms).flatMap(({ name, leftAt }) => {
    const what = `${lane} to leave the ready endpoints of ${name}, after its delete`;
    const rulings = ruleOn(pod, { what, measure: 'delete to unready', from, limitMs }, leftAt);
    return rulings.map((ruling) => inWay('ready-after-delete', ruling));
  });
}

/** Nobody but the kubelet knows of such a stop, so it has done its part once the pod reads as not ready. */
function leavesOnKubeletStop(pod: PodHistory): PodRuling[] {
  const { history, seen, lane, stopAsked } = pod;
  const stop = eventsOf(pod, 'Killing').find(({ why }) => why === 'pod stops');
  if (!stop || (stopAsked?.earliest ?? Infinity) < stop.at + tolerances.clocks.ms) return [];
  const [served] = servingAt(pod, stop.at);
  if (!served || !stateAt(pod, stop.at)?.state.ready) return [];
  if (mayLackEvents(pod, stop.at, stop.at)) return [notExercised(`podlife could not see when ${lane} began to stop.`)];
  if (wasKeptFromTelling(pod, stop.at)) return [];
  const toldAt = seen.find(({ at, state, deleting, gone }) => at > stop.at && (deleting ?? gone ?? !state.ready))?.at;
  const question = {
    what: `${lane} to leave the ready endpoints of ${served.name}, after the kubelet began to stop it${whyStopped(pod, stop.at)}`,
    measure: 'stop to unready',
    from: history.timeOf(stop.at),
    limitMs: tolerances.unready.ms,
  };
  return ruleOn(pod, question, soonest(toldAt, served.leftAt)).map((ruling) => inWay('ready-while-stopping', ruling));
}

/** Whether podlife got in the kubelet's way. A shutdown that began the stop does not. */
function wasKeptFromTelling({ host }: PodHistory, stopAt: number): boolean {
  return host.outages.some(({ kind, operation, from, to }) => {
    if (!operation || from > stopAt + tolerances.unready.ms) return false;
    if (kind === 'boot' || kind === 'shutdown') return from > stopAt;
    return stopAt < to + (kind === 'cut-off' ? tolerances.prompt.ms : 0);
  });
}

function whyStopped(pod: PodHistory, at: number): string {
  if (warningsAt(pod, at).includes('Evicted')) return ' for an eviction';
  return touching(pod.host.possibleShutdowns, at, at + outOfOrderMs).length > 0 ? " in its node's shutdown" : '';
}

export function nothingLeadsTo(pod: PodHistory): PodRuling[] {
  const { gone, history, lane, stopAsked } = pod;
  if (!gone || !stopAsked) return [];
  const left = servingAt(pod, stopAsked.earliest).map(({ leftAt = history.now }): Time => timeFrom(leftAt));
  // A pod that is deleted by force runs on, and keeps its host ports.
  const runsOn = pod.hasSpec && pod.seen.at(-1)?.state.containers.some(({ is }) => is === 'running');
  const stopped = runsOn ? [timeFrom(stopAsked.at + pod.longestPeriodMs)] : [];
  const question = {
    what: `the nodes to stop sending traffic to ${lane}, which had gone`,
    measure: 'gone to no traffic',
    from: latestOf(gone, ...left, ...stopped),
    limitMs: tolerances.prompt.ms,
  };
  const last = history.snapshots('traffic-to-pod', pod.uid).findLast(({ shows }) => shows.leads.length > 0);
  return clearedInTime(pod, 'traffic-to-pod', question, ({ address, leads }) => {
    const words = leads.map(
      ({ kind, node }) => `${kind === 'flow' ? 'a UDP flow in conntrack' : 'a NAT rule'} on ${node}`,
    );
    return leads.length > 0 ? `${words.join(', ')} led to ${address}` : undefined;
  }).map((ruling) => inWay(`${last?.shows.leads[0]?.kind ?? 'nothing'}-left`, ruling));
}
