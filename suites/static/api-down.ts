import { assert, expect, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

export default scenario(
  'replace a static pod while its node cannot reach the API',
  { needs: ['static-pods', 'tool:iptables'], disrupts: ['files', 'restart'], seconds: 15 },
  async ({ node }) => {
    const old = await node.staticPod({ version: 'old' });
    await old.ready();
    const reconnect = await node.cutOffFromApi();
    const from = Date.now();
    const next = await old.replaceWith({ version: 'new' });
    // Well inside the time after which the node would be marked NotReady.
    const whileCutOff = await next.runs(from, 10_000);
    await reconnect();
    const { started } = await next.runs(from);
    return { started, old: await old.lifeOnceDead(), needed: whileCutOff.life === undefined };
  },
).check(
  'static.api-down',
  'A manifest changed while the API is unreachable takes effect in the end.',
  {
    basis: 'I',
    source: kubernetes(112814),
    consequence: 'A broken kube-apiserver cannot be repaired by mending its manifest.',
  },
  ({ started, old, needed }) => {
    expect(started).to.have.happened();
    assert(old.death !== undefined, 'The old pod runs on beside the new one.');
    return needed ? 'It took effect once the API was back.' : 'It took effect with the API still unreachable.';
  },
);
