/** When a pod worked again after nodes had gone down. It is read off the record, and is no verdict. */
import { greatest, min } from 'd3-array';
import type { Life, Mark } from '../../model/life.js';
import type { ScenarioRecord } from '../../model/outline.js';
import { formatSeconds } from '../../support/duration.js';
import { plural } from '../wording.js';
import type { Outage, Stretch } from './happenings.js';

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

/** Turns a witness's rounds of traffic into the times in which it reached everything, and those in which it did not. */
export interface Spell extends Stretch {
  /** It began at some time after `from`, which its record does not hold. */
  rough: boolean;
}

const targets = new Map([
  ['api', 'the API service'],
  ['service', 'a Service'],
  ['dns', 'a Service by its DNS name'],
  ['peer', 'a pod on another node'],
]);

export function spellsOf(life: Life, { probes = [], begin }: ScenarioRecord): Spell[] {
  const rounds = probes
    .filter(({ pod, at }) => pod === life.pod && life.start <= at && at <= life.lastSeen)
    .sort((a, b) => a.at - b.at);
  const changes = rounds.filter(({ detail }, index) => detail !== rounds[index - 1]?.detail);
  const lastBefore = (round: Mark): number => rounds.findLast(({ at }) => at < round.at)?.at ?? round.at;
  return changes.map((first, index): Spell => {
    const next = changes[index + 1];
    // An outline lacks the rounds between the first and the latest with one result, and only the latest has a count.
    const rough = first.count !== undefined;
    const to = next && (begin.outlineOnly ? lastBefore(next) : next.at);
    return {
      kind: first.detail === 'ok' ? 'reaching' : 'cut-off',
      name: describeRound(first.detail),
      from: rough && first.detail === 'ok' ? lastBefore(first) : first.at,
      to: to ?? life.lastSeen,
      rough,
    };
  });
}

function describeRound(result: string): string {
  if (result === 'ok') return 'reaches everything';
  return result === 'route' ? 'has no default route' : `cannot reach ${targets.get(result) ?? result}`;
}
