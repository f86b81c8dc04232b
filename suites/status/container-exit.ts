import {
  type PodHistory,
  type Waited,
  expectSigned,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

function reportedAsEnded(pod: PodHistory): Waited {
  const { exitCode, lastSeen } = pod.life('quick');
  premise(exitCode !== undefined, 'The quick container did not exit.');
  const timing = { measure: 'exit to status', from: lastSeen, limitMs: tolerances.prompt.ms };
  const wait = rules.podTurns(pod, 'partly terminated', timing, ({ containers }) =>
    containers.some(({ name, is }) => name === 'quick' && is === 'terminated'),
  );
  return { ...wait, what: `the status of ${pod.lane}/quick to read terminated` };
}

export default scenario(
  'delete a pod of which one container exits and one drains',
  { seconds: 70 },
  async ({ witness, watchFor }) => {
    const pod = await witness.start({ graceSeconds: 75, exitSeconds: 70, others: [{ name: 'quick' }] });
    pod.history.needsPeriod(seconds(45));
    await pod.delete();
    await pod.lifeOnceDead('quick');
    await watchFor(() => reportedAsEnded(pod.history));
    await pod.lifeAfter(1);
  },
).check(
  'status.container-exit',
  'A container that has exited is reported so, also while its pod drains.',
  {
    basis: 'I',
    source: kubernetes(128820),
    consequence: 'The status shows a dead container as running and ready, and hides which one the pod is waiting for.',
  },
  (_, history) => {
    const pod = podOf(history);
    const [reported, draining] = [reportedAsEnded(pod), pod.life()];
    const judgedAt = Math.min(reported.at ?? Infinity, reported.from + reported.limitMs);
    premise(
      draining.term !== undefined && draining.lastSeen > judgedAt,
      'The other container did not drain for long enough.',
    );
    const frozen = (reported.at ?? Infinity) >= draining.lastSeen;
    expectSigned(reported, frozen && 'Its status froze while the other container drained').to.have.happened();
  },
);
