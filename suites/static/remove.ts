import { expect, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

const graceSeconds = 20;

export default scenario(
  "remove a static pod's manifest",
  { needs: ['static-pods'], disrupts: ['files'], seconds: 25 },
  async ({ node }) => {
    const pod = await node.staticPod({ version: 'only', onTerm: 'linger', graceSeconds });
    await pod.ready();
    await pod.remove();
    return { life: await pod.lifeOnceDead() };
  },
).check(
  'static.remove-grace',
  'Removing a manifest gives the static pod its whole grace period.',
  {
    basis: 'I',
    source: kubernetes(98103),
    consequence: 'A control-plane component is killed with requests in flight.',
  },
  ({ life }) => expect(life).to.have.livedAfterTerm(seconds(graceSeconds), seconds(graceSeconds)),
);
