/** Operations on the CNI recorder, which logs the real calls for one attempt's pods and can make them fail. */
import { basename } from 'node:path/posix';
import { type CniFault, slowCniSeconds } from '../history/operations.js';
import { manifestText } from '../kube/manifest.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Host } from '../node/hosts.js';
import { lines } from '../node/scratch.js';
import type { Context, Kinds } from './kind.js';

export const cniOperations: Kinds<'record-cni' | 'fail-cni' | 'repeat-del' | 'empty-cni-result'> = {
  'record-cni': {
    async unavailable({ node }, { hosts }) {
      const { access, layout } = await hosts.inspect(node);
      const config = await readCniConfig(access, layout.cniConfig);
      return config ? undefined : `${node} has no CNI configuration in ${layout.cniConfig}. Set paths.cniConfig.`;
    },
    async apply({ node }, context) {
      const host = await context.hosts.open(node);
      const { access, layout } = host;
      const { plugins: names = [], leases = '' } = (await readCniConfig(access, layout.cniConfig)) ?? {};
      const plugins = await Promise.all(
        names.map(async (name) => (await access.script('cni-find', [name, ...layout.cniBin])).trim()),
      );
      context.undoWith('last', () => context.cniWrappers.release(host));
      await context.cniWrappers.acquire(host, plugins);
      // The recorder starts as soon as the folder exists, so the folder is filled under another name.
      const folder = folderOf(host, context);
      await access.writeFile(`${folder}new/leases`, `${leases}\n`);
      await access.writeFile(`${folder}new/stages`, '');
      await access.run(['mv', `${folder}new`, folder]);
      return { plugins };
    },
  },

  'fail-cni': {
    async apply({ node, plugins, faults }, context) {
      const host = await context.hosts.open(node);
      const folder = folderOf(host, context);
      if (faults.some(([, fault]) => typeof fault === 'string')) {
        const scripts = [manifestText('node/cni-release.sh'), manifestText('node/cni-del.sh')];
        const release = ['bash', '-c', ...scripts, folder, ...plugins.toReversed()];
        const change = await host.scratch.journal(`staged CNI failures for ${context.history.begin.prefix}*`, release);
        context.undoWith('first', () => host.access.writeFile(`${folder}/stages`, ''));
        context.undoWith('last', () => change.undo());
      }
      const rules = faults.map(([pod, fault]) => `${pod} ${ruleOf(fault, plugins)}\n`);
      await host.access.writeFile(`${folder}/stages`, rules.join(''));
      return {};
    },
  },

  /** Sends a sandbox's DEL again, to the installed plugins. */
  'repeat-del': {
    async apply({ node, plugins, sandbox, netns }, context) {
      const host = await context.hosts.open(node);
      const args = [folderOf(host, context), sandbox, netns, ...plugins.toReversed()];
      return { errors: lines(await host.access.script('cni-del', args)) };
    },
  },

  /** Removing the file lets the teardown go on. */
  'empty-cni-result': {
    async apply({ node, pod, sandbox }, { target, hosts, undoWith }) {
      const { access, scratch } = await hosts.open(node);
      const remove = ['bash', '-c', 'find /var/lib/cni/results -name "*-$0-*" -empty -delete 2>/dev/null; :', sandbox];
      const change = await scratch.journal(`the emptied CNI result of ${pod}`, remove);
      undoWith('first', () => change.undo());
      const emptied = lines(await access.script('cni-result-empty', [sandbox])).map((line) => line.split(' '));
      return {
        files: emptied.map(([, ...name]) => name.join(' ')),
        cniVersions: emptied.flatMap(([version = '-']) => (version === '-' ? [] : version)),
        runtime: target.nodes.get(node)?.status?.nodeInfo?.containerRuntimeVersion,
      };
    },
  },
};

function folderOf({ scratch }: Host, { history }: Context): string {
  return `${scratch.path}/cni/${history.begin.prefix}`;
}

function ruleOf(fault: CniFault, plugins: string[]): string {
  const [first, last] = [basename(plugins[0] ?? ''), basename(plugins.at(-1) ?? '')];
  if (typeof fault === 'object') return `${first} ADD IP=${fault.address}`;
  return {
    'add-refused': `${first} ADD fail-before`,
    'add-half-done': `${last} ADD fail-after`,
    'del-refused': `${last} DEL fail-before`,
    'add-slow': `${first} ADD SLEEP=${slowCniSeconds}`,
    'del-slow': `${last} DEL SLEEP=${slowCniSeconds}`,
  }[fault];
}
