import type { Kube } from '../kube/client.js';
import type { Channel } from './driver.js';
import { intended, isSameHost, placeOf } from './self-shutdown.js';
import { Session } from './session.js';

/** Where the channel leads, if that is not to the node. It closes the channel. */
export async function leadsElsewhere(kube: Kube, node: string, channel: Channel): Promise<string | undefined> {
  const ignore = (): void => undefined;
  const session = new Session(node, channel, { tick: ignore, line: ignore, ended: ignore });
  const run = async (command: string[]): Promise<string> => (await session.run(command, {})).stdout;
  const { hostname, machineId } = await placeOf({ run }).finally(() => session.close());
  if (isSameHost(hostname, node)) return undefined;
  const nodes = (await kube.list('Node')).map((each) => intended(each.metadata.name, each));
  // Before the machine id, which clones of one disk share.
  const other = nodes.find(({ name }) => isSameHost(hostname, name));
  if (other) return `the node ${other.name}`;
  if (machineId && nodes.some((each) => each.name === node && each.machineId === machineId)) return undefined;
  return `${JSON.stringify(hostname)}, which has neither that node's name nor its machine id`;
}
