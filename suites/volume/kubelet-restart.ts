import { podOf, premise, scenario } from '../../helpers/scenario/index.js';
import { kep } from '../sources.js';
import { expectUndone, wasCalled } from '../volumes.js';

export default scenario(
  'force-delete a pod with a CSI volume while the kubelet is down',
  {
    needs: ['csi', 'systemd', 'kubelet-stop'],
    disrupts: ['files', 'restart'],
    shares: 'kubelet-restart',
    seconds: 25,
    pods: 2,
    creates: 'a CSI driver, a claim and its volume',
  },
  async ({ witness, csiDriver, node }) => {
    const csi = await csiDriver();
    const claim = await csi.claim();
    const pod = await witness.start({ claim: claim.name });
    await node.restart('kubelet', { whileDown: () => pod.delete({ graceSeconds: 0 }) });
    await pod.lifeOnceDead();
    await csi.undone(claim);
  },
).check(
  'volume.kubelet-restart',
  'The volume of a pod force-deleted while the kubelet was down is unpublished and unstaged.',
  {
    basis: 'P',
    source: kep('sig-storage/3756-volume-reconstruction'),
    consequence: 'The disk stays mounted on a node that has forgotten it, while another node mounts it too.',
  },
  (_, history) => {
    const { stopAsked } = podOf(history);
    const stopped = history.done('restart')[0]?.answer.stopped;
    premise(wasCalled(history, 'data', 'publish', 'done'), 'The volume was never published.');
    premise(
      stopAsked && stopped && stopped.from <= stopAsked.earliest && stopAsked.at <= stopped.to,
      'The pod was not deleted while the kubelet was down.',
    );
    expectUndone(history, 'data');
  },
);
