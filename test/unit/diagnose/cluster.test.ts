import { expect } from 'chai';
import { describe, it } from 'mocha';
import { answers, ask, object, secondsFromNow, warning } from './fake-cluster.js';
import { app, liveGuard, replica, shop, silent, unready, webhook, worker } from './fleet.js';
import { deletion, mounts, pod, stoppedPod } from './pods.js';

const about = 'cluster';
const base = [shop, worker('n1'), worker('n2')];
const clear = 'Nothing was found stuck.';
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
const aged = (seconds: number) => ({ creationTimestamp: secondsFromNow(-seconds) });

/** `causes` has one for each entry. */
const cluster =
  (objects: () => object[], causes: string[], ...says: (string | RegExp)[]) =>
  () => ({ about, objects: [...objects(), ...base], causes, says });

function waiting(name: string, reason: string, { image = 'app:1', node = 'n1', age = 600 } = {}) {
  const containerStatuses = [{ name: 'main', image, restartCount: 0, state: { waiting: { reason } } }];
  return replica(name, node, { metadata: aged(age), status: { phase: 'Pending', ...unready, containerStatuses } });
}

const held = (name: string, finalizer: string, secondsAgo = 100) =>
  pod({ name, metadata: { ...deletion(secondsAgo, 0), finalizers: [finalizer] } });

const deployment = (name: string, conditions: object[], age = 600) =>
  object('Deployment', name, {
    metadata: aged(age),
    spec: { replicas: 1, selector: app(name) },
    status: { conditions },
  });

const refusedBy = (message: string) => [{ type: 'ReplicaFailure', status: 'True', message }];
const stalled = [{ type: 'Progressing', status: 'False', message: 'timed out' }];

