// Small manifests of a user's.
import { applicationOf } from '../../helpers/config/manifests/application.js';

const groups = {
  apps: ['Deployment', 'StatefulSet', 'DaemonSet'],
  batch: ['Job', 'CronJob'],
  autoscaling: ['HorizontalPodAutoscaler'],
  'networking.k8s.io': ['NetworkPolicy', 'Ingress'],
  'rbac.authorization.k8s.io': ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
  policy: ['PodDisruptionBudget'],
  'apiextensions.k8s.io': ['CustomResourceDefinition'],
  'admissionregistration.k8s.io': ['ValidatingWebhookConfiguration'],
  'storage.k8s.io': ['StorageClass'],
};

export function object(kind, name, { metadata = {}, ...more } = {}, apiVersion = undefined) {
  const group = Object.keys(groups).find((each) => groups[each].includes(kind));
  return { apiVersion: apiVersion ?? (group ? `${group}/v1` : 'v1'), kind, metadata: { name, ...metadata }, ...more };
}

/** A command that runs a script, and then waits for TERM. */
export const idle = (script = ':') => ['sh', '-c', `trap "exit 0" TERM; ${script}; sleep infinity & wait`];

export function template(name, { pod = {}, main = {}, labels = {}, annotations = undefined } = {}) {
  const containers = [{ name: 'main', image: 'podlife-witness', command: idle(), ...main }];
  return { metadata: { labels: { app: name, ...labels }, annotations }, spec: { containers, ...pod } };
}

export function workload(name, { kind = 'Deployment', spec = {}, metadata = {}, ...rest } = {}) {
  const selector = { matchLabels: { app: name } };
  return object(kind, name, { metadata, spec: { selector, template: template(name, rest), ...spec } });
}

export function job(name, script, annotations = {}) {
  const pods = template(name, { pod: { restartPolicy: 'Never' }, main: { command: ['sh', '-c', script] } });
  return object('Job', name, { metadata: { annotations }, spec: { backoffLimit: 0, template: pods } });
}

export const service = (name, port, spec = {}) =>
  object('Service', name, { spec: { selector: { app: name }, ports: [{ port }], ...spec } });

export const application = (objects, more = {}) =>
  applicationOf(objects, { leaveOut: [], allowEgress: [], ports: [], dataClients: [], ...more });

export const named = (objects, kind, name) => objects.find((each) => each.kind === kind && each.metadata.name === name);

export const budget = (name, spec) =>
  object('PodDisruptionBudget', name, { spec: { selector: { matchLabels: { app: name } }, ...spec } });

export const claim = (name, mode = 'ReadWriteOnce', { metadata = {}, status = undefined, ...spec } = {}) =>
  object('PersistentVolumeClaim', name, {
    metadata,
    status,
    spec: { accessModes: [mode], resources: { requests: { storage: '1Mi' } }, ...spec },
  });

/** What `workload` and `template` take, for pods that have this claim at /data. */
export const mounting = (claimName, main = {}, pod = {}) => ({
  pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }], ...pod },
  main: { volumeMounts: [{ name: 'data', mountPath: '/data' }], ...main },
});

/** Of a kind in the group example.com. */
export function definition(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return object('CustomResourceDefinition', `${plural}.example.com`, {
    spec: { group: 'example.com', scope: 'Namespaced', names: { kind, plural }, versions },
  });
}

/** A service account of this name, with these rules in its namespace. */
export function account(name, rules, namespace = undefined) {
  const [roleRef, subjects] = [
    { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
    [{ kind: 'ServiceAccount', name }],
  ];
  const metadata = { namespace };
  return [
    object('ServiceAccount', name),
    object('Role', name, { metadata, rules }),
    object('RoleBinding', name, { metadata, roleRef, subjects }),
  ];
}
