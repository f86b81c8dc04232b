import type * as k8s from '@kubernetes/client-node';

/** A client-node model as the API server sends it, with times as strings. */
export type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [Key in keyof T]: Wire<T[Key]> }
      : T;

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Wire<k8s.V1ObjectMeta> & { name: string };
}

type Model<T> = KubeObject & Omit<Wire<T>, keyof KubeObject>;

export interface Kinds {
  ConfigMap: Model<k8s.V1ConfigMap>;
  CSIDriver: Model<k8s.V1CSIDriver>;
  DaemonSet: Model<k8s.V1DaemonSet>;
  Deployment: Model<k8s.V1Deployment>;
  EndpointSlice: Model<k8s.V1EndpointSlice>;
  Event: Model<k8s.CoreV1Event>;
  Job: Model<k8s.V1Job>;
  Lease: Model<k8s.V1Lease>;
  Namespace: Model<k8s.V1Namespace>;
  NetworkPolicy: Model<k8s.V1NetworkPolicy>;
  Node: Model<k8s.V1Node>;
  PersistentVolume: Model<k8s.V1PersistentVolume>;
  PersistentVolumeClaim: Model<k8s.V1PersistentVolumeClaim>;
  Pod: Model<k8s.V1Pod>;
  PodDisruptionBudget: Model<k8s.V1PodDisruptionBudget>;
  PriorityClass: Model<k8s.V1PriorityClass>;
  ResourceQuota: Model<k8s.V1ResourceQuota>;
  Secret: Model<k8s.V1Secret>;
  Service: Model<k8s.V1Service>;
  ServiceAccount: Model<k8s.V1ServiceAccount>;
  StatefulSet: Model<k8s.V1StatefulSet>;
  StorageClass: Model<k8s.V1StorageClass>;
  VolumeAttachment: Model<k8s.V1VolumeAttachment>;
}

export type Kind = keyof Kinds;
export type Pod = Kinds['Pod'];
export type PodSpec = Wire<k8s.V1PodSpec>;
export type Container = Wire<k8s.V1Container>;
export type ContainerStatus = Wire<k8s.V1ContainerStatus>;

const groupVersions: Partial<Record<Kind, string>> = {
  CSIDriver: 'storage.k8s.io/v1',
  DaemonSet: 'apps/v1',
  Deployment: 'apps/v1',
  EndpointSlice: 'discovery.k8s.io/v1',
  Job: 'batch/v1',
  Lease: 'coordination.k8s.io/v1',
  NetworkPolicy: 'networking.k8s.io/v1',
  PodDisruptionBudget: 'policy/v1',
  PriorityClass: 'scheduling.k8s.io/v1',
  StatefulSet: 'apps/v1',
  StorageClass: 'storage.k8s.io/v1',
  VolumeAttachment: 'storage.k8s.io/v1',
};

export function apiVersionOf(kind: Kind): string {
  return groupVersions[kind] ?? 'v1';
}

export function groupPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

export function ref(kind: Kind, name: string, namespace?: string): KubeObject {
  return { apiVersion: apiVersionOf(kind), kind, metadata: { name, namespace } };
}

export function describeObject({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${metadata.name}`;
}

export function isReady(object: Pod | Kinds['Node']): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

export function statusesOf({ status }: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** On the mirror of a static pod. Its value is the UID by which the kubelet knows the pod. */
export const mirrorAnnotation = 'kubernetes.io/config.mirror';

export function isMirror(pod: Pod): boolean {
  return pod.metadata.annotations?.[mirrorAnnotation] !== undefined;
}

export function isControlPlane({ metadata }: Kinds['Node']): boolean {
  return Object.keys(metadata.labels ?? {}).some((label) =>
    /^node-role\.kubernetes\.io\/(control-plane|master)$/.test(label),
  );
}

/** On every object that podlife makes. Its value is the run's id. */
export const runLabel = 'podlife/run';
/** The only finalizer that podlife adds. */
export const holdFinalizer = 'podlife.invalid/hold';
/** Lists the finalizers that a user's manifest gave a copy. podlife removes only these and `holdFinalizer`. */
export const writtenFinalizers = 'podlife/written-finalizers';
/** By what podlife does to a Node object, the label that it adds with the run's id, so that `clean` can undo it. */
export const markLabels = {
  cordon: 'podlife/cordoned-by',
  'out-of-service taint': 'podlife/tainted-by',
  'NoSchedule taint': 'podlife/closed-by',
  label: 'podlife/labelled-by',
};
export type NodeMark = keyof typeof markLabels;
/** On podlife's CSI driver and its pod. */
export const csiDriverLabel = 'podlife/csi-driver';

export function removableFinalizers({ metadata }: KubeObject): string[] {
  const removable = [holdFinalizer, ...(metadata.annotations?.[writtenFinalizers]?.split(',') ?? [])];
  return (metadata.finalizers ?? []).filter((finalizer) => removable.includes(finalizer));
}

/** On an EndpointSlice. */
export const serviceNameLabel = 'kubernetes.io/service-name';
