import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { compareRates } from '../../../helpers/flakes/compare.js';
import { differenceInterval, fisher, quantile, significanceLevel, wilson } from '../../../helpers/flakes/statistics.js';

const of = (failures: number, runs: number) => ({ failures, runs });
const sample = (most: number) =>
  fc.integer({ min: 1, max: most }).chain((runs) => fc.nat(runs).map((failures) => of(failures, runs)));
const compare = (current, baseline) => compareRates([{ current, baseline }])[0];
const rounded = (values: number[]) => values.map((value) => Number(value.toFixed(4)));

describe('flake statistics', () => {
  it("gives the Wilson intervals of Newcombe's 1998 examples", () => {
    expect(rounded(wilson(of(81, 263)))).to.eql([0.2553, 0.3662]);
    expect(rounded(wilson(of(15, 148)))).to.eql([0.0624, 0.1605]);
    expect(rounded(wilson(of(0, 20)))).to.eql([0, 0.1611]);
    expect(rounded(wilson(of(1, 29)))).to.eql([0.0061, 0.1718]);
    expect(wilson(of(0, 0))).to.eql([0, 1]);
  });

  it("gives the intervals for a difference of Newcombe's 1998 examples", () => {
    expect(rounded(differenceInterval(of(56, 70), of(48, 80)))).to.eql([0.0524, 0.3339]);
    expect(rounded(differenceInterval(of(9, 10), of(3, 10)))).to.eql([0.1705, 0.809]);
    expect(rounded(differenceInterval(of(0, 10), of(0, 20)))).to.eql([-0.1611, 0.2775]);
  });

  it('puts the Wilson bounds where the score statistic is 1.96', () => {
    const property = fc.property(sample(5000), ({ failures, runs }) => {
      for (const bound of wilson(of(failures, runs)).filter((value) => value > 0 && value < 1)) {
        expect(Math.abs(failures / runs - bound) / Math.sqrt((bound * (1 - bound)) / runs)).to.be.closeTo(1.96, 1e-3);
      }
    });
    fc.assert(property, { seed: 1 });
  });

  it("gives Fisher's p for the lady tasting tea, and for a table of 1, 9, 11 and 3", () => {
    expect(fisher(of(3, 4), of(1, 4)).p).to.be.closeTo(34 / 70, 1e-12);
    expect(fisher(of(3, 4), of(1, 4)).leastP).to.be.closeTo(2 / 70, 1e-12);
    expect(fisher(of(1, 10), of(11, 14)).p).to.be.closeTo(0.002759, 1e-6);
  });

  it('agrees with exact integer arithmetic', () => {
    const choose = (n: number, k: number): bigint =>
      k < 0 || k > n ? 0n : k === 0 ? 1n : (choose(n - 1, k - 1) * BigInt(n)) / BigInt(k);
    const property = fc.property(sample(60), sample(60), (a, b) => {
      const failures = a.failures + b.failures;
      const ways = Array.from({ length: a.runs + 1 }, (_, k) => choose(a.runs, k) * choose(b.runs, failures - k));
      const asRare = ways.filter((each) => each <= ways[a.failures]).reduce((sum, each) => sum + each);
      expect(fisher(a, b).p / (Number(asRare) / Number(choose(a.runs + b.runs, failures)))).to.be.closeTo(1, 1e-9);
    });
    fc.assert(property, { seed: 2 });
  });

  it('does not overflow on a million runs', () => {
    expect(fisher(of(100_000, 1e6), of(100_000, 1e6)).p).to.equal(1);
    expect(fisher(of(110_000, 1e6), of(100_000, 1e6)).p).to.be.below(1e-100);
  });

  it("steps down as Holm's method does, over the tests that could be significant", () => {
    const testable = (...values: number[]) => values.map((p) => ({ p, leastP: 0 }));
    expect(significanceLevel(testable(0.01, 0.04, 0.03, 0.005), 0.05)).to.equal(0.025);
    expect(significanceLevel([...testable(0.2, 0.3), { p: 1, leastP: 1 }], 0.05)).to.equal(0.025);
  });

  it('interpolates quantiles', () => {
    expect([0, 0.5, 0.95, 1].map((fraction) => quantile([0, 10, 20, 40], fraction).toFixed(6)).map(Number)).to.eql([
      0, 15, 37, 40,
    ]);
  });
});

describe('comparing rates', () => {
  const random = xoroshiro128plus(5);
  const draw = (rate: number, runs: number) =>
    of(Array.from({ length: runs }).filter(() => uniformFloat64(random) < rate).length, runs);

  it('tells the four outcomes apart', () => {
    expect(compare(of(10, 40), of(0, 40)).change).to.equal('regressed');
    expect(compare(of(0, 40), of(10, 40)).change).to.equal('improved');
    expect(compare(of(0, 40), of(0, 40)).change).to.equal('unchanged');
    expect(compare(of(0, 3), of(0, 3))).to.include({ change: 'too-few-runs', moreRuns: 32, moreBaselineRuns: 32 });
    expect(compare(of(0, 3), of(0, 500))).to.include({ change: 'too-few-runs', moreRuns: 32, moreBaselineRuns: 0 });
    expect(compare(of(0, 50), of(0, 0))).to.include({ change: 'too-few-runs', moreRuns: 0, moreBaselineRuns: 35 });
  });

  it('is stricter among many flaky tests, and not among clean ones', () => {
    const among = (other) =>
      compareRates([
        { current: of(7, 40), baseline: of(0, 40) },
        ...Array(69).fill({ current: other, baseline: other }),
      ])[0];
    expect(among(of(0, 40)).change).to.equal('regressed');
    expect(among(of(10, 40)).change).to.equal('too-few-runs');
  });

  it('asks for more runs whenever it cannot decide', () => {
    const property = fc.property(sample(200), sample(200), (a, b) => {
      const { change, moreRuns = 0, moreBaselineRuns = 0 } = compare(a, b);
      expect(moreRuns + moreBaselineRuns > 0).to.equal(change === 'too-few-runs');
    });
    fc.assert(property, { seed: 3 });
  });

  const mixes = {
    'all flaky': () => 0.3,
    'every rate': (test: number) => test / 140,
    'mostly clean': (test: number) => (test < 5 ? 0.2 : 0.002),
  };
  for (const [name, rateOf] of Object.entries(mixes)) {
    it(`raises an alarm in at most 5% of 70-test comparisons with nothing changed: ${name}`, () => {
      const trials = 1000;
      const alarms = Array.from({ length: trials }).filter(() => {
        const tests = Array.from({ length: 70 }, (_, test) => fisher(draw(rateOf(test), 40), draw(rateOf(test), 60)));
        const level = significanceLevel(tests, 0.05);
        return tests.some(({ p }) => p <= level);
      });
      expect(alarms.length / trials).to.be.within(0.001, 0.05);
    });
  }

  it('nearly always catches a one-in-four fault in 40 attempts, beside 69 clean tests', () => {
    const clean = Array(69).fill({ current: of(0, 40), baseline: of(0, 40) });
    const caught = Array.from({ length: 300 }).filter(
      () => compareRates([{ current: draw(0.25, 40), baseline: of(0, 40) }, ...clean])[0].change === 'regressed',
    );
    expect(caught.length / 300).to.be.above(0.9);
  });
});
