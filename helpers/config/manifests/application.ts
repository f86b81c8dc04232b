/** Decides what of a user's manifests is copied, and refuses what must not be, before any cluster is touched. */
import { group } from 'd3-array';
import { type WorkloadOutline, workloadKinds } from '../../history/application.js';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { Refusal } from '../../support/exit.js';
import { egressOf } from '../egress.js';
import { isMapping } from '../json-schema.js';
import type { Settings } from '../schema.js';
import { type Home, outsideAddressesOf } from './addresses.js';
import { installHookOf, leftOutBy, whyNotCopied, withReplicasFixed } from './choice.js';
import { keepHarmlessFields } from './harmless-fields.js';
import { keepOwnLabels } from './labels.js';
import { outlineOf } from './outline.js';
import { reachOf, reachPastPodsOf, removeNodePowers, takesOutsideTraffic } from './reach.js';
import { keepSecretsOf } from './secrets.js';
import { type Controller, builtInKind, ofKind, podSpecsOf, podTemplateOf, titleOf } from './shapes.js';
import { refuseIfTooLarge } from './size.js';

/** Its `objects` are those that a copy has, less what could do harm. */
export interface Application extends Home {
  namespaceLabels: Record<string, string>;
  workloads: WorkloadOutline[];
  /** By KIND/NAME, the Jobs and pods that an install waits for, with the hook that each is. */
  hooks: Record<string, string | undefined>;
  /** What is left out of the copy, changed in it or not judged, a sentence each. */
  notes: string[];
  outsideAddresses: string[];
  /** It asks nothing of its nodes or the cluster, so a copy can run on any one node, beside other copies. */
  fitsOneNode: boolean;
}

/** Whose cluster it is, and whether the copy's network is confined. */
interface Setting {
  isUsersCluster: boolean;
  isConfined: boolean;
}

export function applicationOf(
  all: KubeObject[],
  settings: Pick<Settings, 'context' | 'leaveOut' | 'allowEgress' | 'ports'>,
): Application {
  all.forEach(keepSecretsOf);
  const setting = { isUsersCluster: settings.context !== undefined, isConfined: !egressOf(settings).all };
  const isLeftOut = leftOutBy(settings.leaveOut, all);
  const notes: string[] = [];
  const written = all.flatMap((object) => {
    if (builtInKind(object) === 'Namespace' || titleOf(object) === 'ConfigMap/kube-root-ca.crt') return [];
    // Its pods may need it, and its checks do.
    const staysInside = ofKind([object], 'Service').some(takesOutsideTraffic);
    const why =
      whyNotCopied(object, setting.isConfined) ?? (isLeftOut(object) && !staysInside ? 'as asked' : undefined);
    if (why) notes.push(`${titleOf(object)} is left out, ${why}.`);
    else if (staysInside) notes.push(`${titleOf(object)} gets an address only inside the cluster.`);
    else if (builtInKind(object) === 'NetworkPolicy')
      notes.push(`${titleOf(object)} is widened where it would keep out podlife's client, or the copy's own pods.`);
    return why ? [] : withReplicasFixed(object, all);
  });
  refuseIfReaching(written, setting);
  refuseIfTooLarge(written);
  const services = ofKind(written, 'Service');
  refuseUnknownPorts(settings.ports, services);

  const objects = structuredClone(written);
  notes.push(...makeHarmless(objects, setting), ...describeUnjudged(written));
  const controllers = workloadKinds.flatMap((kind): Controller[] => ofKind(written, kind));
  const homes = ofKind(all, 'Namespace');
  const names = [...homes.map(({ metadata }) => metadata.name), ...all.map(({ metadata }) => metadata.namespace)];
  const namespaces = [...new Set(names.flatMap((name) => name || []))];
  // Other namespaces' policies, meshes and operators select a namespace by the rest.
  const namespaceLabels = homes
    .flatMap(({ metadata }) => Object.entries(metadata.labels ?? {}))
    .filter(([key]) => !setting.isUsersCluster || key.startsWith('pod-security.kubernetes.io/'));
  return {
    objects,
    namespaces,
    namespaceLabels: Object.fromEntries(namespaceLabels),
    workloads: controllers.map((controller) => outlineOf(controller, written, settings.ports)),
    hooks: Object.fromEntries(written.map((object) => [titleOf(object), installHookOf(object)])),
    notes,
    outsideAddresses: outsideAddressesOf({ objects: written, namespaces }),
    fitsOneNode: !written.some(reachOf) && !objects.some(choosesNodes),
  };
}

