/** What is wrong with the cluster now, apart from what the run's own scenarios are doing to it. */
import { setTimeout as delay } from 'node:timers/promises';
import { max } from 'd3-array';
import type { Testbed } from '../../fixtures/testbed.js';
import type { History } from '../../history/history.js';
import { outagesCaused } from '../../model/node.js';
import type { MachineState } from '../../node/driver.js';
import { askEveryMs } from '../../observers/nodes.js';

export interface Symptom {
  lost: 'engine' | 'api' | 'node';
  node?: string;
  /** The node no longer exists, so nothing on it is left to undo. */
  isGone?: boolean;
  /** The node is there, and may only be too slow to report. */
  isOnlyUnready?: boolean;
  /** A sentence with no full stop. */
  what: string;
  /** How long it had been so before it could be seen. */
  unseenMs?: number;
  /** When the last attempt that disrupted it ended. If it did not recover from that, that attempt's verdict stands. */
  notBefore?: number;
}

/** The node controller's default patience with a silent kubelet, before 1.32. */
const notReadyAfterMs = 40_000;
const containerWords = { stopped: 'is stopped', paused: 'is paused' };

export class Vitals {
  private readonly attempts = new Set<History>();
  private readonly disruptedUntil = new Map<string, number>();
  private readonly machines = new Map<string, MachineState | undefined>();
  /** When the API was last seen to be away. No kubelet could report until then, and one can take a minute to resume. */
  private apiAwayAt = 0;

  constructor(private readonly testbed: Pick<Testbed, 'target' | 'hosts' | 'observers' | 'signal'>) {}

  /** Ignores what the attempt's own disruptions cause, until the returned function is called. */
  allowFor(history: History): () => void {
    this.attempts.add(history);
    return () => {
      this.attempts.delete(history);
      for (const disrupted of nodesDisruptedIn(history))
        this.disruptedUntil.set(disrupted, history.end?.at ?? Date.now());
    };
  }

  /** Runs until the testbed closes. */
  async keepAsking(): Promise<void> {
    const { signal } = this.testbed;
    while (!signal.aborted) {
      await delay(askEveryMs, undefined, { signal, ref: false }).catch(() => undefined);
      await this.askDriver();
    }
  }

  /** A symptom comes before those that it may cause. */
  symptoms(): Symptom[] {
    if (this.isApiAway) this.apiAwayAt = Date.now();
    const names = new Set([
      ...this.testbed.observers.nodes.objects.keys(),
      ...this.testbed.hosts.opened.map(({ access }) => access.name),
    ]);
    return [...this.ofEngine(), ...this.ofApi(), ...[...names].flatMap((node) => this.ofNode(node) ?? [])];
  }

  private ofEngine(): Symptom[] {
    const isLost = [...this.machines.values()].includes('engine lost');
    return isLost ? [{ lost: 'engine', what: 'The container engine that runs the nodes does not answer' }] : [];
  }

  private ofApi(): Symptom[] {
    const { controlPlanes } = this.testbed.target;
    if (!this.isApiAway) return [];
    const isOwnDoing = controlPlanes.some((node) => this.wasDisrupted(node) && this.machines.get(node) !== 'removed');
    const states = controlPlanes.flatMap((node) => {
      const state = this.machines.get(node);
      return state === undefined || state === 'running' ? [] : `, and the container ${node} is ${state}`;
    });
    if (isOwnDoing) return [];
    const notBefore = max(controlPlanes, (node) => this.disruptedUntil.get(node));
    return [{ lost: 'api', what: `The API server does not answer${states.join('')}`, notBefore }];
  }

  private ofNode(node: string): Symptom | undefined {
    const [machine, object] = [this.machines.get(node), this.testbed.observers.nodes.objects.get(node)];
    const lost = (what: string, more?: Partial<Symptom>): Symptom => ({
      lost: 'node',
      node,
      what: `The node ${node} ${what}`,
      ...more,
    });
    if (machine === 'removed') return lost('is gone: its container has been removed', { isGone: true });
    if (object === 'deleted') return lost('has been deleted from the cluster', { isGone: true });
    if (this.isCutOff(node) && !this.isBeingDisrupted(node)) {
      const isHalted = machine === 'stopped' || machine === 'paused';
      return lost(isHalted ? `is down: its container ${containerWords[machine]}` : 'does not answer the node driver');
    }
    const ready = object?.status?.conditions?.find(({ type }) => type === 'Ready');
    if (!ready || ready.status === 'True' || this.isApiAway || this.wasDisrupted(node)) return undefined;
    return lost(`is not Ready (${ready.message?.replace(/\.$/, '') ?? ready.status})`, {
      isOnlyUnready: true,
      unseenMs: ready.status === 'Unknown' ? Math.min(notReadyAfterMs, Date.now() - this.apiAwayAt) : 0,
      notBefore: this.disruptedUntil.get(node),
    });
  }

  private get isApiAway(): boolean {
    return this.testbed.observers.feed.isBlind({ source: 'api' });
  }

  private isCutOff(node: string): boolean {
    // The pod driver goes through the API.
    if (this.testbed.hosts.driver?.name === 'pod' && this.isApiAway) return false;
    return this.testbed.observers.feed.isBlind({ source: 'node', subject: node });
  }

  private isBeingDisrupted(node: string): boolean {
    // The pod driver's own pod comes back only some time after its node.
    if (this.testbed.hosts.driver?.name === 'pod') return this.wasDisrupted(node);
    return [...this.attempts].flatMap(outagesCaused).some((outage) => outage.node === node && !outage.hasEnded);
  }

  /** By an attempt that has not ended, and that may be timing the recovery. */
  private wasDisrupted(node: string): boolean {
    return [...this.attempts].some((history) => nodesDisruptedIn(history).includes(node));
  }

  /** Only about a node that seems to be away, since each question starts a process. */
  async askDriver(): Promise<void> {
    const { hosts, target } = this.testbed;
    const cutOff = hosts.opened.map(({ access }) => access.name).filter((node) => this.isCutOff(node));
    const away = [...new Set([...cutOff, ...(this.isApiAway ? target.controlPlanes : [])])];
    const states = await Promise.all(away.map(async (node) => [node, await hosts.driver?.stateOf?.(node)] as const));
    this.machines.clear();
    for (const [node, state] of states) this.machines.set(node, state);
  }
}

function nodesDisruptedIn(history: History): string[] {
  return [...outagesCaused(history), ...history.operations('edit-api-server')].map(({ node }) => node);
}
