import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { stringify } from 'yaml';
import { parseManifests, readManifests } from '../../../helpers/config/manifests/read.js';
import { copyOf } from '../../../helpers/fixtures/application/copy.js';
import { withoutSecrets } from '../../../helpers/support/redact.js';
import { root, temporaryFolder } from '../../support/cli.js';
import { application, named, object, workload } from '../../support/manifests.js';

const shopFile = join(root, 'examples/shop/shop.yaml');
const shopText = readFileSync(shopFile, 'utf8');
const shop = () => readManifests([shopFile]);

const bomb = (seed) =>
  [`a0: &a0 ${seed}`, ...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)].join(
    '\n',
  );

function read(content, name = 'app.yaml') {
  const file = join(temporaryFolder(), name);
  writeFileSync(file, content);
  return readManifests([file]);
}

describe("reading a user's manifests", () => {
  const forms = {
    CRLF: () => shopText.replaceAll('\n', '\r\n'),
    CR: () => shopText.replaceAll('\n', '\r'),
    'a byte order mark': () => `\uFEFF${shopText}`,
    'UTF-16, as PowerShell redirects': () => Buffer.from(`\uFEFF${shopText}`, 'utf16le'),
    'empty documents': () => `---\n# Source: none\n---\n${shopText}\n---\n\n---\n`,
    'a List in JSON': () => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: shop() }, null, '\t'),
    'every object twice': () => `${shopText}---\n${shopText}`,
  };
  for (const [form, content] of Object.entries(forms))
    it(`gives the same objects with ${form}`, () => expect(read(content())).to.deep.equal(shop()));

  it('reads numbers and dates as kubectl does', () => {
    const [{ spec }] = read(
      'apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nspec: {mode: 0400, day: 2024-01-02, at: 12:30}',
    );
    expect(spec).to.deep.equal({ mode: 256, day: '2024-01-02', at: '12:30' });
  });

  it('is as lenient as kubectl with brackets and tags, and follows merges', () => {
    const spec =
      'spec:\n  args: [\n    "a", 1_000, -0x10, 1.5\n  ]\n  base: &base { up: yes, tagged: !own text }\n  more: { <<: *base, up: Off }';
    expect(read(`apiVersion: a/v1\nkind: A\nmetadata: {name: a}\n${spec}`)[0].spec).to.deep.equal({
      args: ['a', 1000, -16, 1.5],
      base: { up: true, tagged: 'text' },
      more: { up: false, tagged: 'text' },
    });
  });

  const refusals = {
    'a later document, by its first line': ['# a\n---\n---\n\n# b\nreplicas: 2\n', /app.yaml:6 is not a valid/],
    'broken YAML, by its line and without its text': [
      'a: 1\npassword: [hunter2\n',
      /app.yaml:\d+ is not valid YAML(?!.*hunter2)/,
    ],
    'a template': ['kind: Service\nmetadata:\n  name: {{ .Release.Name }}\n', /render it first/],
    'what is no object': ['replicas: 2\n', /app.yaml:1 is not a valid Kubernetes object/],
    'two objects of one name': [`${shopText}---\n${shopText.replace('Welcome', 'Bye')}`, /both define ConfigMap pages/],
    'too large a file': ['#'.repeat(17 * 2 ** 20), /limit of 16 MiB/],
    'too many values, before it parses them': [`a: [${'1,'.repeat(700_000)}`, /limit of 600000 lines and values/],
    'aliases of an empty list': [bomb('[]'), /app.yaml:1 has an alias that .* used too often/],
    'aliases of an empty mapping': [bomb('{}'), /used too often/],
    'aliases of a long text': [`a: &a ${'x'.repeat(2 ** 20)}\nb: [${'*a,'.repeat(20)}]`, /used too often/],
    'an alias of itself': ['a: &a [*a]', /alias/],
    'an unknown alias, without its name': ['a: *hunter2', /app.yaml:1 is not valid YAML(?!.*hunter2)/],
    'too many objects': [
      JSON.stringify(Array.from({ length: 501 }, (_, n) => object('ConfigMap', `c${n}`))),
      /limit of 500/,
    ],
  };
  for (const [what, [content, says]] of Object.entries(refusals))
    it(`refuses ${what}`, () => expect(() => read(content)).to.throw(says));

  it('reads 6 MB of definitions, as a large chart has', () => {
    const field = (n) =>
      `      field${n}:\n        description: ${'Says what it is for. '.repeat(5)}\n        type: string\n`;
    const fields = Array.from({ length: 4000 }, (_, n) => field(n)).join('');
    const definition = (n) =>
      `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: d${n}}\nspec:\n  schema:\n    properties:\n${fields}`;
    const text = [shopText, ...Array.from({ length: 10 }, (_, n) => definition(n))].join('---\n');
    expect(text.length).to.be.above(6e6);
    expect(application(read(text)).objects).to.have.length(shop().length + 10);
  });

  it('holds the limits for all files together', () => {
    const folder = temporaryFolder();
    for (const name of ['a', 'b', 'c'])
      writeFileSync(
        join(folder, `${name}.json`),
        JSON.stringify(object('ConfigMap', name, { data: { a: 'x'.repeat(6 * 2 ** 20) } })),
      );
    expect(() => readManifests([folder])).to.throw(/c.json:1 the manifests are over the limit of 16 MiB/);
  });

  it('reads a folder to any depth but not its hidden files, and says how to render a chart', () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, 'base'));
    writeFileSync(join(folder, 'base/shop.YML'), shopText);
    writeFileSync(join(folder, '.gitlab-ci.yml'), 'stages: []');
    expect(readManifests([folder])).to.deep.equal(shop());
    writeFileSync(join(folder, 'Chart.yaml'), '');
    expect(() => readManifests([folder])).to.throw(/helm template FOLDER/);
  });

  it('gives back any text that a ConfigMap holds', () => {
    const property = fc.property(fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.string()), (data) => {
      const map = object('ConfigMap', 'a', { data });
      expect(parseManifests(stringify(map, { version: '1.1' }), 'f')[0].object).to.deep.equal(
        JSON.parse(JSON.stringify(map)),
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it('answers a damaged file with objects or a refusal, and never a crash', () => {
    const property = fc.property(fc.nat(shopText.length), fc.nat(60), fc.string({ maxLength: 4 }), (at, cut, junk) => {
      try {
        const found = parseManifests(shopText.slice(0, at) + junk + shopText.slice(at + cut), 'f');
        copyOf(application(found.map((each) => each.object)), 'copy');
      } catch (error) {
        expect(error.name, error.stack).to.equal('Refusal');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('what is copied of them', () => {
  const outside = () => [
    object('ClusterRoleBinding', 'admin', {}, 'rbac.authorization.k8s.io/v1'),
    object('Ingress', 'front', {}, 'networking.k8s.io/v1'),
    object('Service', 'public', { spec: { type: 'LoadBalancer', ports: [{ port: 80, nodePort: 30080 }] } }),
    object('Database', 'orders', {}, 'example.com/v1'),
  ];

  it("on a user's cluster, each object that reaches outside is refused by name, unless it is left out", () => {
    const refused = () => application([...shop(), ...outside()], { context: 'staging' });
    expect(refused).to.throw(
      'add: --leave-out ClusterRoleBinding/admin --leave-out Ingress/front --leave-out Database/orders',
    );
    const leaveOut = ['ClusterRole*', 'ingress', 'Service/public', 'Database'];
    const copy = copyOf(application([...shop(), ...outside()], { context: 'staging', leaveOut }), 'copy');
    expect(copy).to.have.length(shop().length + 1);
    expect(JSON.stringify(named(copy, 'Service', 'public').spec)).to.equal('{"ports":[{"port":80}]}');
  });

  it("so is a pod that would share a node's folder with its original", () => {
    const objects = shop();
    named(objects, 'Deployment', 'front').spec.template.spec.volumes = [{ name: 'pages', hostPath: { path: '/srv' } }];
    expect(() => application(objects, { context: 'staging' })).to.throw('Deployment/front mounts a hostPath volume');
  });

  const autoscaler = (minReplicas) =>
    object('HorizontalPodAutoscaler', 'web', {
      spec: { minReplicas, scaleTargetRef: { kind: 'Deployment', name: 'web' } },
    });
  const many = (count, spec, kind) => Array.from({ length: count }, (_, n) => workload(`web-${n}`, { spec, kind }));
  const claims = ['a', 'b', 'c'].map((name) => ({ metadata: { name }, spec: {} }));
  const tooLarge = {
    replicas: [many(1, { replicas: 101 }), 'Deployment/web-0 would have 101 pods'],
    "an autoscaler's minimum": [[workload('web'), autoscaler(5000)], 'Deployment/web would have 5000 pods'],
    "a Job's completions": [many(1, { completions: 1000 }, 'Job'), 'Job/web-0 would have 1000 pods'],
    'a custom resource': [
      [{ ...workload('web', { kind: 'Rollout', spec: { replicas: 500 } }), apiVersion: 'argoproj.io/v1alpha1' }],
      'Rollout/web would have 500 pods',
    ],
    'the sum of replicas': [many(3, { replicas: 100 }), 'would make 300 pods, which is over the limit of 250'],
    'the sum of claims': [many(1, { replicas: 100, volumeClaimTemplates: claims }, 'StatefulSet'), '300 claims'],
  };
  for (const [what, [objects, says]] of Object.entries(tooLarge))
    it(`a limit holds for ${what}`, () => expect(() => application(objects)).to.throw(says));

  it('a glob or a port that matches nothing is a mistake', () => {
    expect(() => application(shop(), { leaveOut: ['Ingres'] })).to.throw('matches no object');
    expect(() => application(shop(), { ports: [{ service: 'front', port: 81 }] })).to.throw('They have: front:80');
  });

  it("the copy dials its own Services, and keeps the workloads' specs", () => {
    const data = {
      short: 'http://front.shop/',
      full: 'front.prod.svc.cluster.local:80',
      other: 'front.shop.example.com',
    };
    const objects = [...shop(), object('ConfigMap', 'urls', { data })];
    for (const { metadata } of objects) metadata.namespace = 'shop';
    const copy = copyOf(application(objects), 'copy');
    expect(named(copy, 'ConfigMap', 'urls').data).to.deep.equal({
      ...data,
      short: 'http://front.copy/',
      full: 'front.copy.svc.cluster.local:80',
    });
    expect(copy.map(({ metadata }) => metadata.namespace).filter(Boolean)).to.deep.equal([]);
    expect(named(copy, 'Deployment', 'front').spec).to.deep.equal(named(shop(), 'Deployment', 'front').spec);
  });

  it('ports come from Services and probes, and the settings win', () => {
    const db = object('Service', 'db', {
      spec: { selector: { app: 'ledger' }, ports: [{ port: 5432 }, { port: 53, protocol: 'UDP' }] },
    });
    const [front, ledger] = application([...shop(), db]).workloads;
    expect(front.ports[0]).to.include({ name: 'front:80', protocol: 'http', path: '/', isReadinessPath: true });
    expect(ledger.ports[0]).to.include({ name: 'db:5432', protocol: 'tcp' });
    expect(ledger.unusedPorts).to.deep.equal(['db:53, which is UDP.']);
    const [, overridden] = application([...shop(), db], {
      ports: [{ service: 'db', port: 5432, path: '/up' }],
    }).workloads;
    expect(overridden.ports[0]).to.include({ protocol: 'http', path: '/up' });
  });

  it("a Secret's values are kept out of all that podlife writes, plain or encoded", () => {
    application([...shop(), object('Secret', 'login', { stringData: { word: 'tr0ub4dor-and-3' } })]);
    expect(withoutSecrets(`with tr0ub4dor-and-3, or ${btoa('tr0ub4dor-and-3')}`)).to.equal(
      'with [redacted], or [redacted]',
    );
  });
});
