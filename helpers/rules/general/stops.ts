/** General rules about how containers are stopped: the hook, then TERM, then KILL at the end of the period. */
import { max } from 'd3-array';
import { marksOf, stopBegan, timeOf } from '../../model/life.js';
import type { PodHistory } from '../../model/pod.js';
import { formatSeconds, overlapMs, seconds, soonest } from '../../support/duration.js';
import {
  afterRestart,
  askedAsKubeletBegan,
  endedByForce,
  interruptionsOf,
  sandboxLosses,
  startWasCancelled,
} from '../interruptions.js';
import { type Moment, lived, receivedTerm, receivedTermAfter } from '../life.js';
import { type Ruling, brokenAt, held, notExercised, showing } from '../ruling.js';
import { minimumGraceMs, tolerances } from '../tolerances.js';
import { type Run, ofEachPod } from './pod-rule.js';
import { periodInForce } from './processes.js';
import { appsAreDone } from './restarts.js';

/** A first process hears no TERM until it has set its trap. */
const trapSetMs = 2000;
/** With less, the kubelet may give up on a hook before its process has started. */
const timeForHookMs = 5000;

/** A container that is to stop soon gets its hook, and then TERM. None is killed without. */
export const termFirst = ofEachPod('Containers did not get their hook and TERM as promised', (pod, runs) =>
  runs.flatMap((run) => [...begunPromptly(pod, run, runs), ...hookBeforeTerm(pod, run), ...termBeforeKill(pod, run)]),
);

/** A container is killed when its period ends. */
export const noLateKill = ofEachPod('Containers outlived their periods', (pod, runs) =>
  runs.flatMap((run) => killedInTime(pod, run, runs)),
);

/** A sidecar gets TERM once the app containers and the later sidecars have exited, and not before. */
export const sidecarOrder = ofEachPod('Sidecars were not stopped in their turn', (pod, runs) =>
  runs.flatMap((run) => (run.role === 'sidecar' ? stoppedInTurn(pod, run, runs) : [])),
);

/** From its pod's delete or, if the kubelet was already starting it, from its start. Nothing if it had ended by then. */
function askedOf({
  start,
  lastSeen,
  stopAsked,
  stopAskedEarliest = start,
}: Run): (Moment & { at: number }) | undefined {
  if (stopAsked === undefined || lastSeen <= stopAsked) return undefined;
  const name = start > stopAsked ? 'start' : 'delete';
  return { at: Math.max(stopAsked, start), earliest: Math.max(stopAskedEarliest, start), name };
}

function isInterrupted(pod: PodHistory, from: number, { lastSeen }: Run): boolean {
  return interruptionsOf(pod, from, lastSeen).length > 0;
}

/** An overload excuses lateness, but not a miss by just the time that a known bug would take. */
function unexcused(run: Run): Run {
  return { ...run, overloads: [] };
}

function livedPeriodAfter({ periodMs }: PodHistory, { lastSeen }: Run, time = Infinity): boolean {
  const overMs = lastSeen - time - periodMs;
  return -tolerances.earlyKill.ms <= overMs && overMs <= tolerances.lateKill.ms;
}

/** The kubelet's own sleep, which no witness sees begin. */
function sleepMs({ spec: { preStop } }: Run): number {
  return preStop?.action === 'sleep' ? seconds(preStop.seconds ?? 0) : 0;
}

/** Whether it began so soon after something had doomed it that its TERM may have come too soon to be heard. */
function mayHaveMissedTerm(pod: PodHistory, { start, stopAskedEarliest = Infinity }: Run): boolean {
  const patches = pod.history.operations('patch').flatMap(({ name, sentAt }) => (name === pod.name ? sentAt : []));
  return [stopAskedEarliest, ...patches, ...sandboxLosses(pod)].some((doomed) => doomed < start + trapSetMs);
}

/** A deletion waits for the sync that is under way. Gives what that was doing, if its end explains this time. */
function heldUpBy(runs: Run[], askedAt: number, begun: number): string | undefined {
  const explains = (end: number | undefined): boolean =>
    end !== undefined && end > askedAt && begun <= end + tolerances.termDelay.ms;
  const hookEnds = runs.flatMap((run) => (run.spec.postStart ? (timeOf(run, 'poststart-end') ?? run.lastSeen) : []));
  if (hookEnds.some(explains)) return 'behind-poststart';
  const stopping = runs.filter((run) => (stopBegan(run) ?? Infinity) - sleepMs(run) < askedAt + trapSetMs);
  return stopping.some(({ lastSeen }) => explains(lastSeen)) ? 'behind-another-stop' : undefined;
}

