// Every address that a copy dials here is of a pod or a Service that the test has made.
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { idle, job, object, service, workload } from '../support/manifests.js';
import { openTenant, runWorkload } from './tenant.js';

describe("a copy's network, on a real cluster", () => {
  let tenant, database, address;
  const serves = 'echo >/tmp/index.html; httpd -f -vv -p 5432 -h /tmp & :';
  const only = ['workload.deployment-web.stops-on-term'];

  before(async () => {
    tenant = await openTenant();
    database = await tenant.pod('db', { main: { command: idle(serves) } });
    address = (await tenant.create(service('db', 5432))).spec.clusterIP;
  });
  after(() => tenant?.close());

  /** It dials the tenant's database in every way, and starts only once it has reached its own cache, by name, and the API. */
  function dialling(run) {
    const computed = database.status.podIP.replaceAll('.', ' ');
    const ways = {
      computed: `$(echo ${computed} | tr ' ' .)`,
      name: `db.${tenant.namespace}.svc`,
      service: address,
      alias: 'alias',
      endpoints: 'by-hand',
    };
    const dial = (when) =>
      Object.entries(ways)
        .map(([way, host]) => `wget -q -T 3 http://${host}:5432/${run}/${when}/${way} &`)
        .join(' ') + ' wait';
    const reachesOwn =
      'until wget -q -T 3 -O /dev/null http://cache:5432/ && nc -w 3 kubernetes.default 443 </dev/null; do sleep 0.2; done';
    const init = { name: 'init', image: 'podlife-witness', command: ['sh', '-c', `${dial('init')}; ${reachesOwn}`] };
    return [
      workload('cache', { main: { command: idle(serves) } }),
      service('cache', 5432),
      object('Service', 'alias', {
        spec: { type: 'ExternalName', externalName: `db.${tenant.namespace}.svc.cluster.local` },
      }),
      object('Service', 'by-hand', { spec: { ports: [{ port: 5432 }] } }),
      object('Endpoints', 'by-hand', {
        subsets: [{ addresses: [{ ip: database.status.podIP }], ports: [{ port: 5432 }] }],
      }),
      object('NetworkPolicy', 'open', { spec: { podSelector: {}, policyTypes: ['Egress'], egress: [{}] } }),
      job('migrate', dial('hook'), { 'helm.sh/hook': 'pre-install' }),
      workload('web', { pod: { initContainers: [init] }, main: { command: idle(dial('main')) } }),
    ];
  }
  const reached = async (run) => [
    ...new Set((await tenant.logOf(database)).match(new RegExp(`(?<=url:/${run}/).*`, 'g'))),
  ];
  const ports = [{ service: 'cache', protocol: 'none' }];

  it('reaches itself, DNS and the API, and no other namespace', async () => {
    const confined = await runWorkload(dialling('confined'), { only, ports });
    expect(confined.exitCode, confined.all).to.equal(0);
    expect(await reached('confined')).to.deep.equal([]);
  });

  it('reaches that namespace in each of those ways with --allow-egress @nightly', async () => {
    const allowed = await runWorkload(dialling('allowed'), { only, ports, allowEgress: [tenant.namespace] });
    expect(allowed.exitCode, allowed.all).to.equal(0);
    expect(await reached('allowed')).to.include.members(
      ['computed', 'name', 'service', 'alias', 'endpoints'].map((way) => `main/${way}`),
    );
  });

  // It can fail only where the plugin enforces policies.
  for (const allowEgress of [[], ['all']])
    it(`gives a verdict on an application that denies all ingress, with --allow-egress [${allowEgress}] @nightly`, async () => {
      const readinessProbe = { tcpSocket: { port: 5432 }, periodSeconds: 1 };
      const lifecycle = { preStop: { exec: { command: ['sleep', '5'] } } };
      const objects = [
        workload('web', { main: { command: idle(serves), readinessProbe, lifecycle } }),
        service('web', 5432),
        object('NetworkPolicy', 'deny', { spec: { podSelector: {}, policyTypes: ['Ingress'] } }),
      ];
      const { check, all } = await runWorkload(objects, { only: ['workload.deployment-web.rollout'], allowEgress });
      expect(check?.('deployment-web.rollout').message, all).to.match(/web:5432 (served all|dropped)/);
    });

  it('with no node access is confined by the plugin, or else refused before a container starts @nightly', async () => {
    const { exitCode, all } = await runWorkload(dialling('unreached'), { only, ports, nodeDriver: 'none' });
    // The private engine's plugin enforces no policy. kindnet does.
    if (all.includes('A NetworkPolicy lets the copy reach')) expect(exitCode, all).to.equal(0);
    else {
      expect(exitCode, all).to.equal(2);
      expect(all).to.match(/does not enforce NetworkPolicy[^]*--node-driver[^]*--allow-egress all/);
    }
    expect(await reached('unreached')).to.deep.equal([]);
  });
});
