// A worker with a kernel of its own, under QEMU's software emulation, on the bridge of a cluster on the private engine.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { join as shellWords, split } from 'shlex';
import { attempt } from '../../../helpers/cluster/command.js';
import { enterNetwork, privateEngine } from '../../../helpers/cluster/private/daemon.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { kernel, podmanRoot } from './parts.js';
import { docker, download, install, job, newFolder, nodeImage, shipped, system } from './workshop.js';

export const machineName = 'machine';
const tap = 'machine0';

const sealed = (...command) => system('nsenter', enterNetwork(), ...command);

async function unpackNode(runtime, root) {
  const container = (await docker('create', (await nodeImage(runtime)).image)).trim();
  const { command, env } = privateEngine();
  await execa(command, ['export', container], { env, buffer: false }).pipe('tar', ['-x', '-C', root]);
  await docker('rm', container);
}

/** Where the machine goes on the cluster's network. The nodes route pods to hosts up to .20. */
async function placeOn(cluster) {
  const [{ Id, IPAM, Containers }] = JSON.parse(await docker('network', 'inspect', cluster));
  const gateway = IPAM.Config.find(({ Subnet }) => Subnet.includes('.')).Subnet.replace(/0\/\d+$/, '1');
  const [{ Name, IPv4Address }] = Object.values(Containers);
  const controlPlane = { name: Name, address: IPv4Address.split('/')[0] };
  return { bridge: `br-${Id.slice(0, 12)}`, gateway, address: gateway.replace(/1$/, '20'), controlPlane };
}

async function makeDisk(folder, { address, gateway, controlPlane }) {
  const [root, key] = [newFolder('machine/root'), join(folder, 'key')];
  for (const runtime of ['containerd-1', 'containerd-2'])
    await unpackNode(runtime, newFolder(`machine/root/var/nodes/${runtime}`));
  await system('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key);
  const parts = [await download(podmanRoot), await download(kernel)];
  const network = [machineName, address, gateway, `${controlPlane.address} ${controlPlane.name}`];
  await system('bash', shipped('machine/assemble'), root, ...parts, ...network, `${key}.pub`);
  await system('mkfs.ext4', '-q', '-E', 'lazy_itable_init=0', '-d', root, join(folder, 'disk.img'), '8G');
  return {
    hostKey: readFileSync(join(root, 'etc/ssh/ssh_host_ed25519_key.pub'), 'utf8'),
    vmlinuz: join(parts[1], 'vmlinuz'),
  };
}

/** Both nodes are made of one image, and so have one host key. */
async function setUpSsh(folder, { address, controlPlane }, hostKey) {
  const hosts = [{ name: machineName, address }, controlPlane].map(
    (host) => `Host ${host.name}\nHostName ${host.address}`,
  );
  const common = [`IdentityFile "${folder}/key"`, `UserKnownHostsFile "${folder}/known_hosts"`, 'HostKeyAlias node'];
  writeFileSync(join(folder, 'known_hosts'), `node ${hostKey}`);
  writeFileSync(join(folder, 'ssh_config'), [...common, 'User root', 'ConnectTimeout 10', ...hosts].join('\n'));
  const login = 'mkdir -p /root/.ssh && echo "$0" >/root/.ssh/authorized_keys && systemctl start ssh';
  await docker('exec', controlPlane.name, 'sh', '-c', login, readFileSync(join(folder, 'key.pub'), 'utf8'));
  return ['-F', join(folder, 'ssh_config')];
}

async function powerOn(folder, vmlinuz, bridge, atEnd) {
  await sealed('ip', 'tuntap', 'add', tap, 'mode', 'tap');
  atEnd(() => sealed('ip', 'link', 'delete', tap));
  await sealed('ip', 'link', 'set', tap, 'master', bridge, 'up');
  const hardware = [
    '-accel tcg,thread=multi -machine q35 -cpu Nehalem -smp 2 -m 3072 -nodefaults -display none -device virtio-rng-pci',
    '-device nvme,drive=disk,serial=1 -device virtio-net-pci,netdev=net,romfile=',
    `-netdev tap,id=net,ifname=${tap},script=no,downscript=no`,
  ].flatMap((words) => split(words));
  const files = [
    // Only the machine loses power, so the disk file needs no fsync.
    ...['-drive', `file=${folder}/disk.img,format=raw,if=none,id=disk,cache=unsafe`],
    ...['-monitor', `unix:${folder}/monitor,server,nowait`, '-serial', `file:${folder}/console.log`],
    ...['-kernel', vmlinuz, '-append', 'root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet mitigations=off'],
  ];
  const off = new AbortController();
  const options = { seconds: 7200, signal: off.signal, folder: job.folder };
  const running = attempt('nsenter', [enterNetwork(), 'qemu-system-x86_64', ...hardware, ...files], options);
  const ended = running.catch(() => undefined);
  atEnd(async () => {
    off.abort();
    await ended;
  });
  return { ended };
}

/** Boots it, and does not join it. `cluster` has a control plane and no other node. */
export async function startMachine(cluster, atEnd) {
  if (process.arch !== 'x64')
    throw new Error('The virtual machine is made of amd64 programs, so it needs an amd64 host.');
  await install({ 'qemu-system-x86_64': 'qemu-system-x86', 'mkfs.ext4': 'e2fsprogs', ssh: 'openssh-client' });
  const [folder, place] = [newFolder('machine'), await placeOn(cluster)];
  const { hostKey, vmlinuz } = await job.progress.step('Making the disk', () => makeDisk(folder, place));
  const sshOptions = await setUpSsh(folder, place, hostKey);
  const ssh = ['nsenter', enterNetwork(), 'ssh', ...sshOptions, machineName];
  const run = (...command) => system(...ssh, shellWords(command));

  let stopped;
  void (await powerOn(folder, vmlinuz, place.bridge, atEnd)).ended.then((outcome) => (stopped = outcome));
  await waitFor({ what: 'the machine to boot', limitMs: 300_000, everyMs: 1000 }, () => {
    if (stopped) throw new Error(`QEMU ${stopped.problem ?? 'exited'}: ${stopped.output}`);
    return run('true').catch(() => notYet(readFileSync(join(folder, 'console.log'), 'utf8').slice(-2000)));
  });

  // The container driver takes one program, and ssh joins its arguments for a shell.
  const podman = join(folder, 'podman');
  writeFileSync(podman, `#!/bin/bash\nexec ${shellWords(ssh)} podman "\${@@Q}"\n`, { mode: 0o755 });
  const powerCut = [process.execPath, shipped('machine/power-cut.mjs'), join(folder, 'monitor')];
  return { run, sshOptions, powerCut, podman, controlPlane: place.controlPlane.name };
}
