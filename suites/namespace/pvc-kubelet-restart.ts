import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

export default scenario(
  'restart the kubelet while a claim in use is being deleted',
  { needs: ['systemd'], disrupts: ['restart'], seconds: 20, pods: 2, creates: 'a claim and a local volume' },
  async ({ witness, volumes, node }) => {
    const claim = await volumes.local();
    const pod = await witness.start({ claim: claim.name });
    await pod.ready();
    const before = await node.volumeMountsOf(pod);
    await claim.delete();
    await node.restart('kubelet');
    premise((await node.worksAgain()).at, 'The restarted kubelet started no pod.');
    const life = await pod.lifeAfter(5);
    return { before, after: await node.volumeMountsOf(pod), life };
  },
).check(
  'namespace.pvc-kubelet-restart',
  'A claim in use that is being deleted stays mounted on the node through a kubelet restart.',
  {
    basis: 'I',
    source: kubernetes(130335),
    consequence: 'The volume is unmounted, and may be detached, under a running pod.',
    fixed: { in: ['1.30.12', '1.31.8', '1.32.4', '1.33.0'], link: kubernetes(130335) },
  },
  ({ before, after, life }) => {
    premise(before.length > 0, 'The kubelet had not mounted the volume.');
    premise(life.death === undefined, 'The pod did not outlive the restart.');
    expect(before.filter((mount) => !after.includes(mount))).to.have.none(
      "The restarted kubelet unmounted a running pod's volume",
    );
    return 'The mount was still there once the new kubelet had started another pod.';
  },
);
