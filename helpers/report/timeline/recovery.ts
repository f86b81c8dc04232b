/** When a pod worked again after nodes had gone down. It is read off the record, and is no verdict. */
import { greatest, min } from 'd3-array';
import type { Life } from '../../model/life.js';
import { formatSeconds } from '../../support/duration.js';
import { plural } from '../wording.js';
import type { Outage } from './happenings.js';
import type { Spell } from './probes.js';

export interface Recovery {
  /** Absent if it did not. */
  at?: number;
  /** Followed by the time, if there is one. */
  words: string;
}

/** A container that was last heard this soon before its node went down was running then. */
const silentMs = 3000;

/** `spells` are those of its last life. `own` are the outages of its node, and `all` those of every node. */
export function recoveryOf(lives: Life[], spells: Spell[], own: Outage[], all: Outage[]): Recovery | undefined {
  const [last, spell] = [lives.at(-1), spells.at(-1)];
  const hit = own.findLast(({ from }) =>
    lives.some(({ start, lastSeen }) => start < from && lastSeen > from - silentMs),
  );
  if (!last || all.length === 0) return undefined;
  // What the kubelet restarted while the node was going down did not outlive the boot.
  const outlived = !hit || (last.start > hit.from && (last.lastSeen > hit.to || last.node !== lives[0]?.node));
  if (!outlived) return last.stopAsked === undefined ? { words: 'not seen to run again' } : undefined;
  if (hit && last.exitCode) return { words: 'does not stay up' };
  if (!spell) return hit && { at: last.start, words: 'runs again at' };
  if (spell.kind === 'cut-off') return { words: `still ${spell.name}` };
  const wasDisturbed = spell.from > (min(all, ({ from }) => from) ?? Infinity);
  return wasDisturbed ? { at: spell.from, words: `works again ${spell.rough ? 'after' : 'at'}` } : undefined;
}

/** `zero` is where the time axis begins. */
export function describeRecovery({ at, words }: Recovery, zero: number): string {
  return at === undefined ? words : `${words} ${formatSeconds(at - zero)}`;
}

/** "Down at 21.0 s, up at 25.3 s. 8 pods worked again, the last at 51.0 s." */
export function describeReturn(outages: Outage[], pods: Recovery[], zero: number): string {
  const time = (at: number): string => formatSeconds(at - zero);
  const boots = outages.map(
    ({ from, to, cameBack }) =>
      `Down at ${time(from)}, ${cameBack ? `up at ${time(to)}` : 'and not seen to come back'}.`,
  );
  const missing = pods.filter(({ at }) => at === undefined).length;
  const latest = greatest(pods, ({ at }) => at)?.at;
  if (missing > 0) return [...boots, `${missing} of ${plural(pods.length, 'pod')} did not work again.`].join(' ');
  const back =
    latest === undefined
      ? []
      : [`${plural(pods.length, 'pod')} worked again${pods.length > 1 ? ', the last' : ''} at ${time(latest)}.`];
  return [...boots, ...back].join(' ');
}
