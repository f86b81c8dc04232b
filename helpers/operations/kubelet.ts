/** Operations on what a kubelet is told: its configuration, and that its node shuts down. */
import { parse, stringify } from 'yaml';
import { isReady } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { shutdownSignal } from '../model/operations/nodes.js';
import { scriptCommand } from '../node/node-access.js';
import type { Context, Kinds } from './kind.js';

export const kubeletOperations: Kinds<'configure-kubelet' | 'announce-shutdown'> = {
  /** The caller must restart the kubelet. The undo restarts it by itself, unless it is stopped. */
  'configure-kubelet': {
    async apply({ node, settings }, { target, hosts, history, undoWith }) {
      const { access, scratch, layout } = await hosts.open(node);
      const { kubeletConfig = '', kubeletUnit = '' } = layout;
      // Replacing a link would leave a plain file in its place.
      const path = (await access.run(['readlink', '-e', kubeletConfig])).trim();
      const backup = `${scratch.path}/${history.begin.prefix}kubelet-config`;
      const mark = `Changed by podlife's run ${target.runId}`;
      const changed = withSettings(await access.run(['cat', path]), settings);
      await access.run(['cp', '-p', path, backup]);
      const restore = scriptCommand('restore-file', [backup, path, mark, 'systemctl', 'try-restart', kubeletUnit]);
      undoWith('first', await scratch.journalWithTimer(`the change to ${path}`, restore));
      const mode = (await access.run(['stat', '--format=%a', path])).trim();
      await access.writeFile(path, `# ${mark}\n${changed}`, mode);
      return {};
    },
  },

  /** The undo cancels the shutdown. The kubelet hears that only once it has stopped every pod, and then turns Ready. */
  'announce-shutdown': {
    async apply({ node }, context) {
      const { access, scratch } = await context.hosts.open(node);
      // A kubelet that has only just started would not hear it.
      const wait = { what: `the kubelet of ${node} to listen for a shutdown`, everyMs: 300, signal: context.signal };
      await waitFor({ ...wait, limitMs: context.history.budgetMs('recovery') }, async () => {
        const inhibitors = await access.run(['systemd-inhibit', '--list']);
        return inhibitors.includes('kubelet') || notYet('it holds no inhibitor lock');
      });
      const callOff = await scratch.journalWithTimer('an announced shutdown', [...shutdownSignal, 'false']);
      context.undoWith('first', async () => {
        await callOff();
        await untilNodeIs(true, node, context);
      });
      await access.run([...shutdownSignal, 'true']);
      await untilNodeIs(false, node, context);
      return {};
    },
  },
};

/** The kubelet reads YAML 1.1, in which `yes` is a boolean and `0644` is octal. */
export function withSettings(config: string, settings: Record<string, unknown>): string {
  const version = '1.1';
  return stringify({ ...(parse(config, { version, uniqueKeys: false }) as object), ...settings }, { version });
}

async function untilNodeIs(ready: boolean, name: string, { target, history, signal }: Context): Promise<void> {
  const wait = { what: `${name} to turn ${ready ? 'Ready' : 'NotReady'}`, everyMs: 500, signal };
  await waitFor({ ...wait, limitMs: history.budgetMs('recovery') }, async () => {
    const node = await target.kube.get('Node', name);
    return (node && isReady(node) === ready) || notYet('it has not');
  });
}
