import { type Life, expect, podOf, rules, scenario, seconds } from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

export default scenario(
  'shut a node down gracefully',
  { needs: ['graceful-shutdown'], disrupts: ['reboot'], seconds: 15, pods: 2 },
  async ({ node, witness }) => {
    const [ordinary, critical] = await Promise.all([
      witness.start({ name: 'ordinary', exitSeconds: 5, restartPolicy: 'Never' }),
      witness.start({ name: 'critical', exitSeconds: 2, restartPolicy: 'Never', critical: true }),
    ]);
    await Promise.all([ordinary.ready(), critical.ready()]);
    await node.reboot({ how: 'graceful' });
    await Promise.all([ordinary.lifeOnceDead(), critical.lifeOnceDead()]);
  },
).check(
  'reboot.graceful-shutdown',
  'Where graceful node shutdown is configured, it gives pods their grace periods, and stops ordinary pods before critical ones.',
  {
    basis: 'P',
    source: docs('concepts/cluster-administration/node-shutdown/#graceful-node-shutdown'),
    consequence: 'Pods are killed at every shutdown, or lose their network daemon while they drain.',
  },
  (_, history) => {
    const lifeOf = (name: string): Life => podOf(history, name).needsPeriod(seconds(10)).life();
    const [ordinary, critical] = [lifeOf('ordinary'), lifeOf('critical')];
    rules.reboots(history);
    expect(ordinary).to.have.exitedByItself();
    expect(critical).to.have.receivedTermAfter({ at: ordinary.death, name: "ordinary pod's exit" });
    expect(critical).to.have.exitedByItself();
  },
);