export function isApplication(value: unknown): value is Application {
  return isMapping(value) && 'fitsOneNode' in value;
}

function refuseIfReaching(objects: KubeObject[], { isUsersCluster, isConfined }: Setting): void {
  if (!isUsersCluster && !isConfined) return;
  const reach = isUsersCluster ? reachOf : reachPastPodsOf;
  const reaching = objects.filter((object) => reach(object) !== undefined);
  if (reaching.length === 0) return;
  throw new Refusal(
    [
      isUsersCluster
        ? 'On your own cluster a copy must stay inside its namespace, and these would not:'
        : 'podlife confines the network of a copy, and cannot confine these:',
      ...reaching.map((object) => `  ${titleOf(object)} ${reach(object) ?? ''}`),
      `To go on without them, add: ${reaching.map((object) => `--leave-out ${titleOf(object)}`).join(' ')}`,
      ...(isUsersCluster ? [] : ['To let the copy reach whatever this machine does, add: --allow-egress all']),
    ].join('\n'),
  );
}

/** Changes the objects, and says how. */
function makeHarmless(objects: KubeObject[], { isUsersCluster, isConfined }: Setting): string[] {
  const notes = objects.flatMap((object) => {
    const spec = podTemplateOf(object)?.spec;
    // The kubelet would reject each pod that is not for one of the run's nodes, and its controller make another.
    const lost = spec?.nodeName ? ['nodeName'] : [];
    delete spec?.nodeName;
    if (isConfined) lost.push(...removeNodePowers(object));
    if (isUsersCluster) lost.push(...keepHarmlessFields(object));
    return lost.length > 0 ? `${titleOf(object)} is copied without ${lost.join(', ')}.` : [];
  });
  const keys = isUsersCluster ? keepOwnLabels(objects) : [];
  const labels = `The copy does not carry these labels and annotations, which others may act on: ${keys.join(', ')}.`;
  return keys.length > 0 ? [...notes, labels] : notes;
}

function describeUnjudged(objects: KubeObject[]): string[] {
  const others = objects.filter((object) => !workloadKinds.some((kind) => kind === builtInKind(object)));
  const isCustom = ({ apiVersion }: KubeObject): boolean =>
    /\..*\//.test(apiVersion) && !/^[\w.]+\.k8s\.io\//.test(apiVersion);
  const makesPods = (object: KubeObject): boolean => podSpecsOf(object).length > 0;
  const unknown = group(
    others.filter((object) => isCustom(object) && !makesPods(object)),
    ({ kind }) => kind,
  );
  const only = 'podlife judges only Deployments, StatefulSets and DaemonSets';
  return [
    ...others.filter(makesPods).map((object) => `${titleOf(object)} gets no checks: ${only}.`),
    ...[...unknown.values()].map(
      (alike) => `If an operator makes pods for ${alike.map(titleOf).join(', ')}, they get no checks.`,
    ),
  ];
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

function choosesNodes(object: KubeObject): boolean {
  const spec = podTemplateOf(object)?.spec;
  if (!spec) return false;
  const { 'kubernetes.io/os': os, ...selector } = spec.nodeSelector ?? {};
  return [
    Object.keys(selector).length > 0 || (os ?? 'linux') !== 'linux',
    JSON.stringify(spec.affinity ?? {}).includes('"required'),
    spec.topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule'),
    spec.containers.some(({ resources }) => Object.keys({ ...resources?.requests, ...resources?.limits }).length > 0),
  ].some(Boolean);
}
