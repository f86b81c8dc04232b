import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { causesOf, explain, formatExplanation } from '../../helpers/diagnose/explain.js';
import type { Cause } from '../../helpers/diagnose/explanation.js';
import { type KubeObject, ref } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { testCluster } from '../support/test-cluster.js';
import { type Fixtures, finalizer, openFixtures } from './why-fixtures.js';

describe('why, on a real cluster', () => {
  let fixtures: Fixtures;
  let shared: string;
  const outcomes = new Map<string, Promise<PromiseSettledResult<void>[]>>();

  /** The explanation, once it names `cause` first: the cluster needs a moment to get stuck. */
  function named(object: KubeObject, cause: Cause) {
    return waitFor({ what: `the cause ${cause}`, limitMs: 45_000, everyMs: 1500 }, async () => {
      const explanation = await explain(fixtures.sources, object, { limitMs: 20_000 });
      const text = formatExplanation(explanation);
      if (causesOf(explanation.finding)[0]?.cause !== cause) return notYet(text);
      expect(explanation).to.include({ found: true, healthy: false });
      expect(text).to.match(/^Next: /m);
      if (process.env.PODLIFE_TEST_PRINT) console.log(`${text}\n`);
      return text;
    });
  }

  const sideBySide: Record<string, () => Promise<void>> = {
    async 'follows a namespace to a pod, its volume and a hung, then dead, mount'() {
      const namespace = await fixtures.namespace('mount');
      const { volume, path } = await fixtures.localClaim(namespace, 'fuse');
      const daemon = await fixtures.mountFuse(path);
      const pod = await fixtures.ready(await fixtures.pod(namespace, 'writer', { claim: 'fuse' }));
      const mount = `${fixtures.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~local-volume/${volume}`;
      // A current kubelet unmounts a dead mount, unless something keeps it busy.
      const holder = await fixtures.start(mount, 'sleep', '600');

      await fixtures.shell('kill -STOP "$1"', daemon.pid);
      expect(await named(pod, 'hung-mount')).to.include('reads Ready');

      await daemon.kill();
      await fixtures.kube.delete(ref('Namespace', namespace));
      await fixtures.until(
        pod,
        'to outstay its container',
        (now) => now?.status?.containerStatuses?.[0].state?.terminated,
      );
      const text = await named(ref('Namespace', namespace), 'dead-mount');
      expect(text).to.match(
        /^Namespace .*\n {2}Pod \S+\/writer .*\n {4}The volume \S+ of the claim fuse .*\n {6}Its fuse/,
      );
      expect(text)
        .to.include('Transport endpoint is not connected')
        .and.include(mount)
        .and.include(`${holder.pid} (sleep)`);
      await holder.kill();
    },

    async 'names a live mount that a process keeps busy'() {
      const { volume } = await fixtures.localClaim(shared, 'busy');
      const pod = await fixtures.ready(await fixtures.pod(shared, 'busy', { claim: 'busy' }));
      const mount = `${fixtures.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~local-volume/${volume}`;
      const holder = await fixtures.start(mount, 'sleep', '600');
      await fixtures.kube.delete(pod);
      expect(await named(pod, 'still-mounted')).to.include(`end process ${holder.pid} (sleep)`);
      await holder.kill();
    },

    async 'names a finalizer and what it is on'() {
      const namespace = await fixtures.namespace('finalizer');
      await fixtures.create({
        ...ref('ConfigMap', 'held'),
        metadata: { name: 'held', namespace, finalizers: [finalizer] },
      });
      await fixtures.kube.delete(ref('Namespace', namespace));
      expect(await named(ref('Namespace', namespace), 'finalizer')).to.include(
        `${finalizer} holds ConfigMap ${namespace}/held`,
      );
    },

    async 'finds a Ready pod healthy, until its sandbox has no default route'() {
      const namespace = await fixtures.namespace('route');
      const pod = await fixtures.ready(await fixtures.pod(namespace, 'routeless'));
      expect(await explain(fixtures.sources, pod, { limitMs: 20_000 })).to.deep.include({ healthy: true, unseen: [] });
      await fixtures.shell(
        'pid=$(pgrep -of "^sh -c .* $1$"); nsenter -t "$pid" -n ip route del default',
        `${fixtures.id}-routeless`,
      );
      expect(await named(ref('Namespace', namespace), 'no-default-route')).to.include('routeless reads Ready');
    },

    async 'names a crash loop, and a missing route when only the sandbox lives'() {
      const pod = await fixtures.pod(shared, 'crasher', { container: { command: ['sh', '-c', 'exit 7'] } });
      expect(await named(pod, 'crash-loop')).to.include('exit code 7');
      const dropRoute =
        'pid=$(grep -ls "$1" /proc/[0-9]*/cgroup | cut -d/ -f3 | sort -n | head -n 1); nsenter -t "$pid" -n ip route del default';
      await fixtures.shell(dropRoute, pod.metadata.uid!.replaceAll('-', '[-_]'));
      expect(await named(pod, 'no-default-route')).to.include('crash loop');
    },

    async 'names the pod that holds a claim, and the claim that holds a volume'() {
      const { claim, volume } = await fixtures.localClaim(shared, 'used');
      await fixtures.ready(await fixtures.pod(shared, 'user', { claim: 'used' }));
      await fixtures.kube.delete(claim);
      await fixtures.kube.delete(ref('PersistentVolume', volume));
      expect(await named(claim, 'claim-in-use')).to.include('until these pods are gone: user.');
      expect(await named(ref('PersistentVolume', volume), 'claim-in-use')).to.include(`${shared}/used`);
    },

    async 'says that a pod is inside its grace period'() {
      const deaf = {
        container: { command: ['sh', '-c', 'sleep 600; :'] },
        spec: { terminationGracePeriodSeconds: 15 },
      };
      const pod = await fixtures.ready(await fixtures.pod(shared, 'deaf', deaf));
      await fixtures.kube.delete(pod);
      expect(await named(pod, 'grace-period'))
        .to.include('grace period of 15 s')
        .and.include('Still running: main');
    },

    async 'names what keeps a pod from starting'() {
      const fromSecret = { envFrom: [{ secretRef: { name: 'absent' } }] };
      const fromConfigMap = { volumes: [{ name: 'settings', configMap: { name: 'absent' } }] };
      await fixtures.claim(shared, 'classless', { storageClassName: 'absent' });
      const cases: [Cause, string, Parameters<Fixtures['pod']>[2]][] = [
        ['unschedulable', 'No node fits', { spec: { nodeName: undefined, nodeSelector: { absent: 'label' } } }],
        ['image', 'absent.invalid/none', { container: { image: 'absent.invalid/none:1', imagePullPolicy: 'Never' } }],
        ['missing-object', `Secret ${shared}/absent`, { container: fromSecret }],
        [
          'missing-object',
          `ConfigMap ${shared}/absent`,
          { container: { volumeMounts: [{ name: 'settings', mountPath: '/s' }] }, spec: fromConfigMap },
        ],
        [
          'missing-object',
          `PersistentVolumeClaim ${shared}/absent`,
          { claim: 'absent', spec: { nodeName: undefined } },
        ],
        ['storage-class', 'StorageClass absent does not exist', { claim: 'classless', spec: { nodeName: undefined } }],
      ];
      const pods = [];
      for (const [index, [, , options]] of cases.entries())
        pods.push(await fixtures.pod(shared, `waiting-${index}`, options));
      await fixtures.until(pods[0], 'to be refused', (now) => now?.status?.conditions?.length);
      for (const [index, [cause, words]] of cases.entries()) expect(await named(pods[index], cause)).to.include(words);
    },
  };

  before(async () => {
    fixtures = await openFixtures(testCluster());
    shared = await fixtures.namespace('shared');
    for (const [title, run] of Object.entries(sideBySide)) outcomes.set(title, Promise.allSettled([run()]));
  });

  after(async () => {
    await Promise.all(outcomes.values());
    await fixtures?.close();
  });

  for (const title of Object.keys(sideBySide)) {
    it(title, async () => {
      const [outcome] = await outcomes.get(title)!;
      if (outcome.status === 'rejected') throw outcome.reason;
    });
  }

  // These two touch the whole cluster, so they come last and are brief.
  it('names an unavailable APIService', async () => {
    const namespace = ref('Namespace', await fixtures.namespace('api'));
    const group = `${fixtures.id}.podlife.invalid`;
    const service = { namespace: shared, name: 'absent' };
    const apiService = await fixtures.create({
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `v1.${group}` },
      spec: {
        group,
        version: 'v1',
        service,
        groupPriorityMinimum: 100,
        versionPriority: 100,
        insecureSkipTLSVerify: true,
      },
    });
    try {
      await fixtures.kube.delete(namespace);
      await fixtures.until(namespace, 'to stick', (now) => JSON.stringify(now).includes('DiscoveryFailed'));
      expect(await named(namespace, 'api-service')).to.include(`APIService v1.${group} is unavailable`);
    } finally {
      await fixtures.kube.delete(apiService);
    }
  });

  // The node is registered as the node controller leaves a silent one. A real one takes most of a minute to be missed.
  it('names a node that is down', async () => {
    const conditions = [{ type: 'Ready', status: 'Unknown', message: 'Kubelet stopped posting node status.' }];
    const node = await fixtures.create({
      ...ref('Node', fixtures.id),
      spec: { unschedulable: true },
      status: { conditions },
    });
    const pod = await fixtures.pod(shared, 'stranded', { spec: { nodeName: fixtures.id } });
    try {
      await fixtures.kube.delete(pod);
      expect(await named(pod, 'node-down')).to.include(`node ${fixtures.id} has been down`);
    } finally {
      await fixtures.kube.delete(pod, { gracePeriodSeconds: 0 });
      await fixtures.kube.delete(node);
    }
  });

  it('says that an object does not exist', async () => {
    expect(await explain(fixtures.sources, ref('Pod', 'absent', shared))).to.include({ found: false, healthy: false });
  });
});
