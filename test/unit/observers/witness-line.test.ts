import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { History } from '../../../helpers/history/history.js';
import { livesOf } from '../../../helpers/model/lives.js';
import { entriesOf, parseLine } from '../../../helpers/observers/witness-line.js';

function lifeFrom(lines) {
  const entries = [[100.01, 'start 10.0.0.5 7'], ...lines].flatMap(([at, report]) =>
    entriesOf(parseLine(`${at.toFixed(6)} pod main 100.000000 ${report}`), 'node', { toOwn: Math.round }),
  );
  const [life] = livesOf(new History({ formatVersion: 2, prefix: '', at: 0 }, entries));
  return { life, since: (at) => at - life.start };
}

describe("the witness's log", () => {
  it('reads back any line that a witness can write, and takes no other text for one', () => {
    const word = fc.stringMatching(/^[\w@./-]{1,20}$/);
    const roundTrip = (second, pod, who, event, detail) => {
      expect(parseLine(`${second}.250000 ${pod} ${who} 1.5 ${event} ${detail}`)).to.deep.equal({
        at: second * 1000 + 250,
        pod,
        who,
        life: '1.5',
        event,
        detail: detail.trim(),
      });
    };
    fc.assert(fc.property(fc.nat(), word, word, word, fc.string(), roundTrip), { seed: 1 });
    fc.assert(
      fc.property(fc.string(), (text) => parseLine(`sh: ${text}`) === undefined),
      { seed: 1 },
    );
  });

  it('keeps the first TERM, and knows of a death only from an exit', () => {
    const lines = [
      [100.3, 'term'],
      [100.5, 'term'],
      [100.6, 'beat'],
    ];
    const { life, since } = lifeFrom(lines);
    expect([since(life.term), since(life.lastSeen), life.death, life.address, life.peerLink]).to.deep.equal([
      300,
      600,
      undefined,
      '10.0.0.5',
      7,
    ]);
    const exited = lifeFrom([...lines, [100.7, 'exit 7']]);
    expect([exited.since(exited.life.death), exited.life.exitCode]).to.deep.equal([700, 7]);
  });

  it('takes a late heartbeat for a stall', () => {
    const { life, since } = lifeFrom([100.25, 100.5, 103, 103.25].map((at) => [at, 'beat']));
    expect(life.stalls.map(({ from, to }) => [since(from), since(to)])).to.deep.equal([[500, 3000]]);
  });

  it('keeps the first and the latest of a report that repeats', () => {
    const { life, since } = lifeFrom([101, 102, 103, 104].map((at) => [at, 'network ok']));
    expect(life.marks.map(({ at, count }) => [since(at), count])).to.deep.equal([
      [1000, undefined],
      [4000, 4],
    ]);
  });
});
