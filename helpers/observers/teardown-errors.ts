import type { Target } from '../cluster/target.js';
import type { Snapshots } from '../history/states.js';
import { follow } from '../kube/watch.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Host } from '../node/hosts.js';
import { lines } from '../node/scratch.js';
import { teardownErrorWordings } from '../platforms/index.js';
import type { Clocks } from './clock.js';

export const teardownErrorPattern = teardownErrorWordings.join('|');

/** Collects teardown and unmount errors over the whole run, whoever's pods they are about. */
export class TeardownErrors {
  private readonly errors = new Set<string>();
  /** By node, the time up to which its log has been read. */
  private readonly readUntil = new Map<string, number>();
  /** Nodes whose log could not be read at some time when it had to be. */
  private readonly unread = new Set<string>();
  /** Nodes whose journal dropped lines before they were read: at a reboot, if it is in memory, or for lack of room. */
  private readonly lost = new Set<string>();
  /** By node. One that only delegates may keep errors from the kubelet. */
  private readonly plugins = new Map<string, string[]>();

  constructor(
    private readonly clocks: Clocks,
    private readonly startedAt: number,
  ) {}

  /** Events go when their namespace does, so they are watched for. */
  watchEvents({ kube, namespace }: Target, signal: AbortSignal): Promise<void> {
    const pattern = new RegExp(teardownErrorPattern, 'i');
    return follow(
      kube,
      'Event',
      { fieldSelector: 'reason=FailedKillPod' },
      {
        changed: ({ involvedObject: { name = '' }, message = '' }) => {
          if (name.startsWith(namespace) && pattern.test(message)) this.errors.add(`event on ${name}: ${message}`);
        },
        deleted: () => undefined,
      },
      signal,
    );
  }

  /** Reads on in the kubelets' logs. Call it before a reboot too, which may lose a log. */
  async read(hosts: Host[]): Promise<Snapshots['teardown-errors']> {
    await Promise.all(hosts.flatMap((host) => [this.readLog(host), this.readPlugins(host)]));
    const plugins = [...new Set([...this.plugins.values()].flat())];
    return {
      errors: [...this.errors],
      read: [...this.readUntil.keys()],
      unread: [...this.unread],
      lost: [...this.lost],
      plugins,
    };
  }

  private async readPlugins({ access, layout }: Host): Promise<void> {
    if (this.plugins.has(access.name)) return;
    const config = await readCniConfig(access, layout.cniConfig).catch(() => undefined);
    if (config) this.plugins.set(access.name, config.plugins);
  }

  private async readLog({ access, layout: { kubeletUnit } }: Host): Promise<void> {
    const node = access.name;
    const since = Math.floor(((this.readUntil.get(node) ?? this.startedAt) - this.clocks.of(node).offset) / 1000);
    const until = Date.now();
    const found =
      kubeletUnit &&
      (await access
        .script('teardown-errors', [kubeletUnit, String(since), teardownErrorPattern])
        .catch(() => undefined));
    if (found === undefined) {
      this.unread.add(node);
      return;
    }
    for (const line of lines(found)) {
      if (line === 'lost') this.lost.add(node);
      else this.errors.add(`kubelet on ${node}: ${line}`);
    }
    this.readUntil.set(node, until);
  }
}
