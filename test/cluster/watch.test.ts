import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { readResults } from '../../helpers/history/results-file.js';
import { isReady, ref } from '../../helpers/kube/objects.js';
import { podlife, root, temporaryFolder } from '../support/cli.js';
import { object, service, workload } from '../support/manifests.js';
import { testCluster } from '../support/test-cluster.js';
import { openTenant, until } from './tenant.js';

describe('watch, on a real cluster', () => {
  let [tenant, kubeconfig] = [];
  const clusterWide = [];

  before(async () => {
    tenant = await openTenant();
    const { kube, namespace } = tenant;
    const roles = parseAllDocuments(readFileSync(join(root, 'manifests/rbac.yaml'), 'utf8')).map((each) => each.toJS());
    const { rules } = roles.find(({ metadata }) => metadata.name === 'podlife-watch');
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: namespace };
    const subjects = [{ kind: 'ServiceAccount', name: 'default', namespace }];
    clusterWide.push(await kube.create(object('ClusterRole', namespace, { rules }, 'rbac.authorization.k8s.io/v1')));
    clusterWide.push(await kube.create(object('ClusterRoleBinding', namespace, { roleRef, subjects })));
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/default/token`;
    const { status } = await kube.request(path, { method: 'POST', body: { spec: {} } });
    const { server, caData, tlsServerName } = kube.config.getCurrentCluster();
    const cluster = { server, 'certificate-authority-data': caData, 'tls-server-name': tlsServerName };
    kubeconfig = join(temporaryFolder(), 'kubeconfig');
    writeFileSync(
      kubeconfig,
      JSON.stringify({
        clusters: [{ name: 'it', cluster }],
        users: [{ name: 'it', user: { token: status.token } }],
        contexts: [{ name: 'watcher', context: { cluster: 'it', user: 'it' } }],
      }),
    );
  });
  after(async () => {
    for (const each of clusterWide) await testCluster().kube.delete(each);
    await tenant?.close();
  });

  const podsOf = (app) => tenant.kube.list('Pod', { namespace: tenant.namespace, labelSelector: `app=${app}` });
  const serving = async (app) => (await podsOf(app)).filter((pod) => isReady(pod) && !pod.metadata.deletionTimestamp);

  async function deploy(name, more) {
    await tenant.create(workload(name, { ...more, spec: { replicas: 2, ...more.spec } }));
    await tenant.create(service(name, 8000));
    await until(`${name} to be ready`, async () => (await serving(name)).length === 2);
  }

  /** With only the role podlife-watch. Its command lasts as long as `act`. */
  async function watching(args, act) {
    const out = join(temporaryFolder(), 'run');
    const access = ['--context', 'watcher', '--kubeconfig', kubeconfig, '--namespace', tenant.namespace];
    const running = podlife(['watch', ...access, '--out', out, ...args, '--', 'sh', '-c', 'echo began; read line']);
    await Promise.race([once(running.stdout, 'data'), running.then(({ all }) => expect.fail(all))]);
    try {
      await act();
    } finally {
      running.stdin.end('\n');
    }
    const { exitCode, all } = await running;
    const { checks, watch } = readResults(out);
    const failures = Object.fromEntries(
      checks.flatMap(({ id, verdict, message }) => (verdict === 'fail' ? [[id, message]] : [])),
    );
    return { exitCode, all, out, checks, failures, watch };
  }

  it('names the flaws of one application, blames nothing else, and is judged the same again', async () => {
    const deaf = { main: { command: ['sleep', 'infinity'] }, pod: { terminationGracePeriodSeconds: 3 } };
    await Promise.all([deploy('sound', {}), deploy('flawed', { ...deaf, spec: { strategy: { type: 'Recreate' } } })]);
    const restart = { spec: { template: { metadata: { annotations: { restarted: 'once' } } } } };
    const { exitCode, all, out, checks, failures, watch } = await watching([], () =>
      Promise.all(
        ['sound', 'flawed'].map((name) => tenant.kube.patch(ref('Deployment', name, tenant.namespace), restart)),
      ),
    );
    expect(failures, all).to.have.keys('watch.stops-on-term', 'watch.stays-served');
    for (const message of Object.values(failures))
      expect(message).to.include(`${tenant.namespace}/flawed-`).and.not.include('sound');
    expect(checks.find(({ id }) => id === 'watch.recovers').verdict).to.equal('pass');
    expect(watch.workloads.find(({ name }) => name.endsWith('/flawed'))).to.include({ stops: 2, kills: 2 });
    expect(exitCode).to.equal(1);
    expect((await podlife(['judge', out])).exitCode).to.equal(1);
    expect(readResults(out)).to.deep.include({ checks, watch });
  });
});
