import type { KubeletEvent } from '../../history/entries.js';
import { bootSeenAfter, eventsOf, mayLackEvents, outOfOrderMs, rejectionOf, warningsAt } from '../../model/evidence.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { causeOfStop, endedDuringCommand, endedWithNodeOrSandbox } from '../../model/stop-cause.js';
import { touching } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { docs } from '../sources.js';
import { tolerances } from '../tolerances.js';

/** A kubelet that stops a pod for one of these was asked to, by its configuration or by the pod. */
const askedFor = ['Evicted', 'Preempting', 'DeadlineExceeded', 'Terminated', 'Shutdown', 'NodeShutdown'];
/** A daemon that has started does its harm within this. */
const aftermathMs = 60_000;

export default generalRule({
  name: 'no-unasked-stop',
  guarantee:
    "No container is signalled, restarted or rejected without a cause. A daemon's restart or upgrade is not one.",
  basis: 'I',
  source: docs('concepts/workloads/pods/disruptions/'),
  consequence: 'An app is interrupted, and no disruption budget is asked.',
  needs: ['lives', 'statuses'],
  isAlwaysExercised: true,
  heading: 'Containers were stopped although nobody had asked for it',
  judge: eachPod((pod) => (pod.hasSpec && !pod.seen[0]?.state.mirror ? judgePod(pod) : []), { wasSeen: true }),
});

function judgePod(pod: PodHistory): PodRuling[] {
  const rejection = pod.seen.some(({ state }) => state.rejected) ? rejectionOf(pod) : undefined;
  const hadRun = pod.seen.some(({ state }) => state.containers.some(({ is }) => is === 'running'));
  if (rejection && hadRun && rejection.reason !== 'NodeShutdown' && !mayHaveBeenDeleted(pod, rejection.at))
    return [rejected(pod, rejection.reason, rejection.at)];
  return pod.runs.flatMap((run) => {
    if (run.death === undefined) return outlivedRestart(pod, run) ? held() : [];
    if (run.death + run.precisionMs < (pod.seen[0]?.at ?? -Infinity)) return [];
    const rulings = run.source === 'witness' ? judgeWitness(pod, run) : judgeShown(pod, run, run.death);
    return rulings.map((ruling) => ({ ...ruling, life: run }));
  });
}

function outlivedRestart({ host, history }: PodHistory, { start, unheard }: Run): boolean {
  const restarts = host.outagesOf('kubelet-restart', 'runtime-restart');
  return !unheard && restarts.some(({ from, to }) => start < from && to + tolerances.termDelay.ms < history.now);
}

/** A delete at the end of a blind spot is not known at all. */
function mayHaveBeenDeleted(pod: PodHistory, time: number): boolean {
  const { stopAsked, history } = pod;
  return stopAsked ? stopAsked.earliest <= time + lagOfDelete(pod) : history.timeOf(history.now).earliest <= time;
}

function heldIfDeleted(pod: PodHistory, time: number): PodRuling[] {
  return pod.stopAsked && pod.stopAsked.at <= time + lagOfDelete(pod) ? [held()] : [];
}

/** The kubelet may hear of someone else's delete well before podlife does. */
function lagOfDelete(pod: PodHistory): number {
  const isOwn = pod.operations('delete', 'evict').some(({ sentAt }) => sentAt === pod.stopAsked?.earliest);
  return isOwn ? tolerances.clocks.ms : outOfOrderMs;
}

/** One that was killed without TERM is for `term-first`. */
function judgeWitness(pod: PodHistory, run: Run): PodRuling[] {
  const { term, spec, lane } = run;
  if (term === undefined || run.unheard) return [];
  if (mayHaveBeenDeleted(pod, term)) return heldIfDeleted(pod, term);
  if (causeOfStop(pod, run) !== undefined) return [held()];
  const wasPatched = pod.operations('patch').some(({ sentAt }) => sentAt < term);
  const mayHaveFailed = (spec.livenessProbe ?? spec.startupProbe ?? spec.postStart) !== undefined;
  // A sidecar is also stopped when an init container fails for good.
  if (wasPatched || mayHaveFailed || run.role === 'sidecar') return [];
  if (pod.unheard !== undefined || pod.seen.some(({ afterGap }) => afterGap) || endedDuringCommand(pod, run))
    return [notExercised(`podlife could not see why ${lane} got TERM.`)];
  return [unasked(pod, 'signalled', term, `${lane} got TERM`)];
}

