/** Turns a witness's rounds of traffic into the times in which it reached everything, and those in which it did not. */
import type { Life, Mark } from '../../model/life.js';
import type { ScenarioRecord } from '../../model/outline.js';
import type { Stretch } from './happenings.js';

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
