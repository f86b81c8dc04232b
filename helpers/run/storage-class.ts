import type { Target } from '../cluster/target.js';
import type { Settings } from '../config/schema.js';
import { Refusal } from '../history/exit.js';
import type { Kube } from '../kube/client.js';
import type { Kinds } from '../kube/objects.js';

/** A claim takes a free volume of its class before one is made for it, and would leave someone's disk released or deleted. */
export async function chooseStorageClass(
  kube: Kube,
  settings: Settings,
): Promise<Pick<Target, 'storageClass' | 'noStorageClass'>> {
  const storageClass = await findStorageClass(kube, settings);
  if (!storageClass) return { noStorageClass: 'The cluster has no default StorageClass' };
  const { name } = storageClass.metadata;
  const free: string[] = [];
  await kube.scan('PersistentVolume', {}, ({ metadata, spec }) => {
    if (spec?.storageClassName === name && !spec.claimRef) free.push(metadata.name);
  });
  const [first] = free;
  if (first !== undefined)
    return {
      noStorageClass: `A claim on the StorageClass ${name} could take ${first}, a volume that podlife did not make`,
    };
  if (storageClass.provisioner === 'kubernetes.io/no-provisioner')
    return { noStorageClass: `The StorageClass ${name} makes no volumes` };
  return { storageClass };
}

async function findStorageClass(kube: Kube, { storageClass }: Settings): Promise<Kinds['StorageClass'] | undefined> {
  const classes = await kube.list('StorageClass');
  if (storageClass === undefined) {
    // Of several defaults, Kubernetes uses the newest.
    const defaults = classes.filter(
      ({ metadata }) => metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true',
    );
    return defaults
      .sort((a, b) => (a.metadata.creationTimestamp ?? '').localeCompare(b.metadata.creationTimestamp ?? ''))
      .at(-1);
  }
  const named = classes.find(({ metadata }) => metadata.name === storageClass);
  if (!named)
    throw new Refusal(
      `The cluster has no StorageClass "${storageClass}". It has: ${classes.map(({ metadata }) => metadata.name).join(', ') || 'none'}.`,
    );
  return named;
}
