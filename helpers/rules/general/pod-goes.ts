import type { PodHistory } from '../../model/pod.js';
import { type PodRuling, eachPod, generalRule, inWay, judgedWait, longUnseen } from '../general-rule.js';
import { podGoes } from '../pods.js';
import { podLifecycle } from '../sources.js';

export default generalRule({
  name: 'pod-goes',
  guarantee: 'Every deleted pod that no finalizer holds goes, within its grace period and the removal budget.',
  source: podLifecycle('pod-termination-flow'),
  consequence: 'A rollout, a drain or a namespace waits for it until a person forces it.',
  // A pod's going lasts, so it shows whatever states were missed.
  needs: [],
  isAlwaysExercised: true,
  heading: 'Deleted pods did not go',
  judge: eachPod(goes, { wasSeen: true }),
});

function goes(pod: PodHistory): PodRuling[] {
  if (pod.version !== undefined || pod.isStaged) return [];
  const isFree = pod.stopAsked && pod.hasSpec && (pod.gone ?? !pod.seen.at(-1)?.state.finalizers);
  return isFree ? [inWay(whereStuck(pod), judgedWait(pod.history, podGoes(pod)))] : longUnseen(pod);
}

function whereStuck({ knownLives }: PodHistory): string {
  if (knownLives.length === 0) return 'never-ran';
  return knownLives.some(({ death }) => death === undefined) ? 'running' : 'stopped';
}
