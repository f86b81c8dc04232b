import { expect, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { expectUndone } from '../volumes.js';

export default scenario(
  "delete a namespace whose CSI volume's FUSE daemon is dead",
  {
    needs: ['csi', 'fuse'],
    disrupts: ['files'],
    seconds: 35,
    pods: 2,
    creates: 'a namespace, a CSI driver, a claim, its volume and a FUSE mount',
  },
  async ({ witness, namespace, csiDriver, node }) => {
    const [doomed, csi] = await Promise.all([namespace(), csiDriver()]);
    const volume = await csi.fuse({ namespace: doomed.name });
    const pod = await witness.start({ namespace: doomed.name, claim: volume.name, subPath: 'part', graceSeconds: 5 });
    await volume.lookAtMounts();
    const mounts = await node.volumeMountsOf(pod);
    await volume.killDaemon();
    for (const mount of mounts) await node.errorOnceStale(mount);

    await doomed.delete();
    if ((await doomed.gone()).at !== undefined) await csi.undone(volume);
  },
).check(
  'volume.stale-mount',
  "A namespace is deleted when a CSI volume's FUSE daemon is dead, with a subPath mount too.",
  {
    basis: 'I',
    source: 'https://github.com/openshift/origin/issues/18225',
    consequence: 'Pod and namespace wait on each other until someone finds the mount by hand.',
  },
  (_, history) => {
    const dead = history.snapshots('stat').filter(({ shows }) => shows.error?.includes('not connected'));
    for (const part of ['kubernetes.io~csi', 'volume-subpaths'])
      premise(
        dead.some(({ subject }) => subject.includes(part)),
        `No mount under ${part} was disconnected.`,
      );
    expect(rules.namespaceGoes(history, history.name('doomed'))).to.have.happened();
    expectUndone(history, 'data');
    return 'Both mounts gave "Transport endpoint is not connected".';
  },
);
