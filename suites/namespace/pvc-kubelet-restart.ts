import { expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';
import { sayIfLocal } from '../volumes.js';

export default scenario(
  'restart the kubelet while a claim in use is being deleted',
  {
    needs: ['systemd'],
    disrupts: ['restart'],
    shares: 'kubelet-restart',
    seconds: 20,
    pods: 2,
    creates: 'a claim and its volume',
  },
  async ({ witness, volumes, node }) => {
    const claim = await volumes.mounted();
    const pod = await witness.start({ claim: claim.name });
    await pod.ready();
    await node.volumeMountsOf(pod);
    await claim.delete();
    await node.restart('kubelet');
    await node.worksAgain();
    await pod.lifeAfter(4);
    await node.volumeMountsOf(pod);
    await pod.lifeAfter(1);
  },
).check(
  'namespace.pvc-kubelet-restart',
  'A PersistentVolumeClaim that is deleted while in use stays mounted on the node through a kubelet restart.',
  {
    basis: 'I',
    source: kubernetes(130335),
    consequence: 'The volume is unmounted, and may be detached, under a running pod.',
    fixed: { in: ['1.30.12', '1.31.8', '1.32.4', '1.33.0'], link: kubernetes(130335) },
  },
  (_, history) => {
    const pod = podOf(history);
    const looks = history.snapshots('files');
    const [before = [], after = []] = looks.map(({ shows }) => rules.volumeMounts(shows, pod.uid));
    const [canary] = rules.canariesStart(history);
    const deleted = rules.deleteOf(history, 'PersistentVolumeClaim', history.name('data'));
    const [restart] = history.done('restart');
    premise(
      restart && deleted.at <= restart.earliest,
      'The kubelet was not restarted after the claim had been deleted.',
    );
    premise(before.length > 0, 'The kubelet had not mounted the volume.');
    premise((canary?.at ?? Infinity) < (looks[1]?.began ?? -Infinity), 'The restarted kubelet started no pod.');
    premise(pod.lives().length === 1 && pod.life().death === undefined, 'The pod did not outlive the restart.');
    expect(before.filter((mount) => !after.includes(mount))).to.have.none(
      "The restarted kubelet unmounted a running pod's volume",
      { lane: 'volume/data', from: restart.earliest, to: looks[1]?.at },
    );
    sayIfLocal(history, 'data');
    return 'The mount was still there once the new kubelet had started another pod.';
  },
);
