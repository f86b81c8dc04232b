// Groups a pod's mounts and the kubelet's errors by the volume, and the claim, that they belong to.
import type { Pod } from '../../kube/objects.js';
import { type Link, firstOfEach } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { dated, firstFew } from '../wording.js';
import { driverOnNode, failingDriver, isFromDriver } from './csi.js';
import { type Mount, brokenMount, isBroken, isNested, lingeringMount, volumeOf } from './mounts.js';
import type { UnmountError } from './unmount-errors.js';

interface Volume {
  /** The pod's own name for it, and its PersistentVolume's if it has one. */
  names: string[];
  title: string;
  /** For an inline CSI volume. */
  driver?: string;
  persistentVolume?: string;
}

const mostShown = 3;

export async function brokenVolumes(inquiry: Inquiry, pod: Pod, node: string, mounts: Mount[]): Promise<Link[]> {
  const links = mounts
    .filter(isBroken)
    .slice(0, mostShown)
    .map(async (mount) => ({
      says: `The volume ${(await volumeNamed(inquiry, pod, volumeOf(mount))).title} is mounted.`,
      because: [await brokenMount(inquiry, mount, node)],
    }));
  return Promise.all(links);
}

/** For a pod whose containers have stopped. */
export async function volumesLeft(
  inquiry: Inquiry,
  pod: Pod,
  node: string,
  mounts: Mount[],
  errors: UnmountError[],
): Promise<Link[]> {
  const named = await Promise.all(
    [...errors.map(({ volume }) => volume), ...mounts.map(volumeOf)].map((name) => volumeNamed(inquiry, pod, name)),
  );
  const left = firstOfEach(named, ({ title }) => title).map((volume) => {
    const own = mounts.filter((mount) => volume.names.includes(volumeOf(mount)));
    const error = errors.find((each) => volume.names.includes(each.volume) && (own.length > 0 || !each.isOverdue));
    return {
      volume,
      error,
      culprit: own.find(isBroken) ?? own.find(({ holder }) => holder) ?? own.find(isNested),
      mount: own[0],
    };
  });
  // The others are most likely just about to go.
  const telling = left.filter(({ error, culprit }) => error ?? culprit);
  const links = (telling.length > 0 ? telling : left.filter(({ mount }) => mount))
    .slice(0, mostShown)
    .map(async ({ volume, error, culprit, mount }) => {
      const driver = error?.driver ?? mount?.driver ?? volume.driver;
      const because: Link[] = [];
      if (culprit) because.push(await (isBroken(culprit) ? brokenMount : lingeringMount)(inquiry, culprit, node));
      if (error) because.push(await failedUnmount(inquiry, node, error, driver, Boolean(culprit)));
      else if (mount && !culprit)
        because.push(await (driver ? notUnpublished(inquiry, node, driver) : lingeringMount(inquiry, mount, node)));
      return { says: `The volume ${volume.title} ${mount ? 'is mounted' : 'has not been released'}.`, because };
    });
  return Promise.all(links);
}

/** All that can be said of the unmount without a look at the node. */
export async function csiDriversOf(inquiry: Inquiry, pod: Pod, node: string): Promise<Link[]> {
  const drivers = await Promise.all(
    (await volumesOf(inquiry, pod)).map(async ({ driver, persistentVolume }) =>
      persistentVolume ? (await inquiry.get('PersistentVolume', persistentVolume))?.spec?.csi?.driver : driver,
    ),
  );
  const names = [...new Set(drivers.flatMap((driver) => driver ?? []))];
  if (!names[0]) return [];
  const says = `Its containers have stopped, so it most likely waits for an unmount by the CSI driver ${firstFew(names)}. Only the kubelet's log has the error.`;
  return [
    { says, cause: 'csi-driver', culprit: `${names[0]} on ${node}`, ...(await driverOnNode(inquiry, node, names[0])) },
  ];
}

async function failedUnmount(
  inquiry: Inquiry,
  node: string,
  { error, ageMs }: UnmountError,
  driver: string | undefined,
  isExplained: boolean,
): Promise<Link> {
  const words = dated(error, ageMs);
  const says = `The kubelet fails to unmount it: ${words}`;
  const dataFile = /\[(\/[^\]]*\/vol_data\.json)\]/.exec(error)?.[1];
  if (dataFile && error.includes('failed to load volume data file')) {
    const advice = `Without ${dataFile} the kubelet cannot tell which driver to call. On ${node}, write it again with the volume's driverName and volumeHandle, as JSON.`;
    return { says, cause: 'unmount', next: { advice } };
  }
  if (driver && isFromDriver(error)) return failingDriver(inquiry, node, driver, 'unpublish it', words);
  if (isExplained) return { says };
  return {
    says,
    cause: 'unmount',
    next: { advice: `On ${node}, mend what that error names. The kubelet tries again at least every two minutes.` },
  };
}

async function notUnpublished(inquiry: Inquiry, node: string, driver: string): Promise<Link> {
  const says = `The CSI driver ${driver} on ${node} has not unpublished it, and the kubelet has logged no error yet. A call that hangs fails after two minutes.`;
  return { says, cause: 'csi-driver', ...(await driverOnNode(inquiry, node, driver)) };
}

async function volumeNamed(inquiry: Inquiry, pod: Pod, name: string): Promise<Volume> {
  return (await volumesOf(inquiry, pod)).find(({ names }) => names.includes(name)) ?? { names: [name], title: name };
}

function volumesOf(inquiry: Inquiry, { metadata, spec }: Pod): Promise<Volume[]> {
  const volumes = (spec?.volumes ?? []).map(
    async ({ name, csi, ephemeral, persistentVolumeClaim }): Promise<Volume> => {
      const claim = ephemeral ? `${metadata.name}-${name}` : persistentVolumeClaim?.claimName;
      const persistentVolume =
        claim && (await inquiry.get('PersistentVolumeClaim', claim, metadata.namespace))?.spec?.volumeName;
      if (!persistentVolume) return { names: [name], title: name, driver: csi?.driver };
      return { names: [name, persistentVolume], title: `${persistentVolume} of the claim ${claim}`, persistentVolume };
    },
  );
  return Promise.all(volumes);
}
