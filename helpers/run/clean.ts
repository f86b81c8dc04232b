import pLimit from 'p-limit';
import { labelledObjects } from '../fixtures/aftermath.js';
import { cordonLabel } from '../fixtures/drain.js';
import type { Kube } from '../kube/client.js';
import { runLabel } from '../kube/objects.js';
import type { NodeAccess } from '../node/node-access.js';
import { lines, scratchRoot } from '../node/scratch.js';
import { messageOf } from '../record/exit.js';
import { Leftovers } from './leftovers.js';
import { runIsAlive } from './ownership.js';

export interface Cleaning {
  /** What was removed or, in a dry run, would be. */
  things: string[];
  /** Runs that are still going, and so were left alone. */
  alive: string[];
  failures: string[];
}

/** Removes what dead runs left on a cluster and on these nodes. `ownRun` is the caller's own id. */
export async function cleanCluster(
  kube: Kube,
  nodes: NodeAccess[],
  { ownRun, dryRun, limitMs }: { ownRun: string; dryRun: boolean; limitMs: number },
): Promise<Cleaning> {
  const cleaning: Cleaning = { things: [], alive: [], failures: [] };
  const objects = await labelledObjects(kube, `${runLabel},${runLabel}!=${ownRun}`);
  const cordoned = await kube.list('Node', { labelSelector: cordonLabel });
  const runs = new Set([
    ...objects.map(({ metadata }) => metadata.labels?.[runLabel]),
    ...cordoned.map(({ metadata }) => metadata.labels?.[cordonLabel]),
  ]);
  const isDead = async (runId: string): Promise<boolean> =>
    !runIsAlive(await kube.get('Namespace', `podlife-${runId}`));
  const died = (await Promise.all([...runs].map(async (runId = '') => isDead(runId)))).includes(true);

  const folders = new Map<NodeAccess, string[]>();
  await pLimit(8).map(nodes, async (node) => {
    try {
      // A run may have been killed while it held a container node down.
      if (died && !dryRun) await node.connect().catch(() => node.driver.boot(node.name));
      folders.set(node, lines((await node.attempt(['ls', scratchRoot])).stdout));
    } catch (error) {
      cleaning.failures.push(`Could not look at ${node.name}: ${messageOf(error)}`);
    }
  });

  for (const runId of new Set([...runs, ...[...folders.values()].flat()])) {
    if (runId === undefined || runId === ownRun || !/^[a-z0-9]{5}$/.test(runId)) continue;
    if (!(await isDead(runId))) {
      cleaning.alive.push(runId);
      continue;
    }
    const leftovers = new Leftovers(
      kube,
      runId,
      nodes.filter((node) => folders.get(node)?.includes(runId)),
    );
    cleaning.things.push(...(await leftovers.describe()));
    if (!dryRun) cleaning.failures.push(...(await leftovers.remove(limitMs)));
  }
  return cleaning;
}
