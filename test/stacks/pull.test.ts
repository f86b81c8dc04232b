import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { after, before, describe, it } from 'mocha';
import { privateEngine } from '../../helpers/cluster/private/daemon.js';
import { systemPath } from '../../helpers/cluster/private/machine.js';
import { registry } from './rig/parts.js';
import { runPodlife } from './rig/run.js';
import { download, newFolder, nodeImage, shipped, undoSteps } from './rig/workshop.js';

/** A user's Docker, logged in to a registry that its nodes cannot reach. */
async function startDocker(name, store, kind, atEnd) {
  const folder = newFolder(name);
  const programs = [dirname(privateEngine().command), dirname(kind), await download(registry)];
  const env = {
    PATH: [...programs, systemPath()].join(':'),
    DOCKER_HOST: `unix://${folder}/docker.sock`,
    DOCKER_CONFIG: join(folder, 'client'),
  };
  const daemon = {
    hosts: [env.DOCKER_HOST],
    group: 'root',
    dns: ['127.0.0.1'],
    'data-root': join(folder, 'data'),
    features: { 'containerd-snapshotter': store === 'containerd' },
  };
  writeFileSync(join(folder, 'daemon.json'), JSON.stringify(daemon));
  const command = ['--mount', '--net', '--pid', '--kill-child', 'bash', shipped('docker/hold'), folder];
  const holder = execa('unshare', command, { env });
  await Promise.race([once(holder.stdout, 'data'), holder]);
  atEnd(async () => {
    holder.stdin.end();
    await holder;
  });
  const network = `--net=/proc/${holder.pid}/ns/net`;
  const docker = (...args) => execa('nsenter', [network, 'docker', ...args], { env });
  await docker('login', '--username=tester', '--password=podlife-test', 'localhost:5000');
  return { folder, network, env, docker };
}

/** Publishes the node's own layer that has `program`, for three platforms, and keeps no copy. Gives the digest. */
async function publish({ docker, folder }, node, repository, program) {
  const [image, archive] = [`localhost:5000/${repository}`, join(folder, 'root.tar')];
  const pack =
    'for bin in /kind/layers/*/usr/local/bin; do [ "$(ls $bin | tail -n 1)" != "$1" ] || root=${bin%/usr/*}; done';
  // The extra file makes it a layer that no node has.
  const script = `${pack}; echo >"/$2"; tar -cf /out/root.tar -C "$root" . -C / "$2"`;
  const container = ['--rm', '--network=none', `--volume=${folder}:/out`, '--entrypoint=sh', node];
  await docker('run', ...container, '-c', script, 'pack', program, repository);
  const variants = [];
  for (const architecture of ['386', 'amd64', 'arm64']) {
    const variant = `${image}:${architecture}`;
    // Only amd64 is ever run, so the others need not be whole.
    const root = architecture === 'amd64' ? archive : join(folder, 'other.tar');
    if (root !== archive) await execa('tar', ['-cf', root, '-C', folder, 'daemon.json']);
    await docker('import', `--platform=linux/${architecture}`, root, variant);
    await docker('push', variant);
    variants.push(variant);
  }
  await docker('manifest', 'create', '--insecure', image, ...variants);
  const { stdout } = await docker('manifest', 'push', '--insecure', '--purge', image);
  await docker('rmi', ...variants);
  return stdout.split('\n').at(-1);
}

for (const [store, runtime] of [
  ['containerd', 'containerd-2'],
  ['containerd', 'containerd-1'],
  ['classic', 'containerd-2'],
])
  describe(`images pulled into Docker's ${store} image store, for ${runtime} nodes`, () => {
    const atEnd = undoSteps(after);
    const name = `pull-${store}-${runtime.at(-1)}`;
    const only = ['volume.after-exit', 'workload.deployment-app.stops-on-term'];
    let machine, settings, run;
    const registryLog = () => readFileSync(join(machine.folder, 'registry.log'), 'utf8');

    before(async () => {
      const { image, kind, config } = await nodeImage(runtime);
      machine = await startDocker(name, store, kind, atEnd);
      const { command, env } = privateEngine();
      await execa(command, ['save', image], { env, buffer: false }).pipe(command, ['load'], { env: machine.env });
      const digest = await publish(machine, image, 'busybox', 'busybox');
      await publish(machine, image, 'nodejs', 'node');
      await publish(machine, image, 'app', 'busybox');
      await publish(machine, image, 'control', 'busybox');
      const kindConfig = join(machine.folder, 'kind.yaml');
      writeFileSync(kindConfig, JSON.stringify({ ...config, nodes: config.nodes.slice(0, 2) }));
      settings = {
        engine: 'docker',
        image,
        kindConfig,
        witnessImage: `localhost:5000/busybox:latest@${digest}`,
        csiImage: 'localhost:5000/nodejs',
        workload: shipped('docker/app.yaml'),
        only,
      };
      const control = 'localhost:5000/control:latest';
      const setup = `docker pull ${control} && { kind load docker-image ${control} >${machine.folder}/kind-load.txt 2>&1 || true; }`;
      run = await runPodlife(name, machine, { ...settings, setup });
    });

    it("run, by digest, by tag and as a workload's, though only the engine can reach and log in to the registry", () => {
      expect(run.idsWith('pass'), run.output).to.have.members(only);
      expect(run.exitCode, run.output).to.equal(0);
    });

    if (store === 'containerd')
      it('are of the sort that `kind load` fails on', () => {
        expect(readFileSync(join(machine.folder, 'kind-load.txt'), 'utf8')).to.match(/content digest \S+ not found/);
      });

    if (store === 'classic')
      it('are not pulled again for the next cluster, and one that cannot be pulled is not green', async () => {
        const [earlier, workload] = [registryLog().length, join(machine.folder, 'missing.yaml')];
        writeFileSync(workload, readFileSync(settings.workload, 'utf8').replace('5000/app', '5000/no-app'));
        const next = await runPodlife(`${name}-missing`, machine, {
          ...settings,
          workload,
          csiImage: 'localhost:5000/no-nodejs:1',
          only: [...only, 'termination.grace-period'],
        });
        expect(registryLog().slice(earlier)).to.include('/v2/no-nodejs/').and.not.include('/v2/busybox/');
        expect(next.exitCode, next.output).to.equal(3);
        expect(next.idsWith('inconclusive')).to.have.members(only);
        expect(next.check(only[0]).message).to.match(/no-nodejs:1[^]*manifest unknown[^]*--csi-image/);
        expect(next.check(only[1]).message).to.include('localhost:5000/no-app');
      });
  });
