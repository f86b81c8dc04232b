// Applications that are easy to misjudge, or hard to install.
import { expect } from 'chai';
import { describe, it } from 'mocha';
import {
  account,
  budget,
  claim,
  definition,
  idle,
  job,
  mounting,
  object,
  service,
  template,
  workload,
} from '../support/manifests.js';
import { expectFailures, runObjects } from './rig/run.js';

const node = (code, more = {}) => ({ image: 'localhost/podlife/nodejs:22', command: ['node', '-e', code], ...more });
const apart = (name) => ({
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [
      { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: name } } },
    ],
  },
});
const sleeps = (seconds) => ({ preStop: { sleep: { seconds } } });
const only = (...ids) => ({ only: ids.map((id) => `workload.${id}`) });
const said = (result, id) => {
  const { verdict, message, notChecked = [] } = result.check(`workload.${id}`);
  return [`${verdict}: ${message}`, ...notChecked].join('\n');
};

describe('requests under way', () => {
  it('are held on ports that nothing describes, whatever the hook', async () => {
    const serve = (onTerm) =>
      node(
        `const server = require('http').createServer((request, response) => setTimeout(() => response.end(), request.url === '/' ? 2000 : 0)).listen(3000);
      process.on('SIGTERM', () => { ${onTerm} });`,
        { readinessProbe: { tcpSocket: { port: 3000 }, periodSeconds: 1 } },
      );
    const script = { preStop: { exec: { command: ['sh', '-c', 'touch /tmp/stopping; sleep 3'] } } };
    const servers = {
      cuts: { ...serve('process.exit()'), lifecycle: sleeps(3) },
      'cuts-after-script': { ...serve('process.exit()'), lifecycle: script },
      drains: { ...serve('server.close()'), lifecycle: sleeps(3) },
      'drains-after-script': { ...serve('server.close()'), lifecycle: script },
      'serves-on': serve('setTimeout(process.exit, 5000)'),
      raw: node(
        "require('net').createServer((socket) => socket.on('error', () => {}).end('hello')).listen(3000); process.on('SIGTERM', () => process.exit())",
      ),
    };
    const objects = Object.entries(servers).flatMap(([name, main]) => [workload(name, { main }), service(name, 3000)]);
    const result = await runObjects(
      'held',
      objects,
      only('*.finishes-requests', 'deployment-drains.rollout', 'deployment-raw.rollout'),
    );
    for (const name of ['cuts', 'cuts-after-script'])
      expect(said(result, `deployment-${name}.finishes-requests`)).to.match(
        /^fail: .*was lost[^]*Where: .*held.manifests.yaml:\d+/,
      );
    for (const name of ['drains', 'drains-after-script', 'serves-on'])
      expect(said(result, `deployment-${name}.finishes-requests`)).to.match(/^pass: .*got its whole answer/);
    expect(said(result, 'deployment-raw.finishes-requests')).to.match(/^skipped: .*answered neither on 3000/);
    expect(said(result, 'deployment-drains.rollout')).to.match(
      /^pass: .*requests on kept-alive connections[^]*GET \/podlife/,
    );
  });
});

describe('a drain', () => {
  it('goes on to the next node as soon as the budgets allow', async () => {
    const slow = (name) => [
      workload(name, {
        spec: { replicas: 2 },
        pod: { affinity: apart(name) },
        main: {
          lifecycle: sleeps(4),
          readinessProbe: { httpGet: { path: '/hostname', port: 8080 }, periodSeconds: 1, timeoutSeconds: 5 },
          command: idle('sleep 15; httpd -p 8080 -h /etc'),
        },
      }),
      service(name, 8080),
    ];
    const hasty = await runObjects('no-budget', slow('pair'), only('*.drain'));
    expectFailures(hasty, { 'deployment-pair.drain': /dropped[^]*no disruption budget kept the last one/ });

    const zones = [
      {
        maxSkew: 1,
        topologyKey: 'topology.kubernetes.io/zone',
        whenUnsatisfiable: 'DoNotSchedule',
        labelSelector: { matchLabels: { app: 'zoned' } },
      },
    ];
    const result = await runObjects(
      'drains',
      [
        ...slow('pair'),
        budget('pair', { maxUnavailable: 1 }),
        workload('voters', {
          kind: 'StatefulSet',
          spec: { replicas: 3, podManagementPolicy: 'Parallel' },
          pod: { affinity: apart('voters') },
        }),
        budget('voters', { maxUnavailable: 2 }),
        workload('zoned', { spec: { replicas: 2 }, pod: { topologySpreadConstraints: zones } }),
        claim('uploads', 'ReadWriteMany', { storageClassName: 'nfs' }),
        // Neither is ready until it has seen the other's file.
        workload('shared', {
          spec: { replicas: 2 },
          ...mounting(
            'uploads',
            {
              command: idle('touch /data/$HOSTNAME'),
              readinessProbe: { exec: { command: ['sh', '-c', '[ $(ls /data | wc -l) -gt 1 ]'] }, periodSeconds: 1 },
            },
            { affinity: apart('shared') },
          ),
        }),
        budget('shared', { maxUnavailable: 1 }),
      ],
      only('*.drain'),
    );
    expect(result.idsWith('pass'), result.output).to.have.length(4);
    expect(said(result, 'statefulset-voters.drain')).to.match(/stayed Pending[^]*lets 2 of its 3 members go at once/);
    expect(result.output).to.match(/! workload.statefulset-voters.drain +warning[^]*maxUnavailable: 1\.\n +Where: /);
  });
});

