import { formatSeconds } from '../history/duration.js';
import type { Life, Waited } from '../history/record.js';
import { assert, expect } from './assertions.js';
import { tolerances } from './tolerances.js';

/** A pod that was deleted at some moment of its start, with every process that it ever ran. */
export interface Raced {
  gone: Waited;
  /** Unknown where a process ran unheard. */
  lives?: Life[];
}

export const unseen = 'Without node access, a process that the API never showed cannot be seen.';

/**
 * The kubelet finishes starting a container before it stops it, so a process that starts after the delete is timed
 * from its start. The object is judged generously and the process strictly.
 */
export function expectStoppedInTime({ gone, lives = [] }: Raced, graceMs: number): void {
  for (const life of lives) {
    const since = life.stopAsked === undefined ? undefined : Math.max(life.stopAsked, life.start);
    const finishedFirst = life.exitCode !== undefined && life.lastSeen < (since ?? 0);
    if (!finishedFirst)
      expect(life).to.have.lived({ at: since, name: 'delete or start' }, { atMost: tolerances.termDelay.ms + graceMs });
    const outlivedMs = life.lastSeen - (gone.at ?? Infinity);
    assert(
      outlivedMs <= tolerances.clocks.ms,
      `${life.lane} was running ${formatSeconds(outlivedMs)} after its pod had gone from the API.`,
    );
  }
  expect(gone).to.have.happened();
}
