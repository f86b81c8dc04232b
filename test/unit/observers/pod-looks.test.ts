import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { manifestText } from '../../../helpers/kube/manifest.js';
import { PodLooks } from '../../../helpers/observers/pod-looks.js';
import { viewOf } from '../../../helpers/node/pods-on-node.js';
import { useScratch } from '../cluster/fixture.js';
import { onLinux } from '../node/local-node.js';

const uid = '0b1c2d3e-0000-4000-8000-00000000abcd';
const [container, sandbox] = ['c', '5'].map((digit) => digit.repeat(64));

describe('a look at a node', () => {
  const listings = {
    files: [{ uid, kind: 'directory', path: '/k/pods/x' }],
    containers: [{ id: container, uid, name: 'main', isRunning: true }],
    sandboxes: [{ id: sandbox, uid, name: 'pod', isRunning: false }],
  };

  for (const [driver, pod, own] of [
    ['cgroupfs', `kubepods/burstable/pod${uid}`, container],
    ['systemd', `kubepods.slice/kubepods-pod${uid.replaceAll('-', '_')}.slice`, `cri-containerd-${container}.scope`],
  ])
    it(`finds the limits of a pod and its container under the ${driver} driver`, () => {
      const state = `up 60\ncgroup /${pod} 1000\ncgroup /${pod}/${own} 500\ncgroup /${pod}/crio-conmon-${container}.scope max`;
      expect(viewOf(state, listings, 100_000)(uid, new Set())).to.deep.include({
        bootedAt: 40_000,
        memoryLimit: 1000,
        running: [{ name: 'main', id: container, hasCgroup: true, memoryLimit: 500 }],
      });
    });

  for (const none of ['max', '9223372036854771712'])
    it(`takes ${none} for no limit`, () =>
      expect(viewOf(`cgroup /kubepods/pod${uid} ${none}`, listings, 0)(uid, new Set()).memoryLimit).to.equal(
        undefined,
      ));

  it("knows a pod's lease once the runtime has forgotten its sandbox, and takes no other pod's", () => {
    const [state, known] = [`lease 10.0.0.5 ${sandbox}\r\nlease 10.0.0.6 ${'6'.repeat(64)}`, new Set()];
    viewOf(state, listings, 0)(uid, known);
    const { holds } = viewOf(state, { files: [], containers: [], sandboxes: [] }, 0)(uid, known);
    expect(holds).to.deep.equal([{ kind: 'lease', name: '10.0.0.5' }]);
  });
});

(onLinux ? describe : describe.skip)("the targets of a node's traffic", () => {
  const path = useScratch();

  function targetsWith(outputs) {
    for (const tool of ['conntrack', 'iptables-save', 'ip6tables-save'])
      writeFileSync(path(tool), '#!/bin/sh\n/bin/cat "$0 $*" 2>/dev/null\n', { mode: 0o700 });
    writeFileSync(path('cat'), '#!/bin/sh\ncase $1 in *stream) echo 120 ;; *) echo 30 ;; esac\n', { mode: 0o700 });
    for (const [command, lines] of Object.entries(outputs)) writeFileSync(path(command), `${lines.join('\n')}\n`);
    const env = { PATH: `${path()}:${process.env.PATH}` };
    const output = execFileSync('bash', ['-c', manifestText('node/traffic-targets.sh')], {
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    return output.split('\n').filter(Boolean);
  }

  it('leave out a chain that nothing jumps to', () => {
    const rules = (address) => [
      '-A PREROUTING -m comment --comment "service portals" -j SERVICES',
      ':KUBE-SVC-A - [0:0]',
      '-A SERVICES -j USED',
      `-A USED -p tcp -j DNAT --to-destination ${address}:80`,
      '-A STALE -j UNUSED',
      '-A UNUSED -p tcp -j DNAT --to-destination 10.0.0.6:80',
    ];
    const outputs = { 'iptables-save -t nat': rules('10.0.0.5'), 'ip6tables-save -t nat': rules('[fd00::5]') };
    expect(targetsWith(outputs)).to.deep.equal(['rule 10.0.0.5', 'rule fd00::5']);
  });

  it('have only the flows that are redirected and in use', () => {
    const flow = (left, asked, answering, flag = '') =>
      `udp      17 ${left} src=10.1.0.1 dst=${asked} sport=1 dport=53 src=${answering} dst=10.1.0.1 sport=53 dport=1 ${flag} mark=0`;
    const flows = [
      flow(29, '10.96.0.1', '10.0.0.1'),
      flow(12, '10.96.0.1', '10.0.0.2'),
      flow(29, '10.0.0.3', '10.0.0.3'),
      flow(118, '10.96.0.1', '10.0.0.4', '[ASSURED]'),
      flow(60, '10.96.0.1', '10.0.0.5', '[ASSURED]'),
    ];
    expect(targetsWith({ 'conntrack -L -f ipv4 -p udp': flows })).to.deep.equal([
      'unread The rules of Services, where a node had none in iptables.',
      'flow 10.0.0.1',
      'dialled 10.96.0.1 10.0.0.1',
      'flow 10.0.0.4',
      'dialled 10.96.0.1 10.0.0.4',
    ]);
  });
});

describe('the looks for a pod that has gone', () => {
  const pod = { metadata: { uid }, spec: { nodeName: 'own' }, status: { podIP: '10.0.0.5' } };

  async function trafficRecorded(request, spec = {}, hasRestarted = false) {
    const hosts = { inspect: async () => ({ access: { script: async () => 'rule 10.0.0.5' } }) };
    const [looks, entries] = [
      new PodLooks({ request }, hosts, { nodes: () => ['other'], removalMs: 1000, trafficOn: 'every node' }),
      [],
    ];
    looks.see({ ...pod, spec: { ...pod.spec, ...spec } }, 'gone', (entry) => entries.push(entry));
    if (hasRestarted) looks.nodeRestarted('other');
    await looks.look();
    return entries.flatMap(({ shows }) => shows.leads);
  }

  it("record another node's rule to its address", async () =>
    expect(await trafficRecorded(async () => ({ items: [] }))).to.deep.equal([{ kind: 'rule', node: 'other' }]));

  it('record none of a node that has just restarted', async () =>
    expect(await trafficRecorded(async () => ({ items: [] }), {}, true)).to.deep.equal([]));

  it('record none if a new pod has that address', async () =>
    expect(await trafficRecorded(async () => ({ items: [{ status: { phase: 'Running' } }] }))).to.deep.equal([]));

  it('record none if the API does not say who has it', async () =>
    expect(await trafficRecorded(() => Promise.reject(new Error('403')))).to.deep.equal([]));

  it("record none if the address is its node's", async () =>
    expect(await trafficRecorded(async () => ({ items: [] }), { hostNetwork: true })).to.deep.equal([]));
});
