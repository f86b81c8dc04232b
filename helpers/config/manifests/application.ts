/** Decides what of a user's manifests is copied, and refuses what must not be, before any cluster is touched. */
import picomatch from 'picomatch';
import { type WorkloadOutline, workloadKinds } from '../../history/application.js';
import { Refusal } from '../../history/exit.js';
import { isSecretName, keepSecret } from '../../history/redact.js';
import { selects } from '../../history/selector.js';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { isMapping } from '../json-schema.js';
import type { Settings } from '../schema.js';
import { portsOf } from './ports.js';
import { reachOf } from './reach.js';
import { type Controller, builtInKind, ofKind, podTemplateOf } from './shapes.js';

export interface Application {
  /** As they were written, bar the Namespace. */
  objects: KubeObject[];
  /** The names that its Namespace has in the manifests. */
  namespaces: string[];
  namespaceLabels: Record<string, string>;
  workloads: WorkloadOutline[];
  /** What is left out of the copy or changed in it, a sentence each. */
  changes: string[];
  /** It asks nothing of its nodes or the cluster, so a copy can run on any one node, beside other copies. */
  fitsOneNode: boolean;
}

type Autoscaler = KubeObject & { spec?: { minReplicas?: number; scaleTargetRef?: { kind: string; name: string } } };

const titleOf = ({ kind, metadata }: KubeObject): string => `${kind}/${metadata.name}`;

export function applicationOf(
  all: KubeObject[],
  settings: Pick<Settings, 'context' | 'leaveOut' | 'ports'>,
): Application {
  keepSecret(all.flatMap(secretsOf));
  const isLeftOut = leftOutBy(settings.leaveOut, all);
  const changes: string[] = [];
  const objects = all.flatMap((object) => {
    if (builtInKind(object) === 'Namespace' || titleOf(object) === 'ConfigMap/kube-root-ca.crt') return [];
    // Its pods may need it, and its checks do.
    const staysInside = builtInKind(object) === 'Service' && reachOf(object) !== undefined;
    const why = whyNotCopied(object) ?? (isLeftOut(object) && !staysInside ? 'as asked' : undefined);
    if (why) changes.push(`${titleOf(object)} is left out, ${why}.`);
    else if (staysInside) changes.push(`${titleOf(object)} gets an address only inside the cluster.`);
    return why ? [] : withReplicasFixed(object, all);
  });
  const reaching = objects.filter((object) => reachOf(object) !== undefined && !isLeftOut(object));
  if (settings.context !== undefined && reaching.length > 0) throw refusalOf(reaching);

  const services = ofKind(objects, 'Service');
  refuseUnknownPorts(settings.ports, services);
  const controllers = workloadKinds.flatMap((kind): Controller[] => ofKind(objects, kind));
  const namespaces = ofKind(all, 'Namespace');
  const names = [...namespaces.map(({ metadata }) => metadata.name), ...all.map(({ metadata }) => metadata.namespace)];
  return {
    objects,
    namespaces: [...new Set(names.flatMap((name) => name || []))],
    namespaceLabels: Object.assign({}, ...namespaces.map(({ metadata }) => metadata.labels)) as Record<string, string>,
    workloads: controllers.map((controller) => ({
      ...outlineOf(controller, objects),
      ...portsOf(podTemplateOf(controller) ?? {}, services, settings.ports),
    })),
    changes,
    fitsOneNode: reaching.every((object) => builtInKind(object) === 'Service') && !objects.some(choosesNodes),
  };
}

export function isApplication(value: unknown): value is Application {
  return isMapping(value) && 'fitsOneNode' in value;
}

export function idOf({ kind, metadata }: KubeObject): string {
  return `${kind}-${metadata.name}`.toLowerCase().replace(/[^a-z0-9.-]/g, '-');
}

function secretsOf(object: KubeObject): string[] {
  const { data = {}, stringData = {} } = ofKind([object], 'Secret')[0] ?? {};
  const spec = podTemplateOf(object)?.spec;
  const variables = [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].flatMap(({ env = [] }) => env);
  return [
    ...Object.values(data).flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
    ...Object.values(stringData).flatMap((value) => [value, Buffer.from(value).toString('base64')]),
    ...variables.flatMap(({ name, value = '' }) => (isSecretName(name) ? value : [])),
  ];
}

