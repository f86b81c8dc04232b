import type { Target } from '../cluster/target.js';
import type { Settings } from '../config/schema.js';
import type { Kube } from '../kube/client.js';
import type { Kinds } from '../kube/objects.js';
import { whyClassIsUnsafe } from '../kube/storage-class.js';
import { Refusal } from '../support/exit.js';

export async function chooseStorageClass(
  kube: Kube,
  settings: Settings,
): Promise<Pick<Target, 'storageClass' | 'noStorageClass'>> {
  const storageClass = await findStorageClass(kube, settings);
  if (!storageClass) return { noStorageClass: 'The cluster has no default StorageClass' };
  const noStorageClass = await whyClassIsUnsafe(kube, storageClass);
  return noStorageClass === undefined ? { storageClass } : { noStorageClass };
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
