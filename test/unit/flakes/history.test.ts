import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { maskMessage } from '../../../helpers/flakes/causes.js';
import { check, results, save, saveRun, summaryOf, useFolder } from './support.js';

describe('flake history', () => {
  const at = useFolder();
  const saveNights = (nights: string[]) =>
    nights.forEach((attempts, hour) => saveRun(at(`${hour}`), results(hour, [check('a', attempts)])));
  const saveShard = (hour: number, index: number, seed = 1) =>
    saveRun(
      at(`${hour}`),
      results(hour, [check(`a${index}`, 'P'), check('invariant', 'P')], {
        seed,
        shard: { index, total: 2, group: 'g' },
      }),
    );

  it('counts only passes and failures as runs', () => {
    saveNights(['PPFIK', 'S', 'IP']);
    expect(summaryOf([at()]).tests[0]).to.include({
      runs: 4,
      failures: 1,
      rate: 0.25,
      inconclusive: 2,
      known: 1,
      skipped: 1,
    });
  });

  it('says what rate the runs of a clean test rule out, and nothing for one that never passed or failed', () => {
    saveRun(at(), results(0, [check('clean', 'P'.repeat(20)), check('never', 'K')]));
    const [never, clean] = summaryOf([at()]).tests;
    expect(clean.rulesOut).to.be.closeTo(0.1611, 1e-4);
    expect(never).to.deep.include({ state: 'known', rate: null, interval: [0, 1], rulesOut: undefined });
  });

  it('counts a run once, and keeps the copy that has the measures', () => {
    const measures = [1000, 2000, 6000].map((ms) => ({ name: 'delete to TERM', lane: 'a', from: 0, ms }));
    saveRun(at('run'), results(0, [check('a', 'F', { measures })]));
    cpSync(at('run'), at('copy'), { recursive: true });
    cpSync(at('run/junit.xml'), at('alone.xml'));
    symlinkSync(at(), at('loop'));
    const { tests, runCount } = summaryOf([at('run/junit.xml'), at(), at('run')]);
    expect([runCount, tests.length, tests[0].runs]).to.eql([1, 1, 1]);
    expect(tests[0].measures[0]).to.include({ name: 'delete to TERM', count: 3, medianMs: 2000, p95Ms: 5600 });
  });

  it("stays out of a run's records and evidence, and reads another tool's file beside it", () => {
    saveNights(['P']);
    save(at('0/evidence/a.xml'), 'junk');
    save(at('0/records/results.json'), 'junk');
    save(at('0/e2e.xml'), '<testsuite><testcase name="b"/></testsuite>');
    expect(summaryOf([at()])).to.deep.include({ runCount: 2, leftOut: [] });
  });

  it('falls back on junit.xml, and still names the damaged results.json', () => {
    saveNights(['PF']);
    save(at('0/results.json'), '{');
    const { tests, leftOut } = summaryOf([at()]);
    expect([tests[0].runs, leftOut.length]).to.eql([2, 1]);
  });

  it('joins shards with the nearest in time, when a night has lost one', () => {
    for (const [hour, index] of [
      [0, 1],
      [24, 2],
      [25, 1],
      [48, 1],
      [49, 2],
    ])
      saveShard(hour, index);
    const shards = () => summaryOf([at()]).groups[0].latestRuns.map((run) => run.shards);
    expect(shards()).to.eql([1, 2, 2]);
    for (const hour of [0, 24, 25, 48, 49]) rmSync(at(`${hour}/results.json`));
    expect(shards(), 'from junit.xml alone').to.eql([1, 2, 2]);
  });

  it('does not join shards with different seeds', () => {
    saveShard(0, 1, 7);
    saveShard(1, 2, 8);
    expect(summaryOf([at()]).runCount).to.equal(2);
  });

  const states: [string, string, number][] = [
    ['I P P', 'steady', 1],
    ['F F', 'broken', 0],
    ['P P F P', 'flaky', 2],
    ['PF', 'flaky', 0],
    ['PPPPPPPPPP PPPPPPPPPP FFF', 'flaky', 2],
    ['PPP PPP PPP I FFF FFF FFF', 'broken', 4],
    ['FFF FFF PPP PPP PPP PPP', 'steady', 2],
    ['PF PPP PPP PPP', 'flaky', 0],
  ];
  for (const [nights, state, since] of states) {
    it(`calls ${nights} ${state} since run ${since}`, () => {
      saveNights(nights.split(' '));
      const [test] = summaryOf([at()]).tests;
      expect([test.state, test.since?.path]).to.eql([state, at(`${since}`)]);
    });
  }

  it('splits by release, where pooling hides the bug', () => {
    saveRun(at('old'), results(0, [check('a', 'FF')], {}, 'v1.32.3'));
    saveRun(at('new'), results(1, [check('a', 'PP')]));
    expect(summaryOf([at()]).tests[0].state).to.equal('flaky');
    expect(summaryOf([at()], 'release').tests.map(({ group, state }) => `${group} ${state}`)).to.eql([
      'v1.32.3 broken',
      'v1.34.3 steady',
    ]);
  });

  it('shows drift before a failure does, and bounds the grid and the trends', () => {
    for (let hour = 0; hour < 63; hour++) {
      const measures = [{ name: 'recover', lane: 'a', from: 0, ms: (hour < 45 ? 10_000 : 15_000) + (hour % 3) * 100 }];
      saveRun(at(`${hour}`), results(hour, [check('a', 'P', { measures, durationMs: 1000 + (hour % 7) * 500 })]));
    }
    const [test] = summaryOf([at()]).tests;
    expect(test.measures[0].drift).to.eql({ fromMs: 10_100, toMs: 15_100 });
    expect(test.duration?.drift).to.equal(undefined);
    expect([test.latest.length, test.trend.length]).to.eql([60, 24]);
  });

  it('groups failures by cause, commonest first', () => {
    const messages = ['It exited 137.', 'TERM came 3.1 s late.', 'TERM came 12.0 s late.', 'It exited 1.'];
    messages.forEach((message, hour) => saveRun(at(`${hour}`), results(hour, [check('a', 'F', { message })])));
    const causes = summaryOf([at()]).tests[0].causes.map(({ count, cause }) => `${count} ${cause}`);
    expect(causes).to.eql(['2 TERM came <duration> late.', '1 It exited 137.', '1 It exited 1.']);
  });
});

describe('masking a failure message', () => {
  const masked = {
    'podlife-worker2 lost web-7d4b9c8f6-xkcdq in pods-4182': '<name> lost <name> in <name>',
    'pod "alpha" on podlife-a1b2-control-plane is read-only': 'pod "<name>" on <name> is read-only',
    'dial 10.244.1.7:8080, fd00:10:244::5 and [::1]:80 at 0xc000123':
      'dial <address>, <address> and <address> at <address>',
    'at 2026-01-06T13:08:19.5Z, Jan  6 13:08:19.123 after 1m30.5s': 'at <time>, <time> after <duration>',
    'uid 0b5e2a1c-1111-4222-8333-abcdefabcdef, sandbox 3f9a0c1d2e4b5a6f': 'uid <id>, sandbox <id>',
    '\u001b[31mpre-stop\u001b[0m\n  got 503': 'pre-stop got 503',
    '': '(no message)',
  };
  for (const [message, expected] of Object.entries(masked))
    it(`gives ${expected}`, () => void expect(maskMessage(message)).to.equal(expected));
});
