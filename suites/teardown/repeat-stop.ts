import { expect, podOf, premise, scenario } from '../../helpers/scenario/index.js';
import { criSpec } from '../sources.js';

export default scenario(
  "stop a pod's sandbox three times",
  { needs: ['tool:curl', 'runtime-socket'], seconds: 10 },
  async ({ witness, node }) => {
    const pod = await witness.start({ restartPolicy: 'Never' });
    await pod.ready();
    await node.stopSandbox(pod, 3);
    await pod.lifeOnceDead();
  },
).check(
  'teardown.repeat-stop',
  'The container runtime accepts a repeated StopPodSandbox.',
  {
    basis: 'P',
    source: criSpec,
    consequence: 'The kubelet stops every sandbox more than once, and cannot remove one whose stop fails.',
  },
  (_, history) => {
    const answers = history.done('stop-sandbox').map(({ answer }) => answer);
    const failures = answers.flatMap(({ status, message }, call) =>
      status === 0 ? [] : `call ${call + 1}: gRPC status ${status}, ${message}`,
    );
    const failedAt = history.done('stop-sandbox').find(({ answer }) => answer.status !== 0)?.at;
    expect(failures).to.have.none('StopPodSandbox failed', { lane: podOf(history).lane, from: failedAt });
    premise(answers.length > 1, 'The call was not repeated.');
    premise(podOf(history).life().death !== undefined, 'The first call did not stop the pod.');
    premise(answers.at(-1)?.stillListed, 'The sandbox was removed meanwhile, so the repeats had nothing to stop.');
    return `All ${answers.length} calls succeeded.`;
  },
);
