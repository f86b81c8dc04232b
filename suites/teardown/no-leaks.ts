import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { criSpec } from '../../helpers/scenario/sources.js';

export default scenario(
  'churn pods, some with host ports',
  { needs: ['cni', 'tool:ip'], seconds: 20, pods: 4 },
  async ({ witness, node }) => {
    const kinds = [
      { name: 'plain' },
      { name: 'port', hostPort: node.freePort(0) },
      { name: 'killed', hostPort: node.freePort(1), onTerm: 'linger' as const },
      { name: 'forced' },
    ];
    const pods = await Promise.all(kinds.map((kind) => witness.start({ ...kind, graceSeconds: 2 })));
    const footprints = await node.footprints(await Promise.all(pods.map((pod) => pod.lifeOnceStarted())));
    await Promise.all(pods.map((pod) => pod.delete(pod.lane === 'forced' ? { graceSeconds: 0 } : {})));
    const lives = await Promise.all(pods.map((pod) => pod.lifeOnceDead()));
    return { footprints, lives, released: await node.released(footprints.flat(), `node/${node.name}`) };
  },
).check(
  'teardown.no-leaks',
  'After churn no lease, interface, route, netns or host-port rule of a dead pod is left.',
  {
    basis: 'P',
    source: criSpec,
    consequence: 'The node runs out of addresses, or a stale rule sends traffic to the wrong pod.',
  },
  ({ footprints, lives, released }) => {
    premise(
      footprints.every((footprint) => footprint.length > 0),
      "A live pod's network could not be found on the node.",
    );
    premise(
      lives.every(({ death }) => death !== undefined),
      'A pod did not die.',
    );
    expect(released).to.have.happened();
    const kinds = footprints.flat().map((thing) => thing.split(' ')[0] ?? '');
    const counts = [...new Set(kinds)].map((kind) => `${kinds.filter((other) => other === kind).length} ${kind}`);
    return `Held and then released: ${counts.join(', ')}.${kinds.includes('lease') ? '' : " This plugin's leases cannot be read."}`;
  },
);