function begunPromptly(pod: PodHistory, run: Run, runs: Run[]): Ruling[] {
  const [asked, begun] = [askedOf(run), stopBegan(run)];
  if (!asked || run.role === 'sidecar' || isInterrupted(pod, asked.at, run)) return [];
  const since = { ...asked, at: asked.at + sleepMs(run) };
  if (begun !== undefined && begun < asked.at) return [];
  const endedFirst = run.death !== undefined && run.lastSeen - since.at <= tolerances.termDelay.ms;
  if (begun === undefined && (endedFirst || mayHaveMissedTerm(pod, run))) return [];
  const others = runs.filter((other) => other !== run || run.spec.postStart);
  const cause = heldUpBy(others, asked.at, (begun ?? run.lastSeen) - sleepMs(run));
  const judged = cause === 'behind-poststart' ? unexcused(run) : run;
  return [showing(cause ?? 'late', receivedTerm({ ...judged, term: begun, death: undefined }, since))];
}

function hookBeforeTerm(pod: PodHistory, run: Run): Ruling[] {
  const { term, spec, lane, overloads, stopAskedEarliest = Infinity } = run;
  if (term === undefined || !spec.preStop || spec.preStop.action === 'sleep') return [];
  const [began, ended] = [timeOf(run, 'prestop-start'), timeOf(run, 'prestop-end')];
  if (isInterrupted(pod, began ?? term, run) || endedByForce(pod.history, run)) return [];
  const { leastMs } = periodInForce(pod, run);
  if (began === undefined) {
    // An HTTP hook needs the pod's address and its server, and either kind needs the sandbox.
    const couldRun = spec.preStop.action === 'exec' && leastMs >= timeForHookMs && sandboxLosses(pod).length === 0;
    return couldRun
      ? [showing('hook-skipped', brokenAt({ lane, from: term }, `${lane} got TERM, and its preStop hook never ran.`))]
      : [];
  }
  // The period runs from before the hook's first line, which is late on a busy node.
  const soonestBegin =
    Math.min(began, stopAskedEarliest) - overlapMs(overloads, began - tolerances.termDelay.ms, began);
  const outOfTime = term - soonestBegin >= leastMs - tolerances.earlyKill.ms || leastMs < timeForHookMs;
  if (outOfTime || marksOf(run, 'prestop-start').length > 1) return [];
  return [showing('hook-cut-short', receivedTermAfter(run, { at: ended, name: "hook's end" }))];
}

function termBeforeKill(pod: PodHistory, run: Run): Ruling[] {
  const { term, death, exitCode, start, lane, stalls } = run;
  if (death === undefined || exitCode !== undefined || endedByForce(pod.history, run)) return [];
  if (term !== undefined) return [held()];
  if (mayHaveMissedTerm(pod, run) || stalls.length > 0) return [notExercised(`${lane} may not have heard its TERM.`)];
  const message = `${lane} was killed ${formatSeconds(death - start)} after its start, without getting TERM.`;
  const breach = brokenAt({ lane, from: death }, message);
  if (startWasCancelled(pod.history, run)) return [showing('start-cancelled', breach)];
  const restart = afterRestart(pod.history, run, 'runtime', 'kubelet');
  // A new kubelet has no spec for a pod whose manifest or object has gone.
  const isOrphan =
    afterRestart(pod.history, run, 'kubelet') !== '' &&
    (pod.version === undefined ? (pod.gone?.earliest ?? Infinity) : (run.stopAsked ?? Infinity)) < death;
  return [showing(isOrphan ? 'no-term-for-orphan' : `no-term${restart}`, breach)];
}

function killedInTime(pod: PodHistory, run: Run, runs: Run[]): Ruling[] {
  const [asked, begun] = [askedOf(run), stopBegan(run)];
  const from = soonest(asked?.at, begun);
  if (from === undefined) return [];
  const lastInterruption = max(interruptionsOf(pod, from, run.lastSeen), ({ to }) => to);
  if (lastInterruption !== undefined) {
    // The period may begin again, and nothing is promised of how soon.
    const since = { at: Math.max(from, lastInterruption), name: "kubelet's return" };
    const atMost = pod.history.budgetMs('removal') + pod.periodMs;
    const wasMissed = askedAsKubeletBegan(pod) && (begun ?? run.lastSeen) - since.at > tolerances.prompt.ms;
    return [showing(wasMissed ? 'manifest-change-missed' : 'after-interruption', lived(run, since, { atMost }))];
  }
  return begun === undefined ? [] : [ownPeriod(pod, run, begun), ...shorterPeriods(pod, run, begun, runs)];
}

