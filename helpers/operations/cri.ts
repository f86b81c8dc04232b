/** Operations between the kubelet and the runtime: a proxy that makes calls fail, and a shim that stops answering. */
import { bundled } from '../kube/bundle.js';
import { manifestText } from '../kube/manifest.js';
import { notYet, waitFor } from '../kube/wait.js';
import { describePod } from '../kube/workloads.js';
import type { Host } from '../node/hosts.js';
import { scriptCommand } from '../node/node-access.js';
import { type Kinds, Refused } from './kind.js';

export const criOperations: Kinds<'fail-cri' | 'pause-shim'> = {
  /** The proxy, `manifests/cri/proxy.ts`, ends by itself once the socket is no longer its own. */
  'fail-cri': {
    async apply({ node }, { target: { kube }, hosts, history, attemptSignal: signal, undoWith }, pod) {
      const host = await hosts.open(node);
      const { access, scratch, layout } = host;
      const program = `${proxyFolderOf(host)}/proxy.cjs`;
      const guard = `${proxyFolderOf(host)}/guard`;
      const paths = [layout.runtimeSocket, program];
      const restore = scriptCommand('cri-proxy', ['restore', ...paths]);
      // What a dead proxy left may be the only link to the runtime's socket.
      await access.run(restore);
      await access.writeFile(program, await bundled('cri/proxy.ts'));
      undoWith('first', await scratch.journalWithTimer(`a proxy at ${layout.runtimeSocket}`, restore));
      await access.writeFile(guard, manifestText('node/cri-proxy.sh'));
      await access.script('detach', ['bash', guard, 'guard', ...paths]);
      undoWith('first', () => kube.delete(pod, { gracePeriodSeconds: 1 }));
      await kube.create(pod);
      const wait = {
        what: `the CRI proxy on ${node} to serve`,
        limitMs: history.budgetMs('start'),
        everyMs: 300,
        signal,
      };
      await waitFor(wait, async () => {
        const isInPlace = await access.script('cri-proxy', ['check', ...paths]);
        return isInPlace !== '' || notYet(describePod(await kube.read(pod)));
      });
      return {};
    },
  },

  'pause-shim': {
    async apply({ node, pod }, { hosts, history, undoWith }) {
      const { access, scratch, cri } = await hosts.open(node);
      const uid = history.seen('Pod', pod).at(-1)?.uid;
      const sandboxes = uid === undefined ? [] : await cri.sandboxesOf(uid);
      // Signal 0 only looks for the process.
      const shims = await access.script('signal-shim', ['0', ...sandboxes]);
      if (!shims) throw new Refused(`${pod} has no shim of containerd's.`);
      const resume = scriptCommand('signal-shim', ['CONT', ...sandboxes]);
      undoWith('first', await scratch.journalWithTimer(`the pause of the shim of ${pod}`, resume));
      await access.script('signal-shim', ['STOP', ...sandboxes]);
      return {};
    },
  },
};

export function proxyFolderOf({ scratch }: Host): string {
  return `${scratch.path}/cri`;
}
