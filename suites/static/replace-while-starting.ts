import { expect, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

const graceSeconds = 20;

export default scenario(
  'replace a static pod before it is ready',
  { needs: ['static-pods'], disrupts: ['files'], seconds: 30 },
  async ({ node }) => {
    const old = await node.staticPod({ version: 'old', onTerm: 'linger', ready: 'never', graceSeconds });
    await old.replaceWith({ version: 'new', onTerm: 'exit' });
    const life = await old.lifeOnceDead();
    return { life, wasReady: old.states().some(({ ready }) => ready) };
  },
).check(
  'static.replace-while-starting',
  'A static pod that is replaced before it is ready gets its whole grace period.',
  {
    basis: 'I',
    source: kubernetes(104743),
    consequence: 'Two updates in quick succession kill a component in the middle of its start-up.',
  },
  ({ life, wasReady }) => {
    premise(!wasReady, 'The pod was ready when it was replaced.');
    expect(life).to.have.livedAfterTerm(seconds(graceSeconds), seconds(graceSeconds));
  },
);
