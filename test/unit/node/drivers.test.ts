// No test here can shut anything down: the shells that are asked to are mocks, and so are ssh and the commands.
import { existsSync, mkdtempSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { createDriver } from '../../../helpers/node/choose-driver.js';
import { shutdownDanger } from '../../../helpers/node/self-shutdown.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';
import { onLinux } from './local-node.js';

describe('shutdownDanger', () => {
  const [kernel, container, other] = ['pid:[4026531836]', 'pid:[4026532244]', 'pid:[4026532999]'];
  const shell = (bootId, pidNamespace, more = {}) => ({
    bootId,
    pidNamespace,
    initPidNamespace: pidNamespace,
    hostname: 'worker',
    machineId: 'm',
    ...more,
  });
  const cases = [
    ['a container beside podlife', shell('here', container), kernel, undefined],
    ['another machine', shell('far', kernel), kernel, undefined],
    ['a node known by its machine id', shell('far', kernel, { hostname: 'ip-10' }), kernel, undefined],
    ['a node known by its name', shell('far', kernel, { hostname: 'Worker.lan', machineId: 'new' }), kernel, undefined],
    ["podlife's machine", shell('here', kernel), kernel, 'podlife runs on'],
    ["podlife's container", shell('here', other), other, 'podlife runs on'],
    ["the machine under podlife's container", shell('here', kernel), other, 'podlife runs on'],
    [
      "a shell outside the node's PID namespace",
      shell('far', kernel, { initPidNamespace: container }),
      kernel,
      'PID 1',
    ],
    ['a shell that cannot tell where it is', shell('far', ''), kernel, 'PID 1'],
    ['a jump host', shell('far', kernel, { hostname: 'jump', machineId: 'j' }), kernel, '"jump"'],
  ];
  for (const [name, hostname] of [
    ['node1.dc-a', 'node1.dc-b'],
    ['10.0.0.5', '10.0.0.7'],
    ['node1', 'node10'],
  ])
    it(`refuses ${hostname} for ${name}`, () => {
      expect(shutdownDanger({ name, machineId: 'other' }, shell('far', kernel, { hostname }))).to.contain(hostname);
    });
  for (const [title, place, pidNamespace, danger] of cases) {
    it(`${danger ? 'refuses' : 'allows'} ${title}`, () => {
      const found = shutdownDanger({ name: 'worker', machineId: 'm' }, place, { bootId: 'here', pidNamespace });
      if (danger) expect(found).to.contain(danger);
      else expect(found).to.equal(undefined);
    });
  }
});

describe('node drivers against mocks', () => {
  const pods = '/api/v1/namespaces/podlife-r-nodes/pods';
  let api, objects, podStatus, refusal, folder, path;

  beforeEach(async () => {
    const status = {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      conditions: [{ type: 'Ready', status: 'True' }],
    };
    objects = new Map([['/api/v1/nodes/worker', { status }]]);
    [podStatus, refusal] = [{}, undefined];
    api = await mockApi(({ method, path, body, reply }) => {
      if (method === 'DELETE') return reply(objects.delete(path) ? 200 : 404);
      if (method === 'GET') return reply(objects.has(path) ? 200 : 404, objects.get(path));
      if (path === pods && refusal) return reply(403, { message: refusal });
      objects.set(`${path}/${body.metadata.name}`, { ...body, status: podStatus });
      reply(201, body);
    });
    folder = mkdtempSync(join(tmpdir(), 'podlife-drivers-'));
    path = process.env.PATH;
    process.env.PATH = `${folder}:${path}`;
    // It keeps its arguments, and runs the last here, as a login shell would.
    program('ssh', 'printf "%s\\n" "$@" >"$0.args"; for last; do :; done; exec sh -c "$last"');
    program('sudo', 'echo sudo "$@" >&2');
  });

  afterEach(async () => {
    process.env.PATH = path;
    rmSync(folder, { recursive: true });
    await api.close();
  });

  const program = (name, script) => writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o700 });
  const ssh = { host: '{address}', options: [], sudo: true };
  const driver = (kind, more = {}) =>
    createDriver({
      kind,
      kube: api.kube,
      runId: 'r',
      image: 'busybox',
      pullSecrets: [],
      ssh,
      command: { exec: ['false'] },
      engine: { command: 'true', env: {} },
      ...more,
    });
  const shellOn = (bootId, namespace) => {
    const commands = [];
    const run = async (command) => (commands.push(command), [bootId, 'm', 'worker', namespace, namespace].join('\n'));
    return { commands, run };
  };

  for (const kind of ['container', 'ssh', 'pod', 'command']) {
    it(`${kind} takes no option for a node's name`, async () => {
      const error = await failureOf((async () => driver(kind).connect('-oProxyCommand=true'))());
      expect(error.message).to.contain('is not the name of a node');
    });

    (onLinux ? it : it.skip)(`${kind} refuses to shut down the machine that podlife runs on`, async () => {
      const shell = shellOn(
        readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(),
        readlinkSync('/proc/self/ns/pid'),
      );
      const command = { exec: ['false'], reboot: ['touch', join(folder, 'asked')] };
      expect((await failureOf(driver(kind, { command }).shutDown('worker', 'graceful', shell))).message).to.contain(
        'podlife runs on',
      );
      expect([shell.commands.length, existsSync(join(folder, 'asked'))]).to.deep.equal([1, false]);
    });
  }

  describe('ssh', () => {
    const endOf = async (settings) => (await driver('ssh', { ssh: { ...ssh, ...settings } }).connect('worker')).ended;
    beforeEach(() => program('id', 'echo 1000'));

    it('never prompts, and uses sudo for a login that is not root', async () => {
      expect(await endOf({ user: 'me', options: ['-p', '2222'] })).to.equal('sudo -n bash');
      expect(readFileSync(join(folder, 'ssh.args'), 'utf8').replaceAll('\n', ' ')).to.match(
        /BatchMode=yes.* -l me -p 2222 .* -- 127\.0\.0\.1 /,
      );
    });

    it('gives no shell that is not root', async () => {
      expect(await endOf({ sudo: false })).to.contain('not root');
    });

    it('takes only an address for an address', async () => {
      objects.get('/api/v1/nodes/worker').status.addresses[0].address = '-oProxyCommand=true';
      expect((await failureOf(endOf({}))).message).to.contain('has no internal address');
    });
  });

  describe('command', () => {
    it('says which setting a shutdown lacks', () => {
      const withReboot = driver('command', { command: { exec: ['false'], reboot: ['false'] } });
      expect(withReboot.cannotShutDown('clean')).to.equal(undefined);
      expect(withReboot.cannotShutDown('abrupt')).to.contain('command.reset');
    });

    it('reports a failed command without its arguments', async () => {
      program('bmc', 'echo "no $1" >&2; exit 4');
      const command = { exec: ['false'], reset: ['bmc', '{node}.bmc', '-P', 'password'] };
      const error = await failureOf(
        driver('command', { command }).shutDown('worker', 'abrupt', shellOn('far', 'pid:[1]')),
      );
      expect(error.message).to.equal('command.reset failed for worker: bmc exited with 4: no worker.bmc');
    });
  });

  describe('pod', () => {
    const whyNot = async (node = 'worker', more = {}) => (await failureOf(driver('pod', more).connect(node))).message;
    const inState = (state) => ({ containerStatuses: [{ state }] });

    it('asks nothing of the cluster until it is used', async () => {
      await driver('pod').close();
      expect(api.calls).to.deep.equal([]);
    });

    it('labels all that it makes, copies pull secrets, and removes its namespace', async () => {
      objects.set('/api/v1/namespaces/a/secrets/b', { type: 't', data: { k: 'dg==' } });
      podStatus = inState({ waiting: { reason: 'ErrImagePull', message: 'not found' } });
      const pod = driver('pod', { pullSecrets: ['a/b'] });
      expect((await failureOf(pod.connect('worker'))).message).to.contain('ErrImagePull: not found');
      const made = api.calls.filter(({ method }) => method === 'POST').map(({ body }) => body);
      expect(made.map(({ kind, metadata }) => `${kind} ${metadata.labels['podlife/run']}`)).to.deep.equal([
        'Namespace r',
        'Secret r',
        'Pod r',
      ]);
      expect(made[2].spec.imagePullSecrets).to.deep.equal([{ name: made[1].metadata.name }]);
      await pod.close();
      expect(objects.has('/api/v1/namespaces/podlife-r-nodes')).to.equal(false);
    });

    it('names what keeps its pod from starting', async () => {
      expect(await whyNot('absent')).to.contain('no such node');
      expect(await whyNot('worker', { pullSecrets: ['a/gone'] })).to.contain('a/gone does not exist');
      podStatus = { phase: 'Failed', reason: 'OutOfpods' };
      expect(await whyNot()).to.contain('OutOfpods');
      refusal = 'privileged containers are denied';
      expect(await whyNot()).to.contain(refusal);
      objects.get('/api/v1/nodes/worker').status.conditions[0].status = 'Unknown';
      expect(await whyNot()).to.contain('kubelet is not reporting');
    });

    it('replaces a pod that a shutdown has ended', async () => {
      const ended = { phase: 'Failed', containerStatuses: [{ containerID: 'c', state: { terminated: {} } }] };
      objects.set(`${pods}/worker`, {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'worker', namespace: 'podlife-r-nodes' },
        status: ended,
      });
      podStatus = inState({ running: {} });
      api.server.on('upgrade', (_request, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
      expect(await (await driver('pod').connect('worker')).ended).to.contain('pods/exec');
      expect(objects.get(`${pods}/worker`).status).to.equal(podStatus);
    });
  });
});
