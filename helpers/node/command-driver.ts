import { execa } from 'execa';
import type { Kube } from '../kube/client.js';
import { type Channel, type NodeDriver, type Shutdown, checkedName } from './driver.js';
import { processChannel } from './process-channel.js';
import { identityOf, isSameHost, placeOf, refuseDangerousShutdown } from './self-shutdown.js';
import { Session } from './session.js';

/** Each is a program and its arguments, where `{node}` is the node's name. */
export interface CommandSettings {
  exec: string[];
  reboot?: string[];
  reset?: string[];
}

const limitMs = 300_000;

/** Through the user's own commands, for a cloud's CLI or a BMC. */
export function commandDriver(kube: Kube, settings: CommandSettings): NodeDriver {
  const keyFor = (how: Shutdown): 'reset' | 'reboot' => (how === 'abrupt' ? 'reset' : 'reboot');
  const cannotShutDown = (how: Shutdown): string | undefined =>
    settings[keyFor(how)] ? undefined : `The configuration file has no command.${keyFor(how)}.`;
  const confirmed = new Set<string>();
  return {
    name: 'command',
    async connect(node) {
      const [program = '', ...args] = filledIn(settings.exec, node);
      const open = (): Channel => processChannel(program, [...args, 'bash']);
      const elsewhere = confirmed.has(node) ? undefined : await leadsElsewhere(kube, node, open());
      if (elsewhere)
        throw new Error(`command.exec for ${node} leads to ${elsewhere}. It must lead to the node that {node} names.`);
      confirmed.add(node);
      return open();
    },
    cannotShutDown,
    async shutDown(node, how, shell) {
      const command = settings[keyFor(how)];
      if (!command) throw new Error(cannotShutDown(how));
      const [program = '', ...args] = filledIn(command, node);
      await refuseDangerousShutdown(identityOf(node, await kube.get('Node', node)), shell);
      const result = await execa(program, args, { stdin: 'ignore', detached: true, timeout: limitMs, reject: false });
      if (!result.failed) return;
      // Not execa's message: it repeats the arguments, which may hold a BMC's password.
      const ending = result.timedOut
        ? `did not finish in ${limitMs / 1000} s`
        : `exited with ${result.exitCode ?? 'a signal'}`;
      const why = result.code === 'ENOENT' ? 'is not installed' : `${ending}: ${result.stderr.trim().slice(-500)}`;
      throw new Error(`command.${keyFor(how)} failed for ${node}: ${program} ${why}`);
    },
    boot: () => Promise.resolve(),
    close: () => Promise.resolve(),
  };
}

function filledIn(command: string[], node: string): string[] {
  return command.map((word) => word.replaceAll('{node}', checkedName(node)));
}

/** Where the channel leads, if that is not to the node. It closes the channel. */
async function leadsElsewhere(kube: Kube, node: string, channel: Channel): Promise<string | undefined> {
  const ignore = (): void => undefined;
  const session = new Session(node, channel, { tick: ignore, line: ignore, ended: ignore });
  const run = async (command: string[]): Promise<string> => (await session.run(command, {})).stdout;
  const { hostname, machineId } = await placeOf({ run }).finally(() => session.close());
  if (isSameHost(hostname, node)) return undefined;
  const nodes = (await kube.list('Node')).map((each) => identityOf(each.metadata.name, each));
  // Before the machine id, which clones of one disk share.
  const other = nodes.find(({ name }) => isSameHost(hostname, name));
  if (other) return `the node ${other.name}`;
  if (machineId && nodes.some((each) => each.name === node && each.machineId === machineId)) return undefined;
  return `${JSON.stringify(hostname)}, which has neither that node's name nor its machine id`;
}
