import { expect } from 'chai';
import { describe, it } from 'mocha';
import { compareRuns, readBaseline } from '../../../helpers/flakes/changes.js';
import { formatChanges } from '../../../helpers/report/changes.js';
import { colorsFor } from '../../../helpers/report/terminal-text.js';
import { Refusal } from '../../../helpers/support/exit.js';
import { check, results, saveRun, useFolder } from './support.js';

describe('comparing a run with a baseline', () => {
  const at = useFolder();
  const change = (before: string, after: string) =>
    compareRuns([results(0, [check('a', before)])], results(1, [check('a', after)]));
  const shard = (index: number) => ({ shard: { index, total: 2, group: 'g' } });

  it('calls it a regression when a pass became anything else, and only then', () => {
    for (const after of ['F', 'PF', 'I', 'K', 'S']) expect(change('P', after).regressed, after).to.equal(true);
    for (const [before, after] of ['PP', 'FP', 'KF', 'SF']) expect(change(before, after).regressed).to.equal(false);
  });

  it('calls a check mended only when it was seen broken', () => {
    expect(['F', 'PF', 'K', 'S', 'I'].map((before) => change(before, 'P').verdicts[0].kind)).to.eql([
      'mended',
      'mended',
      'mended',
      'other',
      'other',
    ]);
  });

  it('takes the worst verdict of the shards that ran a check', () => {
    const against = (...shards: string[]) =>
      compareRuns(
        shards.map((letters) => results(0, [check('a', letters)])),
        results(1, [check('a', 'F')]),
      );
    expect([against('P', 'F').regressed, against('S', 'P').regressed]).to.eql([false, true]);
  });

  it('lists what differs between the clusters, each changed verdict, and what was not selected', () => {
    const before = results(
      0,
      [check('namespace.pods-first', 'K'), check('namespace.conditions', 'P'), check('reboot.a', 'P')],
      {},
      'v1.32.3',
    );
    const after = results(1, [
      check('namespace.pods-first', 'P'),
      check('namespace.conditions', 'K', { message: 'None\u001b[2J set.' }),
      check('static.b', 'P'),
    ]);
    expect(formatChanges(compareRuns([before], after), colorsFor({}, {})).split('\n')).to.eql([
      'Against the baseline',
      '  Kubernetes  v1.32.3 → v1.34.3',
      '',
      '  broken   namespace.conditions  pass → known',
      '           None set.',
      '  mended   namespace.pods-first  known → pass',
      '  1 broken, 1 mended, 0 changed otherwise, 0 unchanged.',
      '  In the baseline, not selected in this run (1): reboot.a',
      '  Not in the baseline (1): static.b',
    ]);
  });

  it("reads a run folder or one run's shards, and refuses anything else", () => {
    expect(() => readBaseline(at())).to.throw(Refusal, 'has no results.json');
    expect(() => readBaseline(at('none'))).to.throw(Refusal, 'does not exist');
    for (const index of [1, 2]) saveRun(at(`${index}`), results(index, [], shard(index)));
    expect([readBaseline(at('1')).length, readBaseline(at()).length]).to.eql([1, 2]);
    expect(() => readBaseline(at('1/results.json'))).to.throw(Refusal, 'is a file');
    saveRun(at('3'), results(24, [], shard(1)));
    expect(() => readBaseline(at())).to.throw(Refusal, 'not shards of one run');
  });

  it('refuses an interrupted run, also where it is one shard of several', () => {
    saveRun(at('1'), results(1, [], shard(1)));
    saveRun(at('2'), results(2, [], { ...shard(2), interrupted: true }));
    expect(() => readBaseline(at('2'))).to.throw(Refusal, `The baseline ${at('2')} was interrupted`);
    expect(() => readBaseline(at())).to.throw(Refusal, `${at('2')} was interrupted`);
  });
});
