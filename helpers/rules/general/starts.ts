/** General rules about which containers start, and in what order. */
import { max } from 'd3-array';
import type { PodHistory } from '../../model/pod.js';
import { formatSeconds, touching } from '../../support/duration.js';
import { endedByForce, sandboxLosses, startWasCancelled } from '../interruptions.js';
import { isTerminal } from '../pods.js';
import { type Ruling, brokenAt, held, showing } from '../ruling.js';
import { tolerances } from '../tolerances.js';
import { type Run, ofEachPod } from './pod-rule.js';

/** A container starts only once each init container before it has succeeded, and each sidecar before it has started. */
export const initOrder = ofEachPod('Containers started out of order', (pod, runs) =>
  // Without node access, the log of a short life may be gone before it is read.
  pod.history.begin.nodeAccess ? runs.flatMap((run) => startedInTurn(pod, run, runs)) : [],
);

/** No container runs again against its restart policy, or starts once its pod has ended. */
export const restartPolicy = ofEachPod('Containers ran when they should not have', (pod, runs) =>
  runs.flatMap((run) => [...notRunAgain(pod, run, runs), ...notAfterTheEnd(pod, run)]),
);

/** Init containers run again in each new sandbox. The node numbers interfaces afresh at a boot. */
export function sandboxOf({ history }: PodHistory, { peerLink, start }: Run): string | undefined {
  const boots = history.done('reboot').filter(({ answer }) => answer.downAt < start).length;
  return peerLink === undefined ? undefined : `${boots} ${peerLink}`;
}

function startedInTurn(pod: PodHistory, run: Run, runs: Run[]): Ruling[] {
  const before = pod.spec.containers.slice(0, run.place).filter(({ role }) => role !== 'app');
  const [sandbox, atStart] = [sandboxOf(pod, run), { lane: run.lane, from: run.start }];
  const way = (symptom: string): string => (hasLeftoverApp(pod, run.start) ? 'after-unstarted-app' : symptom);
  return before.map(({ name, role, startupProbe }) => {
    const own = runs.filter(({ container }) => container === name);
    if (role === 'sidecar') {
      if (startupProbe?.neverPasses)
        return showing(
          own.some((each) => metNewKubelet(pod, each, run.start))
            ? 'startup-probe-skipped-after-kubelet-restart'
            : 'startup-probe-skipped',
          brokenAt(atStart, `${run.lane} started, though the startup probe of ${name} never passed.`),
        );
      // The runtime counts it as started a moment before its first line.
      const started = own.some(({ start }) => start < run.start + tolerances.clocks.ms) || isStarved(run);
      return started
        ? held()
        : showing('sidecar-skipped', brokenAt(atStart, `${run.lane} started before the sidecar ${name}.`));
    }
    const beside = own.find(({ start, lastSeen }) => Math.min(lastSeen, run.lastSeen) > Math.max(start, run.start));
    if (beside)
      return showing(way('beside-init'), brokenAt(atStart, `${run.lane} ran while the init container ${name} did.`));
    const succeeded = own.filter(({ exitCode, lastSeen }) => exitCode === 0 && lastSeen <= run.start);
    if (succeeded.length === 0)
      return showing(
        way('init-skipped'),
        brokenAt(atStart, `${run.lane} started before the init container ${name} had succeeded.`),
      );
    if (sandbox === undefined || succeeded.some((init) => (sandboxOf(pod, init) ?? sandbox) === sandbox)) return held();
    return showing(
      way('init-not-rerun'),
      brokenAt(atStart, `${run.lane} started in a new sandbox, in which ${name} had not succeeded.`),
    );
  });
}

/** Whether the last sandbox that it had lost by then held an app container that was created and never started. */
function hasLeftoverApp(pod: PodHistory, by: number): boolean {
  const reboots = pod.history.operations('reboot').map(({ sentAt }) => sentAt);
  const lostAt = max([...reboots, ...sandboxLosses(pod)].filter((at) => at < by)) ?? Infinity;
  // Only a container that is still `created` waits with no reason.
  return pod.seen.some(
    ({ at, state }) =>
      at > lostAt && state.containers.some(({ init, id, is, reason }) => !init && id && is === 'waiting' && !reason),
  );
}

/** Whether the kubelet was restarted during this run of a sidecar, and the run lasted until about this time. */
function metNewKubelet({ history }: PodHistory, { node, start, lastSeen }: Run, at: number): boolean {
  if (lastSeen < at - tolerances.termDelay.ms) return false;
  return history
    .done('restart')
    .some(
      (each) =>
        each.daemon === 'kubelet' &&
        each.node === node &&
        start < each.earliest &&
        each.earliest < Math.min(at, lastSeen),
    );
}

function isStarved({ start, stalls, overloads }: Run): boolean {
  return touching([...stalls, ...overloads], start - tolerances.clocks.ms, start + tolerances.clocks.ms).length > 0;
}

/** An init container that has succeeded may run again, and so may one whose success the runtime can have lost. */
function notRunAgain({ history, spec: { restartPolicy: policy } }: PodHistory, run: Run, runs: Run[]): Ruling[] {
  const { role, exitCode, term, death, lane } = run;
  const mayBeLost = endedByForce(history, run) || startWasCancelled(history, run);
  const isLast = {
    Never: role === 'app' || (role === 'init' && exitCode !== 0),
    // A container that a probe has stopped is restarted whatever its exit code.
    OnFailure: role === 'app' && exitCode === 0 && term === undefined && !mayBeLost,
  }[policy];
  if (!isLast || death === undefined) return [];
  const again = runs.find(({ container, start }) => container === run.container && start > run.start);
  if (!again) return [held()];
  const ending = exitCode === undefined ? 'was killed' : `exited with ${exitCode}`;
  const symptom = `${role}-under-${policy === 'Never' ? 'never' : 'on-failure'}`;
  return [
    showing(
      symptom,
      brokenAt({ lane, from: again.start }, `${lane} ${ending} and ran again, under restartPolicy ${policy}.`),
    ),
  ];
}

function notAfterTheEnd({ seen, version }: PodHistory, { start, lane }: Run): Ruling[] {
  const ended = version === undefined && seen.find(({ state }) => isTerminal(state.phase));
  if (!ended || start - ended.at <= tolerances.clocks.ms) return [];
  const message = `${lane} started ${formatSeconds(start - ended.at)} after its pod was reported as ${ended.state.phase}.`;
  return [showing('after-terminal-phase', brokenAt({ lane, from: start }, message))];
}
