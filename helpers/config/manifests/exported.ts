/** `kubectl get -o yaml` prints what the cluster has added to an object. A new one must not have that. */
import type { KubeObject } from '../../kube/objects.js';
import { ofKind } from './shapes.js';

/** The Job controller labels its pods with the Job's UID and name. */
const jobLabel = /^(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/;

/** Changes the objects, and gives a note for each claim that it frees. `copy.ts` sees to metadata and to Services. */
export function removeExportedFields(objects: KubeObject[], isUsersCluster: boolean): string[] {
  for (const { metadata, spec } of ofKind(objects, 'Job')) {
    if (!spec || spec.manualSelector) continue;
    delete spec.selector;
    for (const labels of [metadata.labels ?? {}, spec.template.metadata?.labels ?? {}])
      for (const key of Object.keys(labels).filter((each) => jobLabel.test(each))) Reflect.deleteProperty(labels, key);
  }
  for (const { spec, status } of ofKind(objects, 'Pod')) {
    if (!spec || !status) continue;
    // Admission works the first two out from the class, and refuses other values.
    delete spec.priority;
    delete spec.preemptionPolicy;
    delete spec.ephemeralContainers;
  }
  const volumes = ofKind(objects, 'PersistentVolume');
  // It holds the UID of the original's claim.
  for (const { spec } of volumes) delete spec?.claimRef?.uid;
  return ofKind(objects, 'PersistentVolumeClaim').flatMap(({ metadata, spec, status }) => {
    if (!spec?.volumeName || volumes.some((volume) => volume.metadata.name === spec.volumeName)) return [];
    const wasBound =
      status?.phase !== undefined || metadata.annotations?.['pv.kubernetes.io/bind-completed'] !== undefined;
    // On a user's cluster, a claim written for one volume is left to be refused: it probably needs that volume's data.
    if (isUsersCluster && !wasBound) return [];
    delete spec.volumeName;
    return `PersistentVolumeClaim/${metadata.name} gets a new, empty volume, and not the one that it names.`;
  });
}
