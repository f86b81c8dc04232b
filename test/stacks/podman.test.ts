import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { after, before, describe, it } from 'mocha';
import { pathWith } from '../../helpers/cluster/command.js';
import { privateEngine } from '../../helpers/cluster/private/daemon.js';
import { systemPath } from '../../helpers/cluster/private/machine.js';
import { podmanRoot } from './rig/parts.js';
import { runPodlife } from './rig/run.js';
import { docker, download, newFolder, nodeImage, shipped, undoSteps } from './rig/workshop.js';

/** Gives the namespaces' folder in /proc, and a `podman` that runs in them. */
async function startPodman(atEnd) {
  const [root, folder] = [await download(podmanRoot), newFolder('podman')];
  const command = ['--mount', '--net', '--pid', '--kill-child', 'bash', shipped('podman/hold'), root, folder];
  const holder = execa('unshare', command, { env: { PATH: systemPath() } });
  await Promise.race([once(holder.stdout, 'data'), holder]);
  atEnd(async () => {
    holder.stdin.end();
    await holder;
  });
  const namespaces = `/proc/${holder.pid}/ns`;
  const podman = join(newFolder('podman/bin'), 'podman');
  const enter = `nsenter --mount=${namespaces}/mnt --net=${namespaces}/net --pid=${namespaces}/pid_for_children`;
  const clean = 'env -i HOME=/root PATH=/usr/sbin:/usr/bin PODMAN_IGNORE_CGROUPSV1_WARNING=1';
  writeFileSync(podman, `#!/bin/sh\nexec ${enter} /usr/bin/${clean} podman "$@"\n`, { mode: 0o755 });
  return { namespaces, podman };
}

describe('through --engine podman', () => {
  const atEnd = undoSteps(after);
  const only = [
    'termination.grace-period',
    'static.remove-grace',
    'teardown.single-effective',
    'namespace.pvc-pod',
    'reboot.pod-network',
    'reboot.abrupt-stop',
    'reboot.graceful-shutdown',
    'invariant.nothing-left',
  ];
  const image = 'podlife-test/podman-node:1';
  let run, podman;

  before(async () => {
    const { image: base, kind, config } = await nodeImage('containerd-1');
    await docker(
      'build',
      '--network=none',
      '--force-rm',
      '--tag',
      image,
      `--build-arg=NODE=${base}`,
      shipped('podman'),
    );
    atEnd(() => docker('rmi', image));
    const machine = await startPodman(atEnd);
    podman = machine.podman;
    const { command, env } = privateEngine();
    await execa(command, ['save', image], { env, buffer: false }).pipe(podman, ['load', '--quiet']);
    // A witness image that only Podman has, named by its digest as the default one is.
    const pack =
      'mkdir /r /r/bin /r/tmp; chmod 1777 /r/tmp; cp /usr/bin/busybox /r/bin; chroot /r /bin/busybox --install -s /bin; tar -C /r -c .';
    const container = ['run', '--rm', '--network=none', '--entrypoint=sh', base, '-c', pack];
    await execa(command, container, { env, buffer: false }).pipe(podman, ['import', '-', 'localhost/witness:1']);
    const { stdout: digest } = await execa(podman, ['image', 'inspect', '--format={{.Digest}}', 'localhost/witness:1']);
    const witnessImage = `localhost/witness:1@${digest}`;

    const kindConfig = join(newFolder('podman'), 'kind.yaml');
    writeFileSync(kindConfig, JSON.stringify(config));
    const stack = {
      network: `--net=${machine.namespaces}/net`,
      env: { PATH: pathWith(dirname(podman), dirname(kind)) },
    };
    run = await runPodlife('podman', stack, { image, kindConfig, witnessImage, only }, ['--engine', 'podman']);
  });

  it('checks of every area pass, with each way to reboot a node', () => {
    expect(run.idsWith('pass'), run.output).to.have.members(only);
    expect(run.cluster).to.include({ engine: 'podman', nodeDriver: 'container' });
    expect(run.exitCode, run.output).to.equal(0);
  });

  it('no container, volume or network is left', async () => {
    const listed = async (...args) => (await execa(podman, args)).stdout;
    expect(await listed('ps', '--all', '--quiet')).to.equal('');
    expect(await listed('volume', 'ls', '--quiet')).to.equal('');
    expect(await listed('network', 'ls', '--quiet')).to.equal('podman');
  });
});
