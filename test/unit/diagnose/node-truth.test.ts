// Where the API's word alone would mislead.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { describe } from 'mocha';
import { answers, event, object, warning, secondsFromNow } from './fake-cluster.js';
import { deletion, exited, node, pod, processes, runs } from './pods.js';

const field = (id, ...parts) =>
  new BinaryWriter()
    .tag(id, WireType.LengthDelimited)
    .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .finish();
const [uid, sandbox] = ['0a1b2c3d-0000-4000-8000-00000000000f', 'ab'.repeat(32)];
/** The runtime's list of sandboxes, with one of that pod. */
const ListPodSandbox = Buffer.concat([Buffer.alloc(5), field(1, field(1, sandbox), field(2, field(2, uid)))]).toString(
  'base64',
);
const timedOut =
  'error killing pod: failed to "KillPodSandbox" for "web" with KillPodSandboxError: "rpc error: code = DeadlineExceeded"';

describe('why, of a pod whose shim does not answer', () => {
  const stuck = (secondsAgo) => [pod({ metadata: { uid, ...deletion(secondsAgo, 30) } }), node];
  const shim = (state, of = sandbox) => ({
    ...processes(['main', 70, 60, 900, 'sleep']),
    ListPodSandbox,
    'pod-state': `up 1000\nshim 60 ${state} ${of}`,
  });
  const failedKill = warning('web', 'FailedKillPod', timedOut, { uid });
  answers({
    'names one that is stopped, and not the network': () => ({
      objects: [...stuck(200), failedKill],
      scripts: shim('T'),
      causes: ['shim'],
      says: ['kill -CONT 60'],
      never: ['network'],
    }),
    'names one that waits in the kernel once the stop is overdue': () => ({
      objects: stuck(200),
      scripts: shim('D'),
      causes: ['shim'],
      says: ['/proc/60/stack'],
    }),
    'but not before': () => ({ objects: stuck(5), scripts: shim('D'), causes: ['grace-period'], says: [] }),
    "nor another pod's": () => ({
      objects: stuck(5),
      scripts: shim('T', 'cd'.repeat(32)),
      causes: ['grace-period'],
      says: [],
    }),
    'says without node access that it has not seen why': () => ({
      objects: [...stuck(200), failedKill],
      causes: ['runtime'],
      says: ['has not seen why'],
      never: ['Repair the network'],
    }),
  });
});

describe('why, of a pod whose image is being pulled', () => {
  const waiting = (reason, metadata = {}) =>
    pod({
      metadata,
      status: {
        phase: 'Pending',
        conditions: [],
        containerStatuses: [{ name: 'main', image: 'large:1', restartCount: 0, state: { waiting: { reason } } }],
      },
    });
  const pulling = (age) => event('web', 'Pulling', 'Pulling image "large:1"', { container: 'main', age });
  const failed = (age) =>
    warning('web', 'Failed', 'Failed to pull image "large:1": timed out', { container: 'main', age });
  answers({
    'says that a deletion waits for the pull': () => ({
      objects: [waiting('ContainerCreating', deletion(80, 2)), node, pulling(90)],
      causes: ['image-pull'],
      says: ['does not interrupt'],
      never: ['network'],
    }),
    'prefers the pull to an error from before it': () => ({
      objects: [waiting('ImagePullBackOff'), node, failed(60), pulling(40)],
      causes: ['image-pull'],
      says: ['has not ended'],
      never: ['timed out'],
    }),
    'and the error to a pull from before that': () => ({
      objects: [waiting('ImagePullBackOff'), node, pulling(40), failed(40)],
      causes: ['image'],
      says: ['timed out'],
    }),
  });
});

describe('why, of a container that is killed for want of memory', () => {
  const status = {
    name: 'main',
    restartCount: 3,
    resources: { limits: { memory: '128Mi' } },
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 137, reason: 'OOMKilled' } },
  };
  const objects = () => [pod({ metadata: { uid }, status: { conditions: [], containerStatuses: [status] } }), node];
  const cgroup = (mebibytes) => ({
    'pod-state': `up 1000\ncgroup /sys/fs/cgroup/kubepods/pod${uid} ${mebibytes * 2 ** 20}`,
  });
  answers({
    'names a limit that never reached its cgroup': () => ({
      objects: objects(),
      scripts: cgroup(24),
      causes: ['memory-limit'],
      says: ['has 128Mi', 'allows 24Mi', 'delete pod/web'],
      never: ['logs'],
    }),
    'and otherwise advises a higher one': () => ({
      objects: objects(),
      scripts: cgroup(128),
      causes: ['crash-loop'],
      says: ['Raise its resources.limits.memory'],
    }),
  });
});

