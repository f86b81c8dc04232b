import { isIP } from 'node:net';
import { join } from 'shlex';
import type { Kube } from '../kube/client.js';
import { type NodeDriver, checkedName } from './driver.js';
import { processChannel } from './process-channel.js';
import { rebootFromShell } from './self-shutdown.js';

export interface SshSettings {
  /** `{node}` is the node's name and `{address}` its internal address. */
  host: string;
  user?: string;
  options: string[];
  sudo: boolean;
}

/** Through the system's `ssh`, so the user's configuration, jump hosts and host keys apply. */
export function sshDriver(kube: Kube, settings: SshSettings): NodeDriver {
  // Remembered, since the API may be down with the node.
  const addresses = new Map<string, string>();
  const addressOf = async (node: string): Promise<string> => {
    const address = addresses.get(node) ?? (await internalAddress(kube, node));
    addresses.set(node, address);
    return address;
  };
  return {
    name: 'ssh',
    async connect(node) {
      const host = settings.host.replaceAll('{node}', checkedName(node));
      const destination = host.includes('{address}') ? host.replaceAll('{address}', await addressOf(node)) : host;
      return processChannel('ssh', sshArgs(destination, settings));
    },
    forget: (node) => void addresses.delete(node),
    cannotShutDown: () => undefined,
    shutDown: (node, how, shell) => rebootFromShell(kube, node, how, shell),
    boot: () => Promise.resolve(),
    close: () => Promise.resolve(),
  };
}

/** ssh keeps the first value of an option, so the user's come after what is needed and before what is a default. */
function sshArgs(destination: string, { user, options, sudo }: SshSettings): string[] {
  const otherwise = sudo ? 'exec sudo -n bash' : 'echo The login is not root, and ssh.sudo is off. >&2; exit 1';
  const rootShell = join(['sh', '-c', `[ "$(id -u)" = 0 ] && exec bash; ${otherwise}`]);
  const needed = ['-T', '-o', 'BatchMode=yes', '-o', 'RemoteCommand=none', ...(user ? ['-l', user] : [])];
  return [...needed, ...options, '-o', 'ConnectTimeout=10', '--', destination, rootShell];
}

async function internalAddress(kube: Kube, name: string): Promise<string> {
  const node = await kube.get('Node', name);
  if (!node) throw new Error(`The cluster has no node ${name}.`);
  const found = node.status?.addresses?.find(
    ({ type, address }) => type === 'InternalIP' && isIP(address) && !address.includes('%'),
  );
  if (!found) throw new Error(`The node ${name} has no internal address. Set ssh.host, for example to "{node}".`);
  return found.address;
}
