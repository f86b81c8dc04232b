import { expectSigned, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';
import { goneUnlessStuck, isStuckOn } from '../stuck.js';

const notConnected = /not connected/;

export default scenario(
  'delete a pod with a dead FUSE mount in its emptyDir',
  { needs: ['fuse'], disrupts: ['files'], seconds: 95, creates: 'a FUSE mount' },
  async ({ witness, node, watchFor }) => {
    const pod = await witness.start({ graceSeconds: 2 });
    pod.expectTeardownErrors();
    const unmount = await node.leaveDeadMountIn(pod);
    await pod.delete();
    await goneUnlessStuck({ node, watchFor }, pod, notConnected);
    // By now the kubelet waits a minute or two between tries. It removes the folder at the next.
    await unmount();
    await pod.delete({ graceSeconds: 0 });
  },
).check(
  'volume.nested-mount',
  'A dead mount inside an emptyDir does not keep a deleted pod from going.',
  {
    basis: 'I',
    source: kubernetes(129550),
    consequence: 'A sidecar that mounts with FUSE and is killed leaves its pod Terminating for good.',
  },
  (_, history) => {
    const pod = podOf(history);
    const [mount] = history.done('mount-fuse');
    const { error = 'stat still worked' } = history.snapshots('stat').at(-1)?.shows ?? {};
    premise(mount && pod.stopAsked && notConnected.test(error), `The pod was not deleted with a dead mount: ${error}`);
    const gone = rules.podGoes(pod);
    expectSigned(gone, isStuckOn(pod, notConnected) && 'The kubelet could not remove the emptyDir').to.have.happened();
    premise(
      (gone.at ?? Infinity) < (mount.undoneAt ?? Infinity),
      'The pod went only once the mount had been removed for it.',
    );
  },
);