/** A status does not say who ended a container. The kubelet's events do. */
function judgeShown(pod: PodHistory, run: Run, death: number): PodRuling[] {
  const isDuring = ({ at }: KubeletEvent): boolean =>
    run.start < at && pod.history.timeOf(at).earliest < death + outOfOrderMs;
  const kills = eventsOf(pod, 'Killing').filter((event) => event.container === run.container && isDuring(event));
  const [kill] = kills;
  if (kill?.why === 'definition changed') {
    if (eventsOf(pod, 'ImageChanged').length > 0) return [held()];
    const words = `The kubelet restarted ${run.lane}, saying that its definition changed, which it had not`;
    return [unasked(pod, 'definition-unchanged', kill.at, words)];
  }
  if (kill?.why === 'own reason') return [held()];
  if (mayHaveBeenDeleted(pod, kill?.at ?? death)) return heldIfDeleted(pod, kill?.at ?? death);
  if (run.reason === 'Unknown' || (kill && eventsOf(pod, 'SandboxChanged').some(isDuring)))
    return [lost(pod, run, death)];
  return kill ? stoppedWithItsPod(pod, run, kill.at) : [];
}

function stoppedWithItsPod(pod: PodHistory, run: Run, at: number): PodRuling[] {
  const warnings = warningsAt(pod, at);
  const reasons = [...warnings, ...pod.seen.map(({ state }) => state.reason ?? '')];
  if (reasons.some((reason) => askedFor.includes(reason)) || pod.seen.some(({ state }) => state.disruption))
    return [held()];
  if (warnings[0] !== undefined) return [rejected(pod, warnings[0], at)];
  if (endedWithNodeOrSandbox(pod, run)) return [held()];
  if (mayLackEvents(pod, at, at + outOfOrderMs))
    return [notExercised(`podlife could not see why ${run.lane} was stopped.`)];
  // With nothing to restart, the kubelet stops the whole pod for a probe, and does not say so.
  if (pod.spec.restartPolicy === 'Never' && (run.spec.livenessProbe ?? run.spec.startupProbe)) return [];
  // The end of other containers stops a sidecar or a debugger, and their restart rules can stop any.
  if (run.role !== 'app' || pod.spec.containers.some(({ overridesRestart }) => overridesRestart)) return [];
  return [unasked(pod, 'signalled', at, `The kubelet stopped ${run.lane}`)];
}

/** It went with its sandbox, or the runtime lost it. A node that is a container keeps its boot id through a reboot. */
function lost(pod: PodHistory, run: Run, death: number): PodRuling {
  const { host, sandboxLosses } = pod;
  const near = touching(host.outages, death - aftermathMs, death + aftermathMs);
  const bootedAt = bootSeenAfter(pod, death);
  const rebooted = near.some(({ kind }) => kind === 'boot') || (bootedAt ?? -Infinity) > run.start;
  if (rebooted || sandboxLosses.length > 0) return held();
  const mayHaveRebooted = bootedAt === undefined && near.some(({ operation }) => !operation);
  if (mayHaveRebooted || pod.history.timeOf(death + outOfOrderMs).blind)
    return notExercised(`${run.lane} was lost, and podlife cannot tell whether its node went down.`);
  return unasked(pod, 'lost', death, `${run.lane} was lost with its sandbox or by the runtime, and its node stayed up`);
}

function rejected(pod: PodHistory, reason: string, at: number): PodRuling {
  const words = `The kubelet rejected ${pod.lane}, which had been running, for ${reason}`;
  return unasked(pod, 'rejected', at, words);
}

function unasked(pod: PodHistory, way: string, at: number, words: string): PodRuling {
  return inWay(way, brokenAt({ lane: pod.lane, from: at }, `${words}.${whatCameBefore(pod, at)}`));
}

function whatCameBefore({ host }: PodHistory, at: number): string {
  const outages = touching(host.outages, at - aftermathMs, at + outOfOrderMs).filter(({ kind }) =>
    ['boot', 'kubelet-restart', 'runtime-restart'].includes(kind),
  );
  const last = outages.at(-1);
  if (!last) return '';
  if (outages.some(({ kind }) => kind === 'boot')) return ` Its node ${last.node} had just rebooted.`;
  const daemon = last.kind === 'runtime-restart' ? 'runtime' : 'kubelet';
  const [before, after] = [last.from, last.to].map((time) => host.versionsAt(time)?.[daemon]);
  return before === after
    ? ` The ${daemon} of ${last.node} had just restarted.`
    : ` The ${daemon} of ${last.node} had just been upgraded, from ${before ?? ''} to ${after ?? ''}.`;
}