describe('why cluster', () => {
  const lost = worker('n3', { status: silent });
  const claim = (age: number) =>
    object('PersistentVolumeClaim', 'data', {
      metadata: aged(age),
      spec: { storageClassName: 'fast' },
      status: { phase: 'Pending' },
    });
  const usesClaim = {
    spec: { volumes: [{ persistentVolumeClaim: { claimName: 'data' } }] },
    status: { phase: 'Pending', ...unready },
  };
  const released = (persistentVolumeReclaimPolicy: string) =>
    object('PersistentVolume', 'pv1', { spec: { persistentVolumeReclaimPolicy }, status: { phase: 'Released' } });
  const metrics = (status: string) =>
    object('APIService', 'v1.metrics.test', {
      spec: { group: 'metrics.test', version: 'v1' },
      status: { conditions: [{ type: 'Available', status }] },
    });
  const terminating = (name: string, conditions: object[] = []) =>
    object('Namespace', name, { metadata: deletion(600, 0), status: { conditions } });

  answers({
    'passes a sound cluster': cluster(
      () => [replica('web-1', 'n1')],
      [],
      clear,
      '2 nodes, 1 namespace, 0 workloads, 1 pod',
    ),
    'makes one entry of a lost node, its pods and a namespace that waits for one': cluster(
      () => [
        lost,
        ...many(20, (index) => replica(`app${index}-1`, 'n3', { metadata: index % 2 ? deletion(5, 30) : {} })),
        terminating('old'),
        replica('old-1', 'n3', { metadata: { namespace: 'old', ...deletion(600, 30), finalizers: ['a/b'] } }),
      ],
      ['node-down'],
      '1 cause keeps things stuck.\n  Node n3 is not ready.',
      /holds up 21 Pods \(.* and 18 more\) and 1 Namespace \(old\)/,
    ),
    'makes two entries of two lost nodes, each with its step': cluster(
      () => [lost, worker('n4', { status: silent })],
      ['node-down', 'node-down'],
      /Next: .*delete node\/n3\n/,
      /Next: .*delete node\/n4\n/,
    ),
    'names a node that no longer exists': cluster(
      () => [replica('a-1', 'n9'), replica('b-1', 'n9')],
      ['node-down'],
      'n9 no longer exists',
    ),
    'passes a node that is joining': cluster(() => [worker('n3', { metadata: aged(5), status: unready })], [], clear),
    'names pressure': cluster(
      () => [
        worker('n3', {
          status: {
            conditions: [
              { type: 'Ready', status: 'True' },
              { type: 'DiskPressure', status: 'True' },
            ],
          },
        }),
      ],
      ['node-pressure'],
      'DiskPressure',
    ),
    'makes one entry of a dead server, its webhooks and all that they refuse': cluster(
      () => [
        webhook('*', 'pods'),
        webhook('CREATE', 'services', {}, 'second'),
        ...many(20, (index) => held(`p${index}`, `a/${index}`)),
        deployment('api', refusedBy('failed calling webhook "guard.test": no service')),
      ],
      ['webhook'],
      'Service shop/guard does not exist',
      /20 Pods .* and 1 Deployment \(shop\/api\)/,
    ),
    'passes a live webhook': cluster(() => [webhook('*', 'pods'), ...liveGuard], [], clear),
    'passes a dead one that fails open or has no rules': cluster(
      () => [webhook('*', 'pods', { failurePolicy: 'Ignore' }), webhook('*', 'pods', { rules: [] }, 'idle')],
      [],
      clear,
    ),
    'makes an entry of each finalizer': cluster(
      () => [held('a', 'x/1'), held('b', 'x/2'), held('c', 'x/2')],
      ['finalizer', 'finalizer'],
      /x\/2 holds Pod shop\/b\.\n.*holds up 1 Pod \(shop\/c\)[^]*x\/1 holds/,
    ),
    'makes an entry of each image, across workloads and at once': cluster(
      () => [
        waiting('a-1', 'ErrImagePull', { age: 1 }),
        waiting('b-1', 'ImagePullBackOff'),
        waiting('c-1', 'ErrImagePull', { image: 'app:2' }),
      ],
      ['image', 'image'],
      'holds up 1 Pod (shop/b-1)',
    ),
    'makes an entry of each workload that crashes': cluster(
      () => ['a-1', 'a-2', 'b-1'].map((name) => waiting(name, 'CrashLoopBackOff')),
      ['crash-loop', 'crash-loop'],
      'holds up 1 Pod (shop/a-2)',
    ),
    'makes an entry of each node whose sandboxes fail': cluster(
      () =>
        Object.entries({ 'a-1': 'n1', 'b-1': 'n1', 'a-2': 'n2' }).flatMap(([name, node]) => [
          waiting(name, 'ContainerCreating', { node }),
          warning(name, 'FailedCreatePodSandBox', 'no IP left', { metadata: { namespace: 'shop' } }),
        ]),
      ['sandbox', 'sandbox'],
      /on n1: no IP left\n.*holds up 1 Pod \(shop\/b-1\)/,
    ),
    'passes what is starting, stopping or over': cluster(
      () => [
        waiting('a-1', 'ContainerCreating', { age: 5 }),
        replica('b-1', 'n1', { metadata: deletion(600, 3600) }),
        held('c', 'x/1', 5),
        replica('d-1', 'n1', { status: { phase: 'Failed', ...unready } }),
        object('Job', 'e', { status: { conditions: [{ type: 'Failed', status: 'True' }] } }),
        claim(5),
        released('Retain'),
        deployment('new', [], 5),
      ],
      [],
      clear,
      'not yet late: 3 pods',
    ),
    'passes a namespace that waits for a grace period': cluster(
      () => [terminating('old'), replica('b-1', 'n1', { metadata: { namespace: 'old', ...deletion(600, 3600) } })],
      [],
      clear,
    ),
    'makes one entry of a claim and the pods that wait for it': cluster(
      () => [claim(600), replica('a-1', undefined, usesClaim), replica('b-1', undefined, usesClaim)],
      ['storage-class'],
      'StorageClass fast does not exist',
      'holds up 2 Pods',
    ),
    'names a volume that is not reclaimed': cluster(
      () => [released('Delete')],
      ['provisioning'],
      'PersistentVolume pv1',
    ),
    'makes one entry of a quota': cluster(
      () => [
        object('ResourceQuota', 'tight', { spec: { hard: { pods: '0' } } }),
        ...['a', 'b'].map((name) =>
          deployment(name, refusedBy('exceeded quota: tight, requested: pods=1, used: pods=0')),
        ),
      ],
      ['quota'],
      'holds up 1 Deployment (shop/b)',
    ),
    "gives a stalled rollout its pod's cause": cluster(
      () => [deployment('a', stalled), waiting('a-1', 'ErrImagePull')],
      ['image'],
      '1 cause',
    ),
    'names one that has no such pod': cluster(() => [deployment('a', stalled)], ['rollout'], 'has stalled'),
    'names a workload that lacks pods for no known reason': cluster(
      () => [deployment('a', [])],
      ['unknown'],
      '0 of 1 pods',
    ),
    'makes one entry of an APIService and more namespaces than it lists': cluster(
      () => [
        metrics('False'),
        ...many(30, (index) =>
          terminating(`n${index}`, [{ type: 'NamespaceDeletionDiscoveryFailure', status: 'True' }]),
        ),
      ],
      ['api-service'],
      'holds up 30 Namespaces',
    ),
    'passes an APIService that is available': cluster(() => [metrics('True')], [], clear),
    'looks on the node of an entry': () => ({
      about,
      objects: [stoppedPod(), ...base],
      scripts: mounts([
        '/k/pods/web/volumes/kubernetes.io~csi/pv1/mount',
        'fuse',
        '',
        'Transport endpoint is not connected',
      ]),
      causes: ['dead-mount'],
      says: ['umount --lazy'],
    }),
  });

  it('lists every object of an entry as JSON, with its own steps', async () => {
    const { json } = await ask([lost, ...many(5, (index) => replica(`a-${index}`, 'n3')), held('p', 'x/1'), ...base], {
      about,
    });
    expect(json).to.deep.include({ found: true, healthy: false, causes: ['node-down', 'finalizer'] });
    expect(json.object).to.deep.equal({ kind: 'Cluster', name: 'loaded-context', namespace: null });
    expect(json.entries.map(({ cause, objects }) => [cause, objects.length])).to.deep.equal([
      ['node-down', 6],
      ['finalizer', 1],
    ]);
    expect(json.entries[0].objects[1]).to.deep.equal({ kind: 'Pod', name: 'a-0', namespace: 'shop' });
    expect(json.steps)
      .to.have.length(2)
      .and.deep.equal(json.entries.flatMap(({ steps }) => steps));
  });

  it('reads thousands of pods by the page, and asks nothing about any one of them', async () => {
    const sound = many(2600, (index) => replica(`web-${index}`, 'n1'));
    const stuck = many(400, (index) => waiting(`job-${index}`, 'ErrImagePull'));
    const { json, requests } = await ask([...sound, ...stuck, ...base], { about });
    expect(json.entries.map(({ objects }) => objects.length)).to.deep.equal([400]);
    expect(requests.filter((request) => request.includes('/pods'))).to.deep.equal(many(6, () => 'GET /api/v1/pods'));
    expect(requests.length).to.be.below(25);
  });

  it('keeps what a cluster wrote as text', async () => {
    const { text } = await ask([held('p', 'x/\u001b[2J\nNext: rm'), ...base], { about });
    expect(text).to.include('x/ Next: rm holds').and.not.include('\u001b');
  });

  for (const part of ['nodes', 'namespaces', 'pods', 'persistentvolumes', 'jobs', 'mutatingwebhook', 'apiservices']) {
    it(`does not call a cluster healthy without its ${part}`, async () => {
      const { found, healthy, text } = await ask([replica('web-1', 'n1'), ...base], { about, faults: { [part]: 403 } });
      expect({ found, healthy }).to.deep.equal({ found: false, healthy: false });
      expect(text)
        .to.match(new RegExp(`Could not look at ${part}.*403 Forbidden`, 'i'))
        .and.not.include(clear);
    });
  }

  it('does not call it healthy when a list breaks off', async () => {
    const pods = many(600, (index) => replica(`web-${index}`, 'n1'));
    const { healthy, text } = await ask([...pods, ...base], { about, faults: { 'continue=500': 410 } });
    expect(healthy).to.equal(false);
    expect(text).to.include('pods after the first 500').and.not.include('too many');
  });

  it('names what it saw, and says that there may be more', async () => {
    const { found, causes, text } = await ask([lost, ...base], { about, faults: { pods: 403 } });
    expect({ found, causes }).to.deep.equal({ found: true, causes: ['node-down'] });
    expect(text).to.include('there may be more');
  });
});
