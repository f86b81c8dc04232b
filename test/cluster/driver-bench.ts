// What each node driver needs to reach the test cluster's worker.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { join as shellWords } from 'shlex';
import { isControlPlane } from '../../helpers/kube/objects.js';
import { installFromDebian } from '../support/debian.js';
import { testCluster } from '../support/test-cluster.js';

const sshFolder = '/etc/podlife-test-ssh';
const sshUser = 'podlife-test';

/** `atEnd` is given each step that undoes something. */
export async function setUpBench(atEnd) {
  const { context, kube, engine, witnessImage } = testCluster();
  const worker = (await kube.list('Node')).find((node) => !isControlPlane(node));
  if (!worker) throw new Error(`${context} has no worker node.`);
  const name = worker.metadata.name;

  const engineWords = ['env', ...Object.entries(engine.env).map((pair) => pair.join('=')), engine.command];
  const docker = async (...args) => (await execa(engine.command, args, { env: engine.env })).stdout;
  const onNode = (script, ...args) => docker('exec', name, 'bash', '-ec', script, 'bench', ...args);

  // kind has the engine start a node again only once, and one that reboots itself counts as having failed.
  const policy = JSON.parse(await docker('inspect', '--format', '{{json .HostConfig.RestartPolicy}}', name));
  const before = policy.MaximumRetryCount ? `${policy.Name}:${policy.MaximumRetryCount}` : policy.Name;
  await docker('update', '--restart=on-failure', name);
  atEnd(() => docker('update', `--restart=${before}`, name));

  const hasSshd = (await onNode('ls /usr/sbin/sshd 2>/dev/null || :')) !== '';
  const options = {
    kube,
    engine,
    runId: `drivers-${Date.now().toString(36)}`,
    image: witnessImage,
    pullSecrets: [],
    ssh: hasSshd ? await setUpSsh(name, engineWords, onNode, atEnd) : undefined,
    command: {
      exec: [...engineWords, 'exec', '-i', '{node}'],
      reboot: [...engineWords, 'restart', '-t', '10', '{node}'],
      reset: [...engineWords, 'restart', '-t', '0', '{node}'],
    },
  };
  return { kube, name, options, onNode, docker };
}

/** There may be no route to the node, so the engine carries the connection, to an sshd started for it alone. */
async function setUpSsh(name, engineWords, onNode, atEnd) {
  await installSshClient();
  const folder = await mkdtemp(join(tmpdir(), 'podlife-ssh-'));
  atEnd(() => rm(folder, { recursive: true }));
  const key = join(folder, 'key');
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);

  atEnd(() => onNode('rm -rf "$1" "/etc/sudoers.d/$2"; userdel --force "$2" || :', sshFolder, sshUser));
  const script = `
    rm -rf "$1"; mkdir -m 755 "$1"; cd "$1"
    ssh-keygen -q -t ed25519 -N '' -f host
    echo "$3" >authorized
    printf '%s\\n' "HostKey $1/host" "AuthorizedKeysFile $1/authorized" 'UsePAM yes' >config
    if command -v sudo >/dev/null; then
      id "$2" &>/dev/null || useradd "$2"
      echo "$2 ALL=(ALL) NOPASSWD: ALL" >"/etc/sudoers.d/$2"
      echo "$2"
    else echo root; fi
    cat host.pub`;
  const [user, hostKey] = (await onNode(script, sshFolder, sshUser, await readFile(`${key}.pub`, 'utf8'))).split('\n');

  const sshd = `mkdir -p /run/sshd; exec /usr/sbin/sshd -i -f ${sshFolder}/config`;
  const config = [
    `IdentityFile "${key}"`,
    'IdentitiesOnly yes',
    'StrictHostKeyChecking yes',
    `UserKnownHostsFile "${join(folder, 'known_hosts')}"`,
    `HostKeyAlias ${name}`,
    `ProxyCommand ${shellWords([...engineWords, 'exec', '-i', name, 'sh', '-c', sshd])}`,
  ];
  await writeFile(join(folder, 'known_hosts'), `${name} ${hostKey}\n`);
  await writeFile(join(folder, 'config'), config.join('\n'));
  return { host: '{address}', user, options: ['-F', join(folder, 'config')], sudo: true };
}

async function installSshClient() {
  if ((await execa('ssh', ['-V'], { reject: false })).code !== 'ENOENT') return;
  await installFromDebian('openssh-client', 'This test needs an OpenSSH client.');
}
