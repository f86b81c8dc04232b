import { expect } from 'chai';
import { describe, it } from 'mocha';
import { answers, ask, object } from './fake-cluster.js';
import { app, liveGuard, ownedBy, replica, shop, silent, unready, webhook, worker } from './fleet.js';
import { deletion, pod } from './pods.js';

/** web-2 serves on n2, so a pod of web on n1 is no sole replica. */
const cluster = [shop, worker('n1'), worker('n2'), replica('web-2', 'n2')];
const web = (more = {}, name = 'web-1') => replica(name, 'n1', more);
const about = 'drain/n1';
const clear = 'Nothing was found that would block a drain of n1';

const drain =
  (objects: object[], causes: string[], ...says: (string | RegExp)[]) =>
  () => ({ about, objects: [...objects, ...cluster], causes, says });

function budget(
  [currentHealthy, desiredHealthy, expectedPods]: number[],
  { name = 'web', spec = {}, status = {}, metadata = {} } = {},
) {
  const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0;
  return object('PodDisruptionBudget', name, {
    metadata: { generation: 1, ...metadata },
    spec: { selector: app('web'), minAvailable: desiredHealthy, ...spec },
    status: { observedGeneration: 1, currentHealthy, desiredHealthy, expectedPods, disruptionsAllowed, ...status },
  });
}

describe('why drain: budgets', () => {
  const refused = ['disruption-budget'];
  const sick = web({ status: unready });
  const onlyHere = { spec: { nodeSelector: { host: 'n1' } } };
  const syncFailed = { type: 'DisruptionAllowed', status: 'False', reason: 'SyncFailed', message: 'no scale' };
  answers({
    'passes a budget with room': drain([web(), budget([2, 1, 2])], [], clear),
    'names one with no room now': drain(
      [web(), budget([2, 2, 3])],
      refused,
      'would be blocked',
      'has no room now',
      'shop/web-1',
    ),
    'names one that can never have room': drain(
      [web(), budget([2, 2, 2])],
      refused,
      'can never have room',
      '{"spec":{"minAvailable":1}}',
    ),
    'does not advise replicas for maxUnavailable 0': drain(
      [web(), budget([2, 2, 2], { spec: { minAvailable: undefined, maxUnavailable: 0 } })],
      refused,
      'No number of replicas',
      '"maxUnavailable":1',
    ),
    'names one whose spec is not yet observed, though it shows room': drain(
      [web(), budget([2, 1, 2], { metadata: { generation: 2 } })],
      refused,
      'observed its latest spec',
    ),
    'quotes why one cannot count its pods': drain(
      [web(), budget([0, 0, 0], { status: { observedGeneration: undefined, conditions: [syncFailed] } })],
      refused,
      'cannot be counted: no scale',
    ),
    'names one that expects no pods': drain([web(), budget([2, 0, 0])], refused, 'expects no pods'),
    'names several budgets, though each has room': drain(
      [web(), budget([2, 1, 2]), budget([2, 1, 2], { name: 'all', spec: { selector: {} } })],
      ['several-budgets'],
      'shop/web, shop/all',
    ),
    'passes budgets with no selector, of other pods, or of another namespace': drain(
      [
        web(),
        budget([2, 2, 2], { spec: { selector: undefined } }),
        budget([2, 2, 2], { name: 'db', spec: { selector: app('db') } }),
        budget([2, 2, 2], { name: 'far', metadata: { namespace: 'far' } }),
      ],
      [],
      clear,
    ),
    'names the policy that keeps an unready pod': drain(
      [sick, budget([1, 2, 3])],
      refused,
      '"unhealthyPodEvictionPolicy":"AlwaysAllow"',
    ),
    'keeps an unready pod under a budget that needs and has none': drain(
      [sick, budget([0, 0, 1])],
      refused,
      'not ready',
    ),
    'passes an unready pod under AlwaysAllow': drain(
      [sick, budget([1, 2, 3], { spec: { unhealthyPodEvictionPolicy: 'AlwaysAllow' } })],
      [],
      clear,
    ),
    'passes an unready pod whose budget is met, though it has no room': drain([sick, budget([1, 1, 2])], [], clear),
    'passes pending, finished and terminating pods under any budgets': drain(
      [
        web({ status: { phase: 'Pending', ...unready } }),
        web({ status: { phase: 'Failed' } }, 'web-3'),
        web({ metadata: deletion(1, 30) }, 'web-4'),
        budget([1, 4, 4]),
        budget([1, 4, 4], { name: 'second' }),
      ],
      [],
      'evict 1 pod; remove 1 finished pod; wait for 1 terminating pod.',
    ),
    'only notes a budget that slows the drain': drain(
      [web(), web({}, 'web-3'), budget([3, 2, 3])],
      [],
      'go 1 at a time',
    ),
    'names a budget whose room would not come back': drain(
      [web(onlyHere), web(onlyHere, 'web-3'), budget([3, 2, 3])],
      [...refused, 'no-other-node'],
      'would run out of room: it allows 1 eviction of the 2 needed',
    ),
    'passes a budget whose room is enough for the pods that are not replaced': drain(
      [web(onlyHere), web(onlyHere, 'web-3'), budget([3, 1, 3])],
      ['no-other-node'],
      'would lose or interrupt something',
    ),
  });
});

