import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { causesOf, explain, formatExplanation } from '../../helpers/diagnose/explain.js';
import type { Cause } from '../../helpers/diagnose/explanation.js';
import { type KubeObject, ref } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { testCluster } from '../support/test-cluster.js';
import { type Stage, finalizer, openStage } from './why-stage.js';

describe('why, on a real cluster', () => {
  let stage: Stage;
  let shared: string;
  const outcomes = new Map<string, Promise<PromiseSettledResult<void>[]>>();

  /** The explanation, once it names `cause` first: the cluster needs a moment to get stuck. */
  function named(object: KubeObject, cause: Cause) {
    return waitFor({ what: `the cause ${cause}`, limitMs: 45_000, everyMs: 1500 }, async () => {
      const explanation = await explain(stage.sources, object, { limitMs: 20_000 });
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
      const namespace = await stage.namespace('mount');
      const { volume, path } = await stage.localClaim(namespace, 'fuse');
      const daemon = await stage.mountFuse(path);
      const pod = await stage.ready(await stage.pod(namespace, 'writer', { claim: 'fuse' }));
      const mount = `${stage.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~local-volume/${volume}`;
      // A current kubelet unmounts a dead mount, unless something keeps it busy.
      const holder = await stage.start(mount, 'sleep', '600');

      await stage.shell('kill -STOP "$1"', daemon.pid);
      expect(await named(pod, 'hung-mount')).to.include('reads Ready');

      await daemon.kill();
      await stage.kube.delete(ref('Namespace', namespace));
      await stage.until(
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
      const { volume } = await stage.localClaim(shared, 'busy');
      const pod = await stage.ready(await stage.pod(shared, 'busy', { claim: 'busy' }));
      const mount = `${stage.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~local-volume/${volume}`;
      const holder = await stage.start(mount, 'sleep', '600');
      await stage.kube.delete(pod);
      expect(await named(pod, 'still-mounted')).to.include(`end process ${holder.pid} (sleep)`);
      await holder.kill();
    },

    async 'names a finalizer and what it is on'() {
      const namespace = await stage.namespace('finalizer');
      await stage.create({
        ...ref('ConfigMap', 'held'),
        metadata: { name: 'held', namespace, finalizers: [finalizer] },
      });
      await stage.kube.delete(ref('Namespace', namespace));
      expect(await named(ref('Namespace', namespace), 'finalizer')).to.include(
        `${finalizer} holds ConfigMap ${namespace}/held`,
      );
    },

    async 'finds a Ready pod healthy, until its sandbox has no default route'() {
      const namespace = await stage.namespace('route');
      const pod = await stage.ready(await stage.pod(namespace, 'routeless'));
      expect(await explain(stage.sources, pod, { limitMs: 20_000 })).to.deep.include({ healthy: true, unseen: [] });
      await stage.shell(
        'pid=$(pgrep -of "^sh -c .* $1$"); nsenter -t "$pid" -n ip route del default',
        `${stage.id}-routeless`,
      );
      expect(await named(ref('Namespace', namespace), 'no-default-route')).to.include('routeless reads Ready');
    },

    async 'names a crash loop, and a missing route when only the sandbox lives'() {
      const pod = await stage.pod(shared, 'crasher', { container: { command: ['sh', '-c', 'exit 7'] } });
      expect(await named(pod, 'crash-loop')).to.include('exit code 7');
      const dropRoute =
        'pid=$(grep -ls "$1" /proc/[0-9]*/cgroup | cut -d/ -f3 | sort -n | head -n 1); nsenter -t "$pid" -n ip route del default';
      await stage.shell(dropRoute, pod.metadata.uid!.replaceAll('-', '[-_]'));
      expect(await named(pod, 'no-default-route')).to.include('crash loop');
    },

    async 'names the pod that holds a claim, and the claim that holds a volume'() {
      const { claim, volume } = await stage.localClaim(shared, 'used');
      await stage.ready(await stage.pod(shared, 'user', { claim: 'used' }));
      await stage.kube.delete(claim);
      await stage.kube.delete(ref('PersistentVolume', volume));
      expect(await named(claim, 'claim-in-use')).to.include('until these pods are gone: user.');
      expect(await named(ref('PersistentVolume', volume), 'claim-in-use')).to.include(`${shared}/used`);
    },

    async 'says that a pod is inside its grace period'() {
      const deaf = {
        container: { command: ['sh', '-c', 'sleep 600; :'] },
        spec: { terminationGracePeriodSeconds: 15 },
      };
      const pod = await stage.ready(await stage.pod(shared, 'deaf', deaf));
      await stage.kube.delete(pod);
      expect(await named(pod, 'grace-period'))
        .to.include('grace period of 15 s')
        .and.include('Still running: main');
    },

    async 'names what keeps a pod from starting'() {
      const fromSecret = { envFrom: [{ secretRef: { name: 'absent' } }] };
      const fromConfigMap = { volumes: [{ name: 'settings', configMap: { name: 'absent' } }] };
      await stage.claim(shared, 'classless', { storageClassName: 'absent' });
      const cases: [Cause, string, Parameters<Stage['pod']>[2]][] = [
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
        pods.push(await stage.pod(shared, `waiting-${index}`, options));
      await stage.until(pods[0], 'to be refused', (now) => now?.status?.conditions?.length);
      for (const [index, [cause, words]] of cases.entries()) expect(await named(pods[index], cause)).to.include(words);
    },
  };

  before(async () => {
    stage = await openStage(testCluster());
    shared = await stage.namespace('shared');
    for (const [title, run] of Object.entries(sideBySide)) outcomes.set(title, Promise.allSettled([run()]));
  });

  after(async () => {
    await Promise.all(outcomes.values());
    await stage?.close();
  });

  for (const title of Object.keys(sideBySide)) {
    it(title, async () => {
      const [outcome] = await outcomes.get(title)!;
      if (outcome.status === 'rejected') throw outcome.reason;
    });
  }

  // These two touch the whole cluster, so they come last and are brief.
  it('names an unavailable APIService', async () => {
    const namespace = ref('Namespace', await stage.namespace('api'));
    const group = `${stage.id}.podlife.invalid`;
    const service = { namespace: shared, name: 'absent' };
    const apiService = await stage.create({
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
      await stage.kube.delete(namespace);
      await stage.until(namespace, 'to stick', (now) => JSON.stringify(now).includes('DiscoveryFailed'));
      expect(await named(namespace, 'api-service')).to.include(`APIService v1.${group} is unavailable`);
    } finally {
      await stage.kube.delete(apiService);
    }
  });

  // The node is registered as the node controller leaves a silent one. A real one takes most of a minute to be missed.
  it('names a node that is down', async () => {
    const conditions = [{ type: 'Ready', status: 'Unknown', message: 'Kubelet stopped posting node status.' }];
    const node = await stage.create({
      ...ref('Node', stage.id),
      spec: { unschedulable: true },
      status: { conditions },
    });
    const pod = await stage.pod(shared, 'stranded', { spec: { nodeName: stage.id } });
    try {
      await stage.kube.delete(pod);
      expect(await named(pod, 'node-down')).to.include(`node ${stage.id} has been down`);
    } finally {
      await stage.kube.delete(pod, { gracePeriodSeconds: 0 });
      await stage.kube.delete(node);
    }
  });

  it('says that an object does not exist', async () => {
    expect(await explain(stage.sources, ref('Pod', 'absent', shared))).to.include({ found: false, healthy: false });
  });
});
