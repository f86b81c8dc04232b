import { expect } from 'chai';
import { describe, it } from 'mocha';
import { describeCopy } from '../../../helpers/commands/plan.js';
import { renameKeys } from '../../../helpers/config/manifests/labels.js';
import { loadSettings } from '../../../helpers/config/settings.js';
import { copyOf } from '../../../helpers/fixtures/application/copy.js';
import { whyOriginalIsHit } from '../../../helpers/fixtures/application/original.js';
import { selects } from '../../../helpers/support/selector.js';
import { application, named, object, service, template, workload } from '../../support/manifests.js';

const theirs = { context: 'staging' };
const copied = (objects, settings = theirs) => copyOf(application(objects, settings), 'copy');
const podOf = (more, settings) => copied([workload('web', more)], settings)[0].spec.template;

describe("a copy on a user's cluster", () => {
  const lostFields = {
    nodeName: 'n1',
    priorityClassName: 'critical',
    priority: 1000,
    preemptionPolicy: 'PreemptLowerPriority',
    schedulerName: 'gang',
    readinessGates: [{ conditionType: 'balancer' }],
    resourceClaims: [{ name: 'gpu' }],
    fieldOfALaterRelease: true,
  };
  for (const [field, value] of Object.entries(lostFields))
    it(`loses ${field}, and says so`, () => {
      const { objects, notes } = application([workload('web', { pod: { [field]: value } })], theirs);
      expect(objects[0].spec.template.spec).to.deep.equal(template('web').spec);
      expect(notes).to.deep.equal([`Deployment/web is copied without ${field}.`]);
    });

  it("keeps what a pod's life depends on, and says nothing of a default", () => {
    const main = { lifecycle: { preStop: { sleep: { seconds: 5 } } }, resources: { limits: { memory: '1Gi' } } };
    const pod = { terminationGracePeriodSeconds: 7, volumes: [{ name: 'tmp', emptyDir: {} }] };
    const defaults = { hostNetwork: false, schedulerName: 'default-scheduler' };
    const { objects, notes } = application([workload('web', { main, pod: { ...pod, ...defaults } })], theirs);
    expect([objects[0].spec.template.spec, notes]).to.deep.equal([template('web', { main, pod }).spec, []]);
  });

  it("keeps other namespaces' pods off no node", () => {
    const term = { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'zone' };
    const affinity = (each) => ({ podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [each] } });
    const pod = { affinity: affinity({ ...term, namespaceSelector: {}, namespaces: ['shop'] }) };
    expect(podOf({ pod }).spec.affinity).to.deep.equal(affinity(term));
  });

  it("fills no claim with someone's data", () => {
    const claim = object('PersistentVolumeClaim', 'data', {
      spec: { dataSourceRef: { namespace: 'prod', name: 'db' } },
    });
    expect(copied([claim])[0].spec).to.deep.equal({});
  });

  const ephemeral = { volumes: [{ name: 'a', ephemeral: { volumeClaimTemplate: { spec: { volumeName: 'disk' } } } }] };
  const role = (resource, verb) => object('Role', 'own', { rules: [{ resources: [resource], verbs: [verb] }] });
  const refused = {
    'claims a volume that already exists': workload('web', { pod: ephemeral }),
    'the capability NET_ADMIN': workload('web', {
      main: { securityContext: { capabilities: { add: ['NET_ADMIN'] } } },
    }),
    'lets the copy create pods': role('pods', 'create'),
    'lets the copy delete networkpolicies': role('networkpolicies', 'delete'),
    'lets the copy change *': role('*', '*'),
    'grants the ClusterRole edit': object('RoleBinding', 'own', { roleRef: { kind: 'ClusterRole', name: 'edit' } }),
  };
  for (const [says, each] of Object.entries(refused))
    it(`is refused with "${says}"`, () => expect(() => copied([each])).to.throw(says));

  it('may elect a leader, and gives its rights to nobody else', () => {
    const subjects = [
      { kind: 'ServiceAccount', name: 'web', namespace: 'shop' },
      { kind: 'ServiceAccount', name: 'prometheus', namespace: 'monitoring' },
      { kind: 'Group', name: 'developers' },
    ];
    const binding = object('RoleBinding', 'own', { roleRef: { kind: 'Role', name: 'own' }, subjects });
    const copy = copied([role('leases', '*'), binding, object('ServiceAccount', 'web')]);
    expect(named(copy, 'RoleBinding', 'own').subjects).to.deep.equal([{ ...subjects[0], namespace: 'copy' }]);
  });

  for (const spec of [{ type: 'LoadBalancer' }, { type: 'NodePort' }, { externalIPs: ['192.0.2.1'] }])
    it(`makes a Service with ${JSON.stringify(spec)} internal, with a note`, () => {
      const made = application([service('web', 80, spec)], theirs);
      expect(made.notes).to.deep.equal(['Service/web gets an address only inside the cluster.']);
      expect(JSON.stringify(copyOf(made, 'copy')[0].spec)).to.equal('{"selector":{"app":"web"},"ports":[{"port":80}]}');
    });

  it('carries only the labels and annotations that it uses itself, under keys that no controller knows', () => {
    const outside = {
      labels: { grafana_dashboard: '1' },
      annotations: { 'external-dns.alpha.kubernetes.io/hostname': 'a' },
    };
    const env = [{ name: 'ZONE', valueFrom: { fieldRef: { fieldPath: "metadata.annotations['mesh.io/zone']" } } }];
    const made = application(
      [
        object('Namespace', 'shop', {
          metadata: { labels: { team: 'pay', 'pod-security.kubernetes.io/enforce': 'restricted' } },
        }),
        { ...service('web', 80, { selector: { 'mesh.io/inject': 'true' } }), metadata: { name: 'web', ...outside } },
        workload('web', {
          metadata: outside,
          labels: { 'db-client': 'true', 'mesh.io/inject': 'true' },
          annotations: { 'vault.io/inject': 'true', 'mesh.io/zone': 'a' },
          main: { env },
        }),
      ],
      theirs,
    );
    const [front, web] = made.objects;
    expect(made.namespaceLabels).to.deep.equal({ 'pod-security.kubernetes.io/enforce': 'restricted' });
    for (const { metadata } of made.objects) expect([metadata.labels, metadata.annotations]).to.deep.equal([{}, {}]);
    expect(web.spec.template.metadata).to.deep.equal({
      labels: { app: 'web', 'copy.podlife.invalid/mesh.io.inject': 'true' },
      annotations: { 'copy.podlife.invalid/mesh.io.zone': 'a' },
    });
    expect(JSON.stringify(web.spec)).to.contain("metadata.annotations['copy.podlife.invalid/mesh.io.zone']");

    renameKeys(made.objects, ['app']);
    const { labels } = web.spec.template.metadata;
    expect(labels).not.to.have.property('app');
    expect([selects(web.spec.selector, labels), selects({ matchLabels: front.spec.selector }, labels)]).to.deep.equal([
      true,
      true,
    ]);
  });
});

