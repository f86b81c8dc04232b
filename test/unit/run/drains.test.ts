import { expect } from 'chai';
import { describe, it } from 'mocha';
import { runOf } from '../../../helpers/kube/made.js';
import { blockersOf, isOnOneNode, readDrainPlan } from '../../../helpers/observers/drain-plan.js';
import { describeEvicted } from '../../../helpers/report/evictions.js';
import { announceDrains, followUp, formatDrains, refuseBlockedDrains } from '../../../helpers/run/drains.js';
import { chooseStorageClass } from '../../../helpers/run/storage-class.js';

const pod = (name, { ready = true, kind = 'StatefulSet', volumes = [], labels = { app: 'db' } } = {}) => ({
  kind: 'Pod',
  metadata: { name, namespace: 'shop', labels, ownerReferences: kind ? [{ kind, name: 'db', controller: true }] : [] },
  spec: { restartPolicy: 'Always', nodeName: 'w', volumes },
  status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
});
const budget = (status, selector = { matchLabels: { app: 'db' } }, more = {}) => ({
  kind: 'PodDisruptionBudget',
  metadata: { name: 'db', namespace: 'shop' },
  spec: { selector, ...more },
  status: { disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, ...status },
});
const cluster = (objects) => ({
  list: async (kind) => objects[kind] ?? [],
  scan: async (kind, _, visit) => (objects[kind] ?? []).forEach(visit),
  get: async (kind, name) => objects[kind]?.find(({ metadata }) => metadata.name === name),
});

describe('the plan of a drain', () => {
  const kube = cluster({
    Pod: [
      pod('db-0', { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data-db-0' } }] }),
      pod('web', { volumes: [{ name: 'www', configMap: {} }], labels: {} }),
      pod('logs', { kind: 'DaemonSet' }),
      pod('witness', { labels: { 'podlife/run': 'abcde' } }),
    ],
    PodDisruptionBudget: [budget()],
    PersistentVolumeClaim: [{ metadata: { name: 'data-db-0' }, spec: { volumeName: 'pvc-1' } }],
    PersistentVolume: [{ metadata: { name: 'pvc-1' }, spec: { hostPath: { path: '/data' } } }],
  });

  it('lists the pods that would be evicted, and marks those with data on the node', async () => {
    expect(formatDrains([await readDrainPlan(kube, 'w')]).slice(2, 5)).to.deep.equal([
      '  w is cordoned, and these pods are evicted:',
      '    shop/db-0  DATA ON THIS NODE: the volume pvc-1 of the claim data-db-0',
      '    shop/web',
    ]);
  });

  it('stops the run at a budget with no room, by name', async () => {
    const plan = await readDrainPlan(kube, 'w');
    expect(() => refuseBlockedDrains([plan])).to.throw(
      /no pod was evicted:\n.*PodDisruptionBudget shop\/db has no room for Pod shop\/db-0/,
    );
    expect(() => refuseBlockedDrains([{ ...plan, blockers: [] }])).not.to.throw();
  });

  it('ends by saying that the run would be refused, if it would', async () => {
    const plan = await readDrainPlan(kube, 'w');
    const clear = { ...plan, node: 'w2', blockers: [] };
    expect(formatDrains([plan, clear]).at(-1)).to.match(/^A run with --drain would be refused/);
    expect(formatDrains([clear]).join()).not.to.contain('refused');
  });

  it('allows the drain of a node by announcing it, unless it is blocked', async () => {
    const [plan, said] = [await readDrainPlan(kube, 'w'), []];
    const testbed = { announcedDrains: new Set(), say: (line) => said.push(line) };
    expect(() => announceDrains(testbed, [plan])).to.throw('no pod was evicted');
    expect([...testbed.announcedDrains]).to.deep.equal([]);
    announceDrains(testbed, [{ ...plan, blockers: [] }]);
    expect([[...testbed.announcedDrains], said.at(-1)]).to.deep.equal([['w'], '    shop/web']);
  });

  const selector = (operator, values) => ({ matchExpressions: [{ key: 'app', operator, values }] });
  const cases = [
    ['a budget with room', pod('a'), [budget({ disruptionsAllowed: 1 })], 0],
    ["another pod's budget", pod('a'), [budget({}, { matchLabels: { app: 'web' } })], 0],
    ['an empty selector', pod('a'), [budget({}, {})], 1],
    ['In', pod('a'), [budget({}, selector('In', ['db']))], 1],
    ['NotIn', pod('a'), [budget({}, selector('NotIn', ['db']))], 0],
    ['Exists', pod('a'), [budget({}, selector('Exists'))], 1],
    ['DoesNotExist', pod('a'), [budget({}, selector('DoesNotExist'))], 0],
    ['an unready pod that the budget can do without', pod('a', { ready: false }), [budget()], 0],
    ['an unready pod that it cannot', pod('a', { ready: false }), [budget({ currentHealthy: 0 })], 1],
    ['two budgets', pod('a'), [budget({ disruptionsAllowed: 1 }), budget({ disruptionsAllowed: 1 })], 1],
    ['a pod with no controller', pod('a', { kind: '' }), [], 1],
  ];
  for (const [name, subject, budgets, count] of cases)
    it(`is ${count ? '' : 'not '}blocked by ${name}`, () => expect(blockersOf(subject, budgets)).to.have.length(count));

  it("tells a node's volume from a zone's", () => {
    const on = (key) => ({
      spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key }] }] } } },
    });
    const keys = ['kubernetes.io/hostname', 'topology.topolvm.io/node', 'topology.kubernetes.io/zone'];
    expect(keys.map((key) => isOnOneNode(on(key)))).to.deep.equal([true, true, false]);
  });
});

