import { describe } from 'mocha';
import { answers, journal, object } from './fake-cluster.js';
import { deletion, node, stoppedPod } from './pods.js';

const labels = { 'kubernetes.io/metadata.name': 'shop' };
const namespace = (failure?: string) =>
  object('Namespace', 'shop', {
    metadata: { ...deletion(60, 0), labels },
    status: {
      conditions: failure
        ? [
            {
              type: 'NamespaceDeletionContentFailure',
              status: 'True',
              message: `Failed to delete all resource types, 1 remaining: ${failure}`,
            },
          ]
        : [],
    },
  });
const held = (kind = 'ConfigMap') => object(kind, 'held', { metadata: { ...deletion(60, 0), finalizers: ['a/b'] } });
const plain = object('ConfigMap', 'plain');
const rule = (operations: string[], resources = ['configmaps']) => ({
  apiGroups: [''],
  apiVersions: ['v1'],
  operations,
  resources,
});
const service = { namespace: 'shop', name: 'guard' };
const webhook = (operations: string[], more = {}, kind = 'ValidatingWebhookConfiguration') =>
  object(kind, 'engine', {
    webhooks: [
      { name: 'guard.test', clientConfig: { service }, failurePolicy: 'Fail', rules: [rule(operations)], ...more },
    ],
  });
const server = (ready: boolean) => [
  object('Service', 'guard'),
  object('EndpointSlice', 'guard-1', { endpoints: [{ conditions: { ready } }] }),
];
const policy = (expression: string, validationActions = ['Deny']) => [
  object('ValidatingAdmissionPolicy', 'keep', {
    spec: { matchConstraints: { resourceRules: [rule(['*'])] }, validations: [{ expression }] },
  }),
  object('ValidatingAdmissionPolicyBinding', 'everywhere', { spec: { policyName: 'keep', validationActions } }),
];
const definition = (conversion: object) =>
  object('CustomResourceDefinition', 'queues.mail.test', {
    spec: { versions: [{ name: 'v1' }, { name: 'v2' }], conversion },
  });
const converting = definition({ strategy: 'Webhook', webhook: { clientConfig: { service } } });

const unreachable =
  'Internal error occurred: failed calling webhook "guard.test": failed to call webhook: certificate has expired';
const denied = 'admission webhook "guard.test" denied the request: not today, thanks';
const forbidden = `configmaps "Unknown" is forbidden: ValidatingAdmissionPolicy 'keep' with binding 'everywhere' denied request: it stays`;
const unconverted = 'conversion webhook for mail.test/v1, Kind=Queue failed: Post "https://guard.shop.svc:443/": EOF';
const removal = 'patch configmap/held';