describe('a copy on any cluster', () => {
  const policy = object('NetworkPolicy', 'open', { spec: { podSelector: {}, egress: [{}] } });
  const nightly = object('CronJob', 'nightly', { spec: { jobTemplate: { spec: { template: template('nightly') } } } });

  for (const [whose, settings] of Object.entries({ "a user's": theirs, "podlife's": {} })) {
    it(`has no CronJob, no nodeName and none of the user's network policies, on ${whose}`, () => {
      const copy = copied([policy, nightly, workload('web', { pod: { nodeName: 'n1' } })], settings);
      expect(copy.map(({ kind }) => kind)).to.deep.equal(['Deployment']);
      expect(copy[0].spec.template.spec).not.to.have.property('nodeName');
    });

    it(`is not told its node's address, on ${whose}`, () => {
      const env = [{ name: 'AGENT', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } }];
      expect(podOf({ main: { env } }, settings).spec.containers[0].env).to.deep.equal([
        { name: 'AGENT', value: '127.0.0.1' },
      ]);
    });

    it(`has the kubelet dial no other host, on ${whose}`, () => {
      const lifecycle = { preStop: { httpGet: { host: 'registry.prod', port: 80 } } };
      expect(podOf({ main: { lifecycle } }, settings).spec.containers[0].lifecycle).to.deep.equal({
        preStop: { httpGet: { port: 80 } },
      });
    });
  }

  it("keeps the user's policies where nothing else confines it", () => {
    expect(copied([policy], { allowEgress: ['all'] })).to.have.length(1);
  });

  it("has neither the node's network nor its kernel on podlife's own, unless it is let out", () => {
    const securityContext = { privileged: true, capabilities: { add: ['SYS_TIME', 'CHOWN'] } };
    const asked = { pod: { hostNetwork: true }, main: { securityContext, ports: [{ containerPort: 9100 }] } };
    const { hostNetwork, containers } = podOf(asked, {}).spec;
    expect([hostNetwork, containers[0].securityContext, containers[0].ports]).to.deep.equal([
      undefined,
      { capabilities: { add: ['CHOWN'] } },
      [{ containerPort: 9100, hostPort: 9100 }],
    ]);
    const rollout = { ...workload('web', { ...asked, kind: 'Rollout' }), apiVersion: 'argoproj.io/v1alpha1' };
    expect(copied([rollout], {})[0].spec.template).to.deep.equal(podOf(asked, {}));
    expect(podOf(asked, { allowEgress: ['all'] }).spec).to.deep.equal(template('web', asked).spec);
  });

  it("has no node of podlife's own mount a network volume", () => {
    const nfs = { server: 'filer', path: '/' };
    for (const each of [
      workload('web', { pod: { volumes: [{ name: 'a', nfs }] } }),
      object('PersistentVolume', 'a', { spec: { nfs } }),
    ])
      expect(() => copied([each], {})).to.throw(/mount a nfs volume[^]*--allow-egress all/);
  });
});

