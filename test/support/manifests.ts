// Small manifests of a user's.
import { applicationOf } from '../../helpers/config/manifests/application.js';

const groups = {
  apps: ['Deployment', 'StatefulSet', 'DaemonSet'],
  batch: ['Job', 'CronJob'],
  autoscaling: ['HorizontalPodAutoscaler'],
  'networking.k8s.io': ['NetworkPolicy', 'Ingress'],
  'rbac.authorization.k8s.io': ['Role', 'RoleBinding', 'ClusterRoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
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
  applicationOf(objects, { leaveOut: [], allowEgress: [], ports: [], ...more });

export const named = (objects, kind, name) => objects.find((each) => each.kind === kind && each.metadata.name === name);
