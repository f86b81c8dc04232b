import type { ContainerState } from '../../history/states.js';
import { unknownReasons } from '../../model/lives.js';
import { type PodHistory, isTerminal } from '../../model/pod.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { mayHaveLostRuntimeState } from '../interruptions.js';
import { brokenAt, held } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { surelyExited } from '../stopping.js';

export default generalRule({
  name: 'steady-status',
  guarantee: "On a node that has lost nothing, a status keeps a pod's address, its restart counts and its exit codes.",
  source: podLifecycle('container-states'),
  consequence: 'Controllers and people lose track of what happened to a pod.',
  needs: ['lives', 'statuses'],
  heading: 'Statuses lost what was known',
  judge: eachPod((pod) =>
    pod.version === undefined
      ? [...addressKept(pod), ...pod.spec.containers.flatMap(({ name }) => containerKept(pod, name))]
      : [],
  ),
});

/** Between two sandboxes a pod has no address. */
function addressKept(pod: PodHistory): PodRuling[] {
  const { seen, lane, host } = pod;
  const first = seen.findIndex(({ state }) => state.address);
  const ended = seen.slice(first).filter(({ state }) => isTerminal(state.phase));
  const wasRestarted = host.outagesOf('kubelet-restart', 'runtime-restart').length > 0;
  if (first < 0 || ended.length === 0 || mayHaveLostRuntimeState(pod, []) || wasRestarted) return [];
  const blank = ended.find(({ state }) => !state.address);
  if (!blank) return [held()];
  return [
    inWay(
      'address-lost',
      brokenAt({ lane, from: blank.at }, `${lane} lost its address in a status update, as ${blank.state.phase}.`),
    ),
  ];
}

function containerKept(pod: PodHistory, name: string): PodRuling[] {
  const states = pod.seen.flatMap(({ state }) => state.containers.filter((each) => each.name === name));
  const own = pod.runs.filter(({ container }) => container === name);
  const [last, run] = [states.at(-1), own.at(-1)];
  if (!last || !run || mayHaveLostRuntimeState(pod)) return [];
  const { lane, role } = run;
  const fell = states.findIndex((state, index) => state.restarts < (states[index - 1]?.restarts ?? 0));
  if (fell >= 0) {
    const counts = `${states[fell - 1]?.restarts ?? ''} to ${states[fell]?.restarts ?? ''}`;
    return [inWay('restart-count', brokenAt({ lane }, `The restart count of ${lane} fell from ${counts}.`))];
  }
  if (!isUnknown(last) || !surelyExited(pod, run) || last.restarts >= own.length) return [held()];
  // Upstream's `status_manager_test.go` demands this of a container that was waiting to run again when its pod ended.
  if (states.findLast((state) => !isUnknown(state))?.is === 'waiting') return [];
  const message = `${lane} exited with ${run.exitCode ?? ''}, and its last status is ${last.reason ?? ''} with exit code ${last.exitCode ?? ''}.`;
  return [inWay(`${role}-exit-forgotten`, brokenAt({ lane, from: run.lastSeen }, message), run)];
}

function isUnknown({ is, reason = '' }: ContainerState): boolean {
  return is === 'terminated' && unknownReasons.includes(reason);
}
