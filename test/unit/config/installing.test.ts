// What podlife works out about a user's manifests before it has a cluster.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { stringify } from 'yaml';
import { withZones } from '../../../helpers/cluster/kind-config.js';
import { parseManifests, readManifests, sourceOf } from '../../../helpers/config/manifests/read.js';
import { copyOf } from '../../../helpers/fixtures/application/copy.js';
import { podlife, temporaryFolder } from '../../support/cli.js';
import {
  account,
  application,
  claim,
  definition,
  job,
  mounting,
  named,
  object,
  service,
  template,
  workload,
} from '../../support/manifests.js';

// Awaited, or mocha would load this file as CommonJS, which lacks import.meta.resolve.
const { prepareRun } = await import('../../../suites/request.js');

function saved(content) {
  const file = join(temporaryFolder(), 'app.yaml');
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}
const prepared = (objects, flags = {}) => prepareRun({ workload: [saved(objects)], ...flags });
const refusal = (objects, flags) =>
  prepared(objects, flags).then(
    () => 'accepted',
    ({ message }) => message,
  );
const custom = (kind, name, spec, group = 'example.com') => object(kind, name, { spec }, `${group}/v1`);

describe('the steps of an install', () => {
  const helm = (hook, weight) => ({ 'helm.sh/hook': hook, 'helm.sh/hook-weight': weight });
  const wave = (number, hook) => ({ 'argocd.argoproj.io/sync-wave': number, 'argocd.argoproj.io/hook': hook });
  const stepsOf = (objects) =>
    application(objects).steps.map(({ titles, hooks, awaits }) => [
      titles.join(' '),
      Object.values(hooks).join(),
      awaits,
    ]);

  it("are Helm's: definitions, hooks by weight and name and one Job at a time, the release, and then later hooks", () =>
    expect(
      stepsOf([
        job('seed', ':', helm('post-install')),
        workload('web'),
        job('b', ':', helm('pre-upgrade, pre-install', '10')),
        job('a', ':', helm('pre-install', '10')),
        job('first', ':', helm('pre-install', '9')),
        object('ConfigMap', 'settings', { metadata: { annotations: helm('pre-install', '-5') } }),
        job('test', ':', helm('test')),
        definition('Gadget'),
      ]).map(([titles, hooks]) => `${titles} ${hooks}`.trim()),
    ).to.deep.equal([
      'CustomResourceDefinition/gadgets.example.com',
      'ConfigMap/settings',
      'Job/first pre-install',
      'Job/a pre-install',
      'Job/b pre-install',
      'Deployment/web',
      'Job/seed post-install',
    ]));

  it("are Argo CD's: phases, and waves that each wait for the one before", () =>
    expect(
      stepsOf([
        job('smoke', ':', wave(undefined, 'PostSync')),
        workload('web', { metadata: { annotations: wave('2') } }),
        job('migrate', ':', wave('1')),
        workload('db'),
        job('alert', ':', wave(undefined, 'SyncFail')),
      ]),
    ).to.deep.equal([
      ['Deployment/db', '', 'ready'],
      ['Job/migrate', 'sync wave', 'ready'],
      ['Deployment/web', '', 'ready'],
      ['Job/smoke', 'PostSync', 'ready'],
    ]));

  it('make what an early hook uses before that hook', () => {
    const hook = job('migrate', ':', helm('pre-install'));
    hook.spec.template.spec.containers[0].envFrom = [{ secretRef: { name: 'db' } }];
    expect(stepsOf([hook, workload('web'), object('Secret', 'db')]).map(([titles]) => titles)).to.deep.equal([
      'Secret/db',
      'Job/migrate',
      'Deployment/web',
    ]);
  });

  it('have a custom resource wait for what admits it or has rights to it, and for nothing else', () => {
    const webhooks = [{ rules: [{ apiGroups: ['example.com'] }], clientConfig: { service: { name: 'hook' } } }];
    const { operators } = application([
      custom('Gadget', 'first'),
      ...account('manager', [{ apiGroups: ['example.com'], resources: ['gadgets'], verbs: ['list'] }]),
      workload('manager', { pod: { serviceAccountName: 'manager' } }),
      ...[workload('hook'), service('hook', 443), object('ValidatingWebhookConfiguration', 'gadgets', { webhooks })],
      workload('needs-the-gadget'),
    ]);
    expect(operators).to.deep.equal({ 'example.com': ['Deployment/manager', 'Deployment/hook'] });
  });
});

