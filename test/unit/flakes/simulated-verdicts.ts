import { spellsOf } from '../../../helpers/flakes/spells.js';
import { shiftAtUpgrade } from '../../../helpers/flakes/verdict-shift.js';
import { noiseFrom } from './simulated-times.js';

/** Of 30-night histories with a steady failure rate, upgraded after 14: the shares with a spell, and with a change at the upgrade. */
export function luckRates(rate: number, trials: number, seed: number) {
  const { uniform } = noiseFrom(seed);
  const histories = Array.from({ length: trials }, () =>
    Array.from({ length: 30 }, () => {
      const fail = Number(uniform() < rate);
      return { pass: 1 - fail, fail, inconclusive: 0, known: 0, skipped: 0 };
    }),
  );
  return {
    spell: histories.filter((counts) => spellsOf(counts, [0, 14]).length > 0).length / trials,
    shift: histories.filter((counts) => shiftAtUpgrade(counts.slice(0, 14), counts.slice(14))).length / trials,
  };
}
