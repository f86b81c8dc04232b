import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { History } from '../../../helpers/flakes/history.js';
import { runOfResults } from '../../../helpers/flakes/run.js';
import { summarise } from '../../../helpers/flakes/summary.js';
import { formatDashboard, formatJson, formatMarkdown, formatTable } from '../../../helpers/report/flakes/index.js';
import { luckRates } from './simulated-verdicts.js';
import { check, results } from './support.js';

describe('telling a spell of failures from luck', () => {
  for (const rate of [0.1, 0.5, 0.8]) {
    it(`rarely finds a spell or an upgrade's doing in a test that always fails ${rate * 100}% of the time`, () => {
      const { spell, shift } = luckRates(rate, 500, 1);
      expect(spell).to.be.below(0.04);
      expect(shift).to.be.below(0.02);
    });
  }

  it('gives any history a report in every format, in which each state agrees with its runs', () => {
    const stretch = fc.record({
      release: fc.constantFrom('v1.32.3', 'v1.33.4', 'v1.34.3', ''),
      attempts: fc.constantFrom('P', 'P', 'F', 'F', 'PF', 'K', 'I', 'S'),
      nights: fc.integer({ min: 1, max: 8 }),
    });
    const property = fc.property(fc.array(stretch, { minLength: 1, maxLength: 6 }), fc.nat(8), (stretches, old) => {
      const [history, baseline] = [new History('release'), new History('release')];
      const nights = stretches.flatMap((each) => Array.from({ length: each.nights }, () => each));
      nights.forEach(({ release, attempts }, night) => {
        const run = runOfResults(results(24 * night, [check('a', attempts)], {}, release), `night ${night}`);
        (night < Math.min(old, nights.length - 1) ? baseline : history).add(run);
      });
      const summary = summarise(history, baseline.runs.length > 0 ? baseline : undefined);
      for (const format of [formatTable, formatMarkdown, formatDashboard, formatJson])
        expect(format(summary).split('<script>')[0]).not.to.match(/undefined|NaN|Invalid Date/);
      for (const { state, failures, spell, latest } of summary.tests) {
        if (state === 'broken' || state === 'flaky') expect(failures).to.be.above(0);
        if (state === 'broken')
          expect(latest.findLast(({ counts }) => counts.pass + counts.fail > 0)!.counts.pass).to.equal(0);
        if (spell?.mended) expect(spell.mendedOn!.startedAt > spell.until.startedAt).to.equal(true);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