describe('objects as people have them', () => {
  it('a mistyped entry of ports is refused, or noted where an operator may make its Service', () => {
    const objects = [workload('web'), service('web', 80)];
    const ports = [{ service: 'wbe' }, { service: 'web' }, { service: 'web', port: 80 }, { service: 'web', port: 8 }];
    const mistakes = /^ports names wbe, .*\nports names web:8, .*$/;
    expect(() => application(objects, { ports })).to.throw(mistakes);
    const { notes } = application([...objects, definition('Cluster'), custom('Cluster', 'db', {})], { ports });
    expect(notes.filter((note) => note.startsWith('ports')).join('\n')).to.match(mistakes);
  });

  it('those with generateName get names that are the same in every run', () => {
    const hook = { ...job('x', ':'), metadata: { generateName: 'migrate-' } };
    expect(readManifests([saved([hook, hook])]).map(({ metadata }) => metadata.name)).to.deep.equal([
      'migrate-1',
      'migrate-2',
    ]);
  });

  for (const [whose, settings] of Object.entries({ "a user's": { context: 'staging' }, "podlife's": {} }))
    it(`what kubectl exported loses what the cluster had added, on ${whose} cluster`, () => {
      const labels = { 'batch.kubernetes.io/controller-uid': '1', 'job-name': 'seed' };
      const exported = object('Job', 'seed', {
        spec: { selector: { matchLabels: labels }, template: template('seed', { labels }) },
      });
      const bound = claim('files', 'ReadWriteOnce', { volumeName: 'pvc-1234', status: { phase: 'Bound' } });
      const copy = copyOf(
        application([bound, exported, service('web', 80), object('Endpoints', 'web')], settings),
        'copy',
      );
      expect(copy.map(({ kind }) => kind)).not.to.contain('Endpoints');
      expect(JSON.stringify(copy)).not.to.match(/pvc-1234|controller-uid|Bound/);
    });

  it("a claim that was written for one volume is still refused on a user's cluster", () =>
    expect(() =>
      application([claim('files', 'ReadWriteOnce', { volumeName: 'disk' })], { context: 'staging' }),
    ).to.throw('claims a volume that already exists'));
});

describe('a namespace in what a program is told', () => {
  const rights = account('leader', [], 'locks');
  const told = (main, others = rights, namespace = 'shop') => {
    const made = application([...others, service('front', 80), workload('web', { metadata: { namespace }, main })]);
    const { args, env } = named(copyOf(made, 'copy'), 'Deployment', 'web').spec.template.spec.containers[0];
    return {
      said: [...(args ?? []), ...(env ?? []).map(({ value }) => value)].join(' '),
      notes: made.notes.join('\n'),
    };
  };
  const rows = [
    [{ args: ['--lease-namespace=locks'] }, '--lease-namespace=copy'],
    [{ args: ['--namespace', 'locks', 'locks-file'] }, '--namespace copy locks-file'],
    [
      { args: ['exec app --namespace locks --watch-namespaces="shop,locks,other"'] },
      'exec app --namespace copy --watch-namespaces="copy,other"',
    ],
    [{ args: ['--publish-service=shop/front', '--path=shop/cart'] }, '--publish-service=copy/front --path=shop/cart'],
    [{ env: [{ name: 'WATCH_NAMESPACE', value: 'shop' }] }, 'copy'],
  ];
  for (const [main, said] of rows)
    it(`becomes ${said}`, () => {
      expect(told(main).said).to.equal(said);
      expect(told(main).notes).to.contain("Deployment/web has the copy's namespace");
    });

  it('is named where podlife cannot tell that it is one', () => {
    const { said, notes } = told({ args: ['--elect-in=locks'] });
    expect(said).to.equal('--elect-in=locks');
    expect(notes).to.contain('has "locks" in an argument or a variable, which is not rewritten');
  });

  it("stays where it is probably another system's", () =>
    expect(told({ env: [{ name: 'TEMPORAL_NAMESPACE', value: 'default' }] }, [], 'default').said).to.equal('default'));
});

