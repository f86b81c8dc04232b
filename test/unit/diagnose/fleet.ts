// Nodes, replicas and webhooks for the questions about a whole cluster or a drain.
import { object } from './fake-cluster.js';
import { pod, ready } from './pods.js';

export const shop = object('Namespace', 'shop');

export function worker(name: string, { labels = {}, metadata = {}, spec = {}, status = {}, allocatable = {} } = {}) {
  return object('Node', name, {
    metadata: { labels: { host: name, ...labels }, ...metadata },
    spec,
    status: { ...ready, allocatable: { cpu: '2', memory: '4Gi', pods: '110', ...allocatable }, ...status },
  });
}

export const silent = { conditions: [{ type: 'Ready', status: 'Unknown' }] };
export const unready = { conditions: [{ type: 'Ready', status: 'False' }] };

export const ownedBy = (kind: string, name: string) => ({
  ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid: name, controller: true }],
});

/** A pod of the Deployment that its name begins with: web-1 is of web, and has the label app=web. */
export function replica(name: string, nodeName?: string, { metadata = {}, spec = {}, status = {}, main = {} } = {}) {
  const [app] = name.split('-');
  return pod({
    name,
    metadata: { labels: { app, 'pod-template-hash': 'h' }, ...ownedBy('ReplicaSet', `${app}-h`), ...metadata },
    spec: { nodeName, ...spec },
    status,
    main,
  });
}

export const app = (name: string) => ({ matchLabels: { app: name } });

/** Its Service, shop/guard, does not exist unless a test adds it. */
export function webhook(operation: string, resource: string, more = {}, name = 'guard') {
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: [operation], resources: [resource] }];
  const clientConfig = { service: { namespace: 'shop', name: 'guard' } };
  return object('ValidatingWebhookConfiguration', name, {
    webhooks: [{ name: `${name}.test`, clientConfig, rules, ...more }],
  });
}

export const liveGuard = [
  object('Service', 'guard'),
  object('EndpointSlice', 'guard', { endpoints: [{ conditions: { ready: true } }] }),
];
