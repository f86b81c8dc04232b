// podlife in a pod: the image of the Containerfile, under the shipped CronJob and as Sonobuoy would start it.
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { after, before, describe, it } from 'mocha';
import { parse } from 'yaml';
import { ensureCached } from '../../helpers/cluster/cache.js';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { privateEngine } from '../../helpers/cluster/private/daemon.js';
import { kubernetesPart, nodeJsPart, systemPart } from '../../helpers/cluster/private/downloads.js';
import { defaultKubernetesVersion } from '../../helpers/cluster/versions.js';
import { readResults } from '../../helpers/history/results-file.js';
import { root } from '../support/cli.js';
import { until } from '../support/foreign-storage.js';
import { docker, job, newFolder, nodeImage, undoSteps } from './rig/workshop.js';

const image = 'localhost/podlife:0.1';
const shipped = (name) => join(root, 'manifests', name);

/** The engine has no route out. So the base is Debian with Node.js, and npm installs from a copy of this machine's cache. */
async function buildImage() {
  const folder = newFolder('base');
  const npm = async (key) => (await execa('npm', ['config', 'get', key])).stdout;
  cpSync(join(await ensureCached(systemPart, job), 'root.tar'), join(folder, 'root.tar'));
  cpSync(join(await ensureCached(nodeJsPart, job), 'env'), join(folder, 'node'), {
    recursive: true,
    verbatimSymlinks: true,
  });
  cpSync(join(await npm('cache'), '_cacache'), join(folder, 'cache'), { recursive: true });
  const lines = [
    'FROM scratch',
    'ADD root.tar /',
    'COPY node /opt/node',
    'COPY cache /root/.npm/_cacache',
    // conda's OpenSSL looks for its configuration where it was installed, which only root may read.
    `ENV PATH=/opt/node/bin:/usr/bin OPENSSL_CONF=/dev/null npm_config_offline=true npm_config_registry=${await npm('registry')}`,
  ];
  writeFileSync(join(folder, 'Dockerfile'), lines.join('\n'));
  const { command, env } = privateEngine();
  const build = (...args) =>
    execa(command, ['build', '--network=none', ...args], { env: { ...env, DOCKER_BUILDKIT: '0' } });
  await build('--tag=localhost/podlife-base', folder);
  await build(`--tag=${image}`, '--build-arg=BASE=localhost/podlife-base', '-f', join(root, 'Containerfile'), root);
  await docker('save', '--output', join(folder, 'image.tar'), image);
  await docker('rmi', image, 'localhost/podlife-base');
  return join(folder, 'image.tar');
}