describe('what the manifests use and do not define', () => {
  const main = { envFrom: [{ secretRef: { name: 'vault' } }, { configMapRef: { name: 'extra', optional: true } }] };
  const pod = {
    priorityClassName: 'high',
    runtimeClassName: 'gvisor',
    serviceAccountName: 'web',
    nodeSelector: { pool: 'gpu', 'kubernetes.io/os': 'linux' },
  };
  const needy = [
    workload('web', mounting('files', main, pod)),
    custom('ServiceMonitor', 'web', {}, 'monitoring.coreos.com'),
  ];
  const listed = (message) => [...message.matchAll(/^ {2}the (.*), for/gm)].map(([, what]) => what);

  it('is listed in one message, before there is a cluster', async () => {
    const { exitCode, all } = await podlife(['run', '--dry-run', '--workload', saved(needy)]);
    expect(exitCode).to.equal(2);
    expect(listed(all)).to.have.members([
      ...[
        'Secret vault',
        'PersistentVolumeClaim files',
        'ServiceAccount web',
        'PriorityClass high',
        'RuntimeClass gvisor',
      ],
      ...['node label pool=gpu', 'CustomResourceDefinition of ServiceMonitor.monitoring.coreos.com'],
    ]);
    expect(all).to.contain('--leave-out ServiceMonitor');
  });

  it('leaves out what --setup could bring', async () =>
    expect(listed(await refusal(needy, { setup: 'true' }))).to.have.members([
      'Secret vault',
      'PersistentVolumeClaim files',
      'ServiceAccount web',
    ]));

  it('includes a claim that was left out', async () =>
    expect(
      await refusal([claim('files'), workload('web', mounting('files'))], { leaveOut: ['PersistentVolumeClaim'] }),
    ).to.contain('the PersistentVolumeClaim files'));

  it('includes a definition, however broad a role is', async () =>
    expect(
      await refusal([
        workload('web'),
        needy[1],
        ...account('admin', [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]),
      ]),
    ).to.contain('ServiceMonitor'));

  it('is nothing for a workload that would have no pod', async () => {
    const idle = [
      workload('off', { main, spec: { replicas: 0 } }),
      workload('gpu', { kind: 'DaemonSet', pod: { nodeSelector: { gpu: 'true' } } }),
    ];
    expect(await refusal(idle)).to.equal('accepted');
  });

  it('is only noted where the application can make it', async () => {
    for (const maker of [
      account('hook', [{ apiGroups: [''], resources: ['secrets'], verbs: ['create'] }]),
      [definition('Certificate'), custom('Certificate', 'tls', { secretName: 'vault' })],
    ]) {
      const { application: made } = await prepared([workload('web', { main }), ...maker]);
      expect(made.notes.join()).to.contain('do not define the Secret vault');
    }
  });
});

describe('the checks of each owner of pods', () => {
  const all = ['stops-on-term', 'finishes-requests', 'namespace', 'rollout', 'drain', 'reboot', 'crash', 'keeps-data'];
  const rollout = { ...workload('web', { kind: 'Rollout' }), apiVersion: 'argoproj.io/v1alpha1' };
  const rows = [
    ['rollout-web', [rollout], all],
    ['cluster-db', [definition('Cluster'), custom('Cluster', 'db', { instances: 3 })], all],
    ['job-seed', [job('seed', ':')], ['stops-on-term', 'namespace', 'drain', 'reboot', 'crash']],
    [
      'pod-bare',
      [object('Pod', 'bare', { spec: template('bare').spec })],
      all.filter((name) => !/rollout|drain/.test(name)),
    ],
  ];
  for (const [id, objects, names] of rows)
    it(id, async () => {
      const hook = job('hook', ':', { 'helm.sh/hook': 'pre-install' });
      const { selection } = await prepared([...objects, hook, definition('Policy'), custom('Policy', 'rules')], {
        only: ['workload.*'],
      });
      expect(selection.flatMap(({ checks }) => checks.map((check) => check.id))).to.have.members(
        names.map((name) => `workload.${id}.${name}`),
      );
    });

  it("a Rollout runs as a Deployment, unless Argo's controller may be there", () => {
    const kindOf = (settings) => application([structuredClone(rollout)], settings).objects[0].kind;
    expect([{}, { context: 'staging' }, { setup: 'install argo' }].map(kindOf)).to.deep.equal([
      'Deployment',
      'Deployment',
      'Rollout',
    ]);
  });

  it('a port is taken for HTTP by the number that its container serves, and is then asked', () => {
    const front = service('front', 8081, { ports: [{ port: 8081, targetPort: 80 }] });
    expect(application([workload('front'), front]).workloads[0].ports[0]).to.include({
      protocol: 'http',
      path: '/',
      isUnknown: true,
    });
  });
});

