/** General rules about the outcome that the API gives a pod and its containers. */
import type { Seen } from '../../history/entries.js';
import type { ContainerState } from '../../history/states.js';
import type { PodHistory } from '../../model/pod.js';
import { endedByForce, sandboxLosses, startWasCancelled } from '../interruptions.js';
import { isTerminal } from '../pods.js';
import { type Ruling, brokenAt, held, showing } from '../ruling.js';
import { tolerances } from '../tolerances.js';
import { type Run, ofEachPod } from './pod-rule.js';
import { periodInForce } from './processes.js';
import { unknownReasons } from './status.js';

/** A pod ends as its app containers did, and a deleted one does so before it goes. */
export const truePhase = ofEachPod('Pods were given the wrong phase', (pod, runs) => {
  if (pod.version !== undefined) return [];
  const ended = pod.seen.find(({ state }) => isTerminal(state.phase));
  if (!ended) return wentWithoutPhase(pod);
  return pod.history.begin.nodeAccess ? phaseAgrees(pod, ended, runs) : [];
});

/** What a status has once said of a pod or a container, it does not take back or forget. */
export const steadyStatus = ofEachPod('Statuses lost what was known', (pod, runs) =>
  pod.version === undefined
    ? [...addressKept(pod), ...pod.spec.containers.flatMap(({ name }) => containerKept(pod, name, runs))]
    : [],
);

/** Whether the runtime's own account of the pod may have been lost. */
function wasShaken(pod: PodHistory, runs: Run[]): boolean {
  const rebooted = pod.history.operations('reboot').some(({ sentAt }) => sentAt < (pod.gone?.at ?? Infinity));
  const isCutShort = (run: Run): boolean => endedByForce(pod.history, run) || startWasCancelled(pod.history, run);
  return rebooted || sandboxLosses(pod).length > 0 || runs.some(isCutShort);
}

/** KILL can come between a witness's last line and its exit. */
function surelyExited(pod: PodHistory, run: Run): boolean {
  const { exitCode, stopAskedEarliest = Infinity, term = Infinity, lastSeen } = run;
  const killDue = Math.min(stopAskedEarliest, term) + periodInForce(pod, run).leastMs - tolerances.clocks.ms;
  return exitCode !== undefined && lastSeen < killDue;
}

function wentWithoutPhase({ history, name, seen, lane }: PodHistory): Ruling[] {
  const last = seen.at(-1);
  const forced = history.operations('delete').some((each) => each.name === name && each.graceSeconds === 0);
  // The API gives a pod no period if it had no node when the delete arrived, though it may be bound by the time that is stored.
  const hadNoPeriod = seen.find(({ deleting }) => deleting)?.state.graceSeconds === 0;
  if (!last?.gone || forced || hadNoPeriod || last.state.startedAt === undefined) return [];
  return [
    showing(
      'none',
      brokenAt({ lane, from: last.at }, `${lane} went from the API as ${last.state.phase}, with no terminal phase.`),
    ),
  ];
}

function phaseAgrees(pod: PodHistory, { state, deleting, at: from }: Seen<'Pod'>, runs: Run[]): Ruling[] {
  const { spec, lane } = pod;
  const apps = spec.containers
    .filter(({ role }) => role === 'app')
    .map(({ name }) => ({ name, own: runs.filter(({ container }) => container === name) }));
  if (state.phase === 'Succeeded') {
    const failed = apps.find(({ own }) => own.at(-1)?.exitCode !== 0);
    const how = failed?.own.length ? 'did not exit with 0' : 'never ran';
    if (failed)
      return [
        showing(
          'false-success',
          brokenAt({ lane, from }, `${lane} was reported as Succeeded, and ${failed.name} ${how}.`),
        ),
      ];
  }
  if (state.reason !== undefined) return [];
  if (!deleting && spec.restartPolicy === 'Always')
    return [
      showing(
        'ended-unasked',
        brokenAt({ lane, from }, `${lane} turned ${state.phase} under restartPolicy Always, unasked.`),
      ),
    ];
  const allSucceeded = apps.every(({ name, own }) => {
    const [last, status] = [own.at(-1), state.containers.find((each) => each.name === name)];
    // A run that was killed before its first line shows only in the count.
    return last?.exitCode === 0 && surelyExited(pod, last) && (status?.restarts ?? 0) < own.length;
  });
  if (state.phase === 'Succeeded' || !allSucceeded) return [held()];
  if (wasShaken(pod, runs)) return [];
  return [
    showing(
      'false-failure',
      brokenAt({ lane, from }, `${lane} was reported as Failed, and each of its app containers exited with 0.`),
    ),
  ];
}

/** Between two sandboxes a pod has no address. */
function addressKept(pod: PodHistory): Ruling[] {
  const { seen, lane } = pod;
  const first = seen.findIndex(({ state }) => state.address);
  const ended = seen.slice(first).filter(({ state }) => isTerminal(state.phase));
  if (first < 0 || ended.length === 0 || wasShaken(pod, []) || pod.history.operations('restart').length > 0) return [];
  const blank = ended.find(({ state }) => !state.address);
  if (!blank) return [held()];
  const message = `${lane} lost its address in a status update, as ${blank.state.phase}.`;
  const ofDeletedPod = blank === ended[0] ? 'address-of-deleted-pod' : 'address-after-the-end';
  return [showing(blank.deleting ? ofDeletedPod : 'address', brokenAt({ lane, from: blank.at }, message))];
}

function containerKept(pod: PodHistory, name: string, runs: Run[]): Ruling[] {
  const states = pod.seen.flatMap(({ state }) => state.containers.filter((each) => each.name === name));
  const own = runs.filter(({ container }) => container === name);
  const [last, run] = [states.at(-1), own.at(-1)];
  if (!last || !run || wasShaken(pod, runs)) return [];
  const { lane, role } = run;
  const fell = states.findIndex(({ restarts }, index) => restarts < (states[index - 1]?.restarts ?? 0));
  if (fell >= 0) {
    const counts = `${states[fell - 1]?.restarts ?? ''} to ${states[fell]?.restarts ?? ''}`;
    return [showing('restart-count', brokenAt({ lane }, `The restart count of ${lane} fell from ${counts}.`))];
  }
  if (!isUnknown(last) || !surelyExited(pod, run) || last.restarts >= own.length) return [held()];
  const message = `${lane} exited with ${run.exitCode ?? ''}, and its last status is ${last.reason ?? ''} with exit code ${last.exitCode ?? ''}.`;
  const wasBackedOff = states.findLast((state) => !isUnknown(state))?.reason === 'CrashLoopBackOff';
  return [
    showing(
      wasBackedOff ? 'exit-forgotten-in-back-off' : `${role}-exit-forgotten`,
      brokenAt({ lane, from: run.lastSeen }, message),
    ),
  ];
}

function isUnknown({ is, reason = '' }: ContainerState): boolean {
  return is === 'terminated' && unknownReasons.includes(reason);
}
