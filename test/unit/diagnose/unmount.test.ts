import { expect } from 'chai';
import { execa } from 'execa';
import { describe, it } from 'mocha';
import { answers, ask, journal, object } from './fake-cluster.js';
import { deletion, mounts, node, pod, ready, stoppedPod } from './pods.js';

const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
const claim = object('PersistentVolumeClaim', 'data', { spec: { volumeName: 'pv1' } });
const csiPath = '/k/pods/web/volumes/kubernetes.io~csi/pv1/mount';

/** As nestedpendingoperations writes it. */
function failedOperation(
  error: string,
  {
    uniqueName = 'kubernetes.io/csi/disk.test^vol-1',
    step = 'UnmountVolume.TearDown failed',
    of = 'pod "web" (UID: "web")',
  } = {},
) {
  return (
    `E0101 00:00:00.0 1 nestedpendingoperations.go:348] Operation for "{volumeName:${uniqueName} podName:web nodeName:}" failed. ` +
    `No retries permitted until 2026-01-01 00:00:16 +0000 UTC m=+1.0 (durationBeforeRetry 16s). ` +
    `Error: ${step} for volume "data" (UniqueName: "${uniqueName}") ${of} : ${error}`
  );
}

describe('why, of a failing unmount', () => {
  const unpublish =
    'kubernetes.io/csi: Unmounter.TearDownAt failed: rpc error: code = Internal desc = the array is offline';
  const published = mounts([csiPath, 'ext4', '', 'ok', 'disk.test']);
  const plugin = (name: string, driver: string) =>
    pod({
      name,
      metadata: { namespace: 'storage' },
      spec: { volumes: [{ name: 'socket', hostPath: { path: `/k/plugins/${driver}/` } }] },
    });
  const plugins = () => [plugin('other', 'big.disk.test'), plugin('plugin-x', 'disk.test')];
  const volume = (more = {}) =>
    object('PersistentVolume', 'pv1', { spec: { csi: { driver: 'disk.test', volumeHandle: 'vol-1' } }, ...more });
  const stuck = () => [stoppedPod({ volumes }), node, claim];
  const staging = object('Node', 'n1', { status: { ...ready, volumesInUse: ['kubernetes.io/csi/disk.test^vol-1'] } });
  const unstage = journal([
    3,
    failedOperation('kubernetes.io/csi: attacher.UnmountDevice failed: rpc error: busy', {
      step: 'UnmountDevice failed',
      of: 'on node "n1"',
    }),
  ]);
  const cache = '/k/pods/web/volumes/kubernetes.io~empty-dir/data';

  answers({
    "names the CSI driver, its error and its pod on the pod's node": () => ({
      objects: [...stuck(), ...plugins()],
      scripts: { ...published, ...journal([3, failedOperation(unpublish)]) },
      causes: ['csi-driver'],
      says: [
        'The volume pv1 of the claim data is mounted.',
        'The CSI driver disk.test on n1 fails to unpublish it: rpc error: code = Internal desc = the array is offline',
        /^Next: .* logs pod\/plugin-x -n storage/m,
      ],
      never: ['ext4'],
    }),
    "takes an inline volume's driver from the file beside its mount": () => ({
      objects: [stoppedPod(), node],
      scripts: {
        ...mounts(['/k/pods/web/volumes/kubernetes.io~csi/data/mount', 'tmpfs', '', 'ok', 'keys.test']),
        ...journal([3, failedOperation(unpublish, { uniqueName: 'kubernetes.io/csi/web-data' })]),
      },
      causes: ['csi-driver'],
      says: ['keys.test on n1 fails', 'No pod of that driver'],
    }),
    'names a driver that is not registered, though nothing is mounted': () => ({
      objects: stuck(),
      scripts: journal([
        3,
        failedOperation(
          'kubernetes.io/csi: Unmounter.TearDownAt failed to get CSI client: driver name disk.test not found in the list of registered CSI drivers',
        ),
      ]),
      causes: ['csi-driver'],
      says: ['has not been released', 'cannot be reached', 'describe csinode/n1'],
    }),
    'names a driver whose call hangs': () => ({
      objects: stuck(),
      scripts: published,
      causes: ['csi-driver'],
      says: ['disk.test on n1 has not unpublished it'],
    }),
    'names the driver without the node': () => ({
      objects: [...stuck(), volume(), ...plugins()],
      causes: ['csi-driver'],
      says: ['most likely waits for an unmount by the CSI driver disk.test', 'logs pod/plugin-x'],
    }),
    'passes over an error whose retry has worked': () => ({
      objects: stuck(),
      scripts: journal([90, failedOperation(unpublish)]),
      causes: ['unknown'],
      says: ['last reported 90 s ago'],
    }),
    'names a lost vol_data.json, and not the driver': () => ({
      objects: stuck(),
      scripts: journal([
        0,
        failedOperation(
          `kubernetes.io/csi: unmounter failed to load volume data file [${csiPath}]: kubernetes.io/csi: failed to open volume data file [/k/pv1/vol_data.json]: no such file`,
          { step: 'UnmountVolume.NewUnmounter failed' },
        ),
      ]),
      causes: ['unmount'],
      says: ['Without /k/pv1/vol_data.json'],
    }),
    "does not blame the driver for a subPath, which is the kubelet's own": () => ({
      objects: stuck(),
      scripts: {
        ...published,
        ...journal([3, failedOperation('error processing /k/sub: denied', { step: 'error cleaning subPath mounts' })]),
      },
      causes: ['unmount'],
      says: ['The kubelet fails to unmount it: error processing'],
    }),
    'names the pod that holds a mount from another mount namespace, and what umount said': () => ({
      objects: [stoppedPod(), node, pod({ name: 'agent' })],
      scripts: {
        ...mounts([cache, 'tmpfs', '77 (tail)', 'ok', '', 'apart', 'agent']),
        ...journal(
          [3, `Output: umount: ${cache}: target is busy.`],
          [3, failedOperation('unmount failed: exit status 32', { uniqueName: 'kubernetes.io/empty-dir/web-data' })],
        ),
      },
      causes: ['still-mounted'],
      says: [
        '77 (tail) of Pod shop/agent keeps it busy, from another mount namespace',
        'target is busy',
        'delete pod/agent',
      ],
    }),
    'does not advise ending the kubelet': () => ({
      objects: [stoppedPod(), node],
      scripts: mounts([cache, 'tmpfs', '77 (kubelet)', 'ok']),
      causes: ['still-mounted'],
      says: ['do not end it'],
      never: ['kill'],
    }),
    'advises unmounting a live mount that the kubelet did not make': () => ({
      objects: [stoppedPod(), node],
      scripts: mounts([cache, 'tmpfs', '', 'ok'], [`${cache}/inner`, 'ext4', '', 'ok']),
      causes: ['still-mounted'],
      says: [`On n1: umount '${cache}/inner'`],
    }),
    'names a failing unstage for the volume': () => ({
      objects: [volume({ metadata: { ...deletion(60, 0), finalizers: ['external-attacher/disk-test'] } }), staging],
      scripts: unstage,
      causes: ['csi-driver'],
      says: ['fails to unstage the volume data: rpc error: busy'],
      never: ['patch'],
    }),
    'names a failing unstage for the node': () => ({
      objects: [staging],
      scripts: unstage,
      causes: ['csi-driver'],
      says: ['disk.test on n1 fails to unstage'],
    }),
  });

  it('advises a command that a shell reads back as the very path', async () => {
    const escaped = `${cache}/it's\\040\\040$(false)\\012Next:\\134é\u001b[2J`;
    const { text, json } = await ask([stoppedPod(), node], { scripts: mounts([escaped, 'fuse', '', '']) });
    const path = `${cache}/it's  $(false)\nNext:\\é\u001b[2J`;
    const word = /^Next: .* On n1: umount --lazy (.*)$/m.exec(text)?.[1];
    expect((await execa('bash', ['-c', `printf %s ${word}`])).stdout).to.equal(path);
    expect(text).to.not.include('\u001b');
    expect(json.steps[0].command).to.deep.equal(['umount', '--lazy', path]);
  });
});
