import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { connect } from '../../helpers/kube/connect.js';
import { openBench } from '../cluster/why/asking.js';
import { openFixtures } from '../cluster/why/fixtures.js';
import { podlife } from '../support/cli.js';
import { installForeignStorage, until } from '../support/foreign-storage.js';
import { runPodlife } from './rig/run.js';
import { job, undoSteps } from './rig/workshop.js';

describe('on a cluster with a CSI driver of its own', () => {
  const atEnd = undoSteps(after);
  let cluster, kube, storage, settings;
  const run = (name, more) => runPodlife(name, {}, { ...settings, storageClass: storage.className, ...more });

  before(async () => {
    cluster = await createOwnCluster({ engine: 'private' }, job);
    atEnd(() => cluster.destroy());
    const { context, kubeconfig, witnessImage, csiImage } = cluster;
    settings = { context, kubeconfig, witnessImage, csiImage, allowDisruption: ['files', 'restart', 'reboot'] };
    ({ kube } = await connect({ context, kubeconfig }));
    storage = await installForeignStorage({ ...cluster, kube });
    atEnd(() => storage.remove());
  });

  it('the namespace and reboot checks run on its class, and see its staging mounts and attachments go', async () => {
    const releasing = ['namespace.volume-released', 'reboot.deleted-while-down'];
    const only = [...releasing, 'namespace.pvc-*', 'reboot.abrupt-stop', 'reboot.volume-data'];
    const { exitCode, output, check, idsWith } = await run('foreign-csi', { only });
    expect(exitCode, output).to.equal(0);
    expect(idsWith('pass')).to.have.length(7);
    for (const id of idsWith('pass')) expect(check(id).notChecked.join(), id).not.to.contain('StorageClass');
    for (const id of releasing)
      expect(check(id).message).to.contain('lost its mount, staging mount and VolumeAttachment');
  });

  for (const [name, broken, left] of [
    ['never-detaches', { detach: true }, /VolumeAttachment csi-/],
    ['never-unstages', { call: 'unstage' }, /staging mount \S+globalmount/],
  ])
    it(`namespace.volume-released fails if the driver ${name.replace('-', ' ')}`, async () => {
      storage.broken = broken;
      const { check } = await run(name, { only: ['namespace.volume-released'], budgets: { removal: 25 } }).finally(
        () => (storage.broken = {}),
      );
      expect(check('namespace.volume-released')).to.include({ verdict: 'fail' });
      expect(check('namespace.volume-released').message).to.match(left);
    });

  it("the checks of podlife's driver are not green, and name the flag, where its image cannot be had", async () => {
    const settings = {
      only: ['volume.after-exit', 'termination.grace-period'],
      csiImage: 'localhost/podlife/missing:1',
    };
    const { check, exitCode } = await run('no-image', settings);
    expect(check('volume.after-exit')).to.include({ verdict: 'inconclusive' });
    expect(check('volume.after-exit').message).to.contain('podlife/missing:1').and.contain('--csi-image');
    expect(exitCode).to.equal(3);
  });

  it('why names the driver that fails an unpublish, and its step leads to the error', async () => {
    const fixtures = await openFixtures({ ...cluster, kube });
    atEnd(() => fixtures.close());
    const { shared, follow } = await openBench(fixtures);
    await fixtures.claim(shared, 'data', { storageClassName: storage.className });
    const pod = await fixtures.ready(
      await fixtures.pod(shared, 'writer', { claim: 'data', spec: { nodeName: undefined } }),
    );
    storage.broken = { call: 'unpublish' };
    await storage.settled();
    await kube.delete(pod);
    const why = async () =>
      (
        await podlife([
          'why',
          'pod/writer',
          '-n',
          shared,
          '--context',
          cluster.context,
          '--kubeconfig',
          cluster.kubeconfig,
        ])
      ).stdout;
    const text = await until('why to name the driver', () =>
      why().then((said) => said.includes('The CSI driver') && said),
    );
    expect(text).to.match(/The CSI driver disks.example.com on \S+ fails to unpublish .*staged by podlife/);
    expect(await follow(text)).to.match(/unpublish failed \S+ staged by podlife/);
    storage.broken = {};
    await fixtures.gone(pod);
  });
});
