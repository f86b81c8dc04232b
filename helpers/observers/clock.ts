import { type Entry, stallMs } from '../history/entries.js';
import { formatSeconds } from '../support/duration.js';
import type { Feed } from './feed.js';

const beatMs = 250;
/** After this long without a sample, nothing is known of the time between. */
const unwatchedMs = 3000;
/** With this many processes waiting for each core, a kubelet takes seconds over what takes it milliseconds. */
const overloadPerCore = 4;
/** The queue is sampled four times a second, and is spiky. */
const smoothing = 0.25;
/** A clock that is out by more than this has been set. */
const stepMs = 1000;

/** A node's clock as seen from podlife's, and what its heartbeat says of the machine. */
export class Clock {
  private least = Infinity;
  private fixed = false;
  private lastTick?: number;
  private lastLoad = -Infinity;
  private queue = 0;

  constructor(
    private readonly node: string,
    private readonly append: (entry: Entry) => void,
  ) {}

  /** Add it to a time from the node. It is 0 until it is fixed. */
  get offset(): number {
    return this.fixed ? this.least : 0;
  }

  get isFixed(): boolean {
    return this.fixed;
  }

  /** On the way to an overload. */
  get busy(): boolean {
    return this.queue > overloadPerCore / 2;
  }

  /** No message arrives before it is sent, so the smallest difference seen is the closest to the true one. */
  sample(nodeTime: number): void {
    if (!this.fixed) this.least = Math.min(this.least, Date.now() - nodeTime);
  }

  /** From now on the offset stays, so that differences between the node's times are the node's own. */
  fix(): void {
    this.fixed = this.least < Infinity;
  }

  toOwn(nodeTime: number): number {
    return Math.round(nodeTime + this.offset);
  }

  /** Given the node's time at some moment since `askedAt`, follows a step of its clock, and says how large that was. */
  followStep(nodeTime: number, askedAt: number): number {
    const [old, least, most] = [this.least, askedAt - nodeTime, Date.now() - nodeTime];
    if (old > least - stepMs && old < most + stepMs) return 0;
    this.least = most;
    return old - most;
  }

  tick(nodeTime: number, runnablePerCore: number): void {
    this.sample(nodeTime);
    const from = this.lastTick ?? nodeTime;
    this.lastTick = nodeTime;
    if (this.fixed && nodeTime - from > stallMs) this.record('stall', from, nodeTime);
    this.load(nodeTime, runnablePerCore);
  }

  /** The ticks have stopped for a reason other than a stall, such as a reboot. Gives the time of the last. */
  interrupt(): number {
    const last = this.lastTick === undefined ? Date.now() : this.toOwn(this.lastTick);
    [this.lastTick, this.lastLoad] = [undefined, -Infinity];
    return last;
  }

  /** From the node's heartbeat or, without node access, from those of its witnesses, which come in any order. */
  load(nodeTime: number, runnablePerCore: number): void {
    const sinceLast = nodeTime - this.lastLoad;
    if (sinceLast < beatMs / 2) return;
    const from = sinceLast < unwatchedMs ? this.lastLoad : nodeTime;
    this.lastLoad = nodeTime;
    this.queue += smoothing * (runnablePerCore - this.queue);
    if (this.fixed && this.queue > overloadPerCore) this.record('overload', from, nodeTime);
  }

  private record(type: 'stall' | 'overload', from: number, to: number): void {
    this.append({ type, node: this.node, from: this.toOwn(from), to: this.toOwn(to) });
  }
}

/** One a node. */
export class Clocks {
  private readonly byNode = new Map<string, Clock>();

  constructor(private readonly append: (entry: Entry) => void) {}

  of(node = ''): Clock {
    const clock = this.byNode.get(node) ?? new Clock(node, this.append);
    this.byNode.set(node, clock);
    return clock;
  }
}

const tickMs = 250;
/** Shorter delays are within the tolerance for clocks. */
const noticedMs = 1000;
/** For what was held up to be read, and for watches that ended meanwhile to be made again. */
const mostCatchUpMs = 2000;

/**
 * Records when podlife itself did not run: it was suspended or starved, or its machine slept. Gives a function that
 * looks at once, for a caller that may run before the timer does.
 */
export function observeSelf(feed: Feed, signal: AbortSignal): () => void {
  let last = Date.now();
  const tick = (): void => {
    const [from, now] = [last, Date.now()];
    const gapMs = Math.abs(now - from);
    last = now;
    if (gapMs <= tickMs + noticedMs) return;
    const why = now > from ? `podlife did not run for ${formatSeconds(gapMs)}.` : "podlife's clock was set back.";
    const to = Math.round(Math.max(from, now) + Math.min(mostCatchUpMs, gapMs / 2));
    feed.tell({ source: 'podlife', why, from: Math.min(from, now), to });
  };
  const timer = setInterval(tick, tickMs).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
  return tick;
}
