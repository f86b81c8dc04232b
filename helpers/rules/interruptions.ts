/** What an attempt itself did to keep the kubelet from a pod, which a general rule must allow for. */
import type { History } from '../history/history.js';
import { type Performed, slowCniSeconds } from '../history/operations.js';
import type { Life } from '../model/life.js';
import type { PodHistory } from '../model/pod.js';
import { type Span, soonest, touching } from '../support/duration.js';
import { tolerances } from './tolerances.js';

export const interrupting = ['reboot', 'restart', 'block-api', 'pause-kubelet'] as const;

/** A life that is over shows as gone within this. */
const noticedMs = 5000;
/** How long the runtime may take over a start, on a busy node. */
const startingMs = 2000;

/** When it had ended, if it has. */
export function overAt({ op, answeredAt, undoneAt }: Performed): number | undefined {
  return op === 'block-api' || op === 'pause-kubelet' ? undoneAt : answeredAt;
}

/** Those that touched this time, or ended so soon before it that the kubelet may not have caught up. */
export function interruptionsOf(pod: PodHistory, from: number, to: number): Span[] {
  const { history, node } = pod;
  const onNode = history
    .operations(...interrupting)
    .filter((operation) => operation.node === node)
    .map((operation) => ({ from: operation.sentAt, to: overAt(operation) ?? history.now }));
  return [...touching(onNode, from - tolerances.prompt.ms, to), ...touching(faultsMet(pod), from, to)];
}

/** Whether a reboot, a runtime's restart or a stopped sandbox may be what ended it, or may have lost its exit code. */
export function endedByForce(
  history: History,
  { node, pod, lastSeen }: Pick<Life, 'node' | 'pod' | 'lastSeen'>,
): boolean {
  return history
    .operations('reboot', 'restart', 'stop-sandbox')
    .filter((operation) => {
      if (operation.op === 'stop-sandbox') return operation.pod === pod;
      return operation.node === node && (operation.op === 'reboot' || operation.daemon === 'runtime');
    })
    .some(({ sentAt, answeredAt = Infinity }) => sentAt < lastSeen + noticedMs && answeredAt + noticedMs > lastSeen);
}

/** On any node. A reboot is one too. */
export function kubeletRestarts(history: History): Performed<'reboot' | 'restart'>[] {
  return history.operations('reboot', 'restart').filter((each) => each.op === 'reboot' || each.daemon === 'kubelet');
}

/** Whether it began and ended just as the kubelet was stopped, which cancels a start that the runtime has not answered. */
export function startWasCancelled(history: History, { node, start, lastSeen, term }: Life): boolean {
  if (term !== undefined || lastSeen - start > startingMs) return false;
  return kubeletRestarts(history)
    .filter((each) => each.node === node)
    .some(({ sentAt }) => sentAt - startingMs < start && start < sentAt + startingMs);
}

/** Whether a static pod was asked to stop so soon after a kubelet began that it may not have heard from the API yet. */
export function askedAsKubeletBegan({ history, node, version, stopAsked }: PodHistory): boolean {
  if (version === undefined || !stopAsked) return false;
  const { at } = stopAsked;
  return kubeletRestarts(history)
    .filter((each) => each.node === node && each.outcome === 'done')
    .some(({ sentAt, answeredAt = -Infinity }) => sentAt < at && at < answeredAt + tolerances.termDelay.ms);
}

/** The first of these daemons that was restarted as it was being stopped, as the end of a symptom. */
export function afterRestart(history: History, life: Life, ...suspects: Performed<'restart'>['daemon'][]): string {
  const { node, stopAsked, term, lastSeen } = life;
  const from = (soonest(stopAsked, term) ?? lastSeen) - tolerances.termDelay.ms;
  const restarts = history
    .operations('restart')
    .filter((each) => each.node === node && each.sentAt < lastSeen && (each.answeredAt ?? Infinity) > from);
  const daemon = suspects.find((suspect) => restarts.some((each) => each.daemon === suspect));
  return daemon ? `-after-${daemon}-restart` : '';
}

/** When its sandbox was stopped or killed. */
export function sandboxLosses({ history, name }: PodHistory): number[] {
  return history
    .operations('stop-sandbox', 'kill-sandbox')
    .flatMap(({ pod, outcome, sentAt }) => (pod === name && outcome !== 'refused' ? sentAt : []));
}

/** Where a fault had hold of one of its CNI or CSI calls. One that no call met has delayed nothing. */
export function faultsMet({ history, name, spec }: PodHistory): Span[] {
  const cni = history
    .all('cni')
    .filter(({ pod, origin }) => pod === name && (origin === 'staged' || origin === 'delayed'))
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
