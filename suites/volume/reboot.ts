import { expect, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { csiSpec } from '../sources.js';
import { wasCalled } from '../volumes.js';

export default scenario(
  'reboot a node under a pod with a CSI volume',
  {
    needs: ['csi'],
    disrupts: ['files', 'reboot'],
    shares: 'reboot',
    seconds: 20,
    pods: 2,
    creates: 'a CSI driver, a Deployment, a claim and its volume',
  },
  async ({ witness, csiDriver, node }) => {
    const csi = await csiDriver();
    const claim = await csi.claim();
    const stateful = await witness.deploy({ name: 'stateful', claim: claim.name, keepsData: true });
    await stateful.runsAgain(await node.reboot());
  },
).check(
  'volume.reboot',
  'After a reboot a volume is staged and published again before its container starts, so nothing is written to the bare folder.',
  {
    basis: 'P',
    source: csiSpec('nodepublishvolume'),
    consequence: "The app finds its disk empty, and writes to the node's own, where that is lost with the pod.",
  },
  (_, history) => {
    const [reboot] = rules.reboots(history);
    const workload = history.name('stateful');
    premise(wasCalled(history, 'data', 'publish', 'done'), 'The volume was never published.');
    const after = rules.runsAgain(history, workload, reboot);
    expect(after).to.have.happened();
    premise(after.life, 'The pod did not run again.');
    expect(rules.mountedBeforeStart(history, history.name('data'), reboot.askedAt, after.life)).to.have.held();
    expect(rules.dataKept(rules.livesOfWorkload(history, workload)[0], after)).to.have.held();
    return 'It found its data.';
  },
);
