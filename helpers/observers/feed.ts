import type { Append, BlindSpot, Entry } from '../history/entries.js';
import type { KubeObject } from '../kube/objects.js';

export interface Subscriber {
  append: Append;
  object(object: KubeObject, how: { gone?: boolean; afterGap?: boolean }): void;
}

type Source = Pick<BlindSpot, 'source' | 'subject'>;

/** Takes what the run's shared observers see to the attempts that it concerns. */
export class Feed {
  private readonly subscribers = new Map<string, Subscriber>();
  private readonly spots = new Map<string, BlindSpot>();

  /** Every attempt's prefix is the run's `namespace`, a number and a hyphen. */
  constructor(private readonly namespace: string) {}

  /** It hears of everything whose name begins with its prefix, until it calls the function that this gives. */
  subscribe(prefix: string, subscriber: Subscriber): () => void {
    this.subscribers.set(prefix, subscriber);
    for (const spot of this.spots.values())
      if ((spot.to ?? Infinity) > Date.now()) subscriber.append({ type: 'blind', ...spot });
    return () => this.subscribers.delete(prefix);
  }

  ownerOf(name: string): Subscriber | undefined {
    return this.subscribers.get(name.slice(0, name.indexOf('-', this.namespace.length + 1) + 1));
  }

  toAll(entry: Entry): void {
    for (const { append } of this.subscribers.values()) append(entry);
  }

  isBlind(source: Source): boolean {
    const spot = this.spots.get(keyOf(source));
    return spot !== undefined && spot.to === undefined;
  }

  /** One that has begun goes on. */
  beginBlindSpot(spot: Omit<BlindSpot, 'to'>): void {
    if (!this.isBlind(spot)) this.tell(spot);
  }

  /** `to` allows for what was held up to arrive. */
  endBlindSpot(source: Source, to: number): void {
    const spot = this.spots.get(keyOf(source));
    if (spot && spot.to === undefined) this.tell({ ...spot, to: Math.round(to) });
  }

  /** For one that is known only when it is over. */
  tell(spot: BlindSpot): void {
    // One that is still open keeps its place, or it could never be ended.
    if (!this.isBlind(spot) || this.spots.get(keyOf(spot))?.from === spot.from) this.spots.set(keyOf(spot), spot);
    this.toAll({ type: 'blind', ...spot });
  }
}

function keyOf({ source, subject = '' }: Source): string {
  return `${source} ${subject}`;
}
