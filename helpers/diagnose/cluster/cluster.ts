// Everything in a cluster that is stuck, one entry a cause.
import type { KubeObject } from '../../kube/objects.js';
import { withoutRefusedSteps } from '../admission/guard.js';
import { cacheEvents } from '../events.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { counted, firstFew, nameOf } from '../wording.js';
import { type Examined, entriesOf } from './entries.js';
import { type Inventory, readInventory } from './inventory.js';
import { findSuspects } from './suspects.js';

export async function surveyCluster(inquiry: Inquiry): Promise<Link> {
  const inventory = await readInventory(inquiry);
  const { suspects, underWay } = await findSuspects(inquiry, inventory);
  if (suspects.length > 0) await cacheEvents(inquiry);
  // Thousands may be stuck, so they are told apart by what has been listed. Only an entry's example is worth a node's time.
  const examined = await inquiry.fromApiAlone(() =>
    Promise.all(
      suspects.map(async ({ object, examine }): Promise<Examined> => ({
        object,
        link: await withoutRefusedSteps(inquiry, await examine()),
      })),
    ),
  );
  const entries = await entriesOf(inquiry, examined);
  return {
    says: headline(entries.length, inquiry.hasMissedRead),
    because: [...entries, ...underWayNote(underWay), { says: describeInventory(inventory) }],
  };
}

function headline(causes: number, isPartial: boolean): string {
  if (causes > 0)
    return `${counted(causes, 'cause')} ${causes > 1 ? 'keep' : 'keeps'} things stuck${isPartial ? ', and there may be more: not all of the cluster could be read' : ''}.`;
  return isPartial
    ? 'Not all of the cluster could be read, so it is not known whether anything is stuck.'
    : 'Nothing was found stuck.';
}

function underWayNote(pods: KubeObject[]): Link[] {
  if (pods.length === 0) return [];
  return [
    { says: `Starting or stopping, and not yet late: ${counted(pods.length, 'pod')} (${firstFew(pods.map(nameOf))}).` },
  ];
}

function describeInventory({ nodes, namespaces, workloads, pods, claims, volumes }: Inventory): string {
  const counts = [
    counted(nodes.length, 'node'),
    counted(namespaces.length, 'namespace'),
    counted(workloads.length, 'workload'),
    counted(pods.length, 'pod'),
    counted(claims.length, 'claim'),
  ];
  return `Read from the API: ${counts.join(', ')} and ${counted(volumes.length, 'volume')}.`;
}
