import { hasStatus } from './api-error.js';
import type { Kube } from './client.js';
import {
  type Kind,
  type Kinds,
  type KubeObject,
  type NodeMark,
  csiDriverLabel,
  markLabels,
  removableFinalizers,
  runLabel,
} from './objects.js';

/** Secrets are left out: podlife has no right to list them, and makes them only in namespaces that it deletes. */
const labelledKinds: Kind[] = [
  'Namespace',
  'Pod',
  'Deployment',
  'DaemonSet',
  'StatefulSet',
  'Job',
  'Service',
  'ConfigMap',
  'PersistentVolumeClaim',
  'PodDisruptionBudget',
  'NetworkPolicy',
  'PriorityClass',
  'CSIDriver',
];

/**
 * The id of the run that made an object. A provisioned volume has no label, and is known by its claim, for which its
 * provisioner named it. A volume that was there before and that the claim only took is nobody's.
 */
export function runOf(object: KubeObject): string | undefined {
  const { name = '', namespace = '', uid = '' } = (object as Kinds['PersistentVolume']).spec?.claimRef ?? {};
  const claimedBy = [name, namespace].map((each) => /^podlife-([a-z0-9]{5})-\d+-/.exec(each)?.[1]).find(Boolean);
  const isProvisioned = namespace.startsWith(`podlife-${claimedBy ?? ''}`) && isNamedFor(object.metadata.name, uid);
  return object.metadata.labels?.[runLabel] ?? (isProvisioned ? claimedBy : undefined);
}

/** A CSI provisioner may drop the UID's dashes and cut it short. Fewer than eight digits could match by chance. */
function isNamedFor(volume: string, uid: string): boolean {
  return uid !== '' && volume.includes(uid.slice(0, 8));
}

/** The objects of one run, or of any. */
export async function madeByPodlife(kube: Kube, runId?: string): Promise<KubeObject[]> {
  const labelSelector = runId ? `${runLabel}=${runId}` : runLabel;
  // Someone who may not list a kind cannot have had podlife make one.
  const list = (kind: Kind): Promise<KubeObject[]> =>
    kube
      .list(kind, { labelSelector })
      .catch((error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error as Error)));
  const volumes: KubeObject[] = [];
  await kube.scan('PersistentVolume', {}, (volume) => {
    const run = runOf(volume);
    if (run && (runId === undefined || run === runId)) volumes.push(volume);
  });
  return [...(await Promise.all(labelledKinds.map(list))).flat(), ...volumes];
}

/** The cordons, taints and labels that a run has on nodes, or that any has. */
export async function nodeMarks(
  kube: Kube,
  runId?: string,
): Promise<{ mark: NodeMark; node: string; runId?: string }[]> {
  const marks = (Object.keys(markLabels) as NodeMark[]).map(async (mark) => {
    const label = markLabels[mark];
    const nodes = await kube.list('Node', { labelSelector: runId ? `${label}=${runId}` : label });
    return nodes.map(({ metadata }) => ({ mark, node: metadata.name, runId: metadata.labels?.[label] }));
  });
  return (await Promise.all(marks)).flat();
}

/** Begins the deletion of one of podlife's objects, and cuts a pod's grace period short. */
export async function removeMade(kube: Kube, object: KubeObject): Promise<void> {
  if (object.metadata.labels?.[runLabel] === undefined) {
    // Deleting a provisioned volume's object would leave its disk. Its provisioner must do it.
    const retained = (object as Kinds['PersistentVolume']).spec?.persistentVolumeReclaimPolicy === 'Retain';
    if (retained) await kube.patch(object, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
    return;
  }
  // The CSI driver needs its grace period to unmount the other pods' volumes.
  const isHurried = object.kind === 'Pod' && object.metadata.labels[csiDriverLabel] === undefined;
  await kube.delete(object, isHurried ? { gracePeriodSeconds: 1 } : {});
  for (const finalizer of removableFinalizers(object)) await kube.removeFinalizer(object, finalizer);
}
