/** What the general rules about a container's stop have in common. */
import { type Life, stopBegan, timeOf } from '../model/life.js';
import type { PodHistory, Run } from '../model/pod.js';
import { wasEvictedByKubelet } from '../model/stop-cause.js';
import { type Time, overlapMs, seconds } from '../support/duration.js';
import type { Moment } from './life.js';
import { tolerances } from './tolerances.js';

/** A first process hears no TERM until it has set its trap. */
export const trapSetMs = 2000;

/** The pod's delete or, if the container started after that, its start. Nothing if it had ended before the delete. */
export function stopRequestOf({
  start,
  lastSeen,
  stopAsked,
  stopAskedEarliest = start,
}: Run): (Time & { name: string }) | undefined {
  if (stopAsked === undefined || lastSeen <= stopAsked) return undefined;
  const name = start > stopAsked ? 'start' : 'delete';
  return { at: Math.max(stopAsked, start), earliest: Math.max(stopAskedEarliest, start), name };
}

/** The kubelet's timer runs from when it asks for the hook, whose first line is late on a busy node. */
export function preStopStart(life: Life, notBefore = life.stopAskedEarliest ?? -Infinity): Moment {
  const at = timeOf(life, 'prestop-start');
  const timerFrom = at && Math.max(notBefore, at - overlapMs(life.overloads, at - tolerances.termDelay.ms, at));
  return { at, timerFrom, name: "hook's start" };
}

/** The kubelet's own sleep, which no witness sees begin. */
export function sleepMs({ spec: { preStop } }: Pick<Run, 'spec'>): number {
  return preStop?.action === 'sleep' ? seconds(preStop.seconds ?? 0) : 0;
}

/** For a delay that matches the length of a known timer. The timer caused it, so an overload is no excuse. */
export function withoutOverloads(run: Run): Run {
  return { ...run, overloads: [] };
}

export function livedOnePeriodAfter({ periodMs }: PodHistory, { lastSeen }: Life, time: number): boolean {
  const overMs = lastSeen - time - periodMs;
  return -tolerances.earlyKill.ms <= overMs && overMs <= tolerances.lateKill.ms;
}

/** What the pod's sync was busy with when it was asked to stop, if the stop began as that ended. */
export function whatDelayedStop(
  pod: PodHistory,
  run: Run,
  askedAt: number,
  begun: number,
): 'postStart hook' | 'another stop' | undefined {
  const explains = (end: number): boolean => end > askedAt && begun <= end + tolerances.termDelay.ms;
  const { runs } = pod;
  const hookEnds = runs.flatMap((each) =>
    each.spec.postStart ? (timeOf(each, 'poststart-end') ?? each.lastSeen) : [],
  );
  if (hookEnds.some(explains)) return 'postStart hook';
  const others = runs.filter(({ container }) => container !== run.container);
  const stopping = others.filter((each) => (stopBegan(each) ?? Infinity) - sleepMs(each) < askedAt + trapSetMs);
  return stopping.some(({ lastSeen }) => explains(lastSeen)) ? 'another stop' : undefined;
}

/** KILL can come between a witness's last line and its exit. */
export function surelyExited(pod: PodHistory, run: Run): boolean {
  if (run.source !== 'witness') return run.exitCode !== undefined;
  const { exitCode, stopAskedEarliest = Infinity, term = Infinity, lastSeen } = run;
  const killDue = Math.min(stopAskedEarliest, term) + periodInForce(pod, run).leastMs - tolerances.clocks.ms;
  return exitCode !== undefined && lastSeen < killDue;
}

/** The period that a life had by its end. It is a range where states were seen late, or are still `unseen`. */
export function periodInForce(pod: PodHistory, life: Life): { leastMs: number; mostMs: number; unseen?: boolean } {
  const { history } = pod;
  const time = life.lastSeen;
  if (!pod.hasSpec || wasEvictedByKubelet(pod, life)) return { leastMs: 0, mostMs: 0 };
  // A probe that fails may have begun the stop, with a period of its own.
  const { livenessProbe, startupProbe } = pod.containerOf(life) ?? {};
  const probes = [livenessProbe, startupProbe].flatMap((probe) => probe ?? []);
  const asked = pod.operations('delete').filter(({ sentAt }) => sentAt <= time);
  // Deleting a mirror pod asks nothing of the process.
  const stored = pod.seen.filter(({ at, state }) => !state.mirror && history.timeOf(at).earliest <= time);
  const shortest = (states: typeof stored): number => {
    const periods = [...asked, ...probes, ...states.map(({ state }) => state)].flatMap(
      ({ graceSeconds }) => graceSeconds ?? [],
    );
    return Math.min(pod.periodMs, ...periods.map(seconds));
  };
  const unseen = pod.version === undefined && !pod.gone && history.timeOf(history.now).earliest < time;
  const lostStates = unseen || stored.some(({ afterGap }) => afterGap);
  return {
    leastMs: lostStates ? 0 : shortest(stored),
    mostMs: shortest(stored.filter(({ at }) => at <= time)),
    unseen,
  };
}