describe('an evicted pod', () => {
  const evicted = {
    node: 'w',
    namespace: 'shop',
    name: 'db-0',
    workload: 'StatefulSet shop/db',
    boundData: ['the volume v'],
  };

  const on = (nodeName, name, options) => ({ ...pod(name, options), spec: { restartPolicy: 'Always', nodeName } });
  async function told(pods, changes = {}) {
    const testbed = { target: { kube: cluster({ Pod: pods }) }, settings: { budgets: { recovery: 0 } } };
    return describeEvicted((await followUp(testbed, [{ ...evicted, ...changes }], AbortSignal.abort()))[0]);
  }

  it('is said to have come back without its data only if it is on another node', async () => {
    expect(await told([on('w2', 'db-0')])).to.match(
      /evicted shop\/db-0 from w\..*1 of 1 pods ready, on w2\..*WITHOUT THE DATA in the volume v\.$/,
    );
    expect(await told([on('w', 'db-0')])).to.match(/on w\.$/);
  });

  it('is not taken for its sibling in a StatefulSet', async () => {
    expect(await told([on(undefined, 'db-0', { ready: false }), on('w2', 'db-1')])).not.to.contain('WITHOUT');
    expect(await told([on('w2', 'db-1')])).not.to.contain('WITHOUT');
    expect(await told([on('w2', 'db-0'), on('w', 'db-1')])).to.contain('WITHOUT');
  });

  it('has moved, in another workload, only once every pod is ready elsewhere', async () => {
    const [kind, changes] = ['ReplicaSet', { workload: 'ReplicaSet shop/db' }];
    const withNew = (ready) => told([on('w2', 'old', { kind }), on('w2', 'new', { kind, ready })], changes);
    expect(await withNew(false)).not.to.contain('WITHOUT');
    expect(await withNew(true)).to.contain('WITHOUT');
  });

  it('has lost an emptyDir wherever it runs now', async () => {
    const volumes = [{ name: 'tmp', emptyDir: {} }];
    const [{ boundData }] = (await readDrainPlan(cluster({ Pod: [pod('db-0', { volumes })] }), 'w')).evictions;
    for (const node of ['w', 'w2'])
      expect(await told([on(node, 'db-0')], { boundData }))
        .to.contain('the emptyDir tmp, which is lost')
        .and.not.contain('WITHOUT');
  });
});

describe('a volume that podlife did not cause to be made', () => {
  const storageClass = { metadata: { name: 'disks' }, provisioner: 'csi.example' };
  const choose = (volumes) =>
    chooseStorageClass(cluster({ StorageClass: [storageClass], PersistentVolume: volumes }), { storageClass: 'disks' });
  const volume = (name, claimRef) => ({ metadata: { name }, spec: { storageClassName: 'disks', claimRef } });

  it('keeps its class from being used while a claim could take it', async () => {
    expect((await choose([volume('theirs')])).noStorageClass).to.contain('could take theirs');
    expect(await choose([volume('taken', { name: 'other' })])).to.deep.equal({ storageClass });
  });

  it("is not the run's to remove, even if one of its claims has taken it", () => {
    const claimRef = { name: 'podlife-abcde-3-data', namespace: 'podlife-abcde', uid: '1234' };
    expect([runOf(volume('pvc-1234', claimRef)), runOf(volume('theirs', claimRef))]).to.deep.equal([
      'abcde',
      undefined,
    ]);
  });
});

describe("a volume that was made for a run's claim", () => {
  const claimRef = {
    name: 'podlife-abcde-3-data',
    namespace: 'podlife-abcde',
    uid: '0a1b2c3d-4e5f-6789-abcd-ef0123456789',
  };
  const runOfVolume = (name, claim = claimRef) => runOf({ metadata: { name }, spec: { claimRef: claim } });

  it("is known by the claim's UID, whole or shortened", () => {
    for (const name of [`pvc-${claimRef.uid}`, 'csivol-0a1b2c3d4e', 'pvc-0a1b2c3d-4e5f', 'k8s-0a1b2c3d'])
      expect(runOfVolume(name), name).to.equal('abcde');
  });

  it('is not known by a few digits, or by no UID', () => {
    expect(runOfVolume('disk-0a1b')).to.equal(undefined);
    expect(runOfVolume('disk', { ...claimRef, uid: '' })).to.equal(undefined);
  });
});
