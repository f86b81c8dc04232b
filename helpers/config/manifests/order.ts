/** The order in which Helm or Argo CD would install a user's objects, and what each would wait for. */
import { groups, max } from 'd3-array';
import type { KubeObject } from '../../kube/objects.js';
import { selects } from '../../support/selector.js';
import { usesOf } from './missing.js';
import { accountsThatMay } from './rights.js';
import { builtInKind, groupOf, isCustom, ofKind, podTemplateOf, titleOf } from './shapes.js';

/** Objects that are made together, each by its KIND/NAME. */
export interface Step {
  titles: string[];
  /** The Jobs and pods among them that must succeed before the next step, each with the hook that it is. */
  hooks: Record<string, string | undefined>;
  /**
   * How long the workloads of earlier steps are given to turn ready first. Argo CD waits for them. Helm does only under
   * `--wait`, so a chart may need its post-install hook to come either before or after.
   */
  awaits: 'nothing' | 'a moment' | 'ready';
}

const phases = { definitions: 0, before: 1, main: 2, after: 3 };

export function argoPhaseOf({ metadata }: KubeObject): string | undefined {
  const named = metadata.annotations?.['argocd.argoproj.io/hook'] ?? '';
  return ['PreSync', 'Sync', 'PostSync'].find((phase) => new RegExp(`\\b${phase}\\b`).test(named));
}

function hookOf(object: KubeObject): string | undefined {
  const named = object.metadata.annotations?.['helm.sh/hook'] ?? '';
  return argoPhaseOf(object) ?? ['pre-install', 'post-install'].find((hook) => named.includes(hook));
}

function phaseOf(object: KubeObject): number {
  if (object.kind === 'CustomResourceDefinition') return phases.definitions;
  const hook = hookOf(object) ?? '';
  if (/^pre/i.test(hook)) return phases.before;
  return /^post/i.test(hook) ? phases.after : phases.main;
}

function waveOf(object: KubeObject): number {
  const { 'argocd.argoproj.io/sync-wave': wave, 'helm.sh/hook-weight': weight } = object.metadata.annotations ?? {};
  return Number.parseInt(wave ?? (hookOf(object) && weight) ?? '0', 10) || 0;
}

const runsOnce = (object: KubeObject): boolean => ['Job', 'Pod'].includes(builtInKind(object) ?? '');
const isHelmJob = (object: KubeObject): boolean => runsOnce(object) && hookOf(object)?.endsWith('-install') === true;

/**
 * What an early hook uses, and the release itself would make too late. It may have been given beside the release, in
 * place of what is already in the original's namespace.
 */
function neededByHooks(objects: KubeObject[]): KubeObject[] {
  const used = objects
    .filter((object) => phaseOf(object) === phases.before)
    .flatMap(usesOf)
    .map(({ kind, name }) => `${kind}/${name}`);
  return objects.filter((object) => phaseOf(object) === phases.main && used.includes(titleOf(object)));
}

/** The steps of an install, and a note for each object that is made earlier than the release would make it. */
export function installOrderOf(objects: KubeObject[]): { steps: Step[]; notes: string[] } {
  const early = neededByHooks(objects);
  const notes = early.map(
    (object) =>
      `${titleOf(object)} is made before the hook that uses it. If it belongs to the release, a first install would make it too late.`,
  );
  return { steps: stepsOf(objects, early), notes };
}

function stepsOf(objects: KubeObject[], early: KubeObject[]): Step[] {
  const placeOf = (object: KubeObject): number => (early.includes(object) ? phases.definitions : phaseOf(object));
  const main = objects.filter((object) => phaseOf(object) === phases.main);
  const lastWave = max(main, waveOf) ?? 0;
  const hookNameOf = (object: KubeObject): string | undefined => {
    // Argo CD takes a Job for healthy once it has completed.
    const holdsUpWave = object.kind === 'Job' && waveOf(object) < lastWave;
    return runsOnce(object) ? (hookOf(object) ?? (holdsUpWave ? 'sync wave' : undefined)) : undefined;
  };
  // Helm runs its Jobs one at a time, by weight and then by name.
  const turnOf = (object: KubeObject): string => (isHelmJob(object) ? object.metadata.name : '');
  const sorted = objects.toSorted(
    (a, b) => placeOf(a) - placeOf(b) || waveOf(a) - waveOf(b) || turnOf(a).localeCompare(turnOf(b)),
  );
  return groups(sorted, (object) => [placeOf(object), waveOf(object), turnOf(object)].join()).map(([, members]) => {
    const isHelms = members.some((object) => hookOf(object)?.endsWith('-install'));
    const helmAwaits = members.some(isHelmJob) ? 'a moment' : 'nothing';
    return {
      titles: members.map(titleOf),
      hooks: Object.fromEntries(members.filter(hookNameOf).map((object) => [titleOf(object), hookNameOf(object)])),
      awaits: isHelms ? helmAwaits : 'ready',
    };
  });
}

type Webhooks = KubeObject & {
  webhooks?: { rules?: { apiGroups?: string[] }[]; clientConfig?: { service?: { name?: string } } }[];
};

/** By the API group of each custom resource, the objects whose pods admit it or have rights to it. */
export function operatorsOf(objects: KubeObject[]): Record<string, string[] | undefined> {
  const webhooks = (objects as Webhooks[])
    .filter(({ kind }) => kind.endsWith('WebhookConfiguration'))
    .flatMap((configuration) => configuration.webhooks ?? []);
  const operators = (group: string): string[] => {
    const accounts = accountsThatMay(
      objects,
      ({ apiGroups = [] }) => apiGroups.includes(group) || apiGroups.includes('*'),
    );
    const called = webhooks
      .filter(({ rules = [] }) => rules.some(({ apiGroups }) => apiGroups?.includes(group)))
      .map(({ clientConfig }) => clientConfig?.service?.name);
    const selectors = ofKind(objects, 'Service').flatMap(({ metadata, spec }) =>
      called.includes(metadata.name) && spec?.selector ? { matchLabels: spec.selector } : [],
    );
    const serves = (object: KubeObject): boolean => {
      const { metadata, spec } = podTemplateOf(object) ?? {};
      if (!spec || isCustom(object)) return false;
      return (
        accounts.includes(spec.serviceAccountName ?? 'default') ||
        selectors.some((each) => selects(each, metadata?.labels))
      );
    };
    return objects.filter(serves).map(titleOf);
  };
  return Object.fromEntries(
    [...new Set(objects.filter(isCustom).map(groupOf))].map((group) => [group, operators(group)]),
  );
}