describe('why, of a pod that a restarted kubelet refused', () => {
  const ended = (restartPolicy, status) =>
    pod({ spec: { restartPolicy }, status: { conditions: [], containerStatuses: [exited('main')], ...status } });
  const refusal = warning('web', 'NodeAffinity', 'Predicate NodeAffinity failed');
  answers({
    'names the affinity': () => ({
      objects: [ended('Always', { phase: 'Failed', reason: 'NodeAffinity' })],
      causes: ['rejected'],
      says: ['Give n1 the labels'],
      never: ['logs'],
    }),
    'also if it exited with 0': () => ({
      objects: [ended('Always', { phase: 'Succeeded' }), refusal],
      causes: ['rejected'],
      says: ['meant to run on'],
      never: ['completed'],
    }),
    'does not guess once the event has gone': () => ({
      objects: [ended('Always', { phase: 'Succeeded' })],
      causes: ['unknown'],
      says: ['has not seen why'],
    }),
    'leaves alone a pod that was meant to end': () => ({
      objects: [ended('Never', { phase: 'Succeeded' })],
      causes: [],
      says: ['has completed'],
    }),
  });
});

describe("why, of a StatefulSet's broken pod", () => {
  const metadata = {
    labels: { 'controller-revision-hash': 'bad' },
    ownerReferences: [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db' }],
  };
  const status = {
    phase: 'Pending',
    conditions: [],
    containerStatuses: [{ name: 'main', image: 'absent:1', state: { waiting: { reason: 'ErrImagePull' } } }],
  };
  const objects = (updateRevision, spec = {}) => [
    pod({ name: 'db-0', metadata, status }),
    node,
    object('StatefulSet', 'db', { spec, status: { updateRevision } }),
  ];
  answers({
    'advises deleting it once the template has been rolled back': () => ({
      objects: objects('good'),
      causes: ['old-revision'],
      says: ['delete pod/db-0'],
      never: ['Check the name'],
    }),
    'but not while the template has the fault': () => ({ objects: objects('bad'), causes: ['image'], says: [] }),
    'nor if a partition would make it the same again': () => ({
      objects: objects('good', { updateStrategy: { rollingUpdate: { partition: 1 } } }),
      causes: ['image'],
      says: [],
    }),
  });
});

describe('why, of a UDP Service', () => {
  const service = object('Service', 'stats', { spec: { clusterIPs: ['10.96.0.9'], ports: [{ protocol: 'UDP' }] } });
  const slice = (endpoints) =>
    object('EndpointSlice', 'stats-1', { metadata: { labels: { 'kubernetes.io/service-name': 'stats' } }, endpoints });
  const scripts = { 'traffic-targets': 'flow 10.244.1.5\ndialled 10.96.0.9 10.244.1.5\ndialled 10.96.0.10 10.244.1.6' };
  const objects = (endpoints) => [object('Namespace', 'shop'), node, service, slice(endpoints)];
  answers({
    'names a flow to a pod that has gone': () => ({
      objects: objects(null),
      scripts,
      causes: ['stale-flow'],
      says: ['--orig-dst 10.96.0.9 --reply-src 10.244.1.5'],
    }),
    'but none to an endpoint': () => ({
      objects: objects([{ addresses: ['10.244.1.5'] }]),
      scripts,
      causes: [],
      says: [],
    }),
  });
});

describe('why, of an app that waits for its sidecar', () => {
  const crash = { terminated: { exitCode: 1, startedAt: secondsFromNow(-48), finishedAt: secondsFromNow(-45) } };
  // As a 1.30.3 kubelet reports it.
  const waiting = (restartPolicy, started = true) =>
    pod({
      spec: {
        restartPolicy,
        initContainers: [{ name: 'shaky', restartPolicy: 'Always', startupProbe: { periodSeconds: 1 } }],
      },
      status: {
        ...{ phase: 'Pending', conditions: [] },
        initContainerStatuses: [
          runs('shaky', { age: 30, ready: started, started, restartCount: 2, lastState: started ? crash : {} }),
        ],
        containerStatuses: [{ name: 'main', state: { waiting: { reason: 'PodInitializing' } } }],
      },
    });
  answers({
    'names a sidecar that is never probed again': () => ({
      objects: [waiting('Never'), node],
      causes: ['init-container'],
      says: ['sidecar shaky', '132826', 'OnFailure'],
    }),
    'does not blame that bug on a kubelet that has the fix': () => ({
      objects: [waiting('Never'), { ...node, status: { ...node.status, nodeInfo: { kubeletVersion: 'v1.34.3' } } }],
      causes: ['crash-loop'],
      says: [],
      never: ['132826'],
    }),
    'nor for a sidecar whose probe has yet to pass': () => ({
      objects: [waiting('Never', false), node],
      causes: ['init-container'],
      says: ['sidecar shaky'],
      never: ['132826'],
    }),
  });
});
