import { expect, premise, scenario, skipUnless } from '../../helpers/scenario/index.js';
import { premiseRebooted } from '../../helpers/scenario/rebooted.js';

export default scenario(
  'reboot a node whose network plugin is ready later than its kubelet',
  {
    needs: ['other-node', 'cni'],
    disrupts: ['files', 'reboot'],
    seconds: 35,
    pods: 4,
    creates: 'Deployments and Services',
  },
  async ({ node, traffic, recordCni }) => {
    const cni = await recordCni();
    const senders = await traffic([node], 3);
    await cni.stage([['net', 'add-refused']]);
    const reboot = await node.reboot();

    const refusedPods = (calls: { origin: string; pod: string }[]): number =>
      new Set(calls.filter(({ origin }) => origin === 'staged').map(({ pod }) => pod)).size;
    skipUnless(
      await cni.isInPlace(),
      'The network plugin reinstalls its binary at boot, so podlife cannot hold it back.',
    );
    await cni.until(
      'net',
      'the kubelet to ask in vain for the network of every pod',
      (calls) => refusedPods(calls) >= senders.podCount,
    );
    await cni.stage([]);
    const flowing = await senders.flowsAgain(Date.now(), `node/${node.name}`);
    return { reboot, flowing, refused: refusedPods(cni.heard('net')) };
  },
).check(
  'reboot.late-network',
  'Pods recover when the network plugin is ready later than the kubelet.',
  {
    basis: 'I',
    source: 'https://github.com/openshift/openshift-ansible/issues/11470',
    consequence: 'Whether a pod works after a reboot depends on a race with the network daemon.',
  },
  ({ reboot, flowing, refused }) => {
    premiseRebooted([reboot]);
    premise(refused > 0, 'The kubelet never found the plugin unready.');
    expect(flowing).to.have.happened();
    return `${refused} pods were refused a network at first.`;
  },
);
