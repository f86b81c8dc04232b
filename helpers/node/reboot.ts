import pLimit from 'p-limit';
import type { Answer } from '../history/operations.js';
import { notYet, waitFor } from '../kube/wait.js';
import type { Shutdown } from './driver.js';
import type { NodeAccess } from './node-access.js';

/** Container nodes that are down together can come back with each other's addresses (kind#2045). */
const oneDownAtATime = pLimit(1);

export function rebootNode(
  node: NodeAccess,
  { how, limitMs, whileDown }: { how: Shutdown; limitMs: number; whileDown?: () => Promise<unknown> },
): Promise<Answer<'reboot'>> {
  // As the node itself gives it. It differs if the node really rebooted.
  const bootId = async (): Promise<string> => (await node.script('boot-id')).trim();
  return oneDownAtATime(async () => {
    const before = await bootId();
    const session = await node.connect();
    const askedAt = Date.now();
    let downAt: number;
    try {
      await node.driver.shutDown(node.name, how, node);
      downAt = await waitFor({ what: `${node.name} to go down`, limitMs }, () =>
        session.ended ? Date.now() : notYet('it still answers'),
      );
      await whileDown?.();
    } finally {
      await node.driver.boot(node.name);
    }
    // A connection can drop, and come back, before the node has gone down.
    const after = await waitFor({ what: `${node.name} to boot`, limitMs, everyMs: 300 }, async () => {
      const id = await bootId().catch((error: unknown) => notYet(error instanceof Error ? error.message : ''));
      return id === before ? notYet('it has not rebooted') : id;
    });
    return { askedAt, downAt, offAt: node.driver.power && downAt, upAt: Date.now(), bootIds: { before, after } };
  });
}
