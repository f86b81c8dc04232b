// Pods and claims that do not start, or are not well.
import { expect } from 'chai';
import { explain } from '../../../helpers/diagnose/explain.js';
import type { Cause } from '../../../helpers/diagnose/explanation.js';
import { ref } from '../../../helpers/kube/objects.js';
import type { Cases } from './asking.js';
import { type PodOptions, deaf } from './fixtures.js';

export const unwellCases: Cases = {
  async 'finds a Ready pod healthy, until its sandbox has no default route'({ fixtures, named }) {
    const namespace = await fixtures.namespace('route');
    const pod = await fixtures.ready(await fixtures.pod(namespace, 'routeless'));
    expect(await explain(fixtures.sources, pod, { limitMs: 20_000 })).to.deep.include({ healthy: true, unseen: [] });
    await fixtures.shell(
      'pid=$(pgrep -of "^sh -c .* $1$"); nsenter -t "$pid" -n ip route del default',
      `${fixtures.id}-routeless`,
    );
    expect(await named(ref('Namespace', namespace), 'no-default-route')).to.include('routeless reads Ready');
  },

  async 'names a crash loop, and a missing route when only the sandbox lives'({ fixtures, shared, named }) {
    const pod = await fixtures.pod(shared, 'crasher', { container: { command: ['sh', '-c', 'exit 7'] } });
    expect(await named(pod, 'crash-loop')).to.include('exit code 7');
    const dropRoute =
      'pid=$(grep -ls "$1" /proc/[0-9]*/cgroup | cut -d/ -f3 | sort -n | head -n 1); nsenter -t "$pid" -n ip route del default';
    await fixtures.shell(dropRoute, pod.metadata.uid!.replaceAll('-', '[-_]'));
    expect(await named(pod, 'no-default-route')).to.include('crash loop');
  },

  async 'names what keeps a pod from starting'({ fixtures, shared, named }) {
    const fromSecret = { envFrom: [{ secretRef: { name: 'absent' } }] };
    const fromConfigMap = { volumes: [{ name: 'settings', configMap: { name: 'absent' } }] };
    await fixtures.claim(shared, 'classless', { storageClassName: 'absent' });
    const cases: [Cause, string, PodOptions][] = [
      ['unschedulable', 'No node fits', { spec: { nodeName: undefined, nodeSelector: { absent: 'label' } } }],
      ['image', 'absent.invalid/none', { container: { image: 'absent.invalid/none:1', imagePullPolicy: 'Never' } }],
      ['missing-object', `Secret ${shared}/absent`, { container: fromSecret }],
      [
        'missing-object',
        `ConfigMap ${shared}/absent`,
        { container: { volumeMounts: [{ name: 'settings', mountPath: '/s' }] }, spec: fromConfigMap },
      ],
      ['missing-object', `PersistentVolumeClaim ${shared}/absent`, { claim: 'absent', spec: { nodeName: undefined } }],
      ['storage-class', 'StorageClass absent does not exist', { claim: 'classless', spec: { nodeName: undefined } }],
    ];
    const pods = [];
    for (const [index, [, , options]] of cases.entries())
      pods.push(await fixtures.pod(shared, `waiting-${index}`, options));
    await fixtures.until(pods[0], 'to be refused', (now) => now?.status?.conditions?.length);
    for (const [index, [cause, words]] of cases.entries()) expect(await named(pods[index], cause)).to.include(words);
  },

  async 'names an init container that does not end'({ fixtures, shared, named, follow }) {
    const initContainers = [
      { name: 'await-db', image: fixtures.witnessImage, command: ['sh', '-c', `echo no database; ${deaf.join(' ')}`] },
    ];
    const pod = await fixtures.pod(shared, 'initial', { spec: { initContainers } });
    await fixtures.until(pod, 'to start', (now) => now?.status?.initContainerStatuses?.[0].state?.running);
    expect(await follow(await named(pod, 'init-container', 'await-db'))).to.equal('no database');
  },

  async "names the finished Job's pod that holds a claim, and the claim that holds a volume"({
    fixtures,
    shared,
    named,
    follow,
  }) {
    const { claim, volume } = await fixtures.localClaim(shared, 'used');
    const job = await fixtures.workload('Job', shared, 'user', { claim: 'used', container: { command: ['true'] } });
    await fixtures.until(job, 'to complete', (now) => JSON.stringify(now).includes('"type":"Complete"'));
    expect(await explain(fixtures.sources, job)).to.include({ healthy: true });
    await fixtures.kube.delete(claim);
    await fixtures.kube.delete(ref('PersistentVolume', volume));
    await named(ref('PersistentVolume', volume), 'claim-in-use', `${shared}/used`);
    await follow(await named(claim, 'claim-in-use', 'until these pods are gone: user-'));
    await fixtures.gone(claim);
  },
};
