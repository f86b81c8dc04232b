import { expect } from 'chai';
import { describe, it } from 'mocha';
import { formatProofTable, proofExitCode } from '../../../helpers/report/proof-table.js';
import { colorsFor } from '../../../helpers/report/terminal-text.js';

const trial = { proof: 'fault' as const, under: 'early-kill', control: '1.34.3' };
const caught = { ...trial, id: 'b.two', outcome: 'caught' as const, message: 'Left:\n  a \x1b[2Jlease\n  a route' };
const missed = { ...trial, id: 'a.one', outcome: 'missed' as const, message: 'inconclusive: It stalled.\nMore.' };

describe('the table of prove', () => {
  it('has a plain line a check, by id, then errors and totals', () => {
    const record = { id: 'c.three', proof: 'record' as const, outcome: 'unit tests' as const, message: '' };
    expect(formatProofTable([record, caught, missed], ['1.22.4: no disk'], colorsFor({}, {})).split('\n')).to.eql([
      'CHECK    PROOF   UNDER       CONTROL  OUTCOME     MESSAGE',
      'a.one    fault   early-kill  1.34.3   missed      inconclusive: It stalled.',
      'b.two    fault   early-kill  1.34.3   caught      Left: a lease',
      'c.three  record                       unit tests',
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
