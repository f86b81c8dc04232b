import type { NodeAccess } from './node-access.js';

export interface CniConfig {
  file: string;
  text: string;
  /** The binaries that the runtime calls, in order. */
  plugins: string[];
  /** Where `host-local` keeps a file an address. Absent with any other allocator. */
  leases?: string;
}

interface Plugin {
  type?: string;
  ipam?: { type?: string; dataDir?: string };
}

/** Read afresh each time, since plugins rewrite it. Nothing if the node has none. */
export async function readCniConfig(node: NodeAccess, folder: string): Promise<CniConfig | undefined> {
  const [file, ...rest] = (await node.script('cni-config', [folder])).split('\n');
  return file ? parseCniConfig(file, rest.join('\n')) : undefined;
}

export function parseCniConfig(file: string, text: string): CniConfig {
  const network = JSON.parse(text) as Plugin & { name?: string; plugins?: Plugin[] };
  const plugins = network.plugins ?? [network];
  const hostLocal = plugins.find(({ ipam }) => ipam?.type === 'host-local')?.ipam;
  return {
    file,
    text,
    plugins: plugins.flatMap(({ type }) => type ?? []),
    leases: hostLocal && `${hostLocal.dataDir ?? '/var/lib/cni/networks'}/${network.name ?? ''}`,
  };
}
