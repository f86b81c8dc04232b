import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { after, before, describe, it } from 'mocha';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { connect } from '../../helpers/kube/connect.js';
import { madeByPodlife } from '../../helpers/kube/made.js';
import { csiDriversOf } from '../../helpers/observers/csi-volume.js';
import { podlife } from '../support/cli.js';
import { installForeignStorage, until } from '../support/foreign-storage.js';
import { runPodlife } from './rig/run.js';
import { job, newFolder, undoSteps } from './rig/workshop.js';

describe('on a cluster with a CSI driver of its own', () => {
  const atEnd = undoSteps(after);
  let cluster, kube, storage, settings;
  const run = (name, more) => runPodlife(name, {}, { ...settings, storageClass: storage.className, ...more });
  const onNode = async (node, script) =>
    (await execa(cluster.engine.command, ['exec', node, 'sh', '-c', script], { env: cluster.engine.env })).stdout;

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

  it("podlife's driver is skipped, with the flag that would help, where its image cannot be had", async () => {
    const { check } = await run('no-image', { only: ['volume.after-exit'], csiImage: 'localhost/podlife/missing:1' });
    expect(check('volume.after-exit')).to.include({ verdict: 'skipped' });
    expect(check('volume.after-exit').message).to.contain('--csi-image');
  });

  it('a run that is killed while its own driver refuses to unmount leaves only what clean removes', async () => {
    const config = join(newFolder('csi'), 'podlife.yaml');
    writeFileSync(
      config,
      JSON.stringify({ ...settings, only: ['volume.unpublish-retried'], out: join(newFolder('csi'), 'run') }),
    );
    const running = podlife(['run', '--config', config]);
    const isHeld = ({ kind, metadata }) =>
      kind === 'Pod' && metadata.name.endsWith('-1-pod') && metadata.deletionTimestamp;
    const held = await until('a pod to be held by its volume', async () => (await madeByPodlife(kube)).find(isHeld));
    running.kill('SIGKILL');
    await running;

    const cleaned = await podlife(['clean', '--config', config]);
    expect(cleaned.exitCode, cleaned.all).to.equal(0);
    expect(cleaned.stdout).to.contain('the CSI driver podlife-');
    expect(await madeByPodlife(kube)).to.deep.equal([]);
    const node = held.spec.nodeName;
    await until(
      'the kubelet to forget the driver',
      async () => csiDriversOf(await kube.get('Node', node)).join() === storage.driver,
    );
    const traces =
      'grep podlife.invalid /proc/self/mountinfo; find /var/lib/kubelet/plugins* -name "*podlife*"; ls /var/lib/podlife';
    expect(await onNode(node, traces)).to.equal(storage.namespace);
  });
});