describe('why drain: losses', () => {
  const scratch = { volumes: [{ name: 'tmp', emptyDir: {} }] };
  const hostPath = (readOnly: boolean, type?: string) => ({
    spec: { volumes: [{ name: 'host', hostPath: { path: '/srv', type } }] },
    main: { volumeMounts: [{ name: 'host', readOnly }] },
  });
  const pinnedBy = (key: string, ...values: string[]) => ({
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values }] }] } },
  });
  const withVolume = (spec: object) => [
    web({ spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } }),
    object('PersistentVolumeClaim', 'data', { spec: { volumeName: 'pv1' } }),
    object('PersistentVolume', 'pv1', { spec }),
  ];
  const daemon = pod({ name: 'agent', metadata: ownedBy('DaemonSet', 'agent'), spec: scratch });
  const job = (phase: string) =>
    pod({ metadata: ownedBy('Job', 'backup'), spec: { restartPolicy: 'Never' }, status: { phase } });
  const db = replica('db-1', 'n1');
  answers({
    'passes an empty node': drain([], [], clear, 'evict 0 pods'),
    'names a pod with no controller': drain([pod()], ['no-controller'], 'Pod shop/web has no controller', '--force'),
    'does not take a mere owner for a controller': drain(
      [pod({ metadata: { ownerReferences: [{ kind: 'ConfigMap', name: 'c' }] } })],
      ['no-controller'],
      'has no controller',
    ),
    'passes a finished pod with no controller and an emptyDir': drain(
      [pod({ spec: scratch, status: { phase: 'Succeeded' } })],
      [],
      clear,
    ),
    'names the flags that a terminating pod needs': drain(
      [pod({ metadata: deletion(1, 30), spec: scratch })],
      [],
      'needs --force and --delete-emptydir-data',
    ),
    'leaves static and DaemonSet pods, with their data': drain(
      [
        daemon,
        object('DaemonSet', 'agent'),
        pod({ metadata: { annotations: { 'kubernetes.io/config.mirror': 'x' } }, spec: scratch }),
      ],
      [],
      'leave 1 static pod; leave 1 DaemonSet pod, for which it needs --ignore-daemonsets',
    ),
    'names a pod whose DaemonSet is gone': drain(
      [daemon],
      ['no-controller', 'local-data'],
      'DaemonSet shop/agent, which does not exist',
    ),
    'names an emptyDir': drain(
      [web({ spec: scratch })],
      ['local-data'],
      'the emptyDir tmp is deleted',
      '--delete-emptydir-data',
    ),
    'names an ephemeral volume': drain(
      [web({ spec: { volumes: [{ name: 'e', ephemeral: {} }] } })],
      ['local-data'],
      'volume e is deleted',
    ),
    'names a hostPath that is written': drain([web(hostPath(false))], ['local-data'], 'the hostPath /srv stays on n1'),
    'passes one that is only read, and a socket': drain(
      [web(hostPath(true)), web(hostPath(false, 'Socket'), 'web-3')],
      [],
      clear,
    ),
    'names a local volume, which also pins its pod': drain(
      withVolume({ local: { path: '/d' }, ...pinnedBy('host', 'n1') }),
      ['local-data', 'no-other-node'],
      'the volume pv1 of the claim data stays on n1',
      'out of reach of the volume pv1',
    ),
    "names a driver's volume that is on one node": drain(
      withVolume(pinnedBy('topology.topolvm.io/node', 'n1')),
      ['local-data', 'no-other-node'],
      'pv1 of the claim data stays',
    ),
    "does not take a zone's disk for local data": drain(
      withVolume(pinnedBy('zone', 'a')),
      ['no-other-node'],
      'out of reach',
    ),
    'passes a volume that another node reaches': drain(withVolume(pinnedBy('host', 'n1', 'n2')), [], clear),
    'names a sole replica': drain([db], ['sole-replica'], 'Deployment shop/db has its only ready pod here: db-1'),
    'does not count an unready or terminating replica elsewhere': drain(
      [db, replica('db-2', 'n2', { status: unready }), replica('db-3', 'n2', { metadata: deletion(1, 30) })],
      ['sole-replica'],
      'only ready pod',
    ),
    'counts a replica of another ReplicaSet of the Deployment': drain(
      [
        db,
        replica('db-2', 'n2', {
          metadata: { labels: { 'pod-template-hash': 'old' }, ...ownedBy('ReplicaSet', 'db-old') },
        }),
      ],
      [],
      clear,
    ),
    'names replicas that are all on the node': drain(
      [db, replica('db-2', 'n1')],
      ['sole-replica'],
      'all its 2 ready pods',
    ),
    'passes them if a budget has them go one by one': drain(
      [db, replica('db-2', 'n1'), budget([2, 1, 2], { spec: { selector: app('db') } })],
      [],
      clear,
    ),
    'names a running Job, which is no sole replica': drain(
      [job('Running')],
      ['running-job'],
      'Job shop/backup is running',
    ),
    'passes a Job that has not begun': drain([job('Pending')], [], clear),
    'names a template that sets nodeName': drain(
      [web(), object('Deployment', 'web', { spec: { template: { spec: { nodeName: 'n1' } } } })],
      ['no-other-node'],
      'comes back to n1',
    ),
  });
});