describe('the outside addresses of a copy', () => {
  const addressesIn = (name, value) =>
    application([
      service('cache', 6379),
      workload('web', { metadata: { namespace: 'shop' }, main: { env: [{ name, value }] } }),
    ]).outsideAddresses.map((line) => line.replace(', in Deployment/web', ''));
  const rows = [
    ['BROKER', 'amqp://broker.queues.svc:5672', 'broker.queues.svc:5672'],
    ['DATABASE', 'postgres://shop:pass.word@db.example.com/shop', 'db.example.com'],
    ['DB_HOST', 'db.example.com', 'db.example.com'],
    ['PEERS', 'cache.prod:6379,192.0.2.7:6379', 'cache.prod:6379', '192.0.2.7:6379'],
    ['OWN', 'redis://cache:6379 cache.shop:6379 http://cache.shop.svc.cluster.local/'],
    ['LISTEN', '0.0.0.0:80 127.0.0.1 https://kubernetes.default.svc'],
    ['FILES', 'app.yaml v1.2.3 /etc/my.cnf'],
  ];
  for (const [name, value, ...addresses] of rows)
    it(`in ${value}`, () => expect(addressesIn(name, value)).to.deep.equal(addresses));

  it('are listed by --dry-run with the way to open them, bar what a Secret holds', () => {
    const made = application([
      service('orders', 5432, { type: 'ExternalName', externalName: 'db.data.svc.cluster.local' }),
      object('Secret', 'login', { data: { url: btoa('https://hidden.example.com/') } }),
    ]);
    expect(describeCopy(made, { allowEgress: [] }).join('\n'))
      .to.contain('  db.data.svc.cluster.local, in Service/orders\n  an address, in Secret/login')
      .and.contain('--allow-egress');
  });

  it('are opened by namespace or by range, and not by host name', () => {
    const allowEgress = ['queues', '10.2.0.0/16', '2001:db8::1', 'all'];
    expect(loadSettings({ allowEgress }).allowEgress).to.deep.equal(allowEgress);
    for (const target of ['db.example.com', '10.2.0.0/33'])
      expect(() => loadSettings({ allowEgress: [target] })).to.throw(
        '--allow-egress: must be a namespace, an address range',
      );
  });
});

describe('a running original', () => {
  const product = { 'app.kubernetes.io/name': 'redis' };
  const { workloads } = application([
    workload('test-redis', { kind: 'StatefulSet', labels: product, main: { image: 'redis:8' } }),
  ]);
  const isHit = async (name, labels, image) => {
    const metadata = { namespace: 'shop', labels, ownerReferences: [{ kind: 'StatefulSet', name, controller: true }] };
    const pod = object('Pod', `${name}-0`, { metadata, spec: { restartPolicy: 'Always', containers: [{ image }] } });
    const target = { kube: { list: async () => [pod] } };
    return (await whyOriginalIsHit({ target, settings: theirs }, workloads, 'n1')) !== undefined;
  };

  it('is known by its name, its product or its image', async () => {
    expect([
      await isHit('test-redis', {}, 'other'),
      await isHit('prod-redis', product, 'other'),
      await isHit('prod-redis', {}, 'mirror.example.com:5000/library/redis:7@sha256:0'),
      await isHit('prod-db', { 'app.kubernetes.io/name': 'postgres' }, 'postgres:17'),
    ]).to.deep.equal([true, true, true, false]);
  });
});
