import { type Kinds, type Pod, describeObject } from '../../kube/objects.js';
import { quoted, warningsOf } from '../events.js';
import type { Link } from '../explanation.js';
import { finalizerLinks, terminating } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { claimsOf } from '../objects.js';
import { whyPodStays } from '../pod/stuck-pod.js';
import { deleting, describing, firstFew } from '../wording.js';
import { failedUnstages } from './unmount-errors.js';

type Claim = Kinds['PersistentVolumeClaim'];
type Volume = Kinds['PersistentVolume'];

/** `followPods` is off where the caller explains the pods itself. */
export async function examineClaim(inquiry: Inquiry, claim: Claim, { followPods = true } = {}): Promise<Link> {
  const name = describeObject(claim);
  const volume = claim.spec?.volumeName ?? '';
  if (claim.metadata.deletionTimestamp) {
    const users = await usersOf(inquiry, claim, followPods);
    const finalizers = finalizerLinks(claim, users.length > 0 ? 'kubernetes.io/pvc-protection' : undefined);
    return terminating(claim, inquiry.now, [...users, ...finalizers]);
  }
  if (claim.status?.phase === 'Bound') return { says: `${name} is bound to ${volume}.` };
  if (claim.status?.phase === 'Lost') {
    const next = { advice: `Restore the PersistentVolume ${volume}, or replace the claim.` };
    return { says: `${name} has lost its volume ${volume}.`, cause: 'missing-object', culprit: name, next };
  }
  return { says: `${name} is pending.`, because: [await whyPending(inquiry, claim)] };
}

async function usersOf(inquiry: Inquiry, claim: Claim, followPods: boolean): Promise<Link[]> {
  const pods = (await inquiry.list('Pod', claim.metadata.namespace))?.items ?? [];
  // Only a pod that was given a node holds a claim, and it does so even after it has finished.
  const users = pods.filter((pod) => pod.spec?.nodeName && claimsOf(pod).includes(claim.metadata.name));
  const names = (list: Pod[]): string => firstFew(list.map(({ metadata }) => metadata.name));
  const inUse = `It is in use, and is kept until these pods are gone: ${names(users)}.`;
  if (users.length === 0) return [];
  if (!followPods) return [{ says: inUse }];

  const leaving = users.filter(({ metadata }) => metadata.deletionTimestamp).slice(0, 3);
  const because = await Promise.all(
    leaving.map(async (pod) => terminating(pod, inquiry.now, await whyPodStays(inquiry, pod))),
  );
  const staying = users.find(({ metadata }) => !metadata.deletionTimestamp);
  const next = staying && {
    advice: 'Delete those pods, or scale down what owns them:',
    ...deleting(staying),
  };
  return [{ says: inUse, because, cause: 'claim-in-use', culprit: describeObject(claim), next }];
}

