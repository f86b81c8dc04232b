/** A watch's way to its nodes, where it has one. It only looks. */
import type { Settings } from '../config/schema.js';
import type { NodeSeen } from '../history/entries.js';
import type { Kube } from '../kube/client.js';
import { Hosts } from '../node/hosts.js';
import { PodLooks } from '../observers/pod-looks.js';
import { chooseDriver } from '../run/open-cluster.js';
import { seconds } from '../support/duration.js';
import { Refusal } from '../support/exit.js';

export class WatchedNodes {
  readonly looks?: PodLooks;
  /** Those that are Ready. Another may be gone, and would only keep a connection waiting. */
  private readonly ready = new Set<string>();

  private constructor(
    kube: Kube,
    private readonly hosts: Hosts,
    private readonly settings: Settings,
  ) {
    const options = { nodes: () => [...this.ready], removalMs: seconds(settings.budgets.removal) };
    if (hosts.driver) this.looks = new PodLooks(kube, hosts, { ...options, trafficOn: 'every node' });
  }

  static async open(kube: Kube, settings: Settings & { context: string }): Promise<WatchedNodes> {
    const given = { context: settings.context, runId: '', witnessImage: '' };
    const choice = settings.nodeDriver === 'pod' ? {} : await chooseDriver(kube, settings, given);
    return new WatchedNodes(kube, new Hosts(choice, '', settings.paths), settings);
  }

  get driverName(): string {
    return this.hosts.driver?.name ?? 'none';
  }

  see({ node, ready, gone }: NodeSeen, hasRestarted: boolean): void {
    const isBack = ready === 'True' && !this.ready.has(node) && this.looks?.answered.has(node);
    if (hasRestarted || isBack) this.looks?.nodeRestarted(node);
    if (ready === 'True' && !gone) this.ready.add(node);
    else this.ready.delete(node);
    if (!gone) return;
    this.hosts.release(node);
    this.looks?.answered.delete(node);
    this.looks?.failures.delete(node);
  }

  /** Refuses a driver that was asked for and reaches none of a few nodes, since its rules would have nothing to judge. */
  async start(signal: AbortSignal): Promise<void> {
    const { looks } = this;
    if (!looks) return;
    signal.addEventListener('abort', () => this.hosts.close());
    await Promise.all([...this.ready].slice(-3).map((node) => looks.tryNode(node)));
    if (looks.answered.size === 0 && this.settings.nodeDriver !== undefined) {
      const [why = 'No node is Ready.'] = looks.failures.values();
      throw new Refusal(`Cannot look at the nodes: ${why}\nTo read only the API, give --node-driver none.`);
    }
    void looks.keepLooking(signal);
  }

  /** In words, what a watch still waits for. */
  get waits(): string[] {
    return this.looks?.awaited.length ? ['the nodes to let go of the pods that have gone'] : [];
  }

  get notes(): string[] {
    if (this.settings.nodeDriver === 'pod')
      return ['The pod driver makes pods, and a watch makes nothing, so it did not look at the nodes.'];
    const { failures = [], unread = [], answered } = this.looks ?? {};
    return [
      ...[...failures].flatMap(([node, why]) => (answered?.has(node) ? [] : `${node} was never looked at. ${why}`)),
      ...[...unread].map((words) => `invariant.traffic-follows did not check: ${words}`),
    ];
  }
}
