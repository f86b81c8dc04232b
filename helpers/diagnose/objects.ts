// What an object's own fields say.
import { type Container, type KubeObject, type Pod, mirrorAnnotation } from '../kube/objects.js';

type Condition = Record<'type' | 'status', string> & { message?: string; reason?: string };

export function conditionOf(
  object: { status?: { conditions?: Condition[] } },
  type: string,
  status = 'True',
): Condition | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type && condition.status === status);
}

/** The deletion timestamp is when the grace period ends, not when it began. */
export function deletedAt({ metadata }: KubeObject): number {
  return Date.parse(metadata.deletionTimestamp ?? '') - (metadata.deletionGracePeriodSeconds ?? 0) * 1000;
}

/** How long ago the grace period of a deleted object ended. */
export function pastGraceMs({ metadata }: KubeObject, now: number): number {
  return now - Date.parse(metadata.deletionTimestamp ?? '');
}

/** The kubelet knows a static pod by its manifest's hash, not by the UID of its mirror. */
export function uidOnNode({ metadata }: Pod): string {
  return metadata.annotations?.[mirrorAnnotation] ?? metadata.uid ?? '';
}

export function claimsOf({ metadata, spec }: Pod): string[] {
  return (spec?.volumes ?? []).flatMap(({ name, ephemeral, persistentVolumeClaim }) =>
    ephemeral ? `${metadata.name}-${name}` : (persistentVolumeClaim?.claimName ?? []),
  );
}

export function containersOf({ spec }: Pod): Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

export function containerNamed(pod: Pod, name: string): Container | undefined {
  return containersOf(pod).find((each) => each.name === name);
}

/** What would replace the pod. A Deployment stands for its ReplicaSet, whose name ends in the template's hash. */
export function controllerOf({ metadata }: Pod): KubeObject | undefined {
  const { namespace, labels, ownerReferences } = metadata;
  const owner = ownerReferences?.find(({ controller }) => controller);
  if (!owner) return undefined;
  const { apiVersion, kind, name } = owner;
  const suffix = `-${labels?.['pod-template-hash'] ?? ''}`;
  if (kind === 'ReplicaSet' && name.endsWith(suffix))
    return { apiVersion, kind: 'Deployment', metadata: { name: name.slice(0, -suffix.length), namespace } };
  return { apiVersion, kind, metadata: { name, namespace } };
}
