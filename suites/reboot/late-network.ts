import {
  type History,
  type Waited,
  expect,
  premise,
  rules,
  scenario,
  skipUnless,
} from '../../helpers/scenario/index.js';

function refusedPods(calls: { origin: string; pod: string }[]): number {
  return new Set(calls.filter(({ origin }) => origin === 'staged').map(({ pod }) => pod)).size;
}

function flowsOncePluginWorks(history: History): Waited {
  const lifted = history.done('fail-cni').at(-1);
  premise(lifted?.faults.length === 0, 'The plugin was never let work again.');
  return rules.trafficFlows(history, lifted.earliest);
}

export default scenario(
  'reboot a node whose network plugin is ready later than its kubelet',
  {
    needs: ['other-node', 'cni'],
    disrupts: ['files', 'reboot'],
    shares: 'reboot',
    seconds: 30,
    pods: 4,
    creates: 'Deployments and Services',
  },
  async ({ node, traffic, recordCni, watchFor }) => {
    const cni = await recordCni();
    const senders = await traffic([node], 3);
    await cni.stage([['net', 'add-refused']]);
    await node.reboot();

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
    await watchFor(flowsOncePluginWorks);
  },
).check(
  'reboot.late-network',
  'Pods recover from a reboot in which the network plugin is ready later than the kubelet.',
  {
    basis: 'I',
    source: 'https://github.com/openshift/openshift-ansible/issues/11470',
    consequence: 'Whether a pod works after a reboot depends on a race with the network daemon.',
  },
  (_, history) => {
    rules.reboots(history);
    const refused = refusedPods(rules.cniCalls(history, history.name('net')));
    premise(refused > 0, 'The kubelet never found the plugin unready.');
    expect(flowsOncePluginWorks(history)).to.have.happened();
    return `${refused} pods were refused a network at first.`;
  },
);
