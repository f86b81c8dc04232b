/** What a user's manifests use and do not define. */
import { groups } from 'd3-array';
import type { KubeObject, PodSpec } from '../../kube/objects.js';
import { Refusal } from '../../support/exit.js';
import { mayCreate } from './rights.js';
import { containersOf, groupOf, isCustom, ofKind, podTemplateOf, titleOf } from './shapes.js';
import { podCountOf } from './size.js';

const inNamespace = {
  Secret: 'secrets',
  ConfigMap: 'configmaps',
  ServiceAccount: 'serviceaccounts',
  PersistentVolumeClaim: 'persistentvolumeclaims',
};

interface Use {
  kind: keyof typeof inNamespace | 'CustomResourceDefinition' | 'PriorityClass' | 'RuntimeClass' | 'node label';
  /** Of a definition, `KIND.GROUP`. */
  name: string;
}

export interface Missing extends Use {
  usedBy: KubeObject[];
  /** A Job, an operator or a custom resource of the manifests could make it as the copy starts. */
  mayBeMade: boolean;
}

type Definition = KubeObject & { spec?: { group?: string; names?: { kind?: string } } };

/** Every namespace or cluster has these, or gets them from its mesh. */
const given =
  /^(ServiceAccount\/default|ConfigMap\/((kube-root-ca|openshift-service-ca)\.crt|istio-ca-root-cert)|PriorityClass\/system-(node|cluster)-critical)$/;
const givenLabels = /^(kubernetes\.io\/(os|arch|hostname)|topology\.kubernetes\.io\/(zone|region))$/;

export function missingFrom(objects: KubeObject[]): Missing[] {
  const defined = new Set([
    ...objects.map(titleOf),
    ...(objects as Definition[]).map(({ kind, spec }) => `${kind}/${spec?.names?.kind ?? ''}.${spec?.group ?? ''}`),
  ]);
  const claimPrefixes = ofKind(objects, 'StatefulSet').flatMap(({ metadata, spec }) =>
    (spec?.volumeClaimTemplates ?? []).map((claim) => `${claim.metadata?.name ?? ''}-${metadata.name}-`),
  );
  const isDefined = ({ kind, name }: Use): boolean =>
    defined.has(`${kind}/${name}`) ||
    given.test(`${kind}/${name}`) ||
    (kind === 'PersistentVolumeClaim' && claimPrefixes.some((prefix) => name.startsWith(prefix)));
  const resources = objects.filter((object) => isCustom(object) && !podTemplateOf(object));
  const mayBeMade = ({ kind, name }: Use): boolean => {
    if (kind === 'CustomResourceDefinition') return mayCreate(objects, 'customresourcedefinitions');
    if (!(kind in inNamespace)) return false;
    return (
      mayCreate(objects, inNamespace[kind as keyof typeof inNamespace]) ||
      (kind === 'Secret' && resources.some((resource) => mayMakeSecret(resource, name)))
    );
  };
  const uses = objects.flatMap((object) => usesOf(object).flatMap((use) => (isDefined(use) ? [] : { ...use, object })));
  return groups(uses, ({ kind, name }) => `${kind}/${name}`).flatMap(([, [first, ...others]]) => {
    if (!first) return [];
    const usedBy = [...new Set([first, ...others].map(({ object }) => object))];
    return { kind: first.kind, name: first.name, usedBy, mayBeMade: mayBeMade(first) };
  });
}

/** An operator names a Secret as its resource says, or after that resource. */
function mayMakeSecret(resource: KubeObject, name: string): boolean {
  const { kind, metadata, spec } = resource as KubeObject & { spec?: unknown };
  const names = [...JSON.stringify(spec ?? {}).matchAll(/"(?:name|secretName)":"([^"]*)"/g)].map(([, each]) => each);
  return (
    names.includes(name) || name.startsWith(`${metadata.name}-`) || (kind.includes('Secret') && name === metadata.name)
  );
}

/** Whether a cluster could have it already. What belongs to a namespace, the copy's new one cannot have. */
export function belongsToCluster({ kind }: Missing): boolean {
  return !(kind in inNamespace);
}

export function describeMissing({ kind, name, usedBy }: Missing): string {
  const users =
    usedBy.slice(0, 3).map(titleOf).join(', ') + (usedBy.length > 3 ? ` and ${usedBy.length - 3} more` : '');
  return `${kind === 'CustomResourceDefinition' ? `the ${kind} of` : `the ${kind}`} ${name}, for ${users}`;
}

