import type { Kube } from './client.js';
import type { Kinds } from './objects.js';

/**
 * Why a claim of this class might not get a new volume. A claim takes a free volume of its class before one is made for
 * it, and would leave someone's disk overwritten, released or deleted.
 */
export async function whyClassIsUnsafe(kube: Kube, storageClass: Kinds['StorageClass']): Promise<string | undefined> {
  const { name } = storageClass.metadata;
  const free: string[] = [];
  await kube.scan('PersistentVolume', {}, ({ metadata, spec }) => {
    const itsClass = metadata.annotations?.['volume.beta.kubernetes.io/storage-class'] ?? spec?.storageClassName;
    if (itsClass === name && !spec?.claimRef) free.push(metadata.name);
  });
  const [first] = free;
  if (first !== undefined)
    return `A claim on the StorageClass ${name} could take ${first}, a volume that podlife did not make`;
  return storageClass.provisioner === 'kubernetes.io/no-provisioner'
    ? `The StorageClass ${name} makes no volumes`
    : undefined;
}
