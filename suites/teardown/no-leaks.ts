import { expect, notChecked, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { criSpec } from '../sources.js';

const names = ['plain', 'port', 'killed', 'forced'];
const kinds = {
  lease: 'Leases',
  interface: 'Interfaces',
  route: 'Routes',
  netns: 'Network namespaces',
  rule: 'Host-port rules',
};

export default scenario(
  'churn pods, some with host ports',
  { needs: ['cni', 'tool:ip'], seconds: 20, pods: 4 },
  async ({ witness, node }) => {
    const specs = [
      { name: 'plain' },
      { name: 'port', hostPort: await node.freePort(0) },
      { name: 'killed', hostPort: await node.freePort(1), onTerm: 'linger' as const },
      { name: 'forced' },
    ];
    const pods = await Promise.all(specs.map((spec) => witness.start({ ...spec, graceSeconds: 2 })));
    const footprints = await node.footprints(await Promise.all(pods.map((pod) => pod.lifeOnceStarted())));
    await Promise.all(pods.map((pod) => pod.delete(pod.lane === 'forced' ? { graceSeconds: 0 } : {})));
    await Promise.all(pods.map((pod) => pod.lifeOnceDead()));
    await node.released(footprints.flat());
  },
).check(
  'teardown.no-leaks',
  'After many pods have come and gone, no address lease, interface, route, netns or host-port rule of a dead pod is left.',
  {
    basis: 'P',
    source: criSpec,
    consequence: 'The node runs out of addresses, or a stale rule sends traffic to the wrong pod.',
  },
  (_, history) => {
    const lives = names.map((name) => podOf(history, name).life());
    const [live] = history.snapshots('network');
    const footprints = lives.map((life) => rules.footprintOf(life, live?.shows.things ?? []));
    premise(
      live && footprints.every((footprint) => footprint.length > 0),
      "A live pod's network could not be found on the node.",
    );
    premise(
      lives.every(({ death }) => death !== undefined),
      'A pod did not die.',
    );
    const lastDeath = Math.max(...lives.map(({ lastSeen }) => lastSeen));
    expect(rules.networkReleased(history, live.subject, footprints.flat(), lastDeath)).to.have.happened();
    premise(
      history.snapshots('network').every(({ shows }) => shows.leases === live.shows.leases),
      'The leases could not be read every time.',
    );
    const counts = Object.entries(kinds).flatMap(([kind, plural]) => {
      const count = footprints.flat().filter((thing) => thing.startsWith(`${kind} `)).length;
      if (count === 0) notChecked(`${plural}: podlife could find none of a live pod's on the node.`);
      return count > 0 ? `${count} ${kind}` : [];
    });
    return `Held and then released: ${counts.join(', ')}.`;
  },
);