describe('dataClients', () => {
  const withClients = (dataClients) =>
    refusal([workload('db', { kind: 'StatefulSet' })], { config: saved({ dataClients }) });
  const rows = [
    [[{ workload: 'statefulset/db', recipe: 'redis' }], 'accepted'],
    [[{ workload: 'StatefulSet/bd', recipe: 'redis' }], 'They have: StatefulSet/db'],
    [[{ workload: 'db', recipe: 'redis' }], 'must be KIND/NAME'],
    [[{ workload: 'StatefulSet/db', write: 'put $ID' }], 'needs a recipe, or both write and list'],
    [Array(2).fill({ workload: 'StatefulSet/db', recipe: 'etcd' }), 'twice'],
  ];
  for (const [clients, says] of rows) it(says, async () => expect(await withClients(clients)).to.contain(says));
});

describe('the lines of a manifest', () => {
  const text = `---
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: {}
  template:
    spec:
      "terminationGracePeriodSeconds": 3
      containers:
        - name: first
        # A comment.
        - name: second
          command:
            - sleep
`;
  const forms = {
    LF: text,
    CRLF: text.replaceAll('\n', '\r\n'),
    CR: text.replaceAll('\n', '\r'),
    'a byte order mark': `\uFEFF${text}`,
  };
  for (const [form, content] of Object.entries(forms))
    it(`are those of each field, or of its parent where it is not written, with ${form}`, () => {
      const file = saved(content);
      const { sources } = application(readManifests([file])).workloads[0];
      expect(sources.object).to.deep.equal({ file, line: 3, template: 'shop/templates/web.yaml' });
      const fields = ['terminationGracePeriodSeconds', 'command first', 'command second', 'lifecycle second'];
      expect(fields.map((field) => sources[field].line)).to.deep.equal([10, 12, 15, 14]);
    });

  it('hold the key that was asked for, in YAML and in a JSON list', () => {
    const key = fc.stringMatching(/^k[a-z]{1,6}$/);
    const { tree } = fc.letrec((tie) => ({
      tree: fc.dictionary(
        key,
        fc.oneof({ maxDepth: 3 }, fc.string(), tie('tree'), fc.array(tie('tree'), { maxLength: 2 })),
        { maxKeys: 3 },
      ),
    }));
    const pathsIn = (value) =>
      typeof value === 'object'
        ? Object.entries(value).flatMap(([step, inner]) => [[step], ...pathsIn(inner).map((path) => [step, ...path])])
        : [];
    const property = fc.property(tree, fc.boolean(), (spec, isJson) => {
      const written = custom('Thing', 'a', spec);
      const source = isJson
        ? JSON.stringify({ kind: 'List', items: [custom('Thing', 'b', {}), written] }, null, 2)
        : stringify(written);
      const { object: read } = parseManifests(source, 'f').at(-1);
      for (const path of pathsIn(spec).filter((each) => each.at(-1).startsWith('k')))
        expect(source.split('\n')[sourceOf(read, 'spec', ...path).line - 1]).to.match(new RegExp(`${path.at(-1)}"?:`));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("the zones of podlife's own cluster", () => {
  const zonesOf = (nodes) => withZones({ nodes }).nodes.map(({ labels }) => labels?.['topology.kubernetes.io/zone']);
  const workers = Array(3).fill({ role: 'worker' });
  it('differ for each worker', () => expect(new Set(zonesOf(workers)).size).to.equal(3));
  it("are the user's, if a kind configuration has any", () =>
    expect(zonesOf([{ role: 'worker', labels: { 'topology.kubernetes.io/zone': 'a' } }, workers[0]])).to.deep.equal([
      'a',
      undefined,
    ]));
});
