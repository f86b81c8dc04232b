import { execa } from 'execa';
import { z } from 'zod';
import { manifestText } from '../kube/manifest.js';
import { notYet, waitFor } from '../kube/wait.js';
import { type NodeDriver, type NodeShell, checkedName } from './driver.js';
import { processChannel } from './process-channel.js';
import { lines } from './scratch.js';
import { refuseDangerousShutdown, systemctlShutdown } from './self-shutdown.js';

/** On `kindest/node`, one pod that ignores TERM holds a stop for its whole timeout. */
const stopSeconds = 10;
/** An engine that takes longer may only be starved. */
const answerMs = 10_000;

/** For kind: each node is a container of the same name. Nothing here reaches the machine's kernel. */
export function containerDriver({ command, env }: { command: string; env: Record<string, string> }): NodeDriver {
  const engine = async (...args: string[]): Promise<string> =>
    (await execa(command, args, { env, detached: true, timeout: 180_000 })).stdout;

  const restartPolicy = async (node: string): Promise<string> => {
    const format = '{{with .HostConfig.RestartPolicy}}{{.Name}}:{{.MaximumRetryCount}}{{end}}';
    return (await engine('inspect', '--format', format, node)).replace(/:0$/, '') || 'no';
  };

  /**
   * A guard is a process on this machine that starts a node again if podlife dies, since a node that is down can run no
   * undo timer. By node, the function that dismisses its guard.
   */
  const guards = new Map<string, () => void>();
  const guard = (node: string, policy: string): void => {
    const args = ['-c', manifestText('driver/restart-unattended.sh'), 'sh', command, node, policy];
    const child = execa('sh', args, { env, detached: true, stdout: 'ignore', stderr: 'ignore', reject: false });
    guards.set(node, () => child.stdin.end('\n'));
  };

  /** To the engine a container that powers itself off has failed, and kind's policy would start it again at once. */
  const powerOff = async (node: string, shell: NodeShell): Promise<void> => {
    await refuseDangerousShutdown({ name: node }, shell);
    const policy = await restartPolicy(node);
    guard(node, policy);
    await engine('update', '--restart=no', node);
    try {
      await systemctlShutdown({ name: node }, ['poweroff'], shell);
      await engine('wait', node);
    } finally {
      await engine('update', `--restart=${policy}`, node);
    }
  };

  return {
    name: 'container',
    async connect(node) {
      await awaitBoot(engine, checkedName(node));
      return processChannel(command, ['exec', '-i', node, 'bash'], env);
    },
    async stateOf(node) {
      const args = ['ps', '--all', '--format', '{{.Names}} {{.State}}'];
      const { failed, timedOut, stdout } = await execa(command, args, { env, timeout: answerMs, reject: false });
      if (failed) return timedOut ? undefined : 'engine lost';
      const state = lines(stdout).find((line) => line.startsWith(`${node} `));
      if (state === undefined) return 'removed';
      return (['running', 'paused'] as const).find((each) => state.endsWith(each)) ?? 'stopped';
    },
    cannotShutDown: () => undefined,
    async shutDown(node, how, shell) {
      // One request, so that the node comes back even if podlife is killed meanwhile.
      if (how === 'clean') await engine('restart', '-t', String(stopSeconds), node);
      if (how === 'graceful') await powerOff(node, shell);
      if (how === 'abrupt') {
        guard(node, await restartPolicy(node));
        await engine('kill', node);
      }
    },
    async boot(node) {
      await engine('start', node);
      guards.get(node)?.();
      guards.delete(node);
    },
    power: {
      restartPolicy,
      async restore(node, policy) {
        if ((await restartPolicy(checkedName(node))) !== policy) await engine('update', `--restart=${policy}`, node);
        await engine('start', node);
      },
    },
    close: () => Promise.resolve(),
  };
}

/** Runs the engine's client, and gives its output. */
type AskEngine = (...args: string[]) => Promise<string>;

const stateSchema = z.object({ Running: z.boolean(), StartedAt: z.string() });
/** The log line that kind itself waits for. On cgroup v1 it comes early, but there an early shell does no harm. */
const booted = /Reached target .*Multi-User System|detected cgroup v1/;
/** After this long the line may have left the engine's log, and a boot that hangs is for a shell to look into. */
const bootMs = 120_000;

/**
 * A shell that is opened while a node boots can land in its root cgroup. On cgroup v2 that cgroup can then hand down no
 * controller, and the kubelet never starts (kind#2409).
 */
async function awaitBoot(engine: AskEngine, node: string): Promise<void> {
  await waitFor({ what: `${node} to finish booting`, limitMs: 2 * bootMs, everyMs: 150 }, async () => {
    const { Running, StartedAt } = stateSchema.parse(
      JSON.parse(await engine('inspect', '--format', '{{json .State}}', node)),
    );
    if (!Running) throw new Error(`The container ${node} is not running.`);
    if (Date.now() - Date.parse(StartedAt) > bootMs) return true;
    return booted.test(await engine('logs', '--since', StartedAt, node)) || notYet('no multi-user target in its log');
  });
}
