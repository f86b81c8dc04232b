import pLimit from 'p-limit';
import { madeByPodlife, runOf } from '../kube/made.js';
import type { Kube } from '../kube/client.js';
import { type KubeObject, cordonLabel } from '../kube/objects.js';
import type { NodeAccess } from '../node/node-access.js';
import { lines, scratchRoot } from '../node/scratch.js';
import { messageOf } from '../history/exit.js';
import { Leftovers } from './leftovers.js';
import { runDisrupts, runIsAlive } from './ownership.js';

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
  const objects = await madeByPodlife(kube);
  const cordoned = await kube.list('Node', { labelSelector: cordonLabel });
  const marker = async (runId: string): Promise<KubeObject | undefined> =>
    (await kube.get('Namespace', `podlife-${runId}`)) ?? kube.get('Namespace', `podlife-${runId}-nodes`);
  const diedDisrupting = objects.some((object) => runDisrupts(object) && !runIsAlive(object));

  const folders = new Map<NodeAccess, string[]>();
  await pLimit(8).map(nodes, async (node) => {
    try {
      // A run may have been killed while it held a container node down.
      if (diedDisrupting && !dryRun) await node.connect().catch(() => node.driver.boot(node.name));
      folders.set(node, lines((await node.attempt(['ls', scratchRoot])).stdout));
    } catch (error) {
      cleaning.failures.push(`Could not look at ${node.name}: ${messageOf(error)}`);
    }
  });

  const runs = [
    ...objects.map(runOf),
    ...cordoned.map(({ metadata }) => metadata.labels?.[cordonLabel]),
    ...[...folders.values()].flat(),
  ];
  for (const runId of new Set(runs)) {
    if (runId === undefined || runId === ownRun || !/^[a-z0-9]{5}$/.test(runId)) continue;
    if (runIsAlive(await marker(runId))) {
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
