import { readFile, readlink } from 'node:fs/promises';
import type { Kube } from '../kube/client.js';
import { manifestText } from '../kube/manifest.js';
import type { Kinds } from '../kube/objects.js';
import type { NodeShell, Shutdown } from './driver.js';
import { ConnectionLost } from './session.js';

/** Where a process runs. */
export interface Place {
  bootId: string;
  pidNamespace: string;
}

export interface ShellPlace extends Place {
  machineId: string;
  hostname: string;
  /** That of PID 1. */
  initPidNamespace: string;
}

export interface NodeIdentity {
  name: string;
  machineId?: string;
}

/** The kernel's own PID namespace has a fixed number. reboot(2) in any other only kills that namespace's PID 1. */
const kernelPidNamespace = 'pid:[4026531836]';

/** Why a shutdown from this shell could hit something other than the node. `here` is absent off Linux. */
export function shutdownDanger(node: NodeIdentity, shell: ShellPlace, here?: Place): string | undefined {
  if (!shell.bootId || !shell.pidNamespace || shell.pidNamespace !== shell.initPidNamespace) {
    return "the shell is not in the PID namespace of the node's PID 1";
  }
  if (shell.bootId === here?.bootId && [here.pidNamespace, kernelPidNamespace].includes(shell.pidNamespace)) {
    return 'it is the machine that podlife runs on';
  }
  // Either is enough: a kind node's machine id changes at each boot, and a cloud may give a node another name.
  if ((shell.machineId && shell.machineId === node.machineId) || isSameHost(shell.hostname, node.name))
    return undefined;
  return `the shell is on ${JSON.stringify(shell.hostname)}, which has neither the node's name nor its machine id`;
}

/** One may be the other's short name. */
export function isSameHost(one: string, other: string): boolean {
  const [a, b] = [`${one.toLowerCase()}.`, `${other.toLowerCase()}.`];
  return a.startsWith(b) || b.startsWith(a);
}

export async function placeOf(shell: Pick<NodeShell, 'run'>): Promise<ShellPlace> {
  const answer = await shell.run(['bash', '-c', manifestText('driver/identity.sh')]);
  const [bootId = '', machineId = '', hostname = '', pidNamespace = '', initPidNamespace = ''] = answer.split('\n');
  return { bootId, machineId, hostname, pidNamespace, initPidNamespace };
}

export function identityOf(name: string, node?: Kinds['Node']): NodeIdentity {
  return { name, machineId: node?.status?.nodeInfo?.machineID };
}

export async function refuseDangerousShutdown(node: NodeIdentity, shell: NodeShell): Promise<void> {
  const danger = shutdownDanger(node, await placeOf(shell), await ownPlace());
  if (danger) throw new Error(`Refusing to shut down ${node.name}: ${danger}.`);
}

/** Has the node shut itself down. It is run and not launched, so that systemd's refusal is heard. */
export async function systemctlShutdown(node: NodeIdentity, args: string[], shell: NodeShell): Promise<void> {
  await refuseDangerousShutdown(node, shell);
  // The shutdown may kill systemctl, or the connection, before the answer is out.
  await shell.run(['bash', '-c', 'systemctl "$@" || [ $? -gt 128 ]', 'shutdown', ...args]).catch((error: unknown) => {
    if (!(error instanceof ConnectionLost)) throw error;
  });
}

/** For a driver that has only a shell on the node. */
export async function rebootFromShell(kube: Kube, node: string, how: Shutdown, shell: NodeShell): Promise<void> {
  const args = how === 'abrupt' ? ['reboot', '--force', '--force'] : ['reboot'];
  await systemctlShutdown(identityOf(node, await kube.get('Node', node)), args, shell);
}

async function ownPlace(): Promise<Place | undefined> {
  if (process.platform !== 'linux') return undefined;
  const bootId = await readFile('/proc/sys/kernel/random/boot_id', 'utf8');
  return { bootId: bootId.trim(), pidNamespace: await readlink('/proc/self/ns/pid') };
}
