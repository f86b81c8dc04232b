// The data that an evicted pod would not find again on another node.
import { type Kinds, type Pod, describeObject } from '../../kube/objects.js';
import type { Entry } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { containersOf } from '../objects.js';
import { counted } from '../wording.js';
import { entryWithItems } from './losses.js';

type Volume = Kinds['PersistentVolume'];

export async function localData(inquiry: Inquiry, node: string, evicted: Pod[]): Promise<Entry[]> {
  const found = await Promise.all(evicted.map(async (pod) => ({ pod, data: await dataOf(inquiry, pod, node) })));
  const items = found
    .filter(({ data }) => data.length > 0)
    .map(({ pod, data }) => ({ says: `${describeObject(pod)}: ${data.join('; ')}.`, pods: [pod] }));
  const flag = evicted.some(hasEmptyDir)
    ? ' kubectl drain stops at an emptyDir unless it is given --delete-emptydir-data.'
    : '';
  const says = `Data of ${counted(items.length, 'pod')} would be deleted or left behind.${flag}`;
  return entryWithItems(
    { says, cause: 'local-data', next: { advice: 'Copy what must be kept before the drain.' } },
    items,
  );
}

export function hasEmptyDir({ spec }: Pod): boolean {
  return spec?.volumes?.some(({ emptyDir }) => emptyDir) ?? false;
}

async function dataOf(inquiry: Inquiry, pod: Pod, node: string): Promise<string[]> {
  const own = (pod.spec?.volumes ?? []).flatMap(({ name, emptyDir, ephemeral, hostPath }) => {
    if (emptyDir) return `the emptyDir ${name} is deleted`;
    if (ephemeral) return `the ephemeral volume ${name} is deleted`;
    const holdsFiles = hostPath && !['Socket', 'CharDevice'].includes(hostPath.type ?? '');
    return holdsFiles && isWritten(pod, name) ? `the hostPath ${hostPath.path} stays on ${node}` : [];
  });
  const pinned = (await claimedVolumes(inquiry, pod))
    .filter(({ volume }) => isOnOneNode(volume))
    .map(({ claim, volume }) => `the volume ${volume.metadata.name} of the claim ${claim} stays on ${node}`);
  return [...own, ...pinned];
}

/** What a pod only reads from its node is the node's, such as its time zone. */
function isWritten(pod: Pod, volume: string): boolean {
  return containersOf(pod).some(({ volumeMounts }) =>
    volumeMounts?.some(({ name, readOnly }) => name === volume && !readOnly),
  );
}

/** The volumes that a replacement would mount again. An ephemeral volume is made anew. */
export async function claimedVolumes(
  inquiry: Inquiry,
  { metadata, spec }: Pod,
): Promise<{ claim: string; volume: Volume }[]> {
  const claims = (spec?.volumes ?? []).flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []);
  const found = claims.map(async (claim) => {
    const name = (await inquiry.get('PersistentVolumeClaim', claim, metadata.namespace))?.spec?.volumeName;
    const volume = name ? await inquiry.get('PersistentVolume', name) : undefined;
    return volume ? [{ claim, volume }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** A zone's disk follows a pod to another node. A driver that keeps data on a node names that node in its topology. */
function isOnOneNode({ spec }: Volume): boolean {
  if (spec?.local ?? spec?.hostPath) return true;
  const terms = spec?.nodeAffinity?.required?.nodeSelectorTerms ?? [];
  const named = terms
    .flatMap(({ matchExpressions = [], matchFields = [] }) => [...matchExpressions, ...matchFields])
    .filter(({ key, operator }) => operator === 'In' && /(hostname|node|nodename|^metadata\.name)$/i.test(key));
  // One that is replicated names each node that has a copy.
  return named.length > 0 && terms.length === 1 && named.some(({ values }) => values?.length === 1);
}