/** A glob that matches nothing is a typing mistake. */
function leftOutBy(globs: string[], objects: KubeObject[]): (object: KubeObject) => boolean {
  const matches = (glob: string, object: KubeObject): boolean =>
    picomatch.isMatch(titleOf(object), glob.includes('/') ? glob : `${glob}/*`, { nocase: true });
  const idle = globs.find((glob) => !objects.some((object) => matches(glob, object)));
  if (idle !== undefined)
    throw new Refusal(`--leave-out "${idle}" matches no object of the manifests. Give KIND or KIND/NAME.`);
  return (object) => globs.some((glob) => matches(glob, object));
}

function whyNotCopied({ kind, metadata }: KubeObject): string | undefined {
  if (kind === 'HorizontalPodAutoscaler') return 'so that the number of pods stays at its minimum';
  if (metadata.ownerReferences?.length) return 'since its owner makes it';
  const hook = metadata.annotations?.['helm.sh/hook'];
  return hook === undefined || hook.includes('install') ? undefined : 'since Helm does not run that hook in an install';
}

function withReplicasFixed(object: KubeObject, all: KubeObject[]): KubeObject {
  const { spec } = object as Kinds['Deployment'];
  const scaler = (all as Autoscaler[]).find(
    (each) =>
      each.kind === 'HorizontalPodAutoscaler' &&
      `${each.spec?.scaleTargetRef?.kind ?? ''}/${each.spec?.scaleTargetRef?.name ?? ''}` === titleOf(object),
  );
  return scaler ? ({ ...object, spec: { ...spec, replicas: scaler.spec?.minReplicas ?? 1 } } as KubeObject) : object;
}

function refusalOf(reaching: KubeObject[]): Refusal {
  return new Refusal(
    [
      'On your own cluster a copy must stay inside its namespace, and these would not:',
      ...reaching.map((object) => `  ${titleOf(object)} ${reachOf(object) ?? ''}`),
      `To go on without them, add: ${reaching.map((object) => `--leave-out ${titleOf(object)}`).join(' ')}`,
    ].join('\n'),
  );
}

function refuseUnknownPorts(overrides: Settings['ports'], services: Kinds['Service'][]): void {
  const known = services.flatMap(({ metadata, spec }) =>
    (spec?.ports ?? []).map(({ port }) => `${metadata.name}:${port}`),
  );
  for (const { service, port } of overrides) {
    if (known.some((name) => (port === undefined ? name.startsWith(`${service}:`) : name === `${service}:${port}`)))
      continue;
    throw new Refusal(
      `ports names ${service}${port === undefined ? '' : `:${port}`}, which no Service of the manifests has. They have: ${known.join(', ') || 'none'}.`,
    );
  }
}

function outlineOf(controller: Controller, objects: KubeObject[]): Omit<WorkloadOutline, 'ports' | 'unusedPorts'> {
  const { replicas = 1, strategy, paused, template } = (controller as Kinds['Deployment']).spec ?? {};
  const { updateStrategy } = (controller as Kinds['StatefulSet']).spec ?? {};
  const budgets = ofKind(objects, 'PodDisruptionBudget').filter(
    (budget) => budget.spec?.selector && selects(budget.spec.selector, template?.metadata?.labels),
  );
  const firstThatHolds = (reasons: Record<string, unknown>): string | undefined =>
    Object.keys(reasons).find((reason) => reasons[reason]);
  return {
    id: idOf(controller),
    kind: controller.kind as WorkloadOutline['kind'],
    name: controller.metadata.name,
    replicas,
    budgets: budgets.map(({ metadata }) => metadata.name),
    neverRolls: firstThatHolds({
      'its update strategy is OnDelete': updateStrategy?.type === 'OnDelete',
      'its update strategy has a partition': updateStrategy?.rollingUpdate?.partition,
      'it is paused': paused,
    }),
    updatesWithDowntime: firstThatHolds({
      'its strategy is Recreate': strategy?.type === 'Recreate',
      'a StatefulSet stops its only pod before it starts the next': controller.kind === 'StatefulSet' && replicas === 1,
    }),
  };
}

function choosesNodes(object: KubeObject): boolean {
  const spec = podTemplateOf(object)?.spec;
  if (!spec) return false;
  const { 'kubernetes.io/os': os, ...selector } = spec.nodeSelector ?? {};
  return [
    spec.nodeName,
    Object.keys(selector).length > 0 || (os ?? 'linux') !== 'linux',
    JSON.stringify(spec.affinity ?? {}).includes('"required'),
    spec.topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule'),
    spec.containers.some(({ resources }) => Object.keys({ ...resources?.requests, ...resources?.limits }).length > 0),
  ].some(Boolean);
}
