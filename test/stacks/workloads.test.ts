import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { parse } from 'yaml';
import { readManifests } from '../../helpers/config/manifests/read.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { podlife, root, temporaryFolder } from '../support/cli.js';
import { object, workload } from '../support/manifests.js';
import { mochaHooks as clusterHooks, configured, testCluster } from '../support/test-cluster.js';
import { expectFailures, runPodlife } from './rig/run.js';
import { serverImages } from './rig/servers.js';

const run = (name, path, more = {}) =>
  runPodlife(name, {}, { engine: 'private', workload: [join(root, path)], ...more });

describe("a user's own workloads", () => {
  it('the example passes every check', async () => {
    const { exitCode, output, idsWith } = await run('shop', 'examples/shop');
    expect(exitCode, output).to.equal(0);
    expect(idsWith('pass').filter((id) => id.startsWith('workload.'))).to.have.length(13);
  });

  it('each check fails for its own reason, and no secret reaches the run folder', async () => {
    const flawed = await run('flawed', 'test/stacks/flawed.yaml', { budgets: { removal: 30 } });
    expectFailures(flawed, {
      'deployment-stops-on-term.stops-on-term': /PID 1 \(sleep\) has no handler[^]*logging in with \[redacted\]/,
      'deployment-rollout.rollout': /connection refused[^]*no readiness probe/,
      'deployment-drain.drain': /the budget drain never has room/,
      'deployment-reboot.reboot': /synced to the volume of data beforehand is gone/,
      'deployment-reboot.crash': /synced to the volume of data beforehand is gone/,
      'deployment-crash.crash': /crash loop[^]*finds a lock/,
      'deployment-namespace.namespace': /finalizer example.com\/never of Deployment namespace/,
    });
    expect(flawed.idsWith('inconclusive')).to.have.length(7);
    expect(flawed.check('workload.deployment-unstartable.reboot').message).to.contain('localhost/absent:1');
    for (const file of readdirSync(flawed.folder, { recursive: true, withFileTypes: true }).filter((each) =>
      each.isFile(),
    ))
      expect(readFileSync(join(file.parentPath, file.name), 'utf8'), file.name).not.to.contain('correct-horse');
  });

  it("a store that saves only as it stops loses writes in a crash, by the user's own commands", async () => {
    const store = await run(
      'store',
      'test/stacks/store/store.yaml',
      parse(readFileSync(join(root, 'test/stacks/store/podlife.yml'), 'utf8')),
    );
    expectFailures(store, {
      'statefulset-basket.keeps-data':
        /^After a crash, \d+ of \d+ acknowledged writes are gone[^]*Where: test\/stacks\/store\/store.yaml:\d+/,
      'deployment-web.rollout': /no readiness probe/,
      'deployment-web.drain': /no readiness probe/,
    });
    expect(store.idsWith('inconclusive')).to.deep.equal([]);
  });

  it('a pod that the copy itself makes, which has no gate, is confined from its first instant', async () => {
    const image = 'localhost/podlife/busybox:1';
    const setup = `until kubectl run db --image ${image} --expose --port 5432 -- httpd -f -p 5432 -h /etc; do sleep 1; done
      kubectl wait --for=condition=Ready pod/db --timeout=120s`;
    const dials = {
      image,
      name: 'main',
      command: ['sh', '-c', 'wget -q -T 5 -O - http://$DB:5432/hostname >/dev/termination-log 2>&1'],
    };
    // It ends on TERM with a code that says what became of its pod.
    const operator = `const folder = '/var/run/secrets/kubernetes.io/serviceaccount/', read = (name) => require('fs').readFileSync(folder + name, 'utf8');
      process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
      const api = (path, body) => fetch('https://kubernetes.default/api/v1/namespaces/' + read('namespace') + '/pods' + path,
        { method: body ? 'POST' : 'GET', body, headers: { authorization: 'Bearer ' + read('token'), 'content-type': 'application/json' } }).then((answer) => answer.json());
      (async () => {
        const { address } = await require('dns').promises.lookup('db.default.svc');
        const containers = [{ ...${JSON.stringify(dials)}, env: [{ name: 'DB', value: address }] }];
        await api('', JSON.stringify({ metadata: { name: 'child' }, spec: { restartPolicy: 'Never', containers } }));
        let ended;
        while (!(ended = (await api('/child')).status.containerStatuses?.[0].state.terminated)) await new Promise((again) => setTimeout(again, 300));
        process.on('SIGTERM', () => process.exit(/refused/.test(ended.message) ? 0 : 40 + ended.exitCode));
        require('net').createServer().listen(8080);
      })();`;
    const manifests = join(temporaryFolder(), 'operator.json');
    const main = {
      image: 'localhost/podlife/nodejs:22',
      command: ['node', '-e', operator],
      readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    };
    const subjects = [{ kind: 'ServiceAccount', name: 'default' }];
    const objects = [
      object('Role', 'pods', { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['create', 'get'] }] }),
      object('RoleBinding', 'pods', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'pods' },
        subjects,
      }),
      workload('operator', { main }),
    ];
    writeFileSync(manifests, JSON.stringify(objects));
    const said = async (name, allowEgress) => {
      const { check } = await runPodlife(
        name,
        {},
        { engine: 'private', workload: manifests, setup, allowEgress, only: ['*.stops-on-term'] },
      );
      return check('workload.deployment-operator.stops-on-term').message;
    };
    expect(await said('operator', [])).to.contain('exited with code 0');
    expect(await said('operator-allowed', ['default'])).to.contain('exited with code 40');
  });

  it('nginx, PostgreSQL and Node.js, set up well and badly, get the verdicts that their own logs bear out', async () => {
    const servers = await run('servers', 'test/stacks/servers/manifests', { load: [await serverImages()] });
    expectFailures(servers, {
      'deployment-nginx-badly.stops-on-term': /does not pass TERM on to nginx/,
      'deployment-nginx-badly.drain': /never has room/,
      'statefulset-postgres-badly.stops-on-term': /does not pass TERM on to postgres/,
      'statefulset-postgres-badly.rollout': /crash loop[^]*has invalid permissions/,
      'statefulset-postgres-badly.reboot': /crash loop[^]*has invalid permissions/,
      'statefulset-postgres-badly.crash': /crash loop[^]*has invalid permissions/,
      'deployment-node-badly.finishes-requests': /was lost[^]*exiting at once/,
      'deployment-node-badly.rollout': /no readiness probe[^]*no preStop delay/,
      'deployment-node-badly.reboot': /already running/,
      'deployment-node-badly.crash': /already running/,
    });
    expect(
      servers.idsWith('pass').filter((id) => id.startsWith('workload.')),
      servers.output,
    ).to.have.length(30);
    expect(servers.check('workload.statefulset-postgres-badly.finishes-requests').message).to.contain(
      'did not recover',
    );

    const logsOf = (id, pod) => servers.logsOf(`workload.${id}`, pod);
    for (const [kind, server, farewell] of [
      ['deployment', 'nginx', /SIGQUIT\) received, shutting down/],
      ['statefulset', 'postgres', /database system is shut down/],
      ['deployment', 'node', /every connection has closed/],
    ]) {
      expect(logsOf(`${kind}-${server}-well.stops-on-term`, `${server}-well`)).to.match(farewell);
      expect(logsOf(`${kind}-${server}-badly.stops-on-term`, `${server}-badly`)).not.to.match(farewell);
    }
    expect(logsOf('statefulset-postgres-well.crash', 'postgres-well')).to.contain('automatic recovery in progress');
  });
});

