import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { isReady, runLabel } from '../../helpers/kube/objects.js';
import { follow } from '../../helpers/kube/watch.js';
import { formatReplay } from '../../helpers/search/replay-file.js';
import { podlife, temporaryFolder } from '../support/cli.js';
import { idle, job, object, service, workload } from '../support/manifests.js';
import { configured, testCluster } from '../support/test-cluster.js';
import { openTenant, runWorkload, until } from './tenant.js';

describe("a default run of a workload, on someone's cluster", () => {
  const only = ['workload.*.stops-on-term'];
  let tenant;
  beforeEach(async () => (tenant = await openTenant()));
  afterEach(() => tenant.close());

  it('takes no free volume, and without node access is refused', async () => {
    const [node, name] = [tenant.workers[0].metadata.name, tenant.namespace];
    await tenant.onNode(node, `mkdir /tmp/${name} && echo backup >/tmp/${name}/db`);
    await tenant.create(object('StorageClass', name, { provisioner: 'kubernetes.io/no-provisioner' }));
    const size = { accessModes: ['ReadWriteOnce'], storageClassName: name };
    const volume = await tenant.create(
      object('PersistentVolume', name, {
        spec: { ...size, capacity: { storage: '1Gi' }, hostPath: { path: `/tmp/${name}` } },
      }),
    );
    const spec = { ...size, resources: { requests: { storage: '1Mi' } } };
    const store = workload('store', {
      kind: 'StatefulSet',
      spec: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] },
      pod: { volumes: [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec } } }] },
      main: {
        command: idle('echo copy | tee /data/db /scratch/db'),
        volumeMounts: ['data', 'scratch'].map((each) => ({ name: each, mountPath: `/${each}` })),
      },
    });
    const [withAccess, without] = [
      await runWorkload([store], { only }),
      await runWorkload([store], { only, nodeDriver: 'none' }),
    ];
    expect([withAccess.exitCode, without.exitCode], withAccess.all).to.deep.equal([0, 2]);
    expect(without.all).to.contain(`could take ${name}`);
    expect([
      (await tenant.kube.read(volume)).status.phase,
      await tenant.onNode(node, `cat /tmp/${name}/db`),
    ]).to.deep.equal(['Available', 'backup']);
  });

  it("displaces no pod, with the copy or with podlife's own", async () => {
    const [low, high] = [`${tenant.namespace}-low`, `${tenant.namespace}-high`];
    await tenant.create(object('PriorityClass', low, { value: -10 }));
    await tenant.create(object('PriorityClass', high, { value: 100_000 }));
    const resources = {
      requests: { memory: `${Math.floor(0.6 * parseInt(tenant.workers[0].status.allocatable.memory))}Ki` },
    };
    const bystanders = await Promise.all(
      tenant.workers.map(({ metadata }, n) =>
        tenant.pod(`bystander-${n}`, { pod: { nodeName: metadata.name, priorityClassName: low }, main: { resources } }),
      ),
    );
    const policies = new Set();
    const ended = new AbortController();
    const changed = ({ spec }) => policies.add(spec.preemptionPolicy);
    await follow(tenant.kube, 'Pod', { labelSelector: runLabel }, { changed, deleted: changed }, ended.signal);
    const greedy = workload('pay', { pod: { priorityClassName: high }, main: { resources } });
    const { check } = await runWorkload([greedy], { only, budgets: { start: 30 } }).finally(() => ended.abort());
    expect(check('deployment-pay.stops-on-term').message).to.contain('Insufficient memory');
    expect([...policies]).to.deep.equal(['Never']);
    for (const pod of bystanders) expect(isReady(await tenant.kube.read(pod))).to.equal(true);
  });

  it("makes no pods without bound, keeps no nodeName, and has no label that another's policy selects", async () => {
    const from = [{ namespaceSelector: {}, podSelector: { matchLabels: { app: 'pinned' } } }];
    await tenant.create(object('NetworkPolicy', 'clients', { spec: { podSelector: {}, ingress: [{ from }] } }));
    const pods = new Map();
    const ended = new AbortController();
    const changed = (pod) => pod.metadata.namespace.endsWith('-app') && pods.set(pod.metadata.uid, pod);
    await follow(tenant.kube, 'Pod', { labelSelector: runLabel }, { changed, deleted: changed }, ended.signal);
    // The kubelet rejects each pod of the second, and its ReplicaSet makes another.
    const securityContext = { sysctls: [{ name: 'net.core.somaxconn', value: '1024' }] };
    const objects = [
      workload('pinned', { pod: { nodeName: 'absent' } }),
      workload('rejected', { pod: { securityContext } }),
    ];
    const { check } = await runWorkload(objects, { only, budgets: { start: 30 } }).finally(() => ended.abort());
    expect(check('deployment-rejected.stops-on-term').verdict).to.equal('inconclusive');
    const pinned = [...pods.values()].filter(({ metadata }) => metadata.name.startsWith('pinned'));
    expect(pinned.some(({ status }) => status.containerStatuses?.[0].containerID)).to.equal(true);
    expect(pinned.flatMap(({ metadata }) => metadata.labels.app ?? [])).to.deep.equal([]);
    expect(pods.size).to.be.below(25);
  });

  it("writes no secret, of its own or of another's pod on the same node", async () => {
    const probe = (word) => ({ periodSeconds: 1, exec: { command: ['sh', '-c', `true -a ${word}`] } });
    for (const [n, { metadata }] of tenant.workers.entries())
      await tenant.pod(`other-${n}`, {
        pod: { nodeName: metadata.name },
        main: { readinessProbe: probe('canary-other') },
      });
    const fromSecret = (key) => ({ name: key.toUpperCase(), valueFrom: { secretKeyRef: { name: 'app', key } } });
    const stringData = { odd: 'canary "a"/b', file: 'user: shop\npass: canary-file' };
    const script = [
      `echo "$ODD" | sed 's/"/\\\\"/g'`,
      `echo "$ODD" | sed 's/ /%20/'`,
      `echo "$FILE" | sed -n 's/pass: //p'`,
      'echo "$DB_PASSWORD $MYSQL_PWD $CACHE"; exec sleep infinity',
    ].join('; ');
    const main = {
      command: ['sh', '-c', script],
      args: ['app', '-a', 'canary-argument'],
      envFrom: [{ configMapRef: { name: 'app' } }],
      env: [
        fromSecret('odd'),
        fromSecret('file'),
        { name: 'MYSQL_PWD', value: 'canary-variable' },
        { name: 'CACHE', value: 'redis://:canary-url@cache' },
      ],
      readinessProbe: probe('canary-probe'),
      lifecycle: { preStop: { exec: { command: ['sh', '-c', 'false -pcanary-hook'] } } },
    };
    const { check, written } = await runWorkload(
      [
        object('Secret', 'app', { stringData }),
        object('ConfigMap', 'app', { data: { DB_PASSWORD: 'canary-config' } }),
        workload('app', {
          main,
          pod: { terminationGracePeriodSeconds: 3 },
          annotations: { note: 'canary-annotation' },
        }),
      ],
      { only },
    );
    expect(check('deployment-app.stops-on-term').message).to.contain('redis://:[redacted]@cache');
    expect(written).to.contain('Exec-Probe');
    expect(written.match(/.{0,80}canary.{0,20}/g)).to.equal(null);
  });

  it('passes neither a 503 on every path nor an unclean exit, and says what a drain threw away', async () => {
    const server = `let status = 200;
      require('http').createServer((_, response) => response.writeHead(status).end()).listen(8080);
      process.on('SIGTERM', () => { status = 503; setTimeout(process.exit, 4000); });`;
    const readinessProbe = { httpGet: { port: 8080 }, periodSeconds: 2, timeoutSeconds: 5 };
    const { check } = await runWorkload(
      [
        workload('shed', {
          spec: { replicas: 2 },
          main: { image: testCluster().csiImage, command: ['node', '-e', server], readinessProbe },
        }),
        service('shed', 8080, { type: 'LoadBalancer' }),
        workload('panics', { main: { command: ['sh', '-c', 'trap "exit 1" TERM; sleep infinity & wait'] } }),
        workload('store', { pod: { volumes: [{ name: 'data', emptyDir: {} }] } }),
      ],
      { allowDisruption: ['cordon'], only: ['*shed.rollout', '*panics.stops-on-term', '*store.drain'] },
    );
    const [shed, panics, store] = ['shed.rollout', 'panics.stops-on-term', 'store.drain'].map((id) =>
      check(`deployment-${id}`),
    );
    expect([shed.verdict, panics.verdict], shed.message).to.deep.equal(['fail', 'fail']);
    expect(shed.message).to.contain('HTTP 503');
    expect(panics.message).to.contain('exited with code 1');
    expect(store.message).to.contain('threw away all data in its emptyDir data');
  });

  it('judges nothing after a failed install hook, and says which outside address that may have wanted', async () => {
    await tenant.pod('db', { main: { command: idle('echo >/tmp/index.html; httpd -p 5432 -h /tmp') } });
    await tenant.create(service('db', 5432));
    const address = `db.${tenant.namespace}.svc:5432`;
    const hook = job('migrate', `wget -T 3 -O - http://${address}/`, { 'helm.sh/hook': 'pre-install' });
    const { exitCode, check } = await runWorkload([hook, workload('web')], { only });
    expect(exitCode).to.equal(3);
    expect(check('deployment-web.stops-on-term').message)
      .to.contain('The pre-install hook Job/migrate failed')
      .and.contain('--allow-egress')
      .and.contain(`${address}, in Job/migrate`);
  });
});

