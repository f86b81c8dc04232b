import type { KubeObject, Pod } from '../../kube/objects.js';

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
