import { readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readHistory } from '../../../helpers/flakes/read.js';
import { summarise } from '../../../helpers/flakes/summary.js';
import { headlineLines, headlinesOf, formatDashboard } from '../../../helpers/report/flakes/index.js';
import { sample } from './derived-nights.js';
import { check, flakes, results, save, saveRun, summaryOf, useFolder } from './support.js';

const linesOf = (summary) => headlinesOf(summary).flatMap(({ headlines }) => headlineLines(headlines));

describe('what flakes says first', () => {
  const at = useFolder();
  const saveNights = (nights: string) =>
    [...nights].forEach((letter, hour) =>
      saveRun(at('runs', `${hour}`), results(hour, [check('a', letter, { message: `Said at ${hour}.` })])),
    );
  const inEveryFormat = async (...args: string[]) => {
    const { stdout, code } = await flakes(...args, '--markdown', at('summary.md'));
    const json = JSON.parse((await flakes(...args, '--json')).stdout);
    const top = [stdout.split(/^STATE/m)[0], readFileSync(at('summary.md'), 'utf8').split('| Test |')[0]];
    return { code, json, top };
  };

  describe('by release', () => {
    const saveReleases = (...attempts: string[]) =>
      attempts.forEach((letters, index) =>
        saveRun(at('runs', `${index}`), results(index, [check('a', letters)], {}, `v1.3${index}.0`)),
      );
    const [failing, clean, once] = ['F'.repeat(30), 'P'.repeat(30), 'F'.padEnd(30, 'P')];

    it('names the only release that fails, in every format', async () => {
      saveReleases(failing, clean, clean, 'S');
      const { top, json } = await inEveryFormat(at('runs'), '--by', 'release');
      for (const text of top) expect(text).to.contain('a fails only on 1.30.0: 30 of 30, against 0 of 60\n');
      expect(json.contrasts[0]).to.deep.include({
        id: 'a',
        failing: { groups: ['v1.30.0'], failures: 30, runs: 30 },
        others: { groups: ['v1.31.0', 'v1.32.0'], failures: 0, runs: 60 },
        significant: true,
      });
    });

    const cases: [string[], string[]][] = [
      [[failing, once, clean], ['a fails more often on 1.30.0: 30 of 30, against 1 of 60']],
      [[failing, failing, clean], ['a fails only on 1.30.0 and 1.31.0: 60 of 60, against 0 of 30']],
      [[once, clean], ['a fails only on 1.30.0: 1 of 30, against 0 of 30 (too few to rule out chance)']],
      [[once, 'FF'.padEnd(30, 'P')], []],
      [[failing, failing, 'S'], []],
    ];
    for (const [attempts, lines] of cases) {
      it(`says of ${attempts.map((each) => each.slice(0, 3)).join(', ')}: ${lines[0] ?? 'nothing'}`, () => {
        saveReleases(...attempts);
        expect(linesOf(summaryOf([at()], 'release'))).to.eql(lines);
      });
    }
  });

  describe('against a baseline', () => {
    it('gives the differences and the lost passes of a real upgrade, and leaves the rates undecided', async () => {
      const { top, json, code } = await inEveryFormat(sample('format-2-csi'), '--baseline', sample('v1.22.4'));
      for (const text of top) {
        expect(text)
          .to.contain('Kubernetes: v1.22.4 → v1.34.3')
          .and.contain('invariant.no-teardown-errors pass → fail. Teardown errors were reported')
          .and.contain('namespace.conditions pass → known. Known issue: Ordered deletion');
      }
      expect(json.clusterDifferences[0]).to.eql({ what: 'Kubernetes', before: 'v1.22.4', after: 'v1.34.3' });
      expect(json.tests[0]).to.include({ id: 'invariant.no-teardown-errors', change: 'too-few-runs' });
      expect(json.tests[0].verdictChange).to.include({ kind: 'broken', before: 'pass', after: 'fail' });
      expect(code).to.equal(0);
    });

    it('gives the counts behind a verdict, and takes nothing from an interrupt or a missing fact', () => {
      saveRun(at('before'), results(0, [check('a', 'PPP'), check('b', 'P'), check('c', 'PKP')]));
      saveRun(at('after'), results(1, [check('a', 'PK'), check('b', 'I'), check('c', 'KK')], { interrupted: true }));
      expect(linesOf(summarise(readHistory([at('after')]), readHistory([at('before/junit.xml')])))).to.eql([
        'Nothing that both sides recorded.',
        'c pass → known (was 2 pass, 1 known; now 2 known). It was known.',
        'a pass → known (was 3 pass; now 1 pass, 1 known). It was known.',
      ]);
    });

    it('reads a results.json that lists no nodes', () => {
      const { cluster, ...rest } = results(0, [check('a', 'P')]);
      save(
        at('results.json'),
        JSON.stringify({ ...rest, judging: undefined, cluster: { ...cluster, nodes: undefined } }),
      );
      expect(summaryOf([at()])).to.deep.include({ runCount: 1, leftOut: [] });
    });
  });

  describe('of a test that no longer passes', () => {
    it('gives since when and why, in every format', async () => {
      saveNights('K'.repeat(9).padStart(30, 'P'));
      const { top, json } = await inEveryFormat(at('runs'));
      for (const text of top)
        expect(text).to.contain(
          'a has stopped passing: known in its latest 9 runs, since 2026-01-01 21:00. Said at 29.',
        );
      expect([json.tests[0].state, json.tests[0].since.path]).to.eql(['known', at('runs', '21')]);
      expect(json.tests[0].lapse).to.deep.include({ stoppedPassing: true, runs: 9, outcomes: ['known'] });
    });

    const cases: [string, string, boolean | undefined][] = [
      ['PIII', 'untested', true],
      ['PPSSS', 'untested', true],
      ['PFPPKIK', 'known', true],
      ['PPPII', 'steady', false],
      ['PKPKKPKPKKK', 'steady', false],
      ['PKKKP', 'steady', undefined],
      ['KKK', 'known', undefined],
      ['FFKKK', 'broken', undefined],
    ];
    for (const [nights, state, stopped] of cases) {
      it(`calls ${nights} ${state}${stopped ? ', and stopped' : ''}`, () => {
        saveNights(nights);
        const [test] = summaryOf([at()]).tests;
        expect([test.state, test.lapse?.stoppedPassing]).to.eql([state, stopped]);
      });
    }

    it('does not count the runs that were interrupted, or that left it out', () => {
      saveNights('PP');
      for (const hour of [2, 3, 4]) {
        saveRun(at(`cut${hour}`), results(hour, [check('a', 'I')], { interrupted: true }));
        saveRun(at(`other${hour}`), results(hour + 3, [check('b', 'P')]));
      }
      expect(summaryOf([at()]).tests[0]).to.include({ id: 'a', state: 'steady', lapse: undefined });
    });
  });

  it('dates a step by its run, in every format, across runs that have no time', async () => {
    for (let hour = 0; hour < 24; hour++) {
      const durationMs = (hour < 15 ? 10_000 : 20_000) + (hour % 3) * 100;
      saveRun(at('runs', `${hour}`), results(hour, [check('a', hour % 8 === 2 ? 'I' : 'PP', { durationMs })]));
    }
    const { top, json } = await inEveryFormat(at('runs'));
    for (const text of top) expect(text).to.contain('a duration rose from 10.1 s to 20.1 s on 2026-01-01 15:00');
    expect(json.tests[0].duration.steps.map(({ since }) => since.path)).to.eql([at('runs', '15')]);
  });

  describe("quoting a run's message", () => {
    it('takes it from the night on which a test broke, though that is no longer in the grid', () => {
      saveNights('PFPPPPPPPPPP'.padEnd(80, 'F'));
      const [test] = summaryOf([at()]).tests;
      expect(test.saidThen).to.eql({ path: at('runs', '12'), message: 'Said at 12.' });
      expect(test.latest[0].said?.message).to.equal('Said at 20.');
    });

    it('takes it, and the link, from the shard that failed', () => {
      for (const [index, letter] of ['P', 'F', 'P'].entries()) {
        saveRun(at(`${index}`), results(index, [check('a', letter)], { shard: { index, total: 3, group: 'g' } }));
        save(at(`${index}`, 'report.html'), '');
      }
      const summary = summaryOf([at()]);
      expect(summary.tests[0].latest.map(({ said }) => said)).to.eql([{ path: at('1'), message: 'It was fail.' }]);
      const links = formatDashboard(summary, undefined, at('page.html')).match(/\d\/report\.html/g);
      expect(new Set(links)).to.eql(new Set(['1/report.html']));
    });

    it('does without it where the file has gone since it was counted', () => {
      saveNights('F');
      const history = readHistory([at()]);
      rmSync(at('runs'), { recursive: true });
      expect(summarise(history).tests[0]).to.deep.include({ failures: 1, saidThen: { path: at('runs', '0') } });
    });
  });
});
