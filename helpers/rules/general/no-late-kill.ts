import { max } from 'd3-array';
import { stopBegan } from '../../model/life.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { wasEvictedByKubelet } from '../../model/stop-cause.js';
import { seconds, soonest } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { interruptionsOf } from '../interruptions.js';
import { lived } from '../life.js';
import { podLifecycle } from '../sources.js';
import { stopRequestOf, livedOnePeriodAfter, sleepMs, withoutOverloads } from '../stopping.js';
import { minimumGraceMs, tolerances } from '../tolerances.js';

export default generalRule({
  name: 'no-late-kill',
  guarantee:
    "A process is killed when its grace period ends: the pod's, a probe's, or the shorter one of a later delete.",
  source: podLifecycle('pod-termination-flow'),
  consequence: 'A process runs on when its replacement, its node or its operator counts on its having gone.',
  needs: ['lives', 'statuses'],
  heading: 'Containers outlived their grace periods',
  judge: eachPod((pod) =>
    pod.runs.flatMap((run) => killedInTime(pod, run).map((ruling) => ({ ...ruling, life: run }))),
  ),
});

function killedInTime(pod: PodHistory, run: Run): PodRuling[] {
  const [asked, begun] = [stopRequestOf(run), stopBegan(run)];
  const from = soonest(asked?.at, begun);
  if (from === undefined) return [];
  const lastInterruption = max(interruptionsOf(pod, from, run.lastSeen), ({ to }) => to);
  if (lastInterruption !== undefined) {
    // The period may begin again, and nothing is promised of how soon.
    const since = { at: Math.max(from, lastInterruption), name: "kubelet's return" };
    const atMost = pod.history.budgetMs('removal') + pod.longestPeriodMs;
    return [inWay('after-interruption', lived(run, since, { atMost }))];
  }
  if (begun !== undefined) return [ownPeriod(pod, run, begun), ...shorterPeriods(pod, run, begun)];
  // With no witness to say when the stop began, it is timed from the delete. A postStart hook can put it off unseen.
  if (!asked || run.source === 'witness' || pod.spec.containers.some(({ postStart }) => postStart)) return [];
  const atMost = tolerances.termDelay.ms + pod.longestPeriodMs + minimumGraceMs + run.precisionMs;
  return [inWay('late', lived(run, asked, { atMost }))];
}

/** The pod's period or, where only a probe can have begun the stop, the probe's. */
function ownPeriod(pod: PodHistory, run: Run, begun: number): PodRuling {
  const { spec, term = Infinity, stopAskedEarliest = Infinity } = run;
  const probeSeconds = (spec.livenessProbe ?? spec.startupProbe)?.graceSeconds;
  const byProbe =
    probeSeconds !== undefined &&
    run.role === 'app' &&
    begun < stopAskedEarliest &&
    pod.spec.deadlineSeconds === undefined &&
    pod.sandboxLosses.length === 0 &&
    pod.changesOf(run.container).length === 0 &&
    !wasEvictedByKubelet(pod, run);
  const periodMs = byProbe ? seconds(probeSeconds) : Math.max(pod.longestPeriodMs, seconds(probeSeconds ?? 0));
  const since = { at: begun, name: begun === term ? 'TERM' : "hook's start" };
  const ranPodsPeriod = livedOnePeriodAfter(pod, run, begun - sleepMs(run));
  const ranToTimer = ranPodsPeriod || livedOnePeriodAfter(pod, run, term);
  const ruling = lived(ranToTimer ? withoutOverloads(run) : run, since, { atMost: periodMs + minimumGraceMs });
  if (!byProbe) return inWay('late', ruling);
  return inWay(ranPodsPeriod ? `probe-period-under-${pod.spec.restartPolicy.toLowerCase()}` : 'probe-period', ruling);
}

/** Each delete that asked for less than the pod's period. */
function shorterPeriods(pod: PodHistory, run: Run, begun: number): PodRuling[] {
  return pod.operations('delete').flatMap(({ outcome, graceSeconds, sentAt, answeredAt = sentAt }, index) => {
    // A clean-up hurries every pod that is left, and does not wait to see how long that takes.
    if (outcome !== 'done' || graceSeconds === undefined || sentAt >= (pod.history.end?.at ?? Infinity)) return [];
    if (seconds(graceSeconds) >= pod.periodMs || answeredAt >= run.lastSeen) return [];
    const since = { at: Math.max(answeredAt, begun), earliest: Math.max(sentAt, begun), name: 'shorter delete' };
    const atMost = tolerances.termDelay.ms + seconds(graceSeconds) + minimumGraceMs;
    const ranToTimer = livedOnePeriodAfter(pod, run, begun - sleepMs(run));
    return inWay(
      index === 0 && graceSeconds > 0 ? 'first-delete' : 'shorter-period',
      lived(ranToTimer ? withoutOverloads(run) : run, since, { atMost }),
    );
  });
}
