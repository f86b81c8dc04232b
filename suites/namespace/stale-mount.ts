import { expect, premise, scenario } from '../../helpers/scenario/index.js';

const graceSeconds = 5;

export default scenario(
  "delete a namespace whose volume's FUSE daemon is dead",
  { needs: ['fuse'], seconds: 25, creates: 'a namespace, a claim, a local volume and a FUSE mount' },
  async ({ witness, namespace, volumes, node }) => {
    const doomed = await namespace();
    const volume = await volumes.fuse({ namespace: doomed.name });
    const pod = await witness.start({ namespace: doomed.name, claim: volume.name, graceSeconds });
    await pod.ready();
    const [mount] = await node.volumeMountsOf(pod);
    premise(mount, 'The kubelet had not mounted the volume.');
    await volume.killDaemon();
    const statError = await node.errorOnceStale(mount);

    await doomed.delete();
    const gone = await doomed.gone(graceSeconds);
    return { statError, gone, unmounted: gone.at === undefined ? undefined : await node.filesGone([pod], volume.lane) };
  },
).check(
  'namespace.stale-mount',
  "A namespace is deleted even when its volume's backend is dead.",
  {
    basis: 'I',
    source: 'https://github.com/openshift/origin/issues/18225',
    consequence: 'Pod and namespace wait on each other until someone finds the mount by hand.',
  },
  ({ statError, gone, unmounted }) => {
    premise(/not connected/.test(statError), `The mount was not disconnected: ${statError}`);
    expect(gone).to.have.happened();
    expect(unmounted).to.have.happened();
    return 'The mount gave "Transport endpoint is not connected".';
  },
);