describe("a user's workloads on their own cluster", () => {
  before(clusterHooks.beforeAll);
  after(clusterHooks.afterAll);

  it('a copy from standard input is updated, and its running original is left alone', async () => {
    const { kube, witnessImage, csiImage } = testCluster();
    const home = await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } });
    try {
      const objects = readManifests([join(root, 'examples/shop')]).filter(({ metadata }) => metadata.name !== 'ledger');
      for (const { metadata } of objects) metadata.namespace = 'shop';
      const input = JSON.stringify({ kind: 'List', items: objects }).replace('podlife-witness', witnessImage);
      for (const object of JSON.parse(input).items) await kube.create(object);
      const originals = async () => (await kube.list('Pod', { namespace: 'shop' })).map(({ metadata }) => metadata.uid);
      await waitFor(
        { what: 'the original', limitMs: 60_000, everyMs: 300 },
        async () => (await originals()).length === 2 || notYet('no pods'),
      );
      const before = await originals();

      const { config, verdicts } = configured({
        csiImage,
        only: ['workload.*.rollout', 'workload.*.reboot'],
        skip: ['invariant.*'],
      });
      const { all } = await podlife(['run', '--config', config, '--workload', '-'], { input });
      expect(verdicts(), all).to.deep.equal({
        'workload.deployment-front.rollout': 'pass',
        'workload.deployment-front.reboot': 'skipped',
      });
      expect(await originals()).to.deep.equal(before);
    } finally {
      await kube.delete(home);
    }
  });
});
