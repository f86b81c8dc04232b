import { marksOf, stopBegan, timeOf } from '../../model/life.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { causeOfStop, changeThatEnds, endedDuringCommand, endedWithNodeOrSandbox } from '../../model/stop-cause.js';
import { formatSeconds, overlapMs } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { isInterrupted, restartsNear } from '../interruptions.js';
import { receivedTerm, receivedTermAfter } from '../life.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { stopRequestOf, whatDelayedStop, periodInForce, sleepMs, trapSetMs, withoutOverloads } from '../stopping.js';
import { tolerances } from '../tolerances.js';

/** With less, the kubelet may give up on a hook before its process has started. */
const timeForHookMs = 5000;

export default generalRule({
  name: 'term-first',
  guarantee: 'A container that is to stop soon gets its preStop hook, and then TERM. None is killed without TERM.',
  source: podLifecycle('pod-termination-flow'),
  consequence: 'An app gets no chance to finish its work, or holds up a rollout or a drain.',
  needs: ['witness', 'statuses'],
  heading: 'Containers did not get their hook and TERM as promised',
  judge: eachPod((pod) =>
    pod.runs
      .filter(({ source }) => source === 'witness')
      .flatMap((run) => [...begunPromptly(pod, run), ...hookBeforeTerm(pod, run), ...termBeforeKill(pod, run)]),
  ),
});

/** Whether the container had a reason to stop before it could have set its trap for TERM. */
function mayHaveMissedTerm(pod: PodHistory, run: Run): boolean {
  const { start, stopAskedEarliest = Infinity } = run;
  const patches = [...pod.operations('patch').map(({ sentAt }) => sentAt), changeThatEnds(pod, run) ?? Infinity];
  return [stopAskedEarliest, ...patches, ...pod.sandboxLosses].some((at) => at < start + trapSetMs);
}

function begunPromptly(pod: PodHistory, run: Run): PodRuling[] {
  const [asked, begun] = [stopRequestOf(run), stopBegan(run)];
  if (!asked || run.role === 'sidecar' || isInterrupted(pod, asked.at, run)) return [];
  const since = { ...asked, at: asked.at + sleepMs(run) };
  if (begun !== undefined && begun < asked.earliest) return [];
  const endedFirst = run.death !== undefined && run.lastSeen - since.at <= tolerances.termDelay.ms;
  if (begun === undefined && (endedFirst || mayHaveMissedTerm(pod, run))) return [];
  const holdUp = whatDelayedStop(pod, run, asked.at, (begun ?? run.lastSeen) - sleepMs(run));
  const judged = holdUp === 'postStart hook' ? withoutOverloads(run) : run;
  const ruling = receivedTerm({ ...judged, term: begun, death: undefined }, since);
  return [inWay(holdUp === 'another stop' ? 'behind-another-stop' : 'late', ruling, run)];
}

function hookBeforeTerm(pod: PodHistory, run: Run): PodRuling[] {
  const { term, spec, lane, overloads, stopAskedEarliest = Infinity } = run;
  if (term === undefined || !spec.preStop || spec.preStop.action === 'sleep') return [];
  const [began, ended] = [timeOf(run, 'prestop-start'), timeOf(run, 'prestop-end')];
  if (isInterrupted(pod, began ?? term, run) || endedWithNodeOrSandbox(pod, run)) return [];
  const { leastMs } = periodInForce(pod, run);
  if ((began ?? Infinity) > term && mayHaveStarvedHook(run, term, leastMs))
    return [notExercised(`The machine was overloaded, and may not have started the preStop hook of ${lane} in time.`)];
  if (began === undefined) {
    // An HTTP hook needs the pod's address and its server, and either kind needs the sandbox.
    const couldRun = spec.preStop.action === 'exec' && leastMs >= timeForHookMs && pod.sandboxLosses.length === 0;
    return couldRun
      ? [inWay('hook-skipped', brokenAt({ lane, from: term }, `${lane} got TERM, and its preStop hook never ran.`))]
      : [];
  }
  // The period runs from before the hook's first line, which is late on a busy node.
  const soonestBegin =
    Math.min(began, stopAskedEarliest) - overlapMs(overloads, began - tolerances.termDelay.ms, began);
  const outOfTime = term - soonestBegin >= leastMs - tolerances.earlyKill.ms || leastMs < timeForHookMs;
  if (outOfTime || marksOf(run, 'prestop-start').length > 1) return [];
  return [inWay('hook-cut-short', receivedTermAfter(run, { at: ended, name: "hook's end" }))];
}

/** Whether the kubelet can have waited a whole period, before this TERM, for a busy runtime to start the hook. */
function mayHaveStarvedHook({ overloads, stopAskedEarliest = Infinity }: Run, term: number, periodMs: number): boolean {
  const askedBy = term - periodMs + tolerances.earlyKill.ms;
  const wasAskedLater = askedBy < stopAskedEarliest && stopAskedEarliest <= term;
  return !wasAskedLater && overlapMs(overloads, askedBy, term) > (term - askedBy) / 2;
}

function termBeforeKill(pod: PodHistory, run: Run): PodRuling[] {
  const { term, death, exitCode, reason, start, lane, stalls } = run;
  if (death === undefined || exitCode !== undefined || reason === 'OOMKilled' || endedWithNodeOrSandbox(pod, run))
    return [];
  if (term !== undefined) return [held()];
  if (mayHaveMissedTerm(pod, run) || stalls.length > 0) return [notExercised(`${lane} may not have heard its TERM.`)];
  if (endedDuringCommand(pod, run)) return [notExercised(`A command of the scenario's may have killed ${lane}.`)];
  const cause = causeOfStop(pod, run);
  const why = cause === undefined ? ' Nothing had asked it to stop.' : '';
  const message = `${lane} was killed ${formatSeconds(death - start)} after its start, without getting TERM.${why}`;
  const way = restartsNear(pod, run, 'kubelet').length > 0 ? 'no-term-after-kubelet-restart' : 'no-term';
  return [inWay(way, brokenAt({ lane, from: death }, message), run)];
}
