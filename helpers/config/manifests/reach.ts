/** How an object of a user's manifests would act outside the namespace of its copy. */
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { builtInKind, podTemplateOf } from './shapes.js';

const contained = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob', 'Pod', 'PodDisruptionBudget'],
  ...['Service', 'Endpoints', 'NetworkPolicy', 'ConfigMap', 'Secret', 'PersistentVolumeClaim'],
  ...['ServiceAccount', 'Role', 'RoleBinding', 'LimitRange', 'ResourceQuota'],
];
const takesTraffic = /^(Ingress|IngressRoute\w*|Gateway|\w*Route|VirtualService|HTTPProxy)$/;
const clusterWide = /^Cluster|WebhookConfiguration$|Class$|^(CustomResourceDefinition|PersistentVolume|APIService)$/;

/** Completes "KIND/NAME …". Nothing if it stays inside. */
export function reachOf(object: KubeObject): string | undefined {
  const kind = builtInKind(object) ?? '';
  if (takesTraffic.test(object.kind)) return 'takes traffic from outside';
  if (clusterWide.test(object.kind)) return 'belongs to the whole cluster';
  if (!contained.includes(kind)) return 'is of a kind whose effects podlife does not know';
  if (kind === 'Service') return outsideAddressOf(object);
  if (kind === 'PersistentVolumeClaim') return existingVolumeOf(object as Kinds['PersistentVolumeClaim']);
  const claims = (object as Kinds['StatefulSet']).spec?.volumeClaimTemplates ?? [];
  return claims.map(existingVolumeOf).find(Boolean) ?? useOfNode(object);
}

function outsideAddressOf({ spec }: Kinds['Service']): string | undefined {
  if (spec?.type === 'LoadBalancer' || spec?.type === 'NodePort')
    return `takes traffic from outside, as a ${spec.type}`;
  return spec?.externalIPs?.length ? 'takes traffic from outside, on its externalIPs' : undefined;
}

function existingVolumeOf({ spec }: Pick<Kinds['PersistentVolumeClaim'], 'spec'>): string | undefined {
  return (spec?.volumeName ?? spec?.selector) ? 'claims a volume that already exists' : undefined;
}

/** These sources are the pod's own. Any other, such as `hostPath` or `nfs`, is the same for the copy as for the original. */
const ownVolumes = [
  ...['name', 'configMap', 'secret', 'projected', 'downwardAPI'],
  ...['emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim'],
];

function useOfNode(object: KubeObject): string | undefined {
  const spec = podTemplateOf(object)?.spec;
  if (!spec) return undefined;
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const shared = spec.volumes?.flatMap(Object.keys).find((key) => !ownVolumes.includes(key));
  if (shared) return `mounts a ${shared} volume, which its copy would share with the original`;
  const uses = {
    hostNetwork: spec.hostNetwork,
    hostPID: spec.hostPID,
    hostIPC: spec.hostIPC,
    'a hostPort': containers.some(({ ports }) => ports?.some(({ hostPort }) => hostPort)),
    'a privileged container': containers.some(({ securityContext }) => securityContext?.privileged),
  };
  const use = Object.entries(uses).find(([, used]) => used)?.[0];
  return use && `reaches its node, with ${use}`;
}
