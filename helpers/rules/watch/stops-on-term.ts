import { killedExitCode } from '../../model/life.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { endedWithNodeOrSandbox } from '../../model/stop-cause.js';
import { formatSeconds, seconds } from '../../support/duration.js';
import type { PodRuling } from '../general-rule.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { tolerances } from '../tolerances.js';

/** A ruling for each container that was running when its pod was deleted, and whose end the API showed. */
export function stopsOnTerm(pod: PodHistory): PodRuling[] {
  const { stopAsked, seen, hasSpec, lane } = pod;
  if (!stopAsked || !hasSpec) return [];
  const givenMs = seconds(seen.find(({ deleting }) => deleting)?.state.graceSeconds ?? 0);
  // A pod that asks for no grace period is meant to be killed.
  if (givenMs === 0) return [];
  return pod.runs.flatMap((run) => {
    const { container, death, exitCode, reason, precisionMs } = run;
    if (death === undefined || death + precisionMs < stopAsked.earliest || endedWithNodeOrSandbox(pod, run)) return [];
    if (exitCode !== killedExitCode) return held();
    // A kill before its own period was over is the doing of its memory limit, of the platform, or of whoever deleted it.
    const earlyMs = givenMs - tolerances.earlyKill.ms - precisionMs;
    if (reason === 'OOMKilled' || givenMs < pod.periodMs || death - stopAsked.earliest < earlyMs) return [];
    if (death - stopAsked.at < earlyMs) return notExercised(`podlife could not see when ${lane} was deleted.`);
    if (death - stopAsked.at > givenMs + tolerances.prompt.ms)
      return notExercised(`${lane} was stopped so late that it may not have had TERM in time.`);
    const message = `${container} of ${lane} was killed at the end of its grace period of ${formatSeconds(givenMs)}. ${adviceFor(pod, run, givenMs, stopAsked.at + earlyMs)}`;
    return { ...brokenAt({ lane, from: stopAsked.at, to: death }, message), way: `killed-${container}`, life: run };
  });
}

function adviceFor({ runs }: PodHistory, { role, spec }: Run, givenMs: number, endsAt: number): string {
  if (seconds(spec.preStop?.seconds ?? 0) >= givenMs)
    return 'Its preStop hook takes all of that: raise terminationGracePeriodSeconds.';
  if (role === 'sidecar' && runs.some((run) => run.role === 'app' && run.lastSeen >= endsAt))
    return 'It gets TERM only after the app containers, which took all of that.';
  return 'Have its first process exit on TERM, or raise terminationGracePeriodSeconds.';
}