/** The pod's period or, where only a probe can have begun the stop, the probe's. */
function ownPeriod(pod: PodHistory, run: Run, begun: number): Ruling {
  const { spec, term = Infinity, stopAskedEarliest = Infinity } = run;
  const probeSeconds = (spec.livenessProbe ?? spec.startupProbe)?.graceSeconds;
  const byProbe =
    probeSeconds !== undefined &&
    run.role === 'app' &&
    begun < stopAskedEarliest &&
    pod.spec.deadlineSeconds === undefined &&
    sandboxLosses(pod).length === 0;
  const periodMs = byProbe ? seconds(probeSeconds) : Math.max(pod.periodMs, seconds(probeSeconds ?? 0));
  const since = { at: begun, name: begun === term ? 'TERM' : "hook's start" };
  const promised = { atMost: periodMs + minimumGraceMs };
  if (byProbe && livedPeriodAfter(pod, run, begun - sleepMs(run)))
    return showing(
      `probe-period-under-${pod.spec.restartPolicy.toLowerCase()}`,
      lived(unexcused(run), since, promised),
    );
  if (term > begun && livedPeriodAfter(pod, run, term))
    return showing('second-period-after-hook', lived(unexcused(run), since, promised));
  return showing('late', lived(run, since, promised));
}

/** Each delete that asked for less than the pod's period. */
function shorterPeriods(pod: PodHistory, run: Run, begun: number, runs: Run[]): Ruling[] {
  const { history, periodMs, stopAsked } = pod;
  const ranItsCourse = run.lastSeen - (run.term ?? begun) <= periodMs + minimumGraceMs + tolerances.lateKill.ms;
  return history.done('delete').flatMap(({ name, graceSeconds = Infinity, at, earliest }) => {
    if (name !== pod.name || seconds(graceSeconds) >= periodMs || at >= run.lastSeen) return [];
    const since = { at: Math.max(at, begun), earliest: Math.max(earliest, begun), name: 'shorter delete' };
    const atMost = tolerances.termDelay.ms + seconds(graceSeconds) + minimumGraceMs;
    const wasStopping =
      (stopAsked?.earliest ?? Infinity) < earliest ||
      pod.spec.deadlineSeconds !== undefined ||
      sandboxLosses(pod).length > 0 ||
      appsAreDone(pod, runs, at) ||
      runs.some((each) => each.lastSeen > at && (stopBegan(each) ?? Infinity) - sleepMs(each) < at);
    const symptom = wasStopping ? 'shortened' : graceSeconds === 0 ? 'forced' : 'first-delete';
    const gotItAll = livedPeriodAfter(pod, run, begun - sleepMs(run));
    return showing(ranItsCourse ? symptom : 'late', lived(gotItAll ? unexcused(run) : run, since, { atMost }));
  });
}

function stoppedInTurn(pod: PodHistory, run: Run, runs: Run[]): Ruling[] {
  const [asked, { term, spec }] = [askedOf(run), run];
  const hasOwnReason = spec.livenessProbe?.neverPasses ?? spec.startupProbe?.neverPasses;
  if (!asked || hasOwnReason || isInterrupted(pod, asked.at, run) || sandboxLosses(pod).length > 0) return [];
  if ((term ?? Infinity) < asked.at || pod.spec.deadlineSeconds !== undefined) return [];
  const atTheTime = runs.filter(({ lastSeen }) => lastSeen > (asked.earliest ?? asked.at));
  const ahead = atTheTime.filter(({ place, role }) => place > run.place && role !== 'init');
  // When the period ends, every container that is left is stopped at once.
  const periodEnd = (asked.earliest ?? asked.at) + periodInForce(pod, run).leastMs - tolerances.earlyKill.ms;
  const cutIn =
    term !== undefined && term < periodEnd && ahead.find((other) => other.start < term && other.lastSeen > term);
  if (cutIn)
    return [showing('too-soon', receivedTermAfter(run, { at: cutIn.lastSeen, name: `exit of ${cutIn.lane}` }))];

  const waitedFor = [...ahead, ...atTheTime.filter(({ role }) => role === 'init')];
  const hookEnd = spec.preStop && (timeOf(run, 'prestop-end') ?? asked.at + seconds(spec.preStop.seconds ?? 0));
  const turn = Math.max(asked.at, hookEnd ?? 0, ...waitedFor.map(({ lastSeen }) => lastSeen));
  const isOpen = waitedFor.some(({ death }) => death === undefined) || turn > run.lastSeen;
  if (isOpen || (term === undefined && run.death !== undefined)) return [];
  const unstarted = pod.spec.containers.some(({ name }) => !runs.some(({ container }) => container === name));
  const others = atTheTime.filter((other) => other !== run || spec.postStart);
  const symptom = heldUpBy(
    others,
    asked.at,
    (term ?? run.lastSeen) - (hookEnd ? seconds(spec.preStop?.seconds ?? 0) : 0),
  );
  const ruling = receivedTerm(run, { at: turn, name: 'exit of the containers ahead of it' });
  return [showing(symptom ?? (unstarted ? 'waits-for-unstarted' : 'late'), ruling)];
}
