import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { criSpec } from '../../helpers/scenario/sources.js';

export default scenario(
  "stop a pod's sandbox three times",
  { needs: ['tool:curl'], seconds: 10 },
  async ({ witness, node }) => {
    const pod = await witness.start({ restartPolicy: 'Never' });
    await pod.ready();
    return { ...(await node.stopSandbox(pod, 3)), life: await pod.lifeOnceDead() };
  },
).check(
  'teardown.repeat-stop',
  'The runtime accepts a repeated StopPodSandbox.',
  {
    basis: 'P',
    source: criSpec,
    consequence: 'The kubelet stops every sandbox more than once, and cannot remove one whose stop fails.',
  },
  ({ answers, stillListed, life }) => {
    const failures = answers.flatMap(({ status, message }, call) =>
      status === 0 ? [] : `call ${call + 1}: gRPC status ${status}, ${message}`,
    );
    expect(failures).to.have.none('StopPodSandbox failed');
    premise(life.death !== undefined, 'The first call did not stop the pod.');
    premise(stillListed, 'The sandbox was removed meanwhile, so the repeats had nothing to stop.');
    return `All ${answers.length} calls succeeded.`;
  },
);