describe('an install', () => {
  it("takes Helm's and Argo CD's steps, and exported objects", async () => {
    const hook = (name, script, annotations) => {
      const made = job(name, script, annotations);
      const { pod, main } = mounting('schema');
      Object.assign(made.spec.template.spec, pod);
      Object.assign(made.spec.template.spec.containers[0], main);
      return made;
    };
    const helm = (weight) => ({ 'helm.sh/hook': 'pre-install', 'helm.sh/hook-weight': weight });
    const generated = hook('', 'test -e /data/second && touch /data/third', {
      'argocd.argoproj.io/hook': 'PreSync',
      'argocd.argoproj.io/sync-wave': '20',
    });
    generated.metadata = { generateName: 'migrate-', annotations: generated.metadata.annotations };
    const lease = `const folder = '/var/run/secrets/kubernetes.io/serviceaccount/';
      const [token, ca] = ['token', 'ca.crt'].map((name) => require('fs').readFileSync(folder + name));
      const path = '/apis/coordination.k8s.io/v1/namespaces/' + process.argv.at(-1).split('=')[1] + '/leases';
      require('https').get({ host: process.env.KUBERNETES_SERVICE_HOST, path, ca, headers: { authorization: 'Bearer ' + token } },
        ({ statusCode }) => process.on('SIGTERM', () => process.exit(statusCode === 200 ? 0 : 1)) && require('net').createServer().listen(8080));`;
    const result = await runObjects(
      'steps',
      [
        workload(
          'needs-schema',
          mounting('schema', { command: idle('test -e /data/third || exit 1; touch /data/up') }),
        ),
        hook('b-first', 'sleep 8; touch /data/first', helm('2')),
        hook('a-second', 'test -e /data/first && touch /data/second', helm('10')),
        generated,
        hook('smoke', 'test -e /data/up', { 'argocd.argoproj.io/hook': 'PostSync' }),
        claim('schema', 'ReadWriteOnce', { metadata: { annotations: helm('-1') } }),
        claim('files', 'ReadWriteOnce', { volumeName: 'pvc-1234', status: { phase: 'Bound' } }),
        workload('files', mounting('files')),
        ...account('leader', [{ apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['*'] }], 'locks'),
        workload('leader', {
          pod: { serviceAccountName: 'leader' },
          main: node(lease, {
            args: ['--', '--lease-namespace=locks'],
            readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
          }),
        }),
      ],
      only('*.stops-on-term', 'deployment-files.reboot'),
    );
    expect([result.exitCode, result.idsWith('pass').length], result.output).to.deep.equal([0, 4]);
    expect(said(result, 'deployment-files.reboot')).to.contain('It never wrote to the claim files');
  });
});

