import { z } from 'zod';
import { defaultPaths, impliedAllocators } from '../platforms/index.js';
import type { NodeAccess } from './node-access.js';

export interface CniConfig {
  file: string;
  text: string;
  /** Its `cniVersion`. */
  version?: string;
  /** The binaries that the runtime calls, in order. */
  plugins: string[];
  /** Where `host-local` keeps one file for each address. Absent if pods get addresses from another allocator. */
  leases?: string;
}

const pluginSchema = z.object({
  type: z.string().nullish(),
  ipam: z.object({ type: z.string().nullish(), dataDir: z.string().nullish() }).nullish(),
  /** The networks that Multus delegates to, if its own file lists them. The first is the pod's own network. */
  delegates: z.array(z.unknown()).nullish().catch(undefined),
});
const networkSchema = pluginSchema.extend({
  cniVersion: z.string().nullish(),
  name: z.string().nullish(),
  plugins: z.array(pluginSchema).nullish(),
});
type Network = z.output<typeof networkSchema>;

/** Read afresh each time, since plugins rewrite it. Nothing if the node has none. */
export async function readCniConfig(node: NodeAccess, folder: string): Promise<CniConfig | undefined> {
  const [file, ...rest] = (await node.script('cni-config', [folder])).split('\n');
  return file ? parseCniConfig(file, rest.join('\n')) : undefined;
}

export function parseCniConfig(file: string, text: string): CniConfig {
  const network = parseNetwork(file, text);
  const plugins = (network.plugins ?? [network]).flatMap(({ type }) => type ?? []);
  return { file, text, version: network.cniVersion ?? undefined, plugins, leases: leasesOf(network) };
}

function leasesOf(network: Network): string | undefined {
  // The first makes the pod's interface. A later one's addresses, such as those of EKS's egress-cni, are not the pod's.
  const main = (network.plugins ?? [network]).find(({ type }) => type !== 'loopback');
  const delegate = networkSchema.safeParse(main?.delegates?.[0]).data;
  if (delegate) return leasesOf(delegate);
  const allocator = main?.ipam?.type ?? impliedAllocators[main?.type ?? ''];
  return allocator === 'host-local' ? `${main?.ipam?.dataDir || defaultPaths.leases}/${network.name ?? ''}` : undefined;
}

/** The parser's own message would quote the file, which may hold a token. */
function parseNetwork(file: string, text: string): Network {
  try {
    return networkSchema.parse(JSON.parse(text));
  } catch {
    throw new Error(`${file} is not a CNI configuration.`);
  }
}