async function whyPending(inquiry: Inquiry, claim: Claim): Promise<Link> {
  const { storageClassName, volumeName } = claim.spec ?? {};
  const [classes, [warning]] = await Promise.all([inquiry.list('StorageClass'), warningsOf(inquiry, claim)]);
  if (volumeName || storageClassName === '') {
    const wanted = volumeName ? `the volume ${volumeName}` : 'a ready-made volume';
    return {
      says: `It waits for ${wanted}${warning ? `: ${quoted(warning, inquiry.now)}` : '.'}`,
      cause: 'provisioning',
      culprit: describeObject(claim),
      next: describing('Provide a free PersistentVolume whose class, size and access modes match:', claim),
    };
  }

  const storageClass = classes?.items.find(({ metadata }) => metadata.name === storageClassName);
  if (storageClassName === undefined || (classes && !storageClass)) {
    const isDefault = ({ metadata }: Kinds['StorageClass']): boolean =>
      metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true';
    const noDefault =
      classes && !classes.items.some(isDefault)
        ? 'the cluster has no default StorageClass'
        : 'there was no default when it was made';
    const choices = classes?.items.length ? ` (${firstFew(classes.items.map(({ metadata }) => metadata.name))})` : '';
    return {
      says: storageClassName
        ? `Its StorageClass ${storageClassName} does not exist.`
        : `It names no StorageClass, and ${noDefault}.`,
      cause: 'storage-class',
      culprit: storageClassName ?? 'no default',
      next: {
        advice: `Create ${storageClassName ? 'that' : 'a default'} StorageClass, or make the claim again with a storageClassName that exists${choices}.`,
      },
    };
  }

  const placed = claim.metadata.annotations?.['volume.kubernetes.io/selected-node'];
  if (storageClass?.volumeBindingMode === 'WaitForFirstConsumer' && !placed && !warning) {
    return {
      says: `That is normal: the StorageClass ${storageClassName} binds once a pod that uses the claim is scheduled.`,
    };
  }
  const provisioner = `provisioner ${storageClass?.provisioner ?? `of ${storageClassName}`}`;
  return {
    says: `The ${provisioner} has made no volume for it${warning ? `: ${quoted(warning, inquiry.now)}` : '.'}`,
    cause: 'provisioning',
    culprit: provisioner,
    next: describing(`See that the ${provisioner} runs, and read its log and the claim's events:`, claim),
  };
}

export async function examineVolume(inquiry: Inquiry, volume: Volume): Promise<Link> {
  const name = describeObject(volume);
  const { phase = 'Pending', message } = volume.status ?? {};
  if (volume.metadata.deletionTimestamp) {
    const claim = phase === 'Bound' ? await boundClaim(inquiry, volume) : [];
    const holders = claim.length > 0 ? claim : await stillStaged(inquiry, volume);
    return terminating(volume, inquiry.now, holders.length > 0 ? holders : finalizerLinks(volume));
  }
  const policy = volume.spec?.persistentVolumeReclaimPolicy ?? 'Retain';
  if (phase !== 'Failed' && (phase !== 'Released' || policy === 'Retain'))
    return { says: `${name} is ${phase.toLowerCase()}.` };
  const [[warning], because] = await Promise.all([warningsOf(inquiry, volume), stillStaged(inquiry, volume)]);
  const detail = message ?? (warning && quoted(warning, inquiry.now));
  const provisioner = volume.metadata.annotations?.['pv.kubernetes.io/provisioned-by'];
  return {
    because,
    culprit: provisioner && `provisioner ${provisioner}`,
    says: `${name} has no claim any more, and its reclaim policy ${policy} has not been carried out${detail ? `: ${detail}` : '.'}`,
    cause: 'provisioning',
    next: describing("See that its provisioner runs, and read its log and the volume's events:", volume),
  };
}

async function boundClaim(inquiry: Inquiry, { spec }: Volume): Promise<Link[]> {
  const { name, namespace } = spec?.claimRef ?? {};
  const claim = name ? await inquiry.get('PersistentVolumeClaim', name, namespace) : undefined;
  if (!claim) return [];
  const says = `It is bound, and is kept until ${describeObject(claim)} is gone.`;
  if (claim.metadata.deletionTimestamp) return [{ says, because: [await examineClaim(inquiry, claim)] }];
  return [
    {
      says,
      cause: 'volume-bound',
      next: {
        advice: 'If its data is no longer needed, delete the claim:',
        ...deleting(claim),
      },
    },
  ];
}

/** A volume that is attached is neither detached nor deleted while a node has it staged. */
async function stillStaged(inquiry: Inquiry, { spec }: Volume): Promise<Link[]> {
  if (!spec?.csi) return [];
  const uniqueName = `kubernetes.io/csi/${spec.csi.driver}^${spec.csi.volumeHandle}`;
  const node = (await inquiry.list('Node'))?.items.find(({ status }) => status?.volumesInUse?.includes(uniqueName));
  return node ? failedUnstages(inquiry, node.metadata.name, uniqueName) : [];
}
