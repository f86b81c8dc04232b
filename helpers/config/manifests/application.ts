/** Decides what of a user's manifests is copied, and refuses what must not be, before any cluster is touched. */
import type { WorkloadOutline } from '../../history/application.js';
import type { KubeObject } from '../../kube/objects.js';
import { Refusal } from '../../support/exit.js';
import { egressOf } from '../egress.js';
import { isMapping } from '../json-schema.js';
import type { DataClientSettings, Settings } from '../schema.js';
import { type Home, outsideAddressesOf } from './addresses.js';
import { deploymentFor, leftOutBy, whyNotCopied, withReplicasFixed } from './choice.js';
import { removeExportedFields } from './exported.js';
import { keepHarmlessFields } from './harmless-fields.js';
import { keepOwnLabels } from './labels.js';
import { type Missing, describeMissing, missingFrom } from './missing.js';
import { describeNamespaceUses } from './namespaces.js';
import { type Step, installOrderOf, operatorsOf } from './order.js';
import { mayOwnPods, outlineOf } from './outline.js';
import { describeUnknownPorts } from './ports.js';
import { reachOf, reachPastPodsOf, removeNodePowers, takesOutsideTraffic } from './reach.js';
import { keepSecretsOf } from './secrets.js';
import { builtInKind, isCustom, ofKind, podTemplateOf, titleOf } from './shapes.js';
import { refuseIfTooLarge } from './size.js';

/** Its `objects` are those that a copy has, less what could do harm. */
export interface Application extends Home {
  namespaceLabels: Record<string, string>;
  workloads: WorkloadOutline[];
  steps: Step[];
  /** By API group, the objects that must be ready before a custom resource is made. */
  operators: Record<string, string[] | undefined>;
  missing: Missing[];
  /** By the id of their workload. */
  dataClients: Record<string, DataClientSettings | undefined>;
  /** What is left out of the copy, changed in it or not judged, a sentence each. */
  notes: string[];
  outsideAddresses: string[];
  /** It asks nothing of its nodes or the cluster, so a copy can run on any one node, beside other copies. */
  fitsOneNode: boolean;
}

type Choices = Pick<
  Settings,
  'context' | 'setup' | 'kindConfig' | 'leaveOut' | 'allowEgress' | 'ports' | 'dataClients'
>;

/** An object of the copy, beside what it was read as. */
interface Chosen {
  original: KubeObject;
  object: KubeObject;
}

/** Whose cluster it is, and whether the copy's network is confined. */
interface Environment {
  isUsersCluster: boolean;
  isConfined: boolean;
}

export function applicationOf(all: KubeObject[], settings: Choices): Application {
  all.forEach(keepSecretsOf);
  const environment = { isUsersCluster: settings.context !== undefined, isConfined: !egressOf(settings).all };
  const notes: string[] = [];
  const chosen = choose(all, settings, environment, (note) => notes.push(note));
  const written = chosen.map(({ object }) => object);
  const objects = structuredClone(written);
  notes.push(...removeExportedFields(objects, environment.isUsersCluster));
  const asWritten = (object: KubeObject): string => titleOf(chosen[objects.indexOf(object)]?.original ?? object);
  refuseIfReaching(objects, environment, asWritten);
  refuseIfTooLarge(objects, asWritten);
  const reaches = objects.some(reachOf);
  const { steps, notes: orderNotes } = installOrderOf(written);
  const isHook = (object: KubeObject): boolean => steps.some(({ hooks }) => titleOf(object) in hooks);
  const workloads = chosen
    .filter(({ object }) => mayOwnPods(object) && !isHook(object))
    .map(({ original, object }) => outlineOf(original, object, written, settings));
  const unknownPorts = describeUnknownPorts(settings.ports, ofKind(written, 'Service'));
  const hasOperator = workloads.some(({ isOperated }) => isOperated);
  if (unknownPorts.length > 0 && !hasOperator) throw new Refusal(unknownPorts.join('\n'));
  notes.push(...unknownPorts.map((line) => `${line} The entry applies only if an operator makes that Service.`));

  notes.push(...makeHarmless(objects, environment));
  const missing = missingFrom(objects);
  const homes = ofKind(all, 'Namespace');
  const names = [...homes.map(({ metadata }) => metadata.name), ...all.map(({ metadata }) => metadata.namespace)];
  const namespaces = [...new Set(names.flatMap((name) => name || []))];
  // On a user's cluster only Pod Security labels stay: policies, meshes and operators select a namespace by the others.
  const namespaceLabels = homes
    .flatMap(({ metadata }) => Object.entries(metadata.labels ?? {}))
    .filter(([key]) => !environment.isUsersCluster || key.startsWith('pod-security.kubernetes.io/'));
  notes.push(
    ...describeNamespaceUses({ objects, namespaces }),
    ...missing
      .filter(({ mayBeMade }) => mayBeMade)
      .map(
        (each) => `The manifests do not define ${describeMissing(each)}. The application must make it as it starts.`,
      ),
    ...orderNotes,
    ...describeUnjudged(written, workloads),
  );
  return {
    objects,
    namespaces,
    namespaceLabels: Object.fromEntries(namespaceLabels),
    workloads,
    steps,
    operators: operatorsOf(written),
    missing: missing.filter(({ mayBeMade }) => !mayBeMade),
    dataClients: clientsByWorkload(settings.dataClients, workloads),
    notes,
    outsideAddresses: outsideAddressesOf({ objects: written, namespaces }),
    fitsOneNode: !reaches && !objects.some(choosesNodes),
  };
}

