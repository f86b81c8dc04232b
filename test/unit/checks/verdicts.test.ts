import { expect } from 'chai';
import { describe, it } from 'mocha';
import { cases } from './cases.js';
import { checks, expectOutcome, judgeAltered, judgeReal } from './sample.js';

describe('on the records of a real run', () => {
  it('every check has a case', () => {
    expect(Object.keys(cases)).to.have.members(checks.map(({ id }) => id));
  });

  for (const [id, { says, broken, mended }] of Object.entries(cases)) {
    if (mended)
      it(`${id} fails, and passes once the record is mended`, () => {
        expectOutcome(judgeReal(id), 'fail', says);
        expectOutcome(judgeAltered(id, mended), 'pass');
      });
    else
      it(`${id} passes, and fails once the record is broken`, () => {
        expectOutcome(judgeReal(id), 'pass');
        expectOutcome(judgeAltered(id, broken), 'fail', says);
      });
  }
});
