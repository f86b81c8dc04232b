import { expect, podOf, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

export default scenario(
  'replace a static pod before it is ready',
  { needs: ['static-pods'], disrupts: ['files'], seconds: 30 },
  async ({ node }) => {
    const old = await node.staticPod({ version: 'old', onTerm: 'linger', ready: 'never', graceSeconds: 20 });
    await old.replaceWith({ version: 'new', onTerm: 'exit' });
    await old.lifeOnceDead();
  },
).check(
  'static.replace-while-starting',
  'A static pod that is replaced before it is ready gets its whole grace period.',
  {
    basis: 'I',
    source: kubernetes(104743),
    consequence: 'Two updates in quick succession kill a component in the middle of its start-up.',
  },
  (_, history) => {
    const old = podOf(history, 'pod', 'old');
    premise(!old.seen.some(({ state }) => state.ready), 'The pod was ready when it was replaced.');
    expect(old.life()).to.have.livedAfterTerm(old.periodMs, old.periodMs);
  },
);
