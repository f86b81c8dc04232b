import { expect, scenario } from '../../helpers/scenario/index.js';
import { premiseRebooted } from '../../helpers/scenario/rebooted.js';
import { docs } from '../../helpers/scenario/sources.js';

export default scenario(
  'shut a node down gracefully',
  { needs: ['graceful-shutdown'], disrupts: ['reboot'], seconds: 25, pods: 2 },
  async ({ node, witness }) => {
    const [ordinary, critical] = await Promise.all([
      witness.start({ name: 'ordinary', exitSeconds: 5, restartPolicy: 'Never' }),
      witness.start({ name: 'critical', exitSeconds: 2, restartPolicy: 'Never', critical: true }),
    ]);
    await Promise.all([ordinary.ready(), critical.ready()]);
    const reboot = await node.reboot({ how: 'graceful' });
    return { reboot, ordinary: await ordinary.lifeOnceDead(), critical: await critical.lifeOnceDead() };
  },
).check(
  'reboot.graceful-shutdown',
  'Where configured, shutdown gives pods their time, ordinary before critical.',
  {
    basis: 'P',
    source: docs('concepts/cluster-administration/node-shutdown/#graceful-node-shutdown'),
    consequence: 'Pods are killed at every shutdown, or lose their network daemon while they drain.',
  },
  ({ reboot, ordinary, critical }) => {
    premiseRebooted([reboot]);
    expect(ordinary).to.have.exitedByItself();
    expect(critical).to.have.receivedTermAfter({ at: ordinary.death, name: "ordinary pod's exit" });
    expect(critical).to.have.exitedByItself();
  },
);
