import { execa } from 'execa';
import { manifestText } from '../kube/manifest.js';
import { awaitBoot } from './container-boot.js';
import type { NodeDriver, NodeShell } from './driver.js';
import { checkedName } from './node-name.js';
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

  /** By node, the step that dismisses its guard. A node that is down can run no timer, so this machine stands in. */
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
