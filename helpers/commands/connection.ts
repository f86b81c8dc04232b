import { defaultWitnessImage } from '../cluster/versions.js';
import type { Settings } from '../config/schema.js';
import type { Kube } from '../kube/client.js';
import { connect } from '../kube/connect.js';
import { NodeAccess } from '../node/node-access.js';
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
  const { driver } = await chooseDriver(kube, settings, { context, runId, witnessImage });
  const opened = new Map<string, NodeAccess>();
  const node =
    driver &&
    ((name: string): NodeAccess =>
      opened.get(name) ?? (opened.set(name, new NodeAccess(name, driver)).get(name) as NodeAccess));
  try {
    return await work({ kube, runId, node });
  } finally {
    for (const access of opened.values()) access.close();
    await driver?.close();
  }
}
