import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { Clocks } from '../../../helpers/observers/clock.js';
import { TeardownErrors, teardownErrorPattern } from '../../../helpers/observers/teardown-errors.js';
import { root } from '../../support/cli.js';
import { useScratch } from '../cluster/fixture.js';

const errors = [
  // OpenShift's second teardown of one pod, as in openshift/origin#9121: whole, and each part alone.
  String.raw`Failed killing the pod "a": failed to "TeardownNetwork" for "a_b" with TeardownNetworkError: "Failed to teardown network for pod \"8e00\" using network plugins \"redhat/openshift-ovs-subnet\": exit status 1"`,
  String.raw`Error syncing pod, skipping: failed to \"TeardownNetwork\" for \"a_b\"`,
  'TeardownNetworkError: exit status 1',
  'Failed to teardown network for pod "8e00" using network plugins "cni": exit status 1',
  // dockershim
  'StopPodSandbox "3fa9" from runtime service failed: rpc error: code = 2 desc = NetworkPlugin cni failed to teardown pod "a_b" network: no such container',
  'Error deleting network: failed to find plugin "openshift-sdn" in path [/opt/cni/bin]',
  'Error deleting b_a/dd49 from network calico/calico-k8s-network: netplugin failed',
  // containerd
  'rpc error: code = Unknown desc = failed to destroy network for sandbox "5dc6": plugin type="ptp" failed (delete): exit status 1',
  'failed to remove network namespace for sandbox "5dc6": device or resource busy',
  // CRI-O
  'rpc error: code = Unknown desc = failed to destroy network for pod sandbox k8s_a_b_84a4_0(1e4a): unable to connect to Cilium daemon',
  'error removing pod b_a from CNI network "crio": plugin type="bridge" failed (delete)',
  // The kubelet's volume manager
  'Error: UnmountVolume.TearDown failed for volume "data" (UniqueName: "kubernetes.io/empty-dir/61-data") pod "61" (UID: "61") : unmount failed: exit status 32',
  'Error: UnmountDevice failed for volume "pv" (UniqueName: "kubernetes.io/local-volume/pv") on node "w" : target is busy',
  'Error: UnmountVolume.NewUnmounter failed for volume "data" : failed to open volume data file',
];

const ordinary = [
  'Failed to create sandbox for pod: rpc error: code = Unknown desc = failed to setup network for sandbox "8036": cni plugin not initialized',
  'Error adding network: failed to find plugin "loopback" in path [/opt/cni/bin]',
  '"Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady"',
  String.raw`"Error syncing pod, skipping" err="failed to \"StartContainer\" for \"main\" with CrashLoopBackOff"`,
  '"ContainerStatus from runtime service failed" err="rpc error: code = NotFound desc = not found"',
  'Error: MountVolume.SetUp failed for volume "config" : configmap "a" not found',
  // The kubelet's own books, after an unmount that worked.
  'UnmountVolume.MarkVolumeAsUnmounted failed for volume "" : no volume with the name "data" exists in the list of attached volumes',
  'UnmountVolume.TearDown succeeded for volume "kubernetes.io/secret/61-token"',
  'Calling network plugin cni to tear down pod "a_b"',
  '"Failed deleting a mirror pod" err="dial tcp 10.0.0.1:6443: connect: network is unreachable"',
];

describe('the pattern of teardown errors', () => {
  const lines = [...errors, ...ordinary];

  it("matches plugins', runtimes' and unmounts' errors and no others, in JavaScript", () =>
    expect(lines.filter((line) => new RegExp(teardownErrorPattern, 'i').test(line))).to.deep.equal(errors));

  it('matches the same in grep', () => {
    const { stdout, stderr } = spawnSync('grep', ['-Ei', teardownErrorPattern], {
      input: lines.join('\n'),
      encoding: 'utf8',
    });
    expect([stdout.trimEnd().split('\n'), stderr]).to.deep.equal([errors, '']);
  });
});

describe("reading kubelets' logs", () => {
  const path = useScratch();

  it('notices a journal that begins after the time that it is read from', async () => {
    const journalctl = `#!/bin/sh
case "$*" in *short-unix*) echo "$OLDEST.250000 node kubelet[1]: Starting" ;; *) echo 'I0101 00:00:00.0 Starting' ;; esac`;
    writeFileSync(path('journalctl'), journalctl, { mode: 0o755 });
    const host = (name, OLDEST) => {
      const env = { PATH: `${path()}:${process.env.PATH}`, OLDEST };
      const script = async (file, args) =>
        spawnSync('bash', [`${root}/manifests/node/${file}.sh`, ...args], { env, encoding: 'utf8' }).stdout;
      return { access: { name, script }, layout: { kubeletUnit: 'kubelet' } };
    };
    const hosts = [host('kept', '900'), host('wiped', '1010')];
    const found = await new TeardownErrors(new Clocks(() => undefined), 1_000_000).read(hosts);
    expect(found).to.deep.include({ errors: [], unread: [], lost: ['wiped'] });
  });

  it('tells a log without errors from one that could not be read', async () => {
    const host = (name, script, layout = { kubeletUnit: 'kubelet' }) => ({ access: { name, script }, layout });
    const hosts = [
      host('clean', async () => ''),
      host('noisy', async () => `${errors[2]}\n`),
      host('down', () => Promise.reject(new Error('No journal.'))),
      host('no-unit', async () => '', {}),
    ];
    const found = await new TeardownErrors(new Clocks(() => undefined), 0).read(hosts);
    expect(found.errors).to.deep.equal([`kubelet on noisy: ${errors[2]}`]);
    expect(found.read).to.have.members(['clean', 'noisy']);
    expect(found.unread).to.have.members(['down', 'no-unit']);
  });

  it('notes the network plugins, which may keep errors from the log', async () => {
    const script = async (name) => (name === 'cni-config' ? '/00-multus.conf\n{"type": "multus-shim"}' : '');
    const host = { access: { name: 'w', script }, layout: { kubeletUnit: 'kubelet' } };
    const found = await new TeardownErrors(new Clocks(() => undefined), 0).read([host]);
    expect(found.plugins).to.deep.equal(['multus-shim']);
  });
});
