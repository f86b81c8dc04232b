import { expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';

export default scenario(
  "delete a namespace whose volume's FUSE daemon is dead",
  { needs: ['fuse'], seconds: 25, creates: 'a namespace, a claim, a local volume and a FUSE mount' },
  async ({ witness, namespace, volumes, node }) => {
    const doomed = await namespace();
    const volume = await volumes.fuse({ namespace: doomed.name });
    const pod = await witness.start({ namespace: doomed.name, claim: volume.name, graceSeconds: 5 });
    await pod.ready();
    const [mount] = await node.volumeMountsOf(pod);
    premise(mount, 'The kubelet had not mounted the volume.');
    await volume.killDaemon();
    await node.errorOnceStale(mount);

    await doomed.delete();
    if ((await doomed.gone()).at !== undefined) await node.filesGone([pod]);
  },
).check(
  'namespace.stale-mount',
  "A namespace is deleted even when its volume's backend is dead.",
  {
    basis: 'I',
    source: 'https://github.com/openshift/origin/issues/18225',
    consequence: 'Pod and namespace wait on each other until someone finds the mount by hand.',
  },
  (_, history) => {
    const { error = 'stat still worked' } = history.snapshots('stat').at(-1)?.shows ?? {};
    premise(/not connected/.test(error), `The mount was not disconnected: ${error}`);
    const gone = rules.namespaceGoes(history, history.name('doomed'));
    expect(gone).to.have.happened();
    expect(rules.filesGone([podOf(history)], history.timeOf(gone.at ?? history.now))).to.have.happened();
    return 'The mount gave "Transport endpoint is not connected".';
  },
);
