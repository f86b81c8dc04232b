import { defaultWitnessImage } from '../cluster/versions.js';
import type { Settings } from '../config/schema.js';
import type { Kube } from '../kube/client.js';
import { connect } from '../kube/connect.js';
import { Hosts } from '../node/hosts.js';
import type { NodeAccess } from '../node/node-access.js';
import { chooseDriver, newRunId } from '../run/open-cluster.js';

export interface Connection {
  kube: Kube;
  runId: string;
  /** Absent without a node driver. */
  node?: (name: string) => NodeAccess;
}

/** A connection for `why` and `clean`, which must work on a cluster that is in no state for a run. */
export async function withConnection<T>(
  settings: Settings & { context: string },
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const { context, witnessImage = defaultWitnessImage } = settings;
  const { kube } = await connect(settings);
  const runId = newRunId();
  const choice = await chooseDriver(kube, settings, { context, runId, witnessImage });
  const hosts = new Hosts(choice, runId, settings.paths);
  try {
    return await work({ kube, runId, node: hosts.driver && ((name) => hosts.access(name)) });
  } finally {
    hosts.close();
    await hosts.driver?.close();
  }
}
