import type { PodHistory, Run } from '../../model/pod.js';
import { changeThatEnds } from '../../model/stop-cause.js';
import { formatSeconds } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { mayHaveLostExitCode } from '../interruptions.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { tolerances } from '../tolerances.js';

export default generalRule({
  name: 'restart-policy',
  guarantee: 'No container runs again against its restart policy, or starts once its pod has ended.',
  source: podLifecycle('restart-policy'),
  consequence: 'Work that must be done once is done twice.',
  needs: ['lives', 'statuses'],
  heading: 'Containers ran when they should not have',
  judge: eachPod((pod) => pod.runs.flatMap((run) => [...notRunAgain(pod, run), ...notAfterTheEnd(pod, run)])),
});

/** An init container that has succeeded may run again, and so may one whose success the runtime can have lost. */
function notRunAgain(pod: PodHistory, run: Run): PodRuling[] {
  const { role, exitCode, term, death, lane, source, spec } = run;
  const policy = pod.spec.restartPolicy;
  // A container that a probe has stopped is restarted whatever its exit code.
  const mayHaveBeenStopped =
    source === 'witness' ? term !== undefined : (spec.livenessProbe ?? spec.startupProbe) !== undefined;
  const isLast = {
    Never: role === 'app' || (role === 'init' && exitCode !== 0),
    OnFailure: role === 'app' && exitCode === 0 && !mayHaveBeenStopped && !mayHaveLostExitCode(pod, run),
  }[policy];
  const hasUnknownRules = pod.spec.containers.some((each) => each.overridesRestart && !each.restartsOnCodes);
  if (!isLast || death === undefined || hasUnknownRules || spec.restartsOnCodes?.includes(exitCode ?? NaN)) return [];
  // A container whose spec has changed is restarted under any policy.
  if (changeThatEnds(pod, run) !== undefined) return [];
  const again = pod.runs.find(({ container, start }) => container === run.container && start > run.start);
  if (!again) return [held()];
  const ending = exitCode === undefined ? 'was killed' : `exited with ${exitCode}`;
  const message = `${lane} ${ending} and ran again, under restartPolicy ${policy}.`;
  return [inWay(`${role}-under-${policy}`, brokenAt({ lane, from: again.start }, message), again)];
}

function notAfterTheEnd({ ended, history }: PodHistory, run: Run): PodRuling[] {
  const { start, lane } = run;
  if (!ended || start - history.timeOf(ended.at).earliest <= tolerances.clocks.ms) return [];
  if (start - ended.at <= tolerances.clocks.ms)
    return [notExercised(`podlife could not see when the pod of ${lane} ended.`)];
  const message = `${lane} started ${formatSeconds(start - ended.at)} after its pod was reported as ${ended.state.phase}.`;
  return [inWay('after-terminal-phase', brokenAt({ lane, from: start }, message), run)];
}
