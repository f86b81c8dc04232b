import type { PodHistory } from '../../model/pod.js';
import { type PodRuling, eachPod, generalRule, inWay, judgedWait, longUnseen } from '../general-rule.js';
import { podGoes, podStops } from '../pods.js';
import { podLifecycle } from '../sources.js';

export default generalRule({
  name: 'pod-goes',
  guarantee:
    'Every deleted pod stops, and goes unless a finalizer holds it, within its grace period and the removal budget.',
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
  const { stopAsked, history, hasSpec, gone, seen } = pod;
  if (!stopAsked || !hasSpec) return longUnseen(pod);
  if (gone ?? !seen.at(-1)?.state.finalizers) return [inWay(whereStuck(pod), judgedWait(history, podGoes(pod)))];
  // A witness says itself when it died, and `no-late-kill` judges that.
  const stopped = pod.isWitnessed ? undefined : judgedWait(history, podStops(pod, stopAsked));
  return stopped?.answer === 'broken' ? [inWay('running-under-finalizer', stopped)] : longUnseen(pod);
}

function whereStuck({ knownLives }: PodHistory): string {
  if (knownLives.length === 0) return 'never-ran';
  return knownLives.some(({ death }) => death === undefined) ? 'running' : 'stopped';
}
