/** What kept the kubelet from a pod, which a general rule must allow for. */
import { type Performed, slowCniSeconds } from '../history/operations.js';
import type { Recorded } from '../history/record-file.js';
import { type Life, timeOf } from '../model/life.js';
import { apiServerName, livesOf } from '../model/lives.js';
import { type Outage, absenceOf } from '../model/node.js';
import type { PodHistory } from '../model/pod.js';
import { exitNoticedMs, endedWithNodeOrSandbox } from '../model/stop-cause.js';
import { type Span, soonest, touching } from '../support/duration.js';
import { canariesStart, nodeReady, residentsReturn } from './nodes.js';
import { tolerances } from './tolerances.js';
import { happened } from './waits.js';

/** How long the runtime may take over a start, on a busy node. */
const startingMs = 2000;

/** The outages and faults in this span, or so soon before it that the kubelet may not have caught up. */
export function interruptionsOf(pod: PodHistory, from: number, to: number): Span[] {
  const ofDaemons = [...pod.host.outages, ...runtimeFaultsMet(pod)];
  return [...touching(ofDaemons, from - tolerances.prompt.ms, to), ...touching(faultsMet(pod), from, to)];
}

/** Where its shim was paused, or a fault had hold of a call to the runtime that it waits for. */
function runtimeFaultsMet(pod: PodHistory): Span[] {
  const { history } = pod;
  // The kubelet's relist reads one pod's status after another, and every pod's worker waits for the relist.
  const heldRelists = history.derived('held relists', () =>
    history
      .all('cri')
      .filter(({ call, does }) => does === 'delay' && (call === 'PodSandboxStatus' || call === 'ContainerStatus')),
  );
  return [
    ...pod.operations('pause-shim').map(({ sentAt, undoneAt = history.now }) => ({ from: sentAt, to: undoneAt })),
    ...[...pod.criCalls, ...heldRelists].map(({ at, heldMs }) => ({ from: at, to: at + heldMs + 1 })),
  ];
}

export function isInterrupted(pod: PodHistory, from: number, { lastSeen }: Life): boolean {
  return interruptionsOf(pod, from, lastSeen).length > 0;
}

export function mayHaveLostExitCode(pod: PodHistory, life: Life): boolean {
  const runtimeWasAway =
    touching(pod.host.outagesOf('runtime-restart'), life.lastSeen - exitNoticedMs, life.lastSeen + exitNoticedMs)
      .length > 0;
  return runtimeWasAway || endedWithNodeOrSandbox(pod, life) || startWasCancelled(pod, life);
}

/** Whether it began and ended just as the kubelet was stopped, which cancels a start that the runtime has not answered. */
export function startWasCancelled({ host }: PodHistory, { start, lastSeen, term }: Life): boolean {
  if (term !== undefined || lastSeen - start > startingMs) return false;
  return host.kubeletRestarts.some(({ from }) => Math.abs(start - from) < startingMs);
}

/** That daemon's restarts as the life was being stopped. */
export function restartsNear({ host }: PodHistory, life: Life, daemon: 'kubelet' | 'runtime'): Outage[] {
  const { stopAsked, term, lastSeen } = life;
  const from = Math.min(soonest(stopAsked, term) ?? lastSeen, lastSeen) - tolerances.termDelay.ms;
  return touching(host.outagesOf(`${daemon}-restart`), from, lastSeen);
}

/** Where a fault had hold of one of its CNI or CSI calls. One that no call met has delayed nothing. */
export function faultsMet({ history, cniCalls, spec }: PodHistory): Span[] {
  const cni = cniCalls
    .filter(({ origin }) => origin === 'staged' || origin === 'delayed')
    .map(({ at, origin }) => ({ from: origin === 'delayed' ? at - slowCniSeconds * 1000 : at, to: at + 1 }));
  const changes = history.operations('fail-csi');
  const csi = changes.flatMap(({ faults: { calls = [] }, sentAt, undoneAt }, index) => {
    const to = changes[index + 1]?.answeredAt ?? undoneAt ?? history.now;
    const isStaged = (volume: string, call: string): boolean =>
      calls.some((staged) => staged.volume === volume && staged.call === call);
    return history
      .all('csi')
      .filter(
        ({ volume, call, at }) => spec.claims?.includes(volume) && isStaged(volume, call) && sentAt < at && at < to,
      )
      .map(({ at }) => ({ from: at, to }));
  });
  return [...cni, ...csi].sort((a, b) => a.from - b.from);
}

export function mayHaveLostRuntimeState(pod: PodHistory, lives = pod.knownLives): boolean {
  const madeAt = pod.operations('create')[0]?.sentAt ?? -Infinity;
  const rebooted = touching(pod.host.outagesOf('boot', 'unknown'), madeAt, pod.gone?.at ?? Infinity).length > 0;
  return rebooted || pod.sandboxLosses.length > 0 || lives.some((life) => mayHaveLostExitCode(pod, life));
}

/** A node that the attempt disrupted and that did not come back, if there is one. */
export function lostNode({ whole: history, scenario }: Pick<Recorded, 'whole' | 'scenario'>): string | undefined {
  const disruptions = history.operations('reboot', 'restart', 'edit-api-server');
  const absence = absenceOf(history);
  // A disruption that was sent while the node was away never reached it. That node has come back, so it is not lost.
  const wasLost = ({ sentAt, answeredAt = Infinity }: Performed): boolean =>
    absence !== undefined && absence.from < sentAt && answeredAt < absence.to && absence.to < Infinity;
  const unfinished = disruptions.find((each) => (each.outcome === 'unknown' && !wasLost(each)) || each.undoFailure);
  const unwell = history.done('reboot').find(({ node, answer }) => {
    const reboot = { node, ...answer };
    const awaitsResidents = history.snapshots('residents', node).length > 0;
    return (
      happened(nodeReady(history, reboot)).answer === 'broken' ||
      (awaitsResidents && residentsReturn(history, reboot).at === undefined)
    );
  });
  const apiServerIsBack = livesOf(history, apiServerName).some((life) => timeOf(life, 'ready') !== undefined);
  const withoutApi = apiServerIsBack ? undefined : history.done('edit-api-server')[0];
  // The clean-up stops a canary that had started.
  const withoutPods = canariesStart(scenario).find(
    (wait) => wait.at === undefined && happened(wait).answer === 'broken',
  );
  return (unfinished ?? unwell ?? withoutApi ?? withoutPods)?.node;
}
