// finishes-requests and keeps-data, on Debian's own servers. PODLIFE_REPEAT sets how often the sound set-ups are run.
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { budget, object, service, workload } from '../support/manifests.js';
import { expectFailures, runObjects } from './rig/run.js';
import { serverImages } from './rig/servers.js';

const repeat = Number(process.env.PODLIFE_REPEAT ?? 1);
const securityContext = { runAsUser: 65534, fsGroup: 65534 };
const probe = (port) => ({ tcpSocket: { port }, periodSeconds: 1, timeoutSeconds: 3 });
const preStop = { preStop: { exec: { command: ['sleep', '2'] } } };

function server(name, port, main, { pod = {}, ...more } = {}) {
  const own = { image: 'servers/plain:latest', readinessProbe: probe(port), ...main };
  return [
    workload(name, { main: own, pod: { securityContext, terminationGracePeriodSeconds: 10, ...pod }, ...more }),
    service(name, port),
  ];
}

describe('finishes-requests', () => {
  // TERM is its signal for a fast shutdown, and QUIT for a graceful one.
  const config = `daemon off; pid /tmp/nginx.pid; error_log stderr notice; events {}
    http { access_log off; server { listen 9000; http2 on; return 200 hello; } }`;
  const nginx = (name, image) =>
    server(name, 9000, {
      image,
      lifecycle: preStop,
      command: ['sh', '-c', `echo '${config}' >/tmp/conf; exec nginx -e stderr -c /tmp/conf`],
    });
  const http2 = (name, onTerm) => {
    const code = `const sessions = new Set(); let open = 0;
      const server = require('http2').createServer().listen(9000);
      server.on('session', (session) => sessions.add(session.on('close', () => sessions.delete(session))));
      server.on('stream', (stream) => {
        open++;
        stream.on('error', () => {}).on('close', () => open--).resume();
        stream.on('end', () => stream.destroyed || (stream.respond(), stream.end('ok')));
      });
      process.on('exit', () => console.log('exiting with', open, 'streams open'));
      process.on('SIGTERM', () => { console.log('TERM with', open, 'streams open'); ${onTerm} });`;
    return server(name, 9000, { command: ['node', '-e', code] });
  };
  const run = async (name, objects, more) =>
    runObjects(name, objects, { load: [await serverImages()], only: ['workload.*.finishes-requests'], ...more });
  const logOf = (result, name) => result.logsOf(`workload.deployment-${name}.finishes-requests`, name);

  it('passes nginx and a Node.js HTTP/2 server that drain', async () => {
    const objects = [
      ...nginx('nginx', 'servers/nginx:latest'),
      ...http2('http2', 'server.close(); sessions.forEach((session) => session.close());'),
    ];
    const result = await run('requests-well', objects, { repeat });
    expect([result.exitCode, result.idsWith('pass').length], result.output).to.deep.equal([0, 2]);
    expect(result.check('workload.deployment-nginx.finishes-requests').message).to.match(
      /\(HTTP\) a request[^]*\(HTTP\/2\)/,
    );
    expect(logOf(result, 'nginx')).to.contain('gracefully shutting down');
    expect(logOf(result, 'http2')).to.match(/TERM with [1-9] streams open[^]*exiting with 0 streams/);
  });

  it('fails those that do not, each for its own reason', async () => {
    const result = await run('requests-badly', [
      ...nginx('nginx', 'servers/plain:latest'),
      ...http2('exits', 'process.exit();'),
      ...http2('lingers', 'server.close();'),
      ...http2('destroys', 'sessions.forEach((session) => session.goaway()); setTimeout(process.exit, 300);'),
    ]);
    expectFailures(result, {
      'deployment-nginx.finishes-requests': /\(HTTP\) a request that was under way was lost/,
      'deployment-exits.finishes-requests': /closed with no GOAWAY[^]*exits without telling/,
      'deployment-lingers.finishes-requests': /closed with no GOAWAY[^]*until it was killed/,
      'deployment-destroys.finishes-requests': /was lost \(stream cut\)/,
    });
    expect(logOf(result, 'nginx')).to.contain('(SIGTERM) received').and.not.contain('gracefully');
    for (const name of ['exits', 'destroys']) expect(logOf(result, name)).to.match(/exiting with [1-9] streams open/);
    expect(logOf(result, 'lingers')).not.to.contain('exiting');
  });
});

