import type { Seen } from '../../history/entries.js';
import type { PodHistory } from '../../model/pod.js';
import { wasEvictedByKubelet } from '../../model/stop-cause.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { mayHaveLostRuntimeState } from '../interruptions.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { surelyExited } from '../stopping.js';

export default generalRule({
  name: 'true-phase',
  guarantee: 'A pod ends as Succeeded if all its app containers did and else as Failed, and does so before it goes.',
  source: podLifecycle('pod-phase'),
  consequence: 'A Job counts a failure as a success, or does its work again.',
  needs: ['lives', 'statuses'],
  heading: 'Pods were given the wrong phase',
  judge: eachPod((pod) => {
    if (pod.version !== undefined) return [];
    return pod.ended ? phaseAgrees(pod, pod.ended) : wentWithoutPhase(pod);
  }),
});

function wentWithoutPhase(pod: PodHistory): PodRuling[] {
  const { seen, lane } = pod;
  const last = seen.at(-1);
  // The API also gives no period to a pod that had no node when the delete arrived.
  const hadNoPeriod = [...pod.operations('delete'), ...seen.map(({ state }) => state)].some(
    ({ graceSeconds }) => graceSeconds === 0,
  );
  if (!last?.gone || hadNoPeriod || last.state.startedAt === undefined) return [];
  const message = `${lane} went from the API as ${last.state.phase}, with no terminal phase.`;
  return [inWay('not-terminal', brokenAt({ lane, from: last.at }, message))];
}

function phaseAgrees(pod: PodHistory, { state, deleting, at: from }: Seen<'Pod'>): PodRuling[] {
  const { spec, lane, runs, history } = pod;
  const breach = (way: string, message: string): PodRuling[] => [
    inWay(way, brokenAt({ lane, from }, `${lane} ${message}`)),
  ];
  // Without node access, the log of a witness's last life may have gone before it was read.
  if (pod.isWitnessed && !history.begin.nodeAccess) return [];
  const apps = spec.containers
    .filter(({ role }) => role === 'app')
    .map(({ name }) => ({ name, own: runs.filter(({ container }) => container === name) }));
  const failed = state.phase === 'Succeeded' ? apps.find(({ own }) => own.at(-1)?.exitCode !== 0) : undefined;
  if (failed) {
    const last = failed.own.at(-1);
    if (last ? last.source !== 'witness' && last.death === undefined : !pod.isWitnessed)
      return [notExercised(`No status says how ${failed.name} of ${lane} ended.`)];
    return breach(
      'false-success',
      `was reported as Succeeded, and ${failed.name} ${last ? 'did not exit with 0' : 'never ran'}.`,
    );
  }
  if (state.reason !== undefined) return [];
  if (!deleting && spec.restartPolicy === 'Always') {
    // The garbage collector gives no reason, and the kubelet drops its own if the pod that it stopped exits with 0.
    if (state.disruption === 'TerminationByKubelet' || (!pod.isWitnessed && state.disruption !== undefined)) return [];
    if (runs.some((run) => wasEvictedByKubelet(pod, run))) return [];
    if (!pod.isWitnessed && state.phase === 'Succeeded')
      return [notExercised(`${lane} turned Succeeded undeleted, as a pod that is evicted for its storage does.`)];
    return breach('ended-unasked', `turned ${state.phase} under restartPolicy Always, unasked.`);
  }
  const allSucceeded = apps.every(({ name, own }) => {
    const [last, status] = [own.at(-1), state.containers.find((each) => each.name === name)];
    // A run that was killed before its first line shows only in the count.
    return last?.exitCode === 0 && surelyExited(pod, last) && (status?.restarts ?? 0) < own.length;
  });
  if (state.phase === 'Succeeded' || !allSucceeded) return [held()];
  return mayHaveLostRuntimeState(pod)
    ? []
    : breach('false-failure', 'was reported as Failed, and each of its app containers exited with 0.');
}
