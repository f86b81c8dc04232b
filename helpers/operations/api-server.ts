import { stringify } from 'yaml';
import type { Kube } from '../kube/client.js';
import { type Wait, notYet, waitFor } from '../kube/wait.js';
import { type NodeAccess, scriptCommand } from '../node/node-access.js';
import { lines } from '../node/scratch.js';
import { messageOf } from '../support/exit.js';
import type { Kinds } from './kind.js';

const program = 'kube-apiserver';

export const apiServerOperations: Kinds<'edit-api-server'> = {
  /** Adds an annotation to the manifest of the real kube-apiserver. */
  'edit-api-server': {
    async apply({ node }, { target, hosts, history, signal, undoWith }, { path, manifest }) {
      const { access, scratch } = await hosts.open(node);
      const { prefix } = history.begin;
      const backup = `${scratch.path}/${prefix}${program}.yaml`;
      await access.run(['cp', '-p', path, backup]);
      const restore = scriptCommand('restore-file', [backup, path, prefix]);
      const change = await scratch.journal(`an annotation in ${path}`, restore);
      undoWith('first', async () => {
        // Putting it back costs a second restart, which a cluster about to be deleted can do without.
        if (target.throwaway) return change.forget();
        const edited = (await access.run(['pgrep', '-xo', program])).trim();
        await change.undo();
        await apiServerReplaced(target.kube, access, edited, { limitMs: history.budgetMs('boot'), signal });
      });
      const annotations = { ...manifest.metadata.annotations, 'podlife/edited-by': prefix };
      const edited = { ...manifest, metadata: { ...manifest.metadata, annotations } };
      await access.writeFile(path, stringify(edited, { version: '1.1' }), '600');
      return {};
    },
  },
};

/** Resolves when only a new process runs and the API is ready. `onNew` is told each time that such a process is seen. */
export async function apiServerReplaced(
  kube: Kube,
  access: NodeAccess,
  oldId: string,
  { onNew, ...wait }: Pick<Wait, 'limitMs' | 'signal'> & { onNew?: () => void },
): Promise<void> {
  await waitFor({ what: `a new ${program} to be ready on ${access.name}`, everyMs: 300, ...wait }, async () => {
    const ids = lines((await access.attempt(['pgrep', '-x', program])).stdout);
    if (ids.length === 0 || ids.includes(oldId)) return notYet(ids.length === 0 ? 'no process' : 'the old process');
    onNew?.();
    const answer = await kube.transport.open('/readyz', { signal: AbortSignal.timeout(3000) }).catch(messageOf);
    return typeof answer === 'string' ? notYet(answer) : answer.resume();
  });
}