describe('podlife in a pod', () => {
  const atEnd = undoSteps(after);
  let cluster, program;
  const kubectl = async (args, input?) =>
    (await execa(program, ['--kubeconfig', cluster.kubeconfig, '-n', 'default', ...args], { input })).stdout;
  const apply = (object) => kubectl(['apply', '-f', '-'], JSON.stringify(object));
  const settings = (name, more) =>
    apply({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name },
      data: { 'podlife.yaml': JSON.stringify({ witnessImage: cluster.witnessImage, ...more }) },
    });
  const endOf = (selector, container, limitMs = 600_000) =>
    until(
      'podlife to exit',
      async () => {
        const [pod] = JSON.parse(await kubectl(['get', 'pod', '-l', selector, '-o', 'json'])).items;
        const end = pod?.status.containerStatuses?.find(({ name }) => name === container)?.state.terminated;
        return (
          end && { ...end, node: pod.spec.nodeName, log: await kubectl(['logs', pod.metadata.name, '-c', container]) }
        );
      },
      limitMs,
    );

  before(async () => {
    await nodeImage('containerd-1');
    cluster = await createOwnCluster({ engine: 'private', load: [await buildImage()] }, job);
    atEnd(() => cluster.destroy());
    program = join(await ensureCached(kubernetesPart(defaultKubernetesVersion), job), 'kubectl');
    await kubectl(['apply', '-f', shipped('rbac.yaml')]);
    await kubectl(['label', 'namespace', 'default', 'pod-security.kubernetes.io/enforce=restricted']);
  });

  it('the CronJob runs the harmless checks with the shipped rights, and its results can be copied out', async () => {
    const node = `${cluster.name}-worker`;
    await execa(cluster.engine.command, ['exec', node, 'mkdir', '/var/runs'], { env: cluster.engine.env });
    const here = { key: 'kubernetes.io/hostname', operator: 'In', values: [node] };
    await apply({
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: 'runs' },
      spec: {
        capacity: { storage: '5Gi' },
        accessModes: ['ReadWriteOnce'],
        claimRef: { namespace: 'default', name: 'podlife-runs' },
        local: { path: '/var/runs' },
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [here] }] } },
      },
    });
    await kubectl(['apply', '-f', shipped('pipelines/cron-job.yaml')]);
    await settings('podlife', {});
    await kubectl(['create', 'job', 'tonight', '--from=cronjob/podlife']);
    const { exitCode, log } = await endOf('job-name=tonight', 'podlife');
    console.log(log.split('\n').at(-2));
    expect(exitCode, log).to.equal(0);

    await kubectl(['apply', '-f', shipped('pipelines/reader.yaml')]);
    await kubectl(['wait', '--for=condition=Ready', 'pod/podlife-reader']);
    const copy = newFolder('copied');
    await kubectl(['cp', 'podlife-reader:podlife-runs', copy]);
    const [run] = readdirSync(copy);
    expect(readResults(join(copy, run)).checks.filter(({ verdict }) => verdict === 'pass')).to.have.length.above(10);
    expect(readdirSync(join(copy, run))).to.include.members(['report.html', 'junit.xml', 'metrics.prom']);
    expect(await kubectl(['get', 'namespaces', '-l', 'podlife/run', '-o', 'name'])).to.equal('');
  });

  /** The plugin's container with the volumes and variable that Sonobuoy adds, beside one that stands for its worker. */
  async function asPlugin(name, more) {
    const { spec } = parse(readFileSync(shipped('pipelines/sonobuoy.yaml'), 'utf8'));
    const [{ mountPath: results }] = spec.volumeMounts;
    await settings(name, more);
    await kubectl(['label', 'namespace', 'default', 'pod-security.kubernetes.io/enforce-']);
    const worker = 'until [ -e "$0/done" ]; do sleep 0.2; done; tar -xzOf "$(cat "$0/done")" --wildcards "*junit.xml"';
    await apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name, labels: { plugin: name } },
      spec: {
        serviceAccountName: 'podlife',
        restartPolicy: 'Never',
        nodeName: `${cluster.name}-worker`,
        containers: [
          {
            ...spec,
            env: [{ name: 'SONOBUOY_RESULTS_DIR', value: results }],
            volumeMounts: [...spec.volumeMounts, { name: 'config', mountPath: '/tmp/sonobuoy/config' }],
          },
          { name: 'worker', image, command: ['sh', '-c', worker, results], volumeMounts: spec.volumeMounts },
        ],
        volumes: [
          { name: 'results', emptyDir: {} },
          { name: 'config', configMap: { name } },
        ],
      },
    });
    return {
      plugin: await endOf(`plugin=${name}`, 'plugin'),
      junit: (await endOf(`plugin=${name}`, 'worker', 30_000)).log,
    };
  }

  it("the plugin hands its results to Sonobuoy's worker", async () => {
    const { plugin, junit } = await asPlugin('passing', { only: ['termination.grace-period'] });
    expect(plugin.exitCode, plugin.log).to.equal(0);
    expect(junit).to.contain('name="termination.grace-period"').and.not.to.contain('<failure');
  });

  it('refuses to disrupt the node of its own pod, and hands that over as a failure', async () => {
    const nodes = `kubernetes.io/hostname=${cluster.name}-worker`;
    const { plugin, junit } = await asPlugin('refused', { nodeDriver: 'pod', allowDisruption: true, nodes });
    expect(plugin.exitCode, plugin.log).to.equal(2);
    expect(junit).to.match(/<failure[^]*where podlife's own pod runs/);
  });
});
