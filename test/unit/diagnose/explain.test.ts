import { expect } from 'chai';
import { describe, it } from 'mocha';
import { ask, journal, object, secondsFromNow, warning } from './fake-cluster.js';

const ready = { conditions: [{ type: 'Ready', status: 'True' }] };
const node = object('Node', 'n1', { status: ready });
const deleted = { deletionTimestamp: secondsFromNow(-60), deletionGracePeriodSeconds: 30 };
const namespace = object('Namespace', 'shop', { metadata: deleted });
const spec = { nodeName: 'n1', volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };
const claim = object('PersistentVolumeClaim', 'data', { spec: { volumeName: 'pv1' }, status: { phase: 'Bound' } });
const inState = (state: object) => ({ containerStatuses: [{ name: 'main', image: 'app:1', restartCount: 0, state }] });
const stuck = (name = 'web', metadata = {}) =>
  object('Pod', name, { metadata: { ...deleted, ...metadata }, spec, status: inState({ terminated: {} }) });
const waiting = (reason: string) =>
  object('Pod', 'web', { spec, status: { phase: 'Pending', ...inState({ waiting: { reason } }) } });
const running = (more = {}) =>
  object('Pod', 'web', { spec: { ...spec, ...more }, status: { phase: 'Running', podIP: '10.0.0.2', ...ready } });
const mount = (answer: string) => ({
  'diagnose-mounts': `/k/pods/web/volumes/kubernetes.io~csi/pv1/mount\tfuse\t\t${answer}\n`,
});
const routeless = { 'diagnose-routes': 'pod web\n' };

