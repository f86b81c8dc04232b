/** How an object of a user's manifests would act outside the namespace of its copy. Each answer completes "KIND/NAME …". */
import type { Container, Kinds, KubeObject, PodSpec } from '../../kube/objects.js';
import { builtInKind, containersOf, podSpecsOf, podTemplateOf } from './shapes.js';

type Role = KubeObject & { rules?: { resources?: string[]; verbs?: string[] }[] };
type Binding = KubeObject & { roleRef?: { kind?: string; name?: string } };
type Webhooks = KubeObject & { webhooks?: unknown };

const contained = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'Pod', 'PodDisruptionBudget'],
  ...['Service', 'Endpoints', 'NetworkPolicy', 'ConfigMap', 'Secret', 'PersistentVolumeClaim'],
  ...['ServiceAccount', 'Role', 'RoleBinding', 'LimitRange', 'ResourceQuota'],
];
const takesTraffic = /^(Ingress|IngressRoute\w*|Gateway|\w*Route|VirtualService|HTTPProxy)$/;
const clusterWide = /^Cluster|WebhookConfiguration$|Class$|^(CustomResourceDefinition|PersistentVolume|APIService)$/;

/** On a user's cluster. Nothing if it stays inside. */
export function reachOf(object: KubeObject): string | undefined {
  const kind = builtInKind(object) ?? '';
  if (takesTraffic.test(object.kind)) return 'takes traffic from outside';
  if (clusterWide.test(object.kind)) return 'belongs to the whole cluster';
  if (!contained.includes(kind)) return 'is of a kind whose effects podlife does not know';
  if (kind === 'Role') return unknownRightOf(object);
  if (kind === 'RoleBinding') return clusterRoleOf(object);
  return claimSpecsOf(object).map(existingVolumeOf).find(Boolean) ?? useOfNode(object);
}

/** On podlife's own cluster: what a node or the API server would dial for it, past the confinement of its pods. */
export function reachPastPodsOf(object: KubeObject): string | undefined {
  if (
    object.kind.endsWith('WebhookConfiguration') &&
    JSON.stringify((object as Webhooks).webhooks ?? []).includes('"url":')
  )
    return 'has the API server call a URL';
  const isVolume = builtInKind(object) === 'PersistentVolume';
  const source = isVolume
    ? Object.keys((object as Kinds['PersistentVolume']).spec ?? {}).find((key) => !onNode.test(key))
    : volumeSourcesOf(object).find((key) => key !== 'hostPath' && !ownVolumes.includes(key));
  return source && `has the node mount a ${source} volume`;
}

export function takesOutsideTraffic({ spec }: Kinds['Service']): boolean {
  return spec?.type === 'LoadBalancer' || spec?.type === 'NodePort' || Boolean(spec?.externalIPs?.length);
}

type ClaimSpec = NonNullable<Kinds['PersistentVolumeClaim']['spec']>;

/** Of a claim, of a StatefulSet's templates, and of a pod's ephemeral volumes. */
function claimSpecsOf(object: KubeObject): ClaimSpec[] {
  const claims = [
    ...(object.kind === 'PersistentVolumeClaim' ? [object as Kinds['PersistentVolumeClaim']] : []),
    ...(object.kind === 'StatefulSet' ? ((object as Kinds['StatefulSet']).spec?.volumeClaimTemplates ?? []) : []),
    ...(podTemplateOf(object)?.spec?.volumes ?? []).map(({ ephemeral }) => ephemeral?.volumeClaimTemplate),
  ];
  return claims.flatMap((claim) => claim?.spec ?? []);
}

function existingVolumeOf({ volumeName, selector }: ClaimSpec): string | undefined {
  return volumeName || selector ? 'claims a volume that already exists' : undefined;
}

/** These sources are the pod's own. Any other, such as `hostPath` or `nfs`, is the same for the copy as for the original. */
const ownVolumes = [
  ...['name', 'configMap', 'secret', 'projected', 'downwardAPI'],
  ...['emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim'],
];
/** The keys of a PersistentVolume that is a folder of a node. */
const onNode = /^(hostPath|local|accessModes|capacity|claimRef|mountOptions|nodeAffinity|\w+(Policy|ClassName|Mode))$/;

function volumeSourcesOf(object: KubeObject): string[] {
  return podSpecsOf(object).flatMap(({ volumes = [] }) => volumes.flatMap((volume) => Object.keys(volume)));
}

