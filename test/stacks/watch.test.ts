// podlife watch beside real tools: a kubeadm upgrade, and nginx as a load balancer.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { kubernetesPart } from '../../helpers/cluster/private/downloads.js';
import { startRelay } from '../../helpers/cluster/private/relay.js';
import { endGroup } from '../../helpers/cluster/processes.js';
import { readResults } from '../../helpers/history/results-file.js';
import { connect } from '../../helpers/kube/connect.js';
import { isReady } from '../../helpers/kube/objects.js';
import { runsFolder, timeStamp } from '../../helpers/support/run-name.js';
import { until } from '../cluster/tenant.js';
import { podlife, root } from '../support/cli.js';
import { idle, object, service, workload } from '../support/manifests.js';
import { nginx } from './rig/parts.js';
import { docker, download, job, newFolder, shipped, undoSteps } from './rig/workshop.js';

const [from, to] = ['1.34.0', '1.34.3'];
const namespace = 'shop';

describe('watch, beside real tools', () => {
  const undo = undoSteps(after);
  let cluster, kube;
  const node = (role) => `${cluster.name}-${role}`;

  before(async () => {
    const options = { engine: 'private', kubernetesVersion: from, kindConfig: shipped('upgrade/three-nodes.yaml') };
    cluster = await createOwnCluster(options, job);
    undo(() => cluster.destroy());
    ({ kube } = await connect(cluster));
    await create(object('Namespace', namespace));
    await until('its service account', () => kube.get('ServiceAccount', 'default', namespace));
  });

  const create = (each) =>
    kube.create(
      JSON.parse(
        JSON.stringify({ ...each, metadata: { ...each.metadata, namespace } }).replaceAll(
          'podlife-witness',
          cluster.witnessImage,
        ),
      ),
    );
  const serving = async (app) =>
    (await kube.list('Pod', { namespace, labelSelector: `app=${app}` })).filter(
      (pod) => isReady(pod) && !pod.metadata.deletionTimestamp,
    );

  async function deploy(name, { main, pod } = {}) {
    const server = {
      command: idle('echo served > /tmp/index.html; httpd -p 8000 -h /tmp'),
      readinessProbe: { httpGet: { port: 8000 }, periodSeconds: 1, timeoutSeconds: 5 },
    };
    await create(workload(name, { main: { ...server, ...main }, pod, spec: { replicas: 2 } }));
    await create(service(name, 8000));
    await until(`${name} to be ready`, async () => (await serving(name)).length === 2);
  }

  function watch(name, args, env = {}) {
    const out = join(root, runsFolder, `stacks-${name}-${timeStamp()}`);
    const access = ['--context', cluster.context, '--kubeconfig', cluster.kubeconfig];
    const running = podlife(['watch', ...access, '--out', out, ...args], { env });
    const ended = running.then(({ exitCode, all }) => {
      expect(exitCode, all).to.be.oneOf([0, 1]);
      const { checks, watch: story } = readResults(out);
      const failures = checks.flatMap(({ id, verdict, message }) => (verdict === 'fail' ? [[id, message]] : []));
      return { exitCode, all, story, failures: Object.fromEntries(failures) };
    });
    return { running, ended };
  }

  it('names the flaws of one application in a kubeadm upgrade, and blames nothing else', async () => {
    const next = await download(kubernetesPart(to));
    const rebuild = readFileSync(shipped('upgrade/rebuild-image.sh'), 'utf8');
    for (const role of ['control-plane', 'worker', 'worker2']) {
      await docker('cp', next, `${node(role)}:/var/next`);
      const servers = role === 'control-plane' ? ['apiserver', 'controller-manager', 'scheduler'] : [];
      for (const name of [...servers, 'proxy'])
        await docker('exec', node(role), 'bash', '-c', rebuild, 'rebuild-image', `kube-${name}`, to);
    }
    await deploy('front');
    const budget = { spec: { minAvailable: 1, selector: { matchLabels: { app: 'front' } } } };
    await create(object('PodDisruptionBudget', 'front', budget, 'policy/v1'));
    // It ignores TERM, has no budget, and keeps both replicas on one node.
    const together = { labelSelector: { matchLabels: { app: 'cart' } }, topologyKey: 'kubernetes.io/hostname' };
    await deploy('cart', {
      main: {
        command: ['httpd', '-f', '-p', '8000'],
        readinessProbe: { tcpSocket: { port: 8000 }, initialDelaySeconds: 5 },
      },
      pod: {
        terminationGracePeriodSeconds: 5,
        affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [together] } },
      },
    });

    const env = { ...cluster.engine.env, ENGINE: cluster.engine.command };
    const { all, story, failures } = await watch(
      'upgrade',
      ['--', shipped('upgrade/upgrade.sh'), cluster.name, to],
      env,
    ).ended;
    expect(story.command.failure, all).to.equal(undefined);
    expect(story.nodes).to.have.length(3);
    for (const { changes } of story.nodes)
      expect(changes.map(({ what }) => what)).to.include(`kubelet v${from} to v${to}`);
    expect(failures, all).to.have.keys('watch.stops-on-term', 'watch.stays-served');
    for (const message of Object.values(failures))
      expect(message)
        .to.include('shop/cart')
        .and.not.match(/front|kube-system/);
  });

  it('advises the preStop delay that nginx needs when it learns of endpoints 8 s late', async () => {
    const host = node('control-plane');
    const pid = (await docker('inspect', '--format', '{{.State.Pid}}', host)).trim();
    const port = await startRelay(['nsenter', `--net=/proc/${pid}/ns/net`], 0, (relay) => undo(() => endGroup(relay)));
    await docker('cp', join(await download(nginx), 'nginx'), `${host}:/usr/local/bin/`);
    const file = join(newFolder('nginx'), 'nginx.conf');
    const control = (...args) =>
      docker('exec', host, 'nginx', '-e', '/var/nginx.log', '-c', '/etc/nginx.conf', ...args);
    async function configure(pods) {
      const servers = pods.map(({ status }) => `server ${status.podIP}:8000 max_fails=0;`).join(' ');
      const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
        (name) => `${name}_temp_path /var/${name};`,
      );
      const location = 'proxy_pass http://app; proxy_next_upstream off; proxy_connect_timeout 1s;';
      const http = `${folders.join(' ')} access_log off; upstream app { ${servers} } server { listen 127.0.0.1:${port}; location / { ${location} } }`;
      writeFileSync(file, `user root; events {} http { ${http} }`);
      await docker('cp', file, `${host}:/etc/nginx.conf`);
    }

    async function deleteOneOf(name, delaySeconds) {
      await deploy(name, { main: { lifecycle: delaySeconds && { preStop: { sleep: { seconds: delaySeconds } } } } });
      const [doomed, other] = await serving(name);
      await configure([doomed, other]);
      await control();
      const probe = ['--selector', `app=${name}`, '--probe', `http://127.0.0.1:${port}/`];
      const { running, ended } = watch(name, [...probe, '--', 'sh', '-c', 'echo began; read line']);
      await Promise.race([once(running.stdout, 'data'), ended]);
      await kube.delete(doomed);
      await Promise.all([configure([other]), delay(8000)]);
      await control('-s', 'reload');
      running.stdin.end('\n');
      return ended.finally(() => control('-s', 'stop'));
    }

    const hasty = await deleteOneOf('hasty');
    const [, advised] = /hasty a preStop sleep of (\d+) s/.exec(hasty.failures['watch.stays-served']) ?? [];
    expect(Number(advised), hasty.all).to.be.within(9, 14);
    const patient = await deleteOneOf('patient', Number(advised));
    expect(patient.story.probes[0].dropped, patient.all).to.equal(0);
    expect(patient.exitCode, patient.all).to.equal(0);
  });
});