export function refuseMissing(missing: Missing[]): void {
  if (missing.length === 0) return;
  const has = (...kinds: Missing['kind'][]): boolean => missing.some(({ kind }) => kinds.includes(kind));
  const undefinedKinds = missing.flatMap(({ kind, usedBy }) => (kind === 'CustomResourceDefinition' ? usedBy : []));
  const flags = [...new Set(undefinedKinds.map(({ kind }) => `--leave-out ${kind}`))];
  const lines = [
    'The copy could not start, since the manifests use these and do not define them:',
    ...missing.map((each) => `  ${describeMissing(each)}`),
    missing.some(({ kind }) => kind !== 'node label') && 'Put them in a file, and name that with another --workload.',
    has('Secret') && "The copy does not get the original's Secrets, so give it values of its own.",
    has('CustomResourceDefinition') &&
      `A definition needs its operator too, among the manifests or from --setup. To go on without them, add: ${flags.join(' ')}`,
    has('node label') && 'Give the workers those labels with --kind-config.',
  ];
  throw new Refusal(lines.filter(Boolean).join('\n'));
}

export function usesOf(object: KubeObject): Use[] {
  const spec = podCountOf(object) > 0 ? podTemplateOf(object)?.spec : undefined;
  const templates = ofKind([object], 'StatefulSet')[0]?.spec?.volumeClaimTemplates ?? [];
  // A claim template replaces a volume of its own name.
  const volumes = spec?.volumes?.filter(({ name }) => !templates.some(({ metadata }) => metadata?.name === name));
  return [
    ...(isCustom(object) ? required('CustomResourceDefinition', { name: `${object.kind}.${groupOf(object)}` }) : []),
    ...(spec ? [...usesOfPod({ ...spec, volumes }), ...nodeLabelsOf(object, spec)] : []),
  ];
}

function required(kind: Use['kind'], reference?: { name?: string; optional?: boolean }): Use[] {
  return reference?.name && !reference.optional ? [{ kind, name: reference.name }] : [];
}

function usesOfPod(spec: PodSpec): Use[] {
  const { volumes = [], serviceAccountName, priorityClassName, runtimeClassName } = spec;
  const containers = containersOf(spec);
  const variables = containers.flatMap(({ env = [] }) => env.map(({ valueFrom }) => valueFrom));
  const sets = containers.flatMap(({ envFrom = [] }) => envFrom);
  const projections = volumes.flatMap(({ projected }) => projected?.sources ?? []);
  const secrets = [
    ...variables.map((from) => from?.secretKeyRef),
    ...sets.map(({ secretRef }) => secretRef),
    ...projections.map(({ secret }) => secret),
    ...volumes.map(({ secret }) => secret && { ...secret, name: secret.secretName }),
  ];
  const maps = [
    ...variables.map((from) => from?.configMapKeyRef),
    ...sets.map(({ configMapRef }) => configMapRef),
    ...[...projections, ...volumes].map(({ configMap }) => configMap),
  ];
  return [
    ...secrets.flatMap((secret) => required('Secret', secret)),
    ...maps.flatMap((map) => required('ConfigMap', map)),
    ...volumes.flatMap(({ persistentVolumeClaim: claim }) =>
      required('PersistentVolumeClaim', { name: claim?.claimName }),
    ),
    ...required('ServiceAccount', { name: serviceAccountName }),
    ...required('PriorityClass', { name: priorityClassName }),
    ...required('RuntimeClass', { name: runtimeClassName }),
  ];
}

/** Those without which the scheduler finds no node of podlife's. */
function nodeLabelsOf({ kind }: KubeObject, { nodeSelector = {}, topologySpreadConstraints = [] }: PodSpec): Use[] {
  // A DaemonSet that matches no node simply has no pod.
  if (kind === 'DaemonSet') return [];
  const selected = Object.entries(nodeSelector).filter(
    (pair) => !/\/(os=|arch=|region=podlife$|zone=zone-[123]$)/.test(pair.join('=')),
  );
  const spreadBy = topologySpreadConstraints
    .filter(
      ({ whenUnsatisfiable, topologyKey }) => whenUnsatisfiable === 'DoNotSchedule' && !givenLabels.test(topologyKey),
    )
    .map(({ topologyKey }) => topologyKey);
  return [...selected.map((pair) => pair.join('=')), ...spreadBy].flatMap((name) => required('node label', { name }));
}
