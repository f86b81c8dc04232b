import pLimit, { type LimitFunction } from 'p-limit';
import { manifestText } from '../kube/manifest.js';
import type { Host } from '../node/hosts.js';
import { scriptCommand } from '../node/node-access.js';
import type { Change } from '../node/scratch.js';

interface Installation {
  users: number;
  changes: Map<string, Change>;
  oneAtATime: LimitFunction;
}

/** The CNI recorder in the place of each node's plugins, for as long as any attempt uses it. */
export class CniWrappers {
  private readonly installations = new Map<Host, Installation>();

  /** Follow each call with one of `release`, even if it fails. */
  acquire(host: Host, plugins: string[]): Promise<void> {
    const installation = this.installations.get(host) ?? {
      users: 0,
      changes: new Map<string, Change>(),
      oneAtATime: pLimit(1),
    };
    const { changes, oneAtATime } = installation;
    this.installations.set(host, installation);
    installation.users += 1;
    return oneAtATime(async () => {
      for (const path of plugins) {
        const unwrap = scriptCommand('cni-unwrap', [path]);
        if (!changes.has(path)) changes.set(path, await host.scratch.journal(`the CNI recorder at ${path}`, unwrap));
        await host.access.script('cni-wrap', [path], { input: manifestText('cni/recorder.sh') });
      }
    });
  }

  async release(host: Host): Promise<void> {
    const installation = this.installations.get(host);
    await installation?.oneAtATime(async () => {
      if (--installation.users > 0) return;
      for (const change of installation.changes.values()) await change.undo();
      installation.changes.clear();
    });
  }
}
