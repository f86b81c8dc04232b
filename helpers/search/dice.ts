import { sum } from 'd3-array';
import { seeded } from '../support/seeded.js';

/** Draws that depend on nothing but a key. */
export class Dice {
  private readonly random: () => number;

  constructor(key: string) {
    this.random = seeded(key);
  }

  chance(share: number): boolean {
    return this.random() < share;
  }

  /** `value` with that chance, and else nothing. */
  maybe<T>(share: number, value: T): T | undefined {
    return this.chance(share) ? value : undefined;
  }

  /** A whole number from 0 to `most`. */
  upTo(most: number): number {
    return Math.floor(this.random() * (most + 1));
  }

  pick<const T>(choices: readonly T[], weightOf: (choice: T) => number = () => 1): T {
    let left = this.random() * sum(choices, weightOf);
    return choices.find((choice) => (left -= weightOf(choice)) < 0) ?? (choices.at(-1) as T);
  }
}
