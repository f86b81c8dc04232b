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

const exitToGone = (pod: PodHistory): Waited =>
  rules.podGoes(pod, { from: pod.life().lastSeen, measure: 'exit to gone' });

export default scenario(
  'delete a pod whose container exits during its preStop sleep',
  { needs: ['sleep-action'], seconds: 55 },
  async ({ witness, watchFor }) => {
    // The second container has no hook, so its TERM shows when the kubelet began to stop the pod.
    const pod = await witness.start({
      runSeconds: 14,
      preStop: { sleep: 50 },
      graceSeconds: 90,
      others: [{ name: 'marker' }],
    });
    await pod.delete();
    await Promise.all([pod.lifeOnceDead(), pod.lifeOnceDead('marker')]);
    await watchFor(() => exitToGone(pod.history));
  },
).check(
  'termination.prestop-sleep',
  'The preStop sleep action ends when its container does.',
  {
    basis: 'P',
    source: kubernetes(134338),
    consequence: 'A pod with nothing running stays Terminating, and holds its place, for the whole sleep.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(50));
    const [life, marker, gone] = [pod.life(), pod.life('marker'), exitToGone(pod)];
    premise(
      marker.term !== undefined && marker.term < life.lastSeen,
      'The container exited before the kubelet began to stop the pod.',
    );
    premise(
      life.term === undefined && life.exitCode !== undefined,
      'The container did not exit by itself during the sleep.',
    );
    premise(pod.seen.length > 0, 'The API never showed the pod.');
    const sleepEnd = marker.term + pod.hookMs('preStop');
    premise(sleepEnd - life.lastSeen > tolerances.prompt.ms, 'The sleep was nearly over when the container exited.');
    const afterSleep = (gone.at ?? Infinity) - sleepEnd;
    const waitedOut = afterSleep >= -tolerances.earlyKill.ms && afterSleep <= tolerances.prompt.ms;
    expectSigned(gone, waitedOut && 'The pod waited out the sleep').to.have.happened(tolerances.prompt.ms);
  },
);
