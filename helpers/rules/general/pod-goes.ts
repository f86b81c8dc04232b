import { looksAt, pullUnderWay } from '../../model/evidence.js';
import type { PodHistory } from '../../model/pod.js';
import { type PodRuling, eachPod, generalRule, inWay, judgedWait, doubtIfLongUnseen } from '../general-rule.js';
import { podGoes, podStops } from '../pods.js';
import { podLifecycle } from '../sources.js';
import { tolerances } from '../tolerances.js';

export default generalRule({
  name: 'pod-goes',
  guarantee:
    'Every deleted pod stops, and goes unless a finalizer holds it, within its grace period and the removal budget.',
  source: podLifecycle('pod-termination-flow'),
  consequence: 'A rollout, a drain or a namespace waits for it until a person forces it.',
  // A pod that has gone stays gone, so missed states cannot hide that.
  needs: [],
  isAlwaysExercised: true,
  heading: 'Deleted pods did not go',
  judge: eachPod(goes, { wasSeen: true }),
});

function goes(pod: PodHistory): PodRuling[] {
  if (pod.version !== undefined || pod.isStaged) return [];
  const { stopAsked, history, hasSpec, gone, seen } = pod;
  if (!stopAsked || !hasSpec) return doubtIfLongUnseen(pod);
  if (gone ?? !seen.at(-1)?.state.finalizers) return [goesInTime(pod, stopAsked.at)];
  // A witness says itself when it died, and `no-late-kill` judges that.
  const stopped = pod.isWitnessed ? undefined : judgedWait(history, podStops(pod, stopAsked));
  return stopped?.answer === 'broken' ? [inWay('running-under-finalizer', stopped)] : doubtIfLongUnseen(pod);
}

function goesInTime(pod: PodHistory, askedAt: number): PodRuling {
  const { history, node = '' } = pod;
  // The removal budget is for teardown. A pod that is still pulling its image only needs the pull cancelled.
  const limitMs = pod.longestPeriodMs + tolerances.prompt.ms;
  const pull = pullUnderWay(pod, askedAt, askedAt + limitMs);
  const behindPull =
    pull && !pod.knownLives.some(({ start }) => start < askedAt) && judgedWait(history, podGoes(pod, { limitMs }));
  if (behindPull && behindPull.answer === 'broken') {
    const cause = `It was waiting for the pull of the image of ${pull.container ?? ''}, which its delete did not cancel.`;
    return inWay('behind-pull', withCause(behindPull, cause));
  }
  const ruling = judgedWait(history, podGoes(pod));
  const looks = looksAt(pod).filter(({ began }) => began > askedAt);
  // A shim that is in the kernel in only one snapshot is busy, not stuck.
  const [shim, again] = looks.flatMap(({ shows }) => shows.haltedShims);
  if (ruling.answer !== 'broken' || !shim || !again) return inWay(whereStuck(pod), ruling);
  const cause = `Its runtime shim, process ${shim.pid} on ${node}, ${shim.isStopped ? 'had been stopped' : 'was stuck in the kernel'} and did not answer.`;
  return inWay('behind-shim', withCause(ruling, cause));
}

function withCause(ruling: PodRuling, cause: string): PodRuling {
  return { ...ruling, message: `${ruling.message.replace(/\.?$/, '.')} ${cause}` };
}

function whereStuck({ knownLives }: PodHistory): string {
  if (knownLives.length === 0) return 'never-ran';
  return knownLives.some(({ death }) => death === undefined) ? 'running' : 'stopped';
}
