import { expect } from 'chai';
import { describe, it } from 'mocha';
import { cases } from './cases.js';
import { checks, expectOutcome, judgeAltered, judgeReal } from './sample.js';

function expectFailure(outcome, says) {
  expectOutcome(outcome, 'fail', says);
  const { measures, breaches = [] } = outcome;
  expect([...measures.filter(({ broken }) => broken), ...breaches], 'what its timeline marks in red').not.to.eql([]);
}

describe('on the records of a real run', () => {
  // A general rule has its cases in rules/general-cases.ts, and may have one here too.
  it("every scenario's own check has a case", () => {
    const due = checks.filter(({ id, general }) => !general || id in cases);
    expect(Object.keys(cases)).to.have.members(due.map(({ id }) => id));
  });

  for (const [id, { says, broken, mended }] of Object.entries(cases)) {
    if (mended)
      it(`${id} fails, and passes once the record is mended`, () => {
        expectFailure(judgeReal(id), says);
        expectOutcome(judgeAltered(id, mended), 'pass');
      });
    else
      it(`${id} passes, and fails once the record is broken`, () => {
        expectOutcome(judgeReal(id), 'pass');
        expectFailure(judgeAltered(id, broken), says);
      });
  }
});
