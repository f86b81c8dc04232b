// Workloads and nodes.
import { expect } from 'chai';
import { explain } from '../../../helpers/diagnose/explain.js';
import { type KubeObject, ref } from '../../../helpers/kube/objects.js';
import { podlife } from '../../support/cli.js';
import type { Cases } from './asking.js';
import { type Fixtures, deaf } from './fixtures.js';

async function namespaceWithNoRoom(fixtures: Fixtures, suffix: string): Promise<string> {
  const namespace = await fixtures.namespace(suffix);
  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'tight', namespace },
    spec: { hard: { pods: '0' } },
  };
  await fixtures.until(await fixtures.create(quota), 'to be counted', (now) => JSON.stringify(now).includes('"used"'));
  return namespace;
}

export const workloadCases: Cases = {
  async 'names the quota that keeps a Deployment from making pods, also as JSON'({ fixtures, named, follow }) {
    const namespace = await namespaceWithNoRoom(fixtures, 'quota');
    const deployment = await fixtures.workload('Deployment', namespace, 'api');
    const text = await named(ref('Namespace', namespace), 'quota', `Deployment ${namespace}/api has 0 of 1 pods ready`);
    expect(await named(deployment, 'quota')).to.include('ResourceQuota tight');
    await follow(text);
    await fixtures.until<KubeObject>(deployment, 'to be ready', (now) =>
      JSON.stringify(now).includes('"readyReplicas":1'),
    );

    const { context, kubeconfig } = fixtures;
    const flags = [
      '-n',
      namespace,
      '--context',
      context,
      ...(kubeconfig ? ['--kubeconfig', kubeconfig] : []),
      '--node-driver',
      'none',
    ];
    const { stdout, exitCode, all } = await podlife(['why', 'deploy/api', '--json', ...flags]);
    expect(exitCode, all).to.equal(0);
    expect(JSON.parse(stdout)).to.deep.include({
      object: { kind: 'Deployment', name: 'api', namespace },
      healthy: true,
      steps: [],
    });
  },

  async 'names the quota for a StatefulSet, a DaemonSet and a Job, which only their events tell of'({
    fixtures,
    named,
  }) {
    const namespace = await namespaceWithNoRoom(fixtures, 'kinds');
    const everywhere = { spec: { tolerations: [{ operator: 'Exists' }] } };
    for (const kind of ['StatefulSet', 'DaemonSet', 'Job'])
      await named(
        await fixtures.workload(kind, namespace, kind.toLowerCase(), everywhere),
        'quota',
        `${kind} ${namespace}/`,
      );
  },

  async 'names the old-style sidecar that keeps a Job running'({ fixtures, named, follow }) {
    const namespace = await fixtures.namespace('sidecar');
    const image = fixtures.witnessImage;
    const containers = [
      { name: 'work', image, command: ['true'] },
      { name: 'mesh', image, command: deaf },
    ];
    const job = await fixtures.workload('Job', namespace, 'report', {
      spec: { containers, terminationGracePeriodSeconds: 1 },
    });
    const text = await named(job, 'sidecar', 'but mesh keeps the Job running');
    expect(text).to.include('The container work completed');
    await named(ref('Namespace', namespace), 'sidecar');
    const [pod] = await fixtures.kube.list('Pod', { namespace });
    await follow(text);
    await fixtures.gone(pod);
  },

  async 'looks at the pods of a node'({ fixtures, shared }) {
    const pod = await fixtures.pod(shared, 'imageless', {
      container: { image: 'absent.invalid/none:1', imagePullPolicy: 'Never' },
    });
    await fixtures.until(pod, 'to be refused', (now) => JSON.stringify(now).includes('ErrImageNeverPull'));
    const { finding, healthy } = await explain(fixtures.sources, ref('Node', fixtures.node.name), { limitMs: 30_000 });
    expect(healthy).to.equal(false);
    expect(finding.says).to.include('is ready, but not all on it is well');
  },
};
