import { createHash } from 'node:crypto';
import type { Snapshots } from '../history/states.js';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import type { Kinds } from '../kube/objects.js';
import type { Inspected } from '../node/hosts.js';
import { lines } from '../node/scratch.js';

export interface CsiSource {
  /** Of the PersistentVolume. */
  name: string;
  driver: string;
  handle: string;
}

/** The CSI drivers that the node's kubelet has registered. */
export function csiDriversOf(node: Kinds['Node'] | undefined): string[] {
  return Object.keys(JSON.parse(node?.metadata.annotations?.['csi.volume.kubernetes.io/nodeid'] ?? '{}') as object);
}

/** What one volume of any CSI driver holds of a node. The kubelet and the attach controller choose these names. */
export async function readCsiVolume(
  kube: Kube,
  { access, layout }: Inspected,
  { name, driver, handle }: CsiSource,
): Promise<Snapshots['csi-volume']> {
  const staging = `${layout.kubeletRoot}/plugins/kubernetes.io/csi`;
  // The second is the layout before Kubernetes 1.24.
  const folders = [`${staging}/${driver}/${sha256(handle)}/`, `${staging}/pv/${name}/`];
  const inPods = [`/volumes/kubernetes.io~csi/${name}/`, `/volume-subpaths/${name}/`];
  const attachment = `csi-${sha256(`${handle}${driver}${access.name}`)}`;
  const [mounts, attached] = await Promise.all([
    access.run(['cut', '-d', ' ', '-f', '5', '/proc/self/mountinfo']).then(lines),
    kube.get('VolumeAttachment', attachment).then(Boolean, (error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      return undefined;
    }),
  ]);
  return {
    staged: mounts.filter((path) => folders.some((folder) => path.startsWith(folder))),
    published: mounts.filter((path) => inPods.some((part) => path.includes(part))),
    attachments: attached === undefined ? undefined : attached ? [attachment] : [],
  };
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
