import { expectSigned } from '../../helpers/scenario/assertions.js';
import { premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

const sleepSeconds = 50;

export default scenario(
  'delete a pod whose container exits during its preStop sleep',
  { needs: ['sleep-action'], seconds: 55 },
  async ({ witness }) => {
    // The second container has no hook, so its TERM shows when the kubelet began to stop the pod.
    const pod = await witness.start({
      runSeconds: 14,
      preStop: { sleep: sleepSeconds },
      graceSeconds: 90,
      others: [{ name: 'marker' }],
    });
    await pod.delete();
    const [life, marker] = await Promise.all([pod.lifeOnceDead(), pod.lifeOnceDead('marker')]);
    return { life, marker, gone: await pod.gone({ from: life.lastSeen, measure: 'exit to gone' }) };
  },
).check(
  'termination.prestop-sleep',
  'The preStop sleep action ends when its container does.',
  {
    basis: 'P',
    source: kubernetes(134338),
    consequence: 'A pod with nothing running stays Terminating, and holds its place, for the whole sleep.',
  },
  ({ life, marker, gone }) => {
    premise(
      marker.term !== undefined && marker.term < life.lastSeen,
      'The container exited before the kubelet began to stop the pod.',
    );
    premise(
      life.term === undefined && life.exitCode !== undefined,
      'The container did not exit by itself during the sleep.',
    );
    const afterSleep = (gone.at ?? Infinity) - marker.term - seconds(sleepSeconds);
    const waitedOut = afterSleep >= -tolerances.earlyKill.ms && afterSleep <= tolerances.prompt.ms;
    expectSigned(gone, waitedOut && 'The pod waited out the sleep').to.have.happened(tolerances.prompt.ms);
  },
);