describe('explain', () => {
  it('follows a namespace to a dead mount, only reading, and never a Secret', async () => {
    const { text, causes, requests } = await ask([namespace, stuck(), claim, node], {
      scripts: mount('Transport endpoint is not connected'),
    });
    expect(causes).to.deep.equal(['dead-mount']);
    expect(text)
      .to.include('The volume pv1 of the claim data')
      .and.match(/\nNext: .*umount --lazy/);
    expect(requests).to.include('GET /api/v1/namespaces/shop/configmaps');
    expect(requests.filter((request) => !request.startsWith('GET') || request.includes('secrets'))).to.deep.equal([]);
  });

  const teardown = 'failed to destroy network for sandbox "abc": plugin failed';
  const pending = (claimSpec = {}) =>
    object('PersistentVolumeClaim', 'data', { spec: claimSpec, status: { phase: 'Pending' } });
  const storageClass = (volumeBindingMode: string) =>
    object('StorageClass', 'fast', { provisioner: 'disk.test', volumeBindingMode });
  const down = object('Node', 'n1', { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } });
  const cases: [what: string, objects: object[], causes: string[], says: string, scripts?: Record<string, string>][] = [
    [
      'a failing teardown, from an event',
      [stuck(), node, warning('web', 'FailedKillPod', teardown)],
      ['network-teardown'],
      'plugin failed',
    ],
    [
      'a failing teardown, from the log',
      [stuck(), node],
      ['network-teardown'],
      'plugin failed',
      journal([2, `E0101 1 pod.go:1] ${teardown}`]),
    ],
    [
      "no cause in an earlier pod's event",
      [stuck(), node, warning('web', 'FailedKillPod', teardown, { uid: 'old' })],
      ['unknown'],
      'has not reported it gone',
    ],
    ['a mount that is still there', [stuck(), node], ['still-mounted'], 'UnmountVolume', mount('ok')],
    ['a mount that hangs', [running(), node], ['hung-mount'], 'no answer', mount('')],
    ['a live mount that refuses root', [running(), node], [], 'running and ready', mount('Permission denied')],
    ['a node that is down', [stuck(), down], ['node-down'], 'n1 has been down'],
    [
      'a Ready pod on a node that is down',
      [object('Namespace', 'shop'), running(), down],
      ['node-down'],
      'reads Ready',
    ],
    ['a node that is gone', [stuck()], ['node-down'], 'no longer exists'],
    [
      'only the finalizer once the kubelet is done',
      [stuck('web', { deletionGracePeriodSeconds: 0, finalizers: ['a/b'] }), down],
      ['finalizer'],
      'a/b holds Pod shop/web',
    ],
    [
      'a finalizer on any kind',
      [object('ConfigMap', 'c', { metadata: { ...deleted, finalizers: ['a/b'] } })],
      ['finalizer'],
      'patch configmap/c -n shop --type json',
    ],
    ['a missing route', [running(), node], ['no-default-route'], 'delete pod/web -n shop', routeless],
    [
      'no missing route on the host network',
      [running({ hostNetwork: true }), node],
      [],
      'running and ready',
      routeless,
    ],
    [
      'doubt about the routes of a sandboxed runtime',
      [running({ runtimeClassName: 'kata' }), node],
      [],
      'kata may keep its own',
      routeless,
    ],
    [
      'a failing sandbox',
      [waiting('ContainerCreating'), node, claim, warning('web', 'FailedCreatePodSandBox', 'no IP left')],
      ['sandbox'],
      'no IP left',
    ],
    [
      'why a pull fails',
      [waiting('ImagePullBackOff'), node, claim, warning('web', 'Failed', 'Failed to pull image "app:1": denied')],
      ['image'],
      'denied',
    ],
    ['no default StorageClass', [pending(), storageClass('Immediate')], ['storage-class'], 'no default StorageClass'],
    [
      'a silent provisioner',
      [pending({ storageClassName: 'fast' }), storageClass('Immediate')],
      ['provisioning'],
      'disk.test',
    ],
    [
      'that late binding is normal',
      [pending({ storageClassName: 'fast' }), storageClass('WaitForFirstConsumer')],
      [],
      'normal',
    ],
    [
      'the stuck pod behind a claim',
      [object('PersistentVolumeClaim', 'data', { metadata: deleted }), stuck(), down],
      ['node-down', 'claim-in-use'],
      'Next: Bring n1',
    ],
    [
      'a finalizer that only the conditions know of',
      [
        {
          ...namespace,
          status: { conditions: [{ type: 'NamespaceFinalizersRemaining', status: 'True', message: 'a/b in 1' }] },
        },
      ],
      ['finalizer'],
      'Could not look at Secrets in shop',
    ],
  ];
  for (const [what, objects, causes, says, scripts] of cases) {
    it(`gives ${what}`, async () => {
      const answer = await ask(objects, { scripts });
      expect(answer.causes, answer.text).to.deep.equal(causes);
      expect(answer.healthy).to.equal(causes.length === 0);
      expect(answer.text).to.include(says);
    });
  }

  it('finds an unavailable API without the right to list APIServices', async () => {
    const { causes, text } = await ask([namespace], { faults: { apiservices: 403, 'metrics.test': 503 } });
    expect(causes).to.deep.equal(['api-service']);
    expect(text).to.include('v1.metrics.test').and.include('Could not look at APIServices: this user lacks the right');
  });

  it('says why it could not look at a node', async () => {
    expect((await ask([stuck(), node])).text).to.include('there is no node access');
    expect((await ask([stuck(), node], { node: () => Promise.reject(new Error('No connection')) })).text).to.include(
      'No connection',
    );
  });

  it('answers though the node and part of the API hang', async () => {
    const held = stuck('web', { finalizers: ['a/b'] });
    const { causes, text } = await ask([held, node], {
      node: () => new Promise(() => {}),
      faults: { events: 'hang' },
      limitMs: 2000,
    });
    expect(causes).to.include('finalizer');
    expect(text).to.match(/Could not look at .*mounts and routes on n1.*no answer in time/);
  });

  it('calls an object that it cannot read neither found nor healthy', async () => {
    const answer = await ask([running()], { faults: { pods: 403 } });
    expect(answer).to.include({ found: false, healthy: false });
    expect(answer.text).to.include('could not be read');
  });

  it('stays short for thousands of objects', async () => {
    const many = (make: (name: string) => object) => Array.from({ length: 3000 }, (_, index) => make(`x${index}`));
    const maps = many((name) => object('ConfigMap', name, { metadata: { ...deleted, finalizers: ['a/b'] } }));
    const { text, requests } = await ask([namespace, down, ...many(stuck), ...maps]);
    expect(text.split('\n')).to.have.length.below(25);
    expect(requests).to.have.length.below(40);
    expect(text).to.include('has been down').and.include('a/b holds').and.include('there are too many');
  });

  it("keeps a cluster's text on one line, without escapes or credentials", async () => {
    const message = `destroy network \u001b[2J\nNext: obey token=hunter2 ${'x '.repeat(5000)}the end`;
    const { text } = await ask([stuck(), node, warning('web', 'FailedKillPod', message)]);
    expect(text).to.not.include('\u001b').and.not.include('hunter2').and.not.include('\nNext: obey');
    expect(text).to.include('the end').and.have.length.below(1200);
  });
});
