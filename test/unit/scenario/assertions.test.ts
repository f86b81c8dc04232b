import { describe, it } from 'mocha';
import { History } from '../../../helpers/history/history.js';
import { expect } from '../../../helpers/scenario/index.js';
import { applyCheck } from '../../../helpers/scenario/apply.js';

const life = (changes) => ({
  lane: 'pod',
  start: 0,
  stopAsked: 1000,
  term: 1200,
  lastSeen: 21_100,
  death: 21_100,
  marks: [],
  stalls: [],
  overloads: [],
  ...changes,
});
const diedAt = (at, changes) => life({ lastSeen: at, death: at, ...changes });
const completed = new History({ formatVersion: 2, at: 0 }, [{ type: 'end', outcome: 'completed', at: 0 }]);
const outcome = (judge) => applyCheck(judge, completed);
const period = (subject) => outcome(() => expect(subject).to.have.livedAfterTerm(20_000, 20_000));

describe('a time that a check judges', () => {
  it('is given with what was allowed, whether it passes or fails', () => {
    expect(period(life())).to.include({
      verdict: 'pass',
      message: 'TERM to death 19.9 s (allowed: 18.5 s to 24.0 s).',
    });
    expect(period(diedAt(11_200))).to.include({
      verdict: 'fail',
      message: 'pod was killed early, 10.0 s after TERM (allowed: 18.5 s to 24.0 s).',
    });
    expect(period(diedAt(41_200)).message).to.contain('lived too long');
    expect(period(life({ lastSeen: 60_000, death: undefined })).message).to.contain('still running');
    expect(period(life({ term: undefined })).message).to.contain('without getting TERM');
  });

  it('is inconclusive when the machine stalled across the moment that matters', () => {
    expect(period(diedAt(17_000, { stalls: [{ from: 17_000, to: 23_000 }] })).verdict).to.equal('inconclusive');
    expect(period(diedAt(23_000, { stalls: [{ from: 23_000, to: 29_000 }] })).verdict).to.equal('inconclusive');
  });

  it('still fails when the stall is elsewhere, or too short to explain it', () => {
    expect(period(diedAt(11_200, { stalls: [{ from: 0, to: 1000 }] })).verdict).to.equal('fail');
    expect(period(diedAt(11_200, { stalls: [{ from: 11_200, to: 13_000 }] })).verdict).to.equal('fail');
  });

  it('lets an overload explain lateness, and never an early kill', () => {
    const overloads = [{ from: 0, to: 30_000 }];
    expect(period(diedAt(27_000, { overloads })).verdict).to.equal('inconclusive');
    expect(period(diedAt(90_000, { overloads })).verdict).to.equal('fail');
    expect(period(diedAt(11_200, { overloads })).verdict).to.equal('fail');
  });

  it('proves nothing if the process left by itself, or was not watched to its end', () => {
    expect(period(diedAt(3000, { exitCode: 0 })).verdict).to.equal('inconclusive');
    expect(period(life({ lastSeen: 20_000, death: undefined })).verdict).to.equal('inconclusive');
  });

  it('says what a wait awaited and last saw', () => {
    const waited = {
      what: 'the namespace to go',
      measure: 'delete to gone',
      from: 0,
      limitMs: 60_000,
      lastSeen: 'a dead mount',
    };
    expect(outcome(() => expect(waited).to.have.happened())).to.include({
      verdict: 'fail',
      message: 'Waited 60.0 s for the namespace to go. Last saw: a dead mount',
    });
    const late = (overloadedMs) =>
      outcome(() => expect({ ...waited, at: 40_000, overloadedMs }).to.have.happened(30_000)).verdict;
    expect([late(0), late(20_000)]).to.deep.equal(['fail', 'inconclusive']);
  });

  it('cannot be negated into something that always passes', () => {
    expect(outcome(() => expect(life()).not.to.have.livedAfterTerm(1)).verdict).to.equal('inconclusive');
  });
});
