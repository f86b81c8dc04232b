/** The requests of `--probe`: how many were served, and each run of drops. */
import type { Entry } from '../../history/entries.js';
import type { WatchStory } from '../../history/watch.js';

export interface Drop {
  at: number;
  why: string;
}

/** Drops of one address, each soon after the one before. */
export interface Burst {
  url: string;
  drops: Drop[];
}

/** Behind a balancer only one request in many goes to the pod that has stopped. */
const apartMs = 10_000;
const longestMs = 300_000;

export class Probes {
  private readonly counts = new Map<string, WatchStory['probes'][number]>();
  private bursts: Burst[] = [];

  add(entry: Entry): void {
    if (entry.type !== 'requests') return;
    const { port: url, served, dropped } = entry;
    const count = this.counts.get(url) ?? { url, served: 0, dropped: 0 };
    this.counts.set(url, { url, served: count.served + served, dropped: count.dropped + dropped.length });
    for (const { from: at, why } of dropped) {
      const burst = this.bursts.findLast((each) => each.url === url);
      const [first, last] = [burst?.drops[0], burst?.drops.at(-1)];
      if (first && last && at - last.at < apartMs && at - first.at < longestMs) burst?.drops.push({ at, why });
      else this.bursts.push({ url, drops: [{ at, why }] });
    }
  }

  get totals(): WatchStory['probes'] {
    return [...this.counts.values()];
  }

  /** When the earliest drop that has not been taken was sent. */
  get oldestDropAt(): number | undefined {
    return this.bursts[0]?.drops[0]?.at;
  }

  get latestDropAt(): number | undefined {
    return this.bursts.at(-1)?.drops.at(-1)?.at;
  }

  /** Gives those that had ended by then, and forgets them. */
  takeEndedBy(time: number): Burst[] {
    const ended = this.bursts.filter(({ drops }) => drops.every(({ at }) => at <= time));
    this.bursts = this.bursts.filter((burst) => !ended.includes(burst));
    return ended;
  }
}