describe('why drain: other hold-ups', () => {
  const held = (secondsAgo: number) => web({ metadata: { ...deletion(secondsAgo, 0), finalizers: ['a/b'] } });
  answers({
    'names a node that is down': () => ({
      about,
      objects: [shop, worker('n1', { status: silent }), ...cluster.slice(2), web()],
      causes: ['node-down'],
      says: ['would be blocked', 'may wait without end for 1 pod'],
    }),
    'explains a pod that is already stuck': drain(
      [held(100)],
      ['finalizer'],
      'would be blocked',
      'a/b holds Pod shop/web-1',
    ),
    'passes one that was just deleted': drain([held(1)], [], clear),
    'names a dead webhook on evictions once': drain(
      [web(), web({}, 'web-3'), webhook('CREATE', 'pods/eviction')],
      ['webhook'],
      'refuses evictions',
      'shop/web-1, shop/web-3',
    ),
    'names one that would refuse the replacements': drain(
      [web(), webhook('CREATE', 'pods')],
      ['webhook'],
      'none would be replaced',
    ),
    "names one that would refuse the kubelet's delete": drain(
      [web(), webhook('DELETE', 'pods')],
      ['webhook'],
      'removal of a stopped pod',
    ),
    'passes one that fails open': drain(
      [web(), webhook('CREATE', 'pods/eviction', { failurePolicy: 'Ignore' })],
      [],
      clear,
    ),
    "passes one that selects by a pod's labels, which an Eviction lacks": drain(
      [web(), webhook('CREATE', 'pods/eviction', { objectSelector: app('web') })],
      [],
      clear,
    ),
    'says that a live one may refuse': drain(
      [web(), webhook('CREATE', 'pods/eviction'), ...liveGuard],
      [],
      /Could not look at whether the webhook guard.test .* allows evictions/,
    ),
    'says what it did not consider': drain(
      [web({ spec: { schedulerName: 'volcano', resourceClaims: [{ name: 'gpu' }] } })],
      [],
      'It leaves out preemption',
      'where volcano would put shop/web-1',
      'the devices that shop/web-1 claims',
    ),
  });
});

describe('why drain: what cannot be read', () => {
  it('offers the nearest names for a node that does not exist', async () => {
    const { found, text } = await ask([worker('alpha'), worker('worker-1')], { about: 'drain/worker1' });
    expect(found).to.equal(false);
    expect(text).to.equal('Node worker1 does not exist. The nodes are worker-1, alpha.');
  });

  for (const part of ['nodes/n1', 'nodes?', 'pods?', 'poddisruptionbudgets', 'deployments', 'validatingwebhook']) {
    it(`does not pass a drain without ${part}`, async () => {
      const { found, healthy, text } = await ask([web(), ...cluster], { about, faults: { [part]: 403 } });
      expect({ found, healthy }).to.deep.equal({ found: false, healthy: false });
      expect(text).to.include('403 Forbidden').and.not.include(clear);
    });
  }

  it('still names what it saw', async () => {
    const { found, causes, text } = await ask([pod(), ...cluster], { about, faults: { poddisruptionbudgets: 403 } });
    expect({ found, causes }).to.deep.equal({ found: true, causes: ['no-controller'] });
    expect(text).to.include('There may be more');
  });
});