function choose(
  all: KubeObject[],
  settings: Choices,
  environment: Environment,
  note: (text: string) => void,
): Chosen[] {
  const isLeftOut = leftOutBy(settings.leaveOut, all);
  const mayHaveArgo =
    !environment.isUsersCluster &&
    (settings.setup !== undefined || all.some(({ metadata }) => metadata.name === 'rollouts.argoproj.io'));
  return all.flatMap((original) => {
    const title = titleOf(original);
    if (builtInKind(original) === 'Namespace' || title === 'ConfigMap/kube-root-ca.crt') return [];
    // Such a Service is kept even if --leave-out names it, since the checks need it and the pods may.
    const staysInside = ofKind([original], 'Service').some(takesOutsideTraffic);
    const why =
      whyNotCopied(original, all, environment.isConfined) ??
      (isLeftOut(original) && !staysInside ? 'as asked' : undefined);
    if (why) {
      note(`${title} is left out, ${why}.`);
      return [];
    }
    if (staysInside) note(`${title} gets an address only inside the cluster.`);
    if (builtInKind(original) === 'NetworkPolicy')
      note(`${title} is widened where it would keep out podlife's client, or the copy's own pods.`);
    const object = withReplicasFixed(original, all);
    const deployment = mayHaveArgo ? undefined : deploymentFor(object, all);
    if (deployment) note(`${title} runs as a Deployment of the same pods, so its steps and analyses are not tried.`);
    return { original, object: deployment ?? object };
  });
}

/** Also sets `hasDataClient` on each workload that has a client. */
function clientsByWorkload(clients: DataClientSettings[], workloads: WorkloadOutline[]): Application['dataClients'] {
  const titles = workloads.map(({ kind, name }) => `${kind}/${name}`);
  const byId: Application['dataClients'] = {};
  for (const client of clients) {
    const workload = workloads[titles.findIndex((title) => title.toLowerCase() === client.workload.toLowerCase())];
    if (!workload || workload.runsToCompletion)
      throw new Refusal(
        `dataClients names ${client.workload}, which is no lasting workload of the manifests. They have: ${titles.join(', ') || 'none'}.`,
      );
    if (byId[workload.id]) throw new Refusal(`dataClients names ${client.workload} twice. Give it one client.`);
    byId[workload.id] = client;
    workload.hasDataClient = true;
    keepSecretsOf({ apiVersion: 'v1', kind: 'Pod', metadata: { name: workload.id }, spec: client } as KubeObject);
  }
  return byId;
}

export function isApplication(value: unknown): value is Application {
  return isMapping(value) && 'fitsOneNode' in value;
}

function refuseIfReaching(
  objects: KubeObject[],
  { isUsersCluster, isConfined }: Environment,
  asWritten: typeof titleOf,
): void {
  if (!isUsersCluster && !isConfined) return;
  const reach = isUsersCluster ? reachOf : reachPastPodsOf;
  const reaching = objects.filter((object) => reach(object) !== undefined);
  if (reaching.length === 0) return;
  throw new Refusal(
    [
      isUsersCluster
        ? 'On your own cluster a copy must stay inside its namespace, and these would not:'
        : 'podlife confines the network of a copy, and cannot confine these:',
      ...reaching.map((object) => `  ${asWritten(object)} ${reach(object) ?? ''}`),
      `To go on without them, add: ${reaching.map((object) => `--leave-out ${asWritten(object)}`).join(' ')}`,
      ...(isUsersCluster ? [] : ['To let the copy reach whatever this machine does, add: --allow-egress all']),
    ].join('\n'),
  );
}

/** Changes the objects, and says how. */
function makeHarmless(objects: KubeObject[], { isUsersCluster, isConfined }: Environment): string[] {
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

function describeUnjudged(objects: KubeObject[], workloads: WorkloadOutline[]): string[] {
  const kinds = [
    ...new Set(objects.filter((object) => isCustom(object) && !mayOwnPods(object)).map(({ kind }) => kind)),
  ];
  return [
    ...workloads
      .filter(({ kind }) => kind === 'Pod')
      .map(
        ({ name }) =>
          `Pod/${name} has no controller, so a drain would lose it for good. It gets no drain or rollout check.`,
      ),
    ...(kinds.length > 0
      ? [`These kinds are taken to have no pods of their own, and get no checks: ${kinds.join(', ')}.`]
      : []),
  ];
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
