import type { Target } from '../cluster/target.js';
import type { Hosts } from '../node/hosts.js';
import { ApiObserver } from './api.js';
import { Clocks, observeSelf } from './clock.js';
import { Feed } from './feed.js';
import { NodeLogs } from './node-logs.js';
import { NodeObserver } from './nodes.js';
import { PodLooks } from './pod-looks.js';
import { TeardownErrors } from './teardown-errors.js';

/** The observers that the attempts of one run share. They stop when `signal` aborts. */
export class Observers {
  readonly startedAt = Date.now();
  readonly feed: Feed;
  readonly clocks: Clocks;
  readonly api: ApiObserver;
  readonly nodes: NodeObserver;
  readonly nodeLogs: NodeLogs;
  readonly podLooks: PodLooks;
  readonly teardownErrors: TeardownErrors;
  /** Records now a time in which podlife did not run, if one has just ended. */
  readonly lookAtSelf: () => void;

  constructor(
    readonly target: Target,
    readonly hosts: Hosts,
    readonly signal: AbortSignal,
    removalMs: number,
  ) {
    this.feed = new Feed(target.namespace);
    this.clocks = new Clocks((entry) => this.feed.toAll(entry));
    this.api = new ApiObserver(target, this.feed, signal);
    this.nodes = new NodeObserver(target.kube, this.feed);
    this.nodeLogs = new NodeLogs(hosts, this.feed, this.clocks);
    const connected = (): string[] => hosts.opened.flatMap(({ access }) => (access.connected ? access.name : []));
    this.podLooks = new PodLooks(target.kube, hosts, { nodes: connected, removalMs, trafficOn: 'its own node' });
    this.teardownErrors = new TeardownErrors(this.clocks, this.startedAt);
    this.lookAtSelf = observeSelf(this.feed, signal);
  }

  /** Begins what must cover the whole run. */
  async start(): Promise<void> {
    void this.api.probe();
    void this.nodes.keepAsking(this.signal);
    void this.podLooks.keepLooking(this.signal);
    await this.teardownErrors.watchEvents(this.target, this.signal);
  }
}
