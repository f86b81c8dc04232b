/** Operations on a node's daemons, network and power. */
import { parse } from 'yaml';
import type { Answer, Operation } from '../history/operations.js';
import { manifestText } from '../kube/manifest.js';
import { notYet, waitFor } from '../kube/wait.js';
import type { Host, Inspected } from '../node/hosts.js';
import { scriptCommand } from '../node/node-access.js';
import { rebootNode } from '../node/reboot.js';
import { lines } from '../node/scratch.js';
import type { Span } from '../support/duration.js';
import { messageOf } from '../support/exit.js';
import { type Kinds, Refused } from './kind.js';
import { forgetTakenDown, journalTakenDown } from './power-journal.js';

export const nodeOperations: Kinds<
  'restart' | 'pause-kubelet' | 'reboot' | 'block-api' | 'stop-sandbox' | 'kill-sandbox' | 'open-flow' | 'run'
> = {
  /** It is done when a new process runs. */
  restart: {
    async unavailable(operation, { hosts }) {
      const { node, daemon } = operation;
      return unitOf(operation, await hosts.inspect(node))
        ? undefined
        : `Needs the ${daemon} of ${node} to be a systemd service.`;
    },
    async apply(operation, { hosts, history, attemptSignal: signal }, whileDown) {
      const host = await hosts.open(operation.node);
      const unit = unitOf(operation, host);
      const before = await processIdOf(host, unit);
      const stopped = whileDown && (await keepStopped(host, unit, whileDown));
      if (!stopped) await host.access.launch(['systemctl', 'restart', unit]);
      const what = `${unit} to run again on ${operation.node}`;
      await waitFor({ what, limitMs: history.budgetMs('recovery'), everyMs: 200, signal }, async () => {
        const now = await processIdOf(host, unit).catch(() => '0');
        return (now !== before && now !== '0') || notYet(now === before ? 'the old process' : 'no process');
      });
      return { stopped };
    },
  },

  'pause-kubelet': {
    async apply({ node }, { hosts, undoWith }) {
      const host = await hosts.open(node);
      const unit = host.layout.kubeletUnit ?? '';
      if ((await processIdOf(host, unit)) === '0') throw new Refused(`No kubelet runs on ${node}.`);
      const resume = ['systemctl', 'kill', '--signal=CONT', unit];
      undoWith('first', await host.scratch.journalWithTimer(`the pause of ${unit}`, resume));
      // systemd knows the current main process. `--kill-whom` exists only from systemd 252.
      await host.access.run(['systemctl', 'kill', '--signal=STOP', '--kill-who=main', unit]);
      return {};
    },
  },

  /** It is done when the node itself shows a new boot. */
  reboot: {
    unavailable: ({ how }, { hosts }) => Promise.resolve(hosts.driver?.cannotShutDown(how)),
    async apply({ node, how }, { target: { kube, namespace }, hosts, history, undoWith }, whileDown) {
      const { access } = await hosts.open(node);
      const reboot = (): Promise<Answer<'reboot'>> =>
        rebootNode(access, { how, limitMs: history.budgetMs('boot'), whileDown });
      // A clean reboot is one request to the engine, which sees it through whatever becomes of podlife.
      if (!access.driver.power || how === 'clean') return reboot();
      try {
        await journalTakenDown(kube, namespace, { node, restartPolicy: await access.driver.power.restartPolicy(node) });
      } catch (error) {
        throw new Refused(`${node} was left running: ${messageOf(error)}`);
      }
      const answer = await reboot();
      // If the node is a control plane, the API is back only by the time of the clean-up.
      const forget = (): Promise<void> => forgetTakenDown(kube, namespace, node);
      undoWith('last', forget);
      forget().catch(() => undefined);
      return answer;
    },
  },

  /** Refuses the node's own traffic to the API server. */
  'block-api': {
    async unavailable({ node }, { hosts }) {
      return (await hosts.inspect(node)).layout.kubeletKubeconfig
        ? undefined
        : `The kubelet of ${node} names no kubeconfig.`;
    },
    async apply({ node }, { hosts, undoWith }) {
      const host = await hosts.open(node);
      const { access, scratch } = host;
      const server = await apiServerOf(host);
      const undo = scriptCommand('api-block', ['remove', ...server]);
      undoWith('first', await scratch.journalWithTimer('a firewall rule against the API server', undo));
      await access.script('api-block', ['add', ...server]);
      if (await access.script('api-block', ['try', ...server]))
        throw new Error(`${node} still reaches the API server.`);
      return {};
    },
  },

  'stop-sandbox': {
    async apply({ node, pod, sandbox }, { hosts, history }) {
      const { cri } = await hosts.open(node);
      const answer = await cri.stopSandbox(sandbox);
      const listed = await cri.sandboxesOf(history.seen('Pod', pod).at(-1)?.uid ?? '');
      return { ...answer, stillListed: listed.includes(sandbox) };
    },
  },

  'kill-sandbox': {
    async apply({ node, pod }, { hosts, history }) {
      const { access, cri } = await hosts.open(node);
      const uid = history.seen('Pod', pod).at(-1)?.uid;
      const killed = uid && (await access.script('kill-sandbox', await cri.sandboxesOf(uid)));
      if (!killed) throw new Refused(`${pod} has no sandbox that runs.`);
      return {};
    },
  },

  'open-flow': {
    async apply({ node, pod, address, port }, { hosts, undoWith }) {
      const { access, scratch } = await hosts.open(node);
      // The sender ends when its entry leaves the journal.
      const change = await scratch.journal(`a UDP flow to ${pod}`, ['true']);
      undoWith('first', () => change.forget());
      await access.writeFile(`${scratch.path}/udp-flow`, manifestText('node/udp-flow.sh'));
      await access.script('detach', ['bash', `${scratch.path}/udp-flow`, address, String(port), change.file]);
      return {};
    },
  },

  run: {
    async apply({ node, command }, { hosts }) {
      return { output: await (await hosts.open(node)).access.run(command) };
    },
  },
};

async function processIdOf({ access }: Host, unit: string): Promise<string> {
  return (await access.run(['systemctl', 'show', '--property=MainPID', '--value', unit])).trim();
}

async function keepStopped({ access, scratch }: Host, unit: string, meanwhile: () => Promise<unknown>): Promise<Span> {
  const start = await scratch.journalWithTimer(`the stop of ${unit}`, ['systemctl', 'start', unit]);
  try {
    await access.run(['systemctl', 'stop', unit]);
    const from = Date.now();
    await meanwhile();
    return { from, to: Date.now() };
  } finally {
    await start();
  }
}

function unitOf({ daemon }: Operation<'restart'>, { layout }: Inspected): string {
  return (daemon === 'kubelet' ? layout.kubeletUnit : layout.runtimeUnit) ?? '';
}

/** Its port, then its addresses. They are resolved once: a load balancer's may change before the rules are removed. */
async function apiServerOf({ access, layout }: Inspected): Promise<string[]> {
  const { clusters } = parse(await access.run(['cat', layout.kubeletKubeconfig ?? ''])) as {
    clusters: [{ cluster: { server: string } }];
  };
  const { hostname, port } = new URL(clusters[0].cluster.server);
  const resolved = lines(await access.run(['getent', 'ahosts', hostname.replace(/^\[|\]$/g, '')]));
  return [port || '443', ...new Set(resolved.map((line) => line.replace(/\s.*/, '')))];
}
