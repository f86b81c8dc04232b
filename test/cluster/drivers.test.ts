// One contract for every node driver, on a real worker. PODLIFE_TEST_CONTEXT names a kind cluster to use; without it
// one is made.
import { createHash, randomBytes } from 'node:crypto';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { createDriver } from '../../helpers/node/choose-driver.js';
import { Cri } from '../../helpers/node/cri.js';
import { readCniConfig } from '../../helpers/node/cni-config.js';
import { discoverLayout } from '../../helpers/node/layout.js';
import { NodeAccess } from '../../helpers/node/node-access.js';
import { rebootNode } from '../../helpers/node/reboot.js';
import { Scratch } from '../../helpers/node/scratch.js';
import { failureOf } from '../support/failure.js';
import { setUpBench } from './driver-bench.js';

// Each way down is taken at least once. ssh and pod share theirs.
const shutdowns = { container: ['graceful', 'abrupt'], ssh: ['abrupt'], pod: ['clean'], command: ['clean'] };

const until = (what, holds) =>
  waitFor({ what, limitMs: 60_000, everyMs: 200 }, async () => (await holds().catch(() => false)) || notYet('not so'));

describe('node drivers', function () {
  this.timeout(120_000);
  const undoSteps = [];
  let bench;

  before(async function () {
    this.timeout(900_000);
    bench = await setUpBench((step) => undoSteps.unshift(step));
  });

  after(async () => {
    const failures = [];
    for (const step of undoSteps) await step().catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  });

  async function using(options, work) {
    const driver = createDriver({ ...bench.options, ...options });
    const node = new NodeAccess(bench.name, driver);
    try {
      return await work(node);
    } finally {
      node.close();
      await driver.close();
    }
  }

  for (const [kind, ways] of Object.entries(shutdowns)) {
    describe(kind, () => {
      const lines = [];
      const written = [];
      let node, scratch;

      /** Behind the driver's back, so that it has to come back by itself. */
      async function expectFollowed(line) {
        written.push(line);
        await bench.onNode('echo "$1" >>"$2"; sync "$2"', line, `${scratch.path}/witness/log`);
        await until(`the line "${line}"`, async () => lines.includes(line));
        expect(lines).to.deep.equal(written);
      }

      before(async function () {
        if (kind === 'ssh' && !bench.options.ssh) {
          console.log('      The node has no sshd.');
          this.skip();
        }
        node = new NodeAccess(bench.name, createDriver({ ...bench.options, kind }));
        scratch = new Scratch(node, `${bench.options.runId}-${kind}`);
        await scratch.create();
        node.on('line', (line) => lines.push(line));
        await node.follow(`${scratch.path}/witness/log`);
      });

      after(async () => {
        try {
          await scratch?.remove();
        } finally {
          node?.close();
          await node?.driver.close();
        }
        expect(await bench.kube.get('Namespace', `podlife-${bench.options.runId}-nodes`)).to.equal(undefined);
      });

      it("is root in the namespaces of the node's PID 1", async () => {
        const of = (pid) =>
          node.run(['readlink', ...['mnt', 'net', 'pid', 'uts', 'ipc'].map((ns) => `/proc/${pid}/ns/${ns}`)]);
        expect(await node.run(['id', '-u'])).to.equal('0\n');
        expect(await node.run(['uname', '-n'])).to.equal(`${bench.name}\n`);
        expect(await of('self')).to.equal(await of(1));
      });

      it('gives output, errors and the exit code, and passes arguments as they are', async () => {
        const word = `a 'b' "c" $(d) \`e\` \\ ü\n~.\n`;
        const outcome = await node.attempt(['sh', '-c', 'printf %s "$1"; echo no >&2; exit 7', 'sh', word]);
        expect(outcome).to.deep.equal({ code: 7, stdout: word, stderr: 'no\n' });
      });

      it('carries binary input and long output', async () => {
        const input = randomBytes(200_000);
        const [sum, numbers] = await Promise.all([node.run(['sha256sum'], { input }), node.run(['seq', '100000'])]);
        expect(sum).to.contain(createHash('sha256').update(input).digest('hex'));
        expect(numbers === Array.from({ length: 100_000 }, (_, index) => `${index + 1}\n`).join('')).to.equal(true);
      });

      it('writes a file on the node itself', async () => {
        await node.writeFile(`${scratch.path}/a b/file`, 'text', '640');
        expect(await bench.onNode('stat -c %a "$1"; cat "$1"', `${scratch.path}/a b/file`)).to.equal('640\ntext');
      });

      it('follows a file', () => expectFollowed('first ü'));

      it('leaves what it launched running when the connection ends', async () => {
        const file = `${scratch.path}/pid`;
        await node.launch(['bash', '-c', 'echo $$ >"$1"; exec sleep 60', 'daemon', file]);
        const pid = await until('the daemon', async () => (await node.run(['cat', file])).trim());
        const shell = (await node.run(['eval', 'echo $$'])).trim();
        (await node.connect()).close();
        await until('the old shell to end', async () => (await node.attempt(['kill', '-0', shell])).code !== 0);
        expect((await node.attempt(['kill', pid])).code).to.equal(0);
      });

      for (const unit of ['kubelet', 'containerd']) {
        it(`works again after restarting ${unit}`, async () => {
          const invocation = () => node.run(['systemctl', 'show', '--value', '--property=InvocationID', unit]);
          const old = await invocation();
          await node.launch(['systemctl', 'restart', unit]);
          await until(
            `a new ${unit}`,
            async () => (await invocation()) !== old && node.run(['systemctl', 'is-active', unit]),
          );
          await expectFollowed(`after ${unit}`);
        });
      }

      for (const how of ways) {
        it(`reboots the node: ${how}`, async () => {
          const startOfInit = () => bench.onNode("cut -d ' ' -f 22 /proc/1/stat");
          const started = await startOfInit();
          // Only the container driver can keep a node down.
          const whileDown = async () => {
            if (kind === 'container')
              expect(await bench.docker('inspect', '--format', '{{.State.Status}}', bench.name)).to.equal('exited');
          };
          const { bootIds } = await rebootNode(node, { how, limitMs: 90_000, whileDown });
          expect(bootIds.after).not.to.equal(bootIds.before);
          expect(await startOfInit()).not.to.equal(started);
          await expectFollowed(`after ${how}`);
          await until('the node to finish booting', () =>
            node
              .run(['systemctl', 'is-active', 'kubelet', 'multi-user.target'])
              .then((states) => !states.includes('inactive')),
          );
        });
      }
    });
  }

  it('names the cause when the pod driver has no usable image', () =>
    using({ kind: 'pod', image: 'Not/An/Image' }, async (node) => {
      expect((await failureOf(node.run(['true']))).message).to.contain('InvalidImageName');
    }));

  describe('on any driver', () => {
    it("finds the node's layout, and speaks CRI to its runtime", () =>
      using({ kind: 'container' }, async (node) => {
        const { kube, name, options } = bench;
        await until('the kubelet', () => node.run(['pgrep', '-x', 'kubelet']));
        const layout = await discoverLayout(node);
        expect(layout).to.include({
          kubeletUnit: 'kubelet.service',
          runtimeUnit: 'containerd.service',
          staticPods: '/etc/kubernetes/manifests',
        });
        expect((await readCniConfig(node, layout.cniConfig)).plugins).not.to.have.length(0);

        const containers = [
          { name: 'exits', image: options.image, command: ['sh', '-c', 'exit 3'] },
          { name: 'stays', image: options.image, command: ['sleep', '600'] },
        ];
        const spec = { nodeName: name, restartPolicy: 'Never', terminationGracePeriodSeconds: 0, containers };
        const pod = await kube.create({
          apiVersion: 'v1',
          kind: 'Pod',
          metadata: { name: options.runId, namespace: 'default' },
          spec,
        });
        try {
          const [exits, stays] = await until('its containers', async () => {
            const statuses = (await kube.read(pod)).status.containerStatuses;
            return (
              statuses[0].state.terminated &&
              statuses[1].state.running &&
              statuses.map(({ containerID }) => containerID.split('//')[1])
            );
          });
          const cri = new Cri(node, layout.runtimeSocket);
          expect([
            (await cri.endOf(exits))?.exitCode,
            (await cri.endOf(stays))?.exitCode,
            (await cri.endOf('0'.repeat(64)))?.exitCode,
          ]).to.deep.equal([3, undefined, undefined]);
          const sandboxes = await cri.sandboxesOf(pod.metadata.uid);
          expect(sandboxes).to.have.length(1);
          expect(await cri.sandboxesOf('no-such-pod')).to.deep.equal([]);
          expect(await cri.stopSandbox(sandboxes[0])).to.deep.equal({ status: 0, message: '' });
          expect((await cri.endOf(stays))?.exitCode).to.equal(137);
        } finally {
          await kube.delete(pod);
        }
      }));
  });
});
