import { removeLeftovers } from '../cluster/removal.js';
import type { Settings } from '../config/schema.js';
import { type Cleaning, cleanCluster } from '../run/dead-runs.js';
import { removalLimit } from '../run/set-up.js';
import { selectNodes } from '../run/open-cluster.js';
import { withConnection } from './connection.js';

/** With a context, what dead runs left on that cluster. Without, podlife's own clusters on this machine. */
export async function clean(settings: Settings, configFile?: string): Promise<Cleaning> {
  const { context, dryRun } = settings;
  if (context === undefined) return { things: await removeLeftovers({ kept: true, dryRun }), notes: [], failures: [] };

  return withConnection({ ...settings, context }, async ({ kube, runId, node }) => {
    // The pod driver would have to create its pods to look.
    const looks = node && !(dryRun && settings.nodeDriver === 'pod');
    const nodes = looks ? (await selectNodes(kube, settings)).map(({ metadata }) => node(metadata.name)) : [];
    const cleaning = await cleanCluster(kube, nodes, {
      ownRun: runId,
      dryRun,
      limitMs: removalLimit(settings),
      invocation: { settings, configFile },
    });
    const unseen = looks
      ? []
      : [`The nodes were not looked at.${node ? '' : ' If the run had a --node-driver, give it here too.'}`];
    return { ...cleaning, notes: [...cleaning.notes, ...unseen] };
  });
}
