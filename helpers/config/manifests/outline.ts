/** Which of a user's objects get checks, and what a history keeps of their manifests. */
import type { ContainerField, SourceLine, WorkloadField, WorkloadOutline } from '../../history/application.js';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { selects } from '../../support/selector.js';
import type { Settings } from '../schema.js';
import type { Path } from './lines.js';
import { portsOf } from './ports.js';
import { sourceOf } from './read.js';
import { type PodTemplate, builtInKind, isCustom, ofKind, podTemplateOf } from './shapes.js';

/** Custom resources of such kinds configure something, and have no pods of their own. */
const podless =
  /(Monitor|Probe|Rules?|Route(TCP|UDP)?|Gateway|VirtualService|ServiceEntry|Middleware|Certificate|Issuer|Policy|Config(uration)?|Template|Class|Secret|Store|Authentication|ScaledObject|Autoscaler|Backup|User|Topic|Project|Dashboard)$/;

export function mayOwnPods(object: KubeObject): boolean {
  return podTemplateOf(object) !== undefined || (isCustom(object) && !podless.test(object.kind));
}

/** `original` is as it was read, and `object` is what the copy has for it. */
export function outlineOf(
  original: KubeObject,
  object: KubeObject,
  all: KubeObject[],
  { ports: overrides, context, kindConfig }: Pick<Settings, 'ports' | 'context' | 'kindConfig'>,
): WorkloadOutline {
  const { kind, metadata } = original;
  const template = podTemplateOf(object);
  const budgets = template ? budgetsOf(template, all) : [];
  const { replicas, strategy } = (object as Kinds['Deployment']).spec ?? {};
  const runsToCompletion = (template?.spec?.restartPolicy ?? 'Always') !== 'Always';
  const services = runsToCompletion && kind === 'Job' ? [] : ofKind(all, 'Service');
  return {
    id: `${kind}-${metadata.name}`.toLowerCase().replace(/[^a-z0-9.-]/g, '-'),
    kind,
    name: metadata.name,
    madeAs: object.kind === kind ? undefined : object.kind,
    isOperated: !template || undefined,
    runsToCompletion: runsToCompletion || undefined,
    isBoundToZones: ((context ?? kindConfig) === undefined && spreadsOverZones(template ?? {})) || undefined,
    sources: sourcesOf(original, budgets[0]),
    replicas: podsAtOnce(object),
    ...portsOf(template ?? {}, services, overrides),
    ...likenessOf(template ?? {}),
    emptyDirs: emptyDirsOf(template ?? {}),
    budgets: budgets.map((budget) => budget.metadata.name),
    neverRolls: whyNeverRolls(object),
    updatesWithDowntime: firstThatHolds({
      'its strategy is Recreate': strategy?.type === 'Recreate',
      'a StatefulSet stops its only pod before it starts the next': kind === 'StatefulSet' && (replicas ?? 1) === 1,
    }),
  };
}

export function budgetsOf({ metadata }: PodTemplate, objects: KubeObject[]): KubeObject[] {
  return ofKind(objects, 'PodDisruptionBudget').filter(
    ({ spec }) => spec?.selector && selects(spec.selector, metadata?.labels),
  );
}

export function emptyDirsOf({ spec }: PodTemplate): string[] | undefined {
  return spec?.volumes?.flatMap(({ name, emptyDir }) => (emptyDir ? name : []));
}

/** What stays the same from one release name, version or registry to another. */
export function likenessOf({ metadata, spec }: PodTemplate): Pick<WorkloadOutline, 'product' | 'images'> {
  return {
    product: metadata?.labels?.['app.kubernetes.io/name'],
    images: spec?.containers.map(({ image = '' }) => image.replace(/@.*/, '').replace(/^.*\/|:[^/]*$/g, '')),
  };
}

function spreadsOverZones({ spec }: PodTemplate): boolean {
  return (spec?.topologySpreadConstraints ?? []).some(
    ({ topologyKey, whenUnsatisfiable }) => topologyKey.endsWith('/zone') && whenUnsatisfiable === 'DoNotSchedule',
  );
}

function firstThatHolds(reasons: Record<string, unknown>): string | undefined {
  return Object.keys(reasons).find((reason) => reasons[reason]);
}

/** Of an operator's resource, the fewest that it will have. */
function podsAtOnce(object: KubeObject): number {
  const spec = (object as { spec?: Record<string, unknown> }).spec ?? {};
  const count = (...keys: string[]): number | undefined =>
    keys.map((key) => spec[key]).find((value) => typeof value === 'number');
  if (builtInKind(object) !== 'Job') return count('replicas', 'instances') ?? 1;
  return spec.suspend ? 0 : Math.min(count('parallelism') ?? 1, count('completions') ?? Infinity);
}

interface Updating {
  paused?: boolean;
  updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  strategy?: { canary?: { steps?: unknown[] }; blueGreen?: { autoPromotionEnabled?: boolean } };
}

function whyNeverRolls(object: KubeObject): string | undefined {
  const { paused, updateStrategy, strategy } = (object as { spec?: Updating }).spec ?? {};
  return firstThatHolds({
    'only its operator knows how to update it': !podTemplateOf(object),
    'it leaves its pods as they are when its template changes': /^Replica(Set|tionController)$/.test(object.kind),
    'its update strategy is OnDelete': updateStrategy?.type === 'OnDelete',
    'its update strategy has a partition': updateStrategy?.rollingUpdate?.partition,
    'it is paused': paused,
    'its update waits for steps or a promotion':
      Boolean(strategy?.canary?.steps?.length) || strategy?.blueGreen?.autoPromotionEnabled === false,
  });
}

const containerFields: ContainerField[] = ['command', 'lifecycle', 'readinessProbe', 'resources', 'volumeMounts'];

function sourcesOf(object: KubeObject, budget: KubeObject | undefined): WorkloadOutline['sources'] {
  const at = (...path: Path): SourceLine | undefined => sourceOf(object, ...path);
  const spec = podTemplateOf(object)?.spec;
  if (!at() || !spec) return at() && { object: at() };
  const pod = object.kind === 'Pod' ? ['spec'] : ['spec', 'template', 'spec'];
  const own: Record<WorkloadField, SourceLine | undefined> = {
    object: at(),
    finalizers: at('metadata', 'finalizers'),
    strategy: at('spec', /^(Stateful|Daemon)Set$/.test(object.kind) ? 'updateStrategy' : 'strategy'),
    backoffLimit: at('spec', 'backoffLimit'),
    terminationGracePeriodSeconds: at(...pod, 'terminationGracePeriodSeconds'),
    affinity: at(...pod, 'affinity'),
    volumes: at(...pod, 'volumes'),
    budget: budget && sourceOf(budget, 'spec'),
  };
  const ofContainers = (['containers', 'initContainers'] as const).flatMap((list) =>
    (spec[list] ?? []).flatMap(({ name }, index) =>
      containerFields.map((field) => [`${field} ${name}`, at(...pod, list, index, field)] as const),
    ),
  );
  return { ...own, ...Object.fromEntries(ofContainers) };
}
