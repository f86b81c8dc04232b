/** A folder of this machine that every node of a cluster mounts, and that goes with the cluster. */
import { existsSync } from 'node:fs';
import { chmod, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ask, containersOf } from './engine.js';
import { type KindConfig, withMount } from './kind-config.js';
import { type Entry, folderOfCluster } from './ledger.js';

export const sharedFolderOnNodes = '/podlife-shared';

const folderOf = (cluster: string): string => join(folderOfCluster(cluster), 'shared');

export async function withSharedFolder(config: KindConfig, cluster: string): Promise<KindConfig> {
  await mkdir(folderOf(cluster));
  // A rootless engine's root is another user. The cluster's own folder keeps everyone else out.
  await chmod(folderOf(cluster), 0o777);
  return withMount(config, folderOf(cluster), sharedFolderOnNodes);
}

/** Its files belong to the pods' users, so only a node's root may be able to remove them. */
export async function emptySharedFolder({ engine, name }: Entry): Promise<void> {
  if (!existsSync(folderOf(name))) return;
  for (const node of await containersOf(engine, name)) {
    // A node that is down cannot, and the next may.
    await ask(engine, ['exec', node, 'find', sharedFolderOnNodes, '-xdev', '-mindepth', '1', '-delete']).catch(
      () => undefined,
    );
  }
}
