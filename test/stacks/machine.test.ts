import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { split } from 'shlex';
import { shippedConfig } from '../../helpers/cluster/kind-config.js';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { enterNetwork } from '../../helpers/cluster/private/daemon.js';
import { runtimes } from '../../helpers/cluster/versions.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { containerDriver } from '../../helpers/node/container-driver.js';
import { NodeAccess } from '../../helpers/node/node-access.js';
import { rebootNode } from '../../helpers/node/reboot.js';
import { machineName, startMachine } from './rig/machine.js';
import { runPodlife } from './rig/run.js';
import { docker, job, newFolder, shipped, undoSteps } from './rig/workshop.js';

describe('on a virtual machine with cgroup v2', () => {
  const atEnd = undoSteps(after);
  let cluster, machine;

  before(async () => {
    const kindConfig = join(newFolder('machine'), 'kind.yaml');
    writeFileSync(kindConfig, JSON.stringify({ ...shippedConfig('default'), nodes: [{ role: 'control-plane' }] }));
    cluster = await createOwnCluster({ runtime: 'containerd-2', kindConfig }, job);
    atEnd(() => cluster.destroy());
    machine = await startMachine(cluster.name, atEnd);
  });

  for (const [runtime, { cgroupDriver }] of Object.entries(runtimes)) {
    describe(`the private node with ${runtime}, as a container`, () => {
      let node;
      const memoryLimitOfPod = () =>
        waitFor({ what: 'the static pod', limitMs: 240_000, everyMs: 2000 }, async () => {
          const limit =
            'pid=$(pgrep -xf "sleep 86400") && cat "/sys/fs/cgroup$(cut -d: -f3- /proc/$pid/cgroup)/memory.max"';
          const { code, stdout } = await node.attempt(['bash', '-c', limit]);
          return code === 0 ? Number(stdout) : notYet(await node.run(['journalctl', '-u', 'kubelet', '-n', '5']));
        });

      before(async () => {
        const script = readFileSync(shipped('machine/standalone-node'), 'utf8');
        await machine.run('bash', '-c', script, 'standalone-node', runtime, cgroupDriver);
        node = new NodeAccess(runtime, containerDriver({ command: machine.podman, env: {} }));
      });

      after(async () => {
        node?.close();
        await machine.run('podman', 'rm', '--force', '--ignore', '--time=0', runtime);
      });

      it('runs a pod under its limit, also after a boot during which the driver kept reconnecting', async () => {
        expect(await memoryLimitOfPod()).to.equal(64 * 2 ** 20);
        await node.follow('/run/followed');
        await rebootNode(node, { how: 'abrupt', limitMs: 240_000 });
        expect(await node.run(['cat', '/sys/fs/cgroup/cgroup.procs'])).to.equal('');
        expect(await memoryLimitOfPod()).to.equal(64 * 2 ** 20);
      });

      it("cannot write the kernel's settings, bar its own network's, and reaches no sysrq and no watchdog", async () => {
        const paths = ['/proc/sys/vm/swappiness', '/proc/sys/kernel/sysrq', '/proc/sysrq-trigger', '/dev/watchdog'];
        const network = '/proc/sys/net/ipv4/ip_forward';
        const writable = [
          'bash',
          '-c',
          'for path; do [ ! -w "$path" ] || echo "$path"; done',
          'writable',
          ...paths,
          network,
        ];
        expect((await machine.run(...writable)).split('\n')).to.eql([...paths, network]);
        expect((await node.run(writable)).trim()).to.equal(network);
      });
    });
  }

  describe('as a worker', () => {
    const onControlPlane = (...command) => docker('exec', machine.controlPlane, ...command);
    const kubectl = (...args) => onControlPlane('kubectl', '--kubeconfig=/etc/kubernetes/admin.conf', ...args);

    const run = (name, settings) => {
      const { context, kubeconfig, witnessImage } = cluster;
      const ssh = ['ssh', ...machine.sshOptions, '{node}'];
      return runPodlife(
        `machine-${name}`,
        { network: enterNetwork() },
        {
          ...{ context, kubeconfig, witnessImage, storageClass: 'delayed' },
          nodes: `kubernetes.io/hostname=${machineName}`,
          allowDisruption: ['reboot'],
          // Emulation takes about ten times as long over everything but a timer.
          budgets: { start: 300, removal: 300, boot: 400, recovery: 400 },
          ssh: { options: machine.sshOptions },
          command: {
            exec: ssh,
            reboot: [...ssh, 'systemd-run --on-active=1 systemctl reboot'],
            reset: machine.powerCut,
          },
          ...settings,
        },
      );
    };

    before(async () => {
      await docker('cp', shipped('provisioner'), `${machine.controlPlane}:/opt/provisioner`);
      await onControlPlane('systemctl', 'enable', '--now', '/opt/provisioner/provisioner.service');
      await kubectl('apply', '-f', '/opt/provisioner/class.yaml');
      const join = split(await onControlPlane('kubeadm', 'token', 'create', '--print-join-command'));
      await machine.run(...join, '--ignore-preflight-errors=all');
      await kubectl('wait', '--for=create', '--timeout=300s', `node/${machineName}`);
      await kubectl('wait', '--for=condition=Ready', '--timeout=300s', `node/${machineName}`);
      await machine.run('sync');
    });

    it('a clean reboot and a graceful shutdown pass through ssh', async () => {
      const only = ['reboot.pod-network', 'reboot.volume-data', 'reboot.no-leaks', 'reboot.graceful-shutdown'];
      const { exitCode, output, idsWith } = await run('ssh', { nodeDriver: 'ssh', only });
      expect(idsWith('pass'), output).to.have.members(only);
      expect(exitCode, output).to.equal(0);
    });

    it('three power cuts in a row pass through command, with nothing left unchecked', async () => {
      const { exitCode, output, check } = await run('power-cuts', {
        nodeDriver: 'command',
        only: ['reboot.abrupt-stop'],
        repeat: 3,
      });
      const { attempts, notChecked } = check('reboot.abrupt-stop');
      expect(
        attempts.map(({ verdict }) => verdict),
        output,
      ).to.eql(['pass', 'pass', 'pass']);
      expect(notChecked).to.eql([]);
      expect(exitCode, output).to.equal(0);
    });

    it('a volume that ignores fsync passes a clean reboot through command, and fails the power cut', async () => {
      await machine.run('systemctl', 'enable', '--now', 'lossy-volumes');
      await machine.run('sync');
      const { output, check } = await run('lossy', {
        nodeDriver: 'command',
        only: ['reboot.volume-data', 'reboot.abrupt-stop'],
      });
      expect(check('reboot.volume-data').verdict, output).to.equal('pass');
      expect(check('reboot.abrupt-stop').verdict, output).to.equal('fail');
      expect(check('reboot.abrupt-stop').message).to.contain('Data synced to the volume was lost');
    });
  });
});
