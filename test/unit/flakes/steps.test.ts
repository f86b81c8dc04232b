import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { student } from '../../../helpers/flakes/statistics.js';
import { findSteps } from '../../../helpers/flakes/steps.js';
import { falseAlarmRate, findingRates, machineRates, noiseFrom, timeCount } from './simulated-times.js';

/** Each stretch is a number of runs, and their time. */
function history(seed: number, spread: number, ...stretches: [number, number][]) {
  const { logNormal } = noiseFrom(seed);
  return Float64Array.from(
    stretches.flatMap(([runs, ms]) => Array.from({ length: runs }, () => ms * logNormal(spread))),
  );
}
const cutsOf = (times: Float64Array) => findSteps(times, timeCount).map(({ at }) => at);

describe('finding a step in a time', () => {
  it('finds and dates a doubling or a halving, wherever it has three runs on each side', () => {
    const placed = fc
      .integer({ min: 30, max: 300 })
      .chain((runs) => fc.tuple(fc.constant(runs), fc.integer({ min: 3, max: runs - 3 })));
    const sizes = fc.tuple(fc.integer({ min: 2000, max: 600_000 }), fc.constantFrom(2, 0.5));
    const property = fc.property(fc.nat(), placed, sizes, (seed, [runs, at], [ms, factor]) => {
      const steps = findSteps(history(seed, 0.05, [at, ms], [runs - at, ms * factor]), timeCount);
      expect(steps.map((step) => step.at)).to.eql([at]);
      expect(steps[0].toMs / steps[0].fromMs / factor).to.be.closeTo(1, 0.15);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('finds a doubling on any night from 4 to 28 of 30, through skewed noise of 10%', () => {
    for (let night = 4; night <= 28; night++)
      expect(findingRates(night, { spread: 0.1, stalls: false }, 40, night).exact, `night ${night}`).to.be.above(0.9);
  });

  it('finds it through stalls too', () => {
    expect(findingRates(16, { spread: 0.15, stalls: true }, 200, 1).withinANight).to.be.above(0.9);
  });

  for (const nights of [30, 60]) {
    it(`leaves at least 95% of steady dashboards of 89 checks with no alarm at all, over ${nights} nights`, () => {
      expect(falseAlarmRate(nights, 100, nights)).to.be.at.most(0.05);
    });
  }

  it('does nearly as well across an upgrade, also from a baseline of one run', () => {
    expect(falseAlarmRate(30, 50, 1, [14])).to.be.at.most(0.08);
    expect(falseAlarmRate(17, 50, 1, [1])).to.be.at.most(0.08);
  });

  it("tells a slower machine from a check's own step, through each night's load", () => {
    const { machine, check, others } = machineRates(1.5, 40, 1);
    expect([machine > 0.8, check > 0.95, others < 0.1]).to.eql([true, true, true]);
  });

  it('passes over the runs that have no time', () => {
    const times = history(1, 0.02, [4, NaN], [8, 10_000], [3, NaN], [3, 20_000]);
    expect(findSteps(times, timeCount, [13]).map(({ at }) => at)).to.eql([15]);
  });

  it('finds each of several steps, also a rise that fell again', () => {
    expect(cutsOf(history(1, 0.05, [10, 10_000], [10, 20_000], [10, 10_000]))).to.eql([10, 20]);
    expect(cutsOf(history(2, 0.05, [500, 10_000], [490, 20_000], [10, 40_000]))).to.eql([500, 990]);
  });

  it('takes neither two slow runs, nor a small move, nor a short history for a step', () => {
    expect(cutsOf(history(1, 0.02, [28, 10_000], [2, 50_000]))).to.eql([]);
    expect(cutsOf(history(1, 0.01, [15, 10_000], [15, 11_500]))).to.eql([]);
    expect(cutsOf(history(1, 0.01, [15, 100], [15, 400]))).to.eql([]);
    expect(cutsOf(history(1, 0.01, [6, 10_000], [7, 20_000]))).to.eql([]);
    expect(cutsOf(history(1, 0.01, [7, 10_000], [7, 20_000]))).to.eql([7]);
  });

  it('copes with times that never vary, are zero or are negative', () => {
    expect([cutsOf(history(1, 0, [30, 0])), cutsOf(new Float64Array())]).to.eql([[], []]);
    expect(findSteps(history(1, 0, [15, 0], [15, -19_000]), 1)).to.eql([{ at: 15, fromMs: 0, toMs: -19_000 }]);
  });

  it("gives Student's p for a small one", () => {
    // Each side has 16 values and a variance of 16/15, so t is 3.646: the tables' point for 0.001 at 30 degrees.
    const side = (centre: number) => new Float64Array(16).map((_, index) => centre + (index % 2 ? 1 : -1));
    expect(student(side(0), side(3.646 * Math.sqrt(2 / 15)))).to.be.within(0.001, 0.0011);
  });
});
