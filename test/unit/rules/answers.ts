import { expect } from 'chai';
import { historyOf } from '../../support/history.js';

const byError = { Inconclusive: 'not exercised', Skipped: 'skipped' };

/** A premise that fails is one more way for a rule not to be exercised. */
export function rulingOf(judge, history) {
  try {
    return judge(history);
  } catch (error) {
    if (!(error.name in byError)) throw error;
    return { answer: byError[error.name], message: error.message };
  }
}

/** A test for each row of `[answer, when, lines, message]`. Every history also has the `common` lines. */
export function answers(name, judge, common, rows) {
  describe(name, () => {
    for (const [answer, when, lines, message] of rows)
      it(`is ${answer} when ${when}`, () => {
        const ruling = rulingOf(judge, historyOf(common, lines));
        expect(ruling.answer, ruling.message).to.equal(answer);
        if (message) expect(ruling.message).to.include(message);
      });
  });
}
