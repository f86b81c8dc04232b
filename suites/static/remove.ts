import { expect, podOf, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

export default scenario(
  "remove a static pod's manifest",
  { needs: ['static-pods'], disrupts: ['files'], seconds: 25 },
  async ({ node }) => {
    const pod = await node.staticPod({ version: 'only', onTerm: 'linger', graceSeconds: 20 });
    await pod.ready();
    await pod.remove();
    await pod.lifeOnceDead();
  },
).check(
  'static.remove-grace',
  'A static pod whose manifest is removed gets its whole grace period.',
  {
    basis: 'I',
    source: kubernetes(98103),
    consequence: 'A control-plane component is killed with requests in flight.',
  },
  (_, history) => {
    const pod = podOf(history);
    expect(pod.life()).to.have.livedAfterTerm(pod.periodMs, pod.periodMs);
  },
);
