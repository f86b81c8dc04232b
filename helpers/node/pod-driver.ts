import type { Kube } from '../kube/client.js';
import { DriverPods, type PodSettings } from './driver-pods.js';
import type { NodeDriver } from './driver.js';
import { execChannel } from './exec-channel.js';
import { checkedName } from './node-name.js';
import { intended, rebootArgs, systemctlShutdown } from './self-shutdown.js';

/** busybox's nsenter has no `-a`. The pod is in PID 1's PID namespace already. */
const rootShell = ['nsenter', '-t', '1', '-m', '-u', '-i', '-n', '--', 'bash'];

/** Through a privileged pod on each node, for clusters whose nodes take no login. */
export function podDriver(kube: Kube, settings: PodSettings): NodeDriver {
  const pods = new DriverPods(kube, settings);
  return {
    name: 'pod',
    async connect(node) {
      const channel = execChannel(kube, await pods.runningOn(checkedName(node)), rootShell);
      return { ...channel, ended: channel.ended.then(explain) };
    },
    cannotShutDown: () => undefined,
    shutDown: async (node, how, shell) =>
      systemctlShutdown(intended(node, await kube.get('Node', node)), rebootArgs(how), shell),
    boot: () => Promise.resolve(),
    close: () => pods.remove(),
  };
}

function explain(reason: string): string {
  if (/execute '?bash/.test(reason)) return `the node has no bash (${reason})`;
  if (/"nsenter": executable file not found/.test(reason))
    return `the image has no nsenter, so it is not a full busybox (${reason})`;
  if (reason.endsWith('response: 403')) return `${reason}. The pod driver needs get and create on pods/exec`;
  return reason;
}
