import { expect } from 'chai';
import { describe, it } from 'mocha';
import { verdicts } from '../../../helpers/history/results.js';
import { formatProofTable, proofExitCode, proofRow } from '../../../helpers/report/proof-table.js';
import { colorsFor } from '../../../helpers/report/terminal-text.js';

const trial = { proof: 'fault' as const, under: 'early-kill' };
const caught = proofRow(trial, { id: 'b.two', verdict: 'fail', message: 'Left:\n  a \x1b[2Jlease\n  a route' });
const missed = proofRow(trial, { id: 'a.one', verdict: 'inconclusive', message: 'It stalled.\nMore.' });

describe('the table of prove', () => {
  it('counts only a fail as caught', () => {
    const isCaught = (verdict: (typeof verdicts)[number]) =>
      proofRow(trial, { id: 'a', verdict, message: '' }).outcome === 'caught';
    expect(verdicts.filter(isCaught)).to.deep.equal(['fail']);
  });

  it('has a plain line a check, by id, then errors and totals', () => {
    const record = { id: 'c.three', proof: 'record' as const, outcome: 'unit tests' as const, message: '' };
    expect(formatProofTable([record, caught, missed], ['1.22.4: no disk'], colorsFor({}, {})).split('\n')).to.eql([
      'CHECK    PROOF   UNDER       OUTCOME     MESSAGE',
      'a.one    fault   early-kill  missed      inconclusive: It stalled.',
      'b.two    fault   early-kill  caught      Left: a lease',
      'c.three  record              unit tests',
      '',
      '1.22.4: no disk',
      '1 caught, 1 missed, 1 covered by the unit tests, on altered records.',
    ]);
  });

  it('exits 130 if interrupted, else 1 on a miss, else 2 on a failed set-up', () => {
    expect([
      proofExitCode([missed], ['no disk'], true),
      proofExitCode([caught, missed], ['no disk'], false),
      proofExitCode([caught], ['no disk'], false),
      proofExitCode([caught], [], false),
    ]).to.deep.equal([130, 1, 2, 0]);
  });
});