describe('a hunt that is killed', () => {
  const disruptions = {
    'pause-kubelet': ['pause-kubelet', 'ps -o stat= -C kubelet | grep -c ^T'],
    'cut-api': ['block-api', 'iptables -S OUTPUT | grep -c REJECT'],
    'restart-kubelet': ['restart', 'systemctl is-active kubelet | grep -c inactive'],
    'cut-power': ['reboot', 'echo 0'],
  };
  for (const [action, [operation, count]] of Object.entries(disruptions))
    it(`in ${action} leaves the node to come back by itself`, async () => {
      const tenant = await openTenant();
      const node = tenant.workers[0].metadata.name;
      const isDisrupted = () =>
        tenant.onNode(node, `${count}; :`).then(
          (said) => said !== '0',
          () => true,
        );
      const steps = [{ do: action, at: { event: 'start', container: 'main' }, afterMs: 0, seconds: 15 }];
      const pod = {
        name: 'p01',
        restartPolicy: 'Always',
        graceSeconds: 5,
        containers: [{ name: 'main', role: 'app' }],
        faults: [],
        steps,
        restSeconds: 0,
      };
      const replay = join(temporaryFolder(), 'replay.json');
      writeFileSync(replay, formatReplay({ pods: [pod] }));
      const { config, out } = configured({ allowDisruption: true, nodes: `kubernetes.io/hostname=${node}` });
      const hunt = podlife(['hunt', '--config', config, '--replay', replay]);
      try {
        await until('the disruption', isDisrupted);
        hunt.kill('SIGKILL');
        await hunt;
        const records = readdirSync(join(out, 'records'), { recursive: true }).filter((name) =>
          name.endsWith('.jsonl'),
        );
        expect(readFileSync(join(out, 'records', records[0]), 'utf8'))
          .to.contain(`"op":"${operation}"`)
          .and.not.contain('"type":"end"');
        await until('its end', async () => !(await isDisrupted()), 40_000);
      } finally {
        hunt.kill('SIGKILL');
        await podlife(['clean', '--config', config]);
        await tenant.close();
      }
    });
});
