import { z } from 'zod';
import type { NodeAccess } from './node-access.js';

export interface CniConfig {
  file: string;
  text: string;
  /** The binaries that the runtime calls, in order. */
  plugins: string[];
  /** Where `host-local` keeps a file an address. Absent if pods get theirs from any other allocator. */
  leases?: string;
}

const pluginSchema = z.object({
  type: z.string().nullish(),
  ipam: z.object({ type: z.string().nullish(), dataDir: z.string().nullish() }).nullish(),
});
const networkSchema = pluginSchema.extend({ name: z.string().nullish(), plugins: z.array(pluginSchema).nullish() });

/** Read afresh each time, since plugins rewrite it. Nothing if the node has none. */
export async function readCniConfig(node: NodeAccess, folder: string): Promise<CniConfig | undefined> {
  const [file, ...rest] = (await node.script('cni-config', [folder])).split('\n');
  return file ? parseCniConfig(file, rest.join('\n')) : undefined;
}

export function parseCniConfig(file: string, text: string): CniConfig {
  const network = parseNetwork(file, text);
  const plugins = network.plugins ?? [network];
  // The first makes the pod's interface. A later one's addresses, such as those of EKS's egress-cni, are not the pod's.
  const main = plugins.find(({ type }) => type !== 'loopback');
  const hostLocal = main?.ipam?.type === 'host-local' ? main.ipam : undefined;
  return {
    file,
    text,
    plugins: plugins.flatMap(({ type }) => type ?? []),
    leases: hostLocal ? `${hostLocal.dataDir || '/var/lib/cni/networks'}/${network.name ?? ''}` : undefined,
  };
}

/** The parser's own message would quote the file, which may hold a token. */
function parseNetwork(file: string, text: string): z.output<typeof networkSchema> {
  try {
    return networkSchema.parse(JSON.parse(text));
  } catch {
    throw new Error(`${file} is not a CNI configuration.`);
  }
}