function useOfNode(object: KubeObject): string | undefined {
  const spec = podTemplateOf(object)?.spec;
  if (!spec) return undefined;
  const containers = containersOf(spec);
  const shared = volumeSourcesOf(object).find((key) => !ownVolumes.includes(key));
  if (shared) return `mounts a ${shared} volume, which its copy would share with the original`;
  const uses = {
    hostNetwork: spec.hostNetwork,
    hostPID: spec.hostPID,
    hostIPC: spec.hostIPC,
    'a hostPort': containers.some(({ ports }) => ports?.some(({ hostPort }) => hostPort)),
  };
  const use = Object.entries(uses).find(([, used]) => used)?.[0] ?? containers.flatMap(addedPowersOf)[0];
  return use && `reaches its node, with ${use}`;
}

const reading = ['get', 'list', 'watch', 'use'];
/** For leader election, and for keeping state. None of them makes a pod or a volume, or opens the network. */
const writable = ['configmaps', 'secrets', 'events', 'leases', 'endpoints', 'endpoints/restricted'];
/** To label them, or to restart them. */
const onPods = ['patch', 'update', 'delete'];

function unknownRightOf({ rules = [] }: Role): string | undefined {
  for (const { resources = [], verbs = [] } of rules) {
    for (const resource of resources.filter((each) => !writable.includes(each))) {
      const allowed = /^pods(\/status)?$/.test(resource) ? [...reading, ...onPods] : reading;
      const verb = verbs.find((each) => !allowed.includes(each));
      if (verb) return `lets the copy ${verb === '*' ? 'change' : verb} ${resource}, which podlife could not vet`;
    }
  }
  return undefined;
}

function clusterRoleOf({ roleRef: { kind, name = '' } = {} }: Binding): string | undefined {
  return kind === 'ClusterRole' && name !== 'view'
    ? `grants the ClusterRole ${name}, which podlife cannot vet`
    : undefined;
}

/** Those of the baseline Pod Security level and the runtimes' defaults, and two that act only on the pod's own processes. */
const harmlessCapabilities = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'NET_RAW'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT', 'IPC_LOCK', 'SYS_PTRACE'],
];
const isHarmless = (capability: string): boolean =>
  harmlessCapabilities.includes(capability.toUpperCase().replace(/^CAP_/, ''));

/** What lets a pod past its confinement, or at its node's kernel, which on podlife's own cluster is this machine's. */
function addedPowersOf({ securityContext }: Container): string[] {
  const { privileged, capabilities, procMount } = securityContext ?? {};
  return [
    ...(privileged ? ['a privileged container'] : []),
    ...(capabilities?.add ?? []).filter((each) => !isHarmless(each)).map((each) => `the capability ${each}`),
    ...(procMount === 'Unmasked' ? ['an unmasked /proc'] : []),
  ];
}

/** Takes them from the object's pods, and gives what it took. */
export function removeNodePowers(object: KubeObject): string[] {
  return [...new Set(podSpecsOf(object).flatMap(removeFrom))];
}

function removeFrom(spec: PodSpec): string[] {
  const containers = containersOf(spec);
  const removed = [...(spec.hostNetwork ? ['hostNetwork'] : []), ...containers.flatMap(addedPowersOf)];
  for (const container of containers) {
    const { securityContext = {}, ports = [], volumeMounts = [] } = container;
    // So that two of its pods still cannot share a node.
    for (const port of spec.hostNetwork ? ports : []) port.hostPort = port.containerPort;
    // The API allows that only to a privileged container.
    for (const mount of volumeMounts)
      if (mount.mountPropagation === 'Bidirectional') mount.mountPropagation = 'HostToContainer';
    delete securityContext.privileged;
    delete securityContext.procMount;
    if (securityContext.capabilities?.add)
      securityContext.capabilities.add = securityContext.capabilities.add.filter(isHarmless);
    removed.push(...removeProbeHosts(container), ...removeNodeAddress(container));
  }
  delete spec.hostNetwork;
  return removed;
}

/** The kubelet would dial that host from the node. Without it, it dials the pod. */
function removeProbeHosts({ readinessProbe, livenessProbe, startupProbe, lifecycle }: Container): string[] {
  const handlers = [readinessProbe, livenessProbe, startupProbe, lifecycle?.preStop, lifecycle?.postStart];
  const actions = handlers
    .flatMap((handler) => handler?.httpGet ?? handler?.tcpSocket ?? [])
    .filter(({ host }) => host);
  for (const action of actions) delete action.host;
  return actions.map(() => 'the host of a probe or a hook');
}

/** Kubernetes lets a plugin pass traffic from a pod to its own node whatever a policy says, and agents listen there. */
function removeNodeAddress({ env = [] }: Container): string[] {
  const variables = env.filter(({ valueFrom }) => valueFrom?.fieldRef?.fieldPath.startsWith('status.hostIP'));
  for (const variable of variables) Object.assign(variable, { valueFrom: undefined, value: '127.0.0.1' });
  return variables.map(({ name }) => `its node's address in ${name}`);
}