describe('why, of what the API refuses', () => {
  answers({
    "names the dead webhook that would refuse a finalizer's removal, and does not advise that": () => ({
      objects: [namespace(), held(), webhook(['UPDATE'])],
      causes: ['webhook', 'finalizer'],
      says: ['Service shop/guard does not exist', /^Next: .* delete validatingwebhookconfiguration\S*\/engine$/m],
      never: [removal],
    }),
    'only opens a mutating webhook whose server is merely down': () => ({
      objects: [held(), webhook(['*'], {}, 'MutatingWebhookConfiguration'), ...server(false)],
      causes: ['webhook', 'finalizer'],
      says: ['no ready endpoint', '"value":"Ignore"'],
      never: [removal],
    }),
    'names a dead webhook on DELETE before any condition quotes it': () => ({
      objects: [namespace(), plain, webhook(['DELETE'])],
      causes: ['webhook'],
      says: ['refuses the deletion of ConfigMap shop/plain'],
    }),
    'names a webhook that looks alive, by the failure that is quoted': () => ({
      objects: [namespace(unreachable), plain, webhook(['DELETE']), ...server(true)],
      causes: ['webhook'],
      says: ['certificate has expired'],
      never: ['Nothing that could be seen'],
    }),
    'does not advise what a webhook that has denied would also be asked': () => ({
      objects: [namespace(denied), held(), webhook(['DELETE', 'UPDATE']), ...server(true)],
      causes: ['webhook', 'webhook', 'finalizer'],
      says: ['not today, thanks', 'exempt the namespace shop'],
      never: [removal],
    }),
    'warns of a live webhook whose answer is unknown': () => ({
      objects: [held(), webhook(['UPDATE']), ...server(true)],
      causes: ['finalizer'],
      says: ['may be refused by the webhook guard.test', /^Also: If that is refused/m],
    }),
    'names a quoted webhook without the right to read it, and advises nothing that it might refuse': () => ({
      objects: [namespace(denied), held()],
      faults: { webhookconfigurations: 403 },
      causes: ['webhook', 'webhook', 'finalizer'],
      says: ['guard.test refused', 'lacks the right'],
      never: [removal],
    }),
    'does not blame a quoted webhook that has been removed': () => ({
      objects: [namespace(denied), plain],
      causes: ['retry'],
      says: ['no longer in the way'],
    }),
    'names each refuser in one condition': () => ({
      objects: [
        namespace([denied, forbidden, unconverted].join(', ')),
        webhook(['DELETE']),
        ...policy('false || false'),
        converting,
        ...server(true),
      ],
      causes: ['webhook', 'admission-policy', 'conversion-webhook'],
      says: [/answered: not today, thanks$/m, /answered: it stays$/m, /EOF$/m, '"strategy":"None"'],
    }),
    'names a policy that allows nothing': () => ({
      objects: [held(), ...policy('false')],
      causes: ['admission-policy', 'finalizer'],
      says: ['patch validatingadmissionpolicybinding'],
      never: [removal],
    }),
    "names a dead conversion webhook that would refuse a finalizer's removal": () => ({
      objects: [held('Queue'), converting],
      causes: ['conversion-webhook', 'finalizer'],
      says: ['queues.mail.test'],
      never: ['patch queue'],
    }),
    'does not blame a conversion that has been turned off': () => ({
      objects: [namespace(unconverted), definition({ strategy: 'None' })],
      causes: ['retry'],
      says: ['no longer in the way'],
    }),
    'takes any other quoted failure for a cause, also beside a finalizer': () => ({
      objects: [namespace('etcdserver: mvcc: database space exceeded'), held()],
      causes: ['deletion-failed', 'finalizer'],
      says: ['database space exceeded'],
    }),
    'does not take objects that remain for a failure': () => ({
      objects: [
        namespace('unexpected items still remain in namespace: shop for gvr: /v1, Resource=configmaps'),
        held(),
      ],
      causes: ['finalizer'],
      says: [removal],
    }),
    "names a webhook on the namespace's own last step": () => ({
      objects: [namespace(), webhook([], { rules: [rule(['UPDATE'], ['namespaces/*'])] })],
      causes: ['webhook'],
      says: ['Namespace shop (finalize)'],
    }),
    "names the webhook that denies the kubelet's last delete": () => ({
      objects: [stoppedPod(), node, webhook([], { rules: [rule(['DELETE'], ['pods'])] }), ...server(true)],
      scripts: journal([
        2,
        `I0101 1 status_manager.go:1] "Failed to delete status for pod" pod="shop/web" err=${JSON.stringify(denied)}`,
      ]),
      causes: ['webhook'],
      says: [/refuses the kubelet's report .* not today, thanks$/m],
    }),
  });

  const harmless: Record<string, object[]> = {
    'fails open': [webhook(['UPDATE'], { failurePolicy: 'Ignore' })],
    'is on another operation': [webhook(['CREATE'])],
    'is on a subresource': [webhook([], { rules: [rule(['*'], ['configmaps/status'])] })],
    'is on cluster-wide kinds': [webhook([], { rules: [{ ...rule(['*'], ['*']), scope: 'Cluster' }] })],
    'exempts the namespace': [
      webhook(['*'], {
        namespaceSelector: {
          matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['shop'] }],
        },
      }),
    ],
    'selects other objects': [webhook(['*'], { objectSelector: { matchLabels: { guarded: 'yes' } } })],
    'only warns': policy('false', ['Warn']),
  };
  for (const [title, gates] of Object.entries(harmless)) {
    answers({
      [`advises the step past one that ${title}`]: () => ({
        objects: [namespace(), held(), ...gates],
        causes: ['finalizer'],
        says: [removal],
        never: ['refuse'],
      }),
    });
  }
});
