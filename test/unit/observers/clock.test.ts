import { expect } from 'chai';
import { describe, it } from 'mocha';
import { Clock } from '../../../helpers/observers/clock.js';
import { joinSpans } from '../../../helpers/support/duration.js';
import { atTime } from './listening.js';

function clockBehindBy(offset) {
  const entries = [];
  const clock = new Clock('w', (entry) => entries.push(entry));
  for (const latency of [40, 0, 15]) atTime(offset + latency, () => clock.sample(0));
  clock.fix();
  return { clock, entries };
}

describe("a node's heartbeat", () => {
  it('shows a lasting queue as an overload, a spike as nothing, and a reboot as no stall', () => {
    const { clock, entries } = clockBehindBy(0);
    [1, 9, 1, 1, 1].forEach((queue, tick) => clock.tick(tick * 250, queue));
    expect(clock.interrupt()).to.equal(1000);
    clock.tick(9000, 2);
    expect(entries).to.deep.equal([]);
    for (let tick = 1; tick <= 8; tick++) clock.tick(9000 + tick * 250, 12);
    for (const { type } of entries) expect(type).to.equal('overload');
    expect(joinSpans(entries)).to.deep.equal([{ from: 9000, to: 11_000 }]);
  });

  it("shows a late beat as a stall, in podlife's time", () => {
    const { clock, entries } = clockBehindBy(500);
    for (const at of [0, 250, 3000, 3250]) clock.tick(at, 0);
    expect(entries).to.deep.equal([{ type: 'stall', node: 'w', from: 750, to: 3500 }]);
  });
});

describe("a node's clock", () => {
  it('keeps its offset when an answer is only slow', () => {
    const { clock } = clockBehindBy(500);
    expect(atTime(20_000, () => clock.followStep(11_000, 10_000))).to.equal(0);
    expect(clock.offset).to.equal(500);
  });

  for (const step of [60_000, -60_000]) {
    it(`is followed over a step of ${step} ms`, () => {
      const { clock } = clockBehindBy(500);
      const nodeTime = 100_000 - 500 + step;
      expect(atTime(100_000, () => clock.followStep(nodeTime, 99_990))).to.equal(step);
      expect(clock.toOwn(nodeTime)).to.equal(100_000);
    });
  }
});
