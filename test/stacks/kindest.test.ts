import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { enterNetwork } from '../../helpers/cluster/private/daemon.js';
import { runPodlife } from './rig/run.js';
import { docker, newFolder, nodeImage, shipped, undoSteps } from './rig/workshop.js';

describe('on Docker, with a node laid out like kindest/node', () => {
  const atEnd = undoSteps(after);
  const image = 'podlife-test/kindest-like:1';
  let run;

  before(async () => {
    const { image: base, env, config, witnessImage, csiImage } = await nodeImage('containerd-2');
    const recipe = ['--file', shipped('kindest/Dockerfile'), `--build-arg=NODE=${base}`, shipped('')];
    await docker('build', '--network=none', '--force-rm', '--tag', image, ...recipe);
    atEnd(() => docker('rmi', image));
    const kindConfig = join(newFolder('kindest'), 'kind.yaml');
    writeFileSync(kindConfig, JSON.stringify(config));
    const settings = { engine: 'docker', image, kindConfig, witnessImage, csiImage };
    run = await runPodlife('kindest-like', { network: enterNetwork(), env }, settings);
  });

  it('the whole catalogue exits 0', () => {
    expect(run.exitCode, run.output).to.equal(0);
  });

  it('only what needs logind, or leases that outlive a reboot, is skipped', () => {
    expect(run.idsWith('skipped')).to.have.members(['reboot.graceful-shutdown', 'reboot.no-leaks']);
    expect(run.check('reboot.no-leaks').message).to.contain('outlive a reboot');
    expect(run.check('reboot.graceful-shutdown').message).to.contain('logind');
  });

  it('data is kept on volumes that bind late', () => {
    expect(run.cluster.storageClass).to.equal('delayed');
    expect(run.check('reboot.volume-data')).to.deep.include({ verdict: 'pass', notChecked: [] });
  });
});