describe('keeps-data', () => {
  const volumeClaimTemplates = [
    {
      metadata: { name: 'data' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    },
  ];
  const store = (name, port, script, { spec = {}, main = {}, pod = {} } = {}) =>
    server(
      name,
      port,
      { command: ['sh', '-c', script], volumeMounts: [{ name: 'data', mountPath: '/data' }], ...main },
      { kind: 'StatefulSet', spec: { serviceName: name, volumeClaimTemplates, ...spec }, pod },
    );
  const postgres = (flags) =>
    store(
      'postgresql',
      5432,
      `test -e /data/pg/PG_VERSION || { initdb --no-sync -U postgres; echo 'host all all all trust' >>/data/pg/pg_hba.conf; }
      chmod 700 /data/pg; exec postgres -h '*' -k /tmp ${flags}`,
      { main: { image: 'servers/postgres:latest', env: [{ name: 'PGDATA', value: '/data/pg' }] } },
    );
  const redis = (flags) =>
    store('redis', 6379, `exec redis-server --dir /data --requirepass "$REDIS_PASSWORD" ${flags}`, {
      main: { env: [{ name: 'REDIS_PASSWORD', valueFrom: { secretKeyRef: { name: 'redis', key: 'password' } } }] },
    }).concat(object('Secret', 'redis', { stringData: { password: 'correct-horse-battery' } }));
  const etcd = (folder) => {
    const peer = (name) => `http://${name}.peers:2380`;
    const script = `exec etcd --name $HOSTNAME --data-dir ${folder} --log-level warn --heartbeat-interval 250 --election-timeout 2000 \\
      --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://$HOSTNAME.peers:2379 \\
      --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls ${peer('$HOSTNAME')} \\
      --initial-cluster ${[0, 1, 2].map((n) => `etcd-${n}=${peer(`etcd-${n}`)}`).join()}`;
    const readinessProbe = { httpGet: { path: '/health', port: 2379 }, periodSeconds: 1, timeoutSeconds: 3 };
    return [
      ...store('etcd', 2379, script, {
        spec: { replicas: 3, serviceName: 'peers', podManagementPolicy: 'Parallel' },
        main: { readinessProbe },
      }),
      object('Service', 'peers', {
        spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: { app: 'etcd' } },
      }),
      budget('etcd', { maxUnavailable: 1 }),
    ];
  };
  const recipes = ['postgresql', 'redis', 'etcd'];
  const idOf = (name) => `workload.statefulset-${name}.keeps-data`;
  const run = async (name, objects, more) => {
    const dataClients = recipes.map((recipe) => ({ workload: `StatefulSet/${recipe}`, recipe }));
    return runObjects(name, objects, {
      load: [await serverImages()],
      only: ['workload.*.keeps-data'],
      dataClients,
      ...more,
    });
  };

  it('passes PostgreSQL, Redis and three members of etcd that write before they acknowledge', async () => {
    const objects = [...postgres(''), ...redis('--appendonly yes --appendfsync always'), ...etcd('/data/etcd')];
    const result = await run('data-well', objects, { repeat });
    expect([result.exitCode, result.idsWith('pass').length], result.output).to.deep.equal([0, 3]);
    for (const name of recipes)
      expect(result.check(idOf(name)).message).to.match(
        /^All \d{2,} acknowledged writes were read back after a rollout, a drain, a reboot and a crash/,
      );
    expect(result.logsOf(idOf('postgresql'), 'postgresql')).to.contain('automatic recovery in progress');
    expect(result.logsOf(idOf('redis'), 'redis')).to.contain('DB loaded from append only file');
  });

  it('fails those that do not, each for its own reason', async () => {
    const objects = [
      ...postgres('-c synchronous_commit=off -c wal_writer_delay=10000'),
      ...redis("--save '3600 1'"),
      ...etcd('/tmp/etcd'),
    ];
    const result = await run('data-badly', objects, { budgets: { start: 45, recovery: 45, removal: 20 } });
    expectFailures(result, {
      'statefulset-postgresql.keeps-data':
        /^After a crash, \d+ of \d+ acknowledged writes are gone[^]*before that has left its memory/,
      'statefulset-redis.keeps-data': /^After a crash, \d+ of \d+ acknowledged writes are gone/,
      'statefulset-etcd.keeps-data': /^After a (drain|reboot|crash), /,
    });
    expect(result.logsOf(idOf('redis'), 'redis')).to.contain('DB loaded from disk');
    expect(result.logsOf(idOf('postgresql'), 'postgresql')).to.contain('not properly shut down');
    expect(result.logsOf(idOf('etcd'), 'etcd')).to.match(/already been bootstrapped|raft log corrupted/);
  });
});