describe('any owner of pods', () => {
  it('a Rollout, a Job and a bare pod get the checks that make sense for them', async () => {
    const longJob = (name, backoffLimit) => {
      const made = job(name, 'trap "exit 3" TERM; sleep infinity & wait');
      return { ...made, spec: { ...made.spec, backoffLimit } };
    };
    const rollout = {
      ...workload('web', { kind: 'Rollout', spec: { replicas: 2, strategy: { canary: {} } } }),
      apiVersion: 'argoproj.io/v1alpha1',
    };
    const bare = object('Pod', 'bare', { spec: template('bare').spec });
    const result = await runObjects('owners', [
      rollout,
      bare,
      longJob('patient', 6),
      longJob('brittle', 0),
      job('quick', ':'),
    ]);
    expectFailures(
      result,
      Object.fromEntries(
        ['drain', 'reboot', 'crash'].map((name) => [`job-brittle.${name}`, /failed for good[^]*raise backoffLimit/]),
      ),
    );
    const passed = (id) =>
      result.idsWith('pass').flatMap((each) => (each.startsWith(`workload.${id}.`) ? each.split('.').at(-1) : []));
    expect(passed('rollout-web'), result.output).to.have.members([
      'stops-on-term',
      'rollout',
      'drain',
      'reboot',
      'crash',
      'namespace',
    ]);
    expect(passed('pod-bare')).to.have.members(['stops-on-term', 'reboot', 'crash', 'namespace']);
    expect(passed('job-patient')).to.have.members(['stops-on-term', 'drain', 'reboot', 'crash', 'namespace']);
    expect(passed('job-quick')).to.have.members(['namespace']);
    expect(result.idsWith('inconclusive')).to.deep.equal([]);
  });

  it("an operator's resource is made once the operator is ready, and its pods are judged", async () => {
    const pods = (command) => ({
      terminationGracePeriodSeconds: 3,
      containers: [{ name: 'main', image: 'podlife-witness', command }],
    });
    const operator = `process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
      const read = (name) => require('fs').readFileSync('/var/run/secrets/kubernetes.io/serviceaccount/' + name, 'utf8');
      const api = (group, plural, body, method = body ? 'POST' : 'GET') => fetch('https://kubernetes.default/apis/' + group + '/v1/namespaces/' + read('namespace') + '/' + plural,
        { method, body: JSON.stringify(body), headers: { authorization: 'Bearer ' + read('token'), 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' } });
      const reconcile = async () => {
        for (const { apiVersion, kind, metadata: { name, uid, deletionTimestamp, ...metadata }, spec } of (await (await api('example.com', 'gadgets')).json()).items) {
          // Like some real operators, it adds a finalizer and passes on its resource's labels.
          await api('example.com', 'gadgets/' + name, { metadata: { finalizers: deletionTimestamp ? [] : ['example.com/clean-up'] } }, 'PATCH');
          const labels = { ...(name === 'deaf' && metadata.labels), gadget: name };
          if (spec && !deletionTimestamp) await api('apps', 'deployments', { metadata: { name, ownerReferences: [{ apiVersion, kind, name, uid }] },
            spec: { replicas: spec.instances, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: spec.pods } } });
        }
      };
      setInterval(() => reconcile().catch(() => {}), 1000);
      setTimeout(() => require('net').createServer().listen(8080), 4000);
      process.on('SIGTERM', () => process.exit());`;
    const gadget = (name, spec) => object('Gadget', name, { spec }, 'example.com/v1');
    const rules = [{ apiGroups: ['example.com', 'apps'], resources: ['gadgets', 'deployments'], verbs: ['*'] }];
    const result = await runObjects(
      'operator',
      [
        gadget('sound', { instances: 2, pods: pods(idle()) }),
        gadget('deaf', { instances: 1, pods: pods(['sleep', 'infinity']) }),
        gadget('podless'),
        definition('Gadget'),
        ...account('operator', rules),
        workload('operator', {
          pod: { serviceAccountName: 'operator' },
          main: node(operator, { readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 } }),
        }),
      ],
      only('gadget-*.stops-on-term', 'gadget-*.namespace', 'gadget-sound.drain', 'gadget-sound.crash'),
    );
    expectFailures(result, { 'gadget-deaf.stops-on-term': /PID 1 \(sleep\) has no handler/ });
    for (const name of ['stops-on-term', 'drain', 'crash', 'namespace'])
      expect(said(result, `gadget-sound.${name}`)).to.match(/^pass/);
    expect(said(result, 'gadget-podless.stops-on-term')).to.match(/^skipped: No operator made a pod/);
    const entries = result.entriesOf('workload.gadget-sound.drain');
    const ready = entries.findIndex(({ state }) => state?.owner === 'deployment-operator' && state.ready);
    expect(entries.findIndex(({ operation }) => operation?.kind === 'Gadget'))
      .to.be.above(ready)
      .and.above(0);
  });
});
