import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { after, before, describe, it } from 'mocha';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { connect } from '../../helpers/kube/connect.js';
import { madeByPodlife } from '../../helpers/kube/made.js';
import { isReady, markLabels } from '../../helpers/kube/objects.js';
import { csiDriversOf } from '../../helpers/observers/csi-volume.js';
import { podlife } from '../support/cli.js';
import { until } from '../support/foreign-storage.js';
import { job, newFolder, undoSteps } from './rig/workshop.js';

describe('clean, after a run that was killed', () => {
  const atEnd = undoSteps(after);
  let cluster, kube;
  const onNode = async (node, script) =>
    (await execa(cluster.engine.command, ['exec', node, 'sh', '-c', `${script}; :`], { env: cluster.engine.env }))
      .stdout;

  before(async () => {
    cluster = await createOwnCluster({ engine: 'private' }, job);
    atEnd(() => cluster.destroy());
    ({ kube } = await connect(cluster));
  });

  /** Kills a run of one check once `moment` finds something, and cleans up. Gives that, and what `clean` printed. */
  async function killedAt(id, moment) {
    const { context, kubeconfig, witnessImage, csiImage } = cluster;
    const [config, out] = ['podlife.yaml', 'run'].map((name) => join(newFolder(id), name));
    writeFileSync(
      config,
      JSON.stringify({ context, kubeconfig, witnessImage, csiImage, out, allowDisruption: true, only: [id] }),
    );
    const running = podlife(['run', '--config', config]);
    const found = await until('the moment to kill it', moment, 300_000).finally(() => running.kill('SIGKILL'));
    await running;
    const { exitCode, all } = await podlife(['clean', '--config', config]);
    expect(exitCode, all).to.equal(0);
    expect(await madeByPodlife(kube)).to.deep.equal([]);
    return { found, said: all };
  }

  it('while its CSI driver held a pod, leaves no trace of that driver', async () => {
    const isHeld = ({ kind, metadata }) =>
      kind === 'Pod' && /-\d+-pod$/.test(metadata.name) && metadata.deletionTimestamp;
    const { found, said } = await killedAt('volume.unpublish-retried', async () =>
      (await madeByPodlife(kube)).find(isHeld),
    );
    const node = found.spec.nodeName;
    expect(said).to.contain('the CSI driver podlife-');
    await until(
      'the kubelet to forget the driver',
      async () => csiDriversOf(await kube.get('Node', node)).length === 0,
    );
    const traces =
      'grep podlife /proc/self/mountinfo | grep kubelet; find /var/lib/kubelet/plugins* /var/lib/podlife -name "*podlife*"';
    expect(await onNode(node, traces)).to.equal('');
  });

  it('with a node down and out of service, finds that node started, and lifts the taint', async () => {
    const { found, said } = await killedAt(
      'reboot.out-of-service',
      async () => (await kube.list('Node', { labelSelector: markLabels['out-of-service taint'] }))[0],
    );
    const { name } = found.metadata;
    expect(said).to.contain(`the shutdown of ${name}`).and.contain(`the taint on ${name}`);
    const isWhole = (node) =>
      isReady(node) && !node.spec.taints && !node.metadata.labels[markLabels['out-of-service taint']];
    await until('the node to be Ready and untainted', async () => isWhole(await kube.get('Node', name)));
    expect(await onNode(name, 'iptables -S OUTPUT | grep REJECT')).to.equal('');
  });
});
