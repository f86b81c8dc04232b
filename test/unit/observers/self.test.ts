import { expect } from 'chai';
import { describe, it } from 'mocha';
import { observeSelf } from '../../../helpers/observers/clock.js';
import { atTime, listening } from './listening.js';

function lookingAt(first, ...times) {
  const [{ feed, history }, stop] = [listening(), new AbortController()];
  const look = atTime(first, () => observeSelf(feed, stop.signal));
  for (const time of times) atTime(time, look);
  stop.abort();
  return history;
}

describe('podlife, observing itself', () => {
  it('records nothing while it runs, even a little late', () =>
    expect(lookingAt(0, 250, 500, 1500).blindSpots()).to.deep.equal([]));

  it('records a suspension, so that what it reads on waking has a range of times', () => {
    const history = lookingAt(0, 250, 30_250, 30_500);
    const why = 'podlife did not run for 30.0 s.';
    expect(history.blindSpots()).to.have.length(1);
    expect(history.timeOf(30_300)).to.deep.equal({ earliest: 250, at: 30_300, blind: why });
    expect(history.timeOf(40_000)).to.deep.equal({ earliest: 40_000, at: 40_000 });
  });

  it('records all the time that is lived twice when its clock is set back', () => {
    const [spot] = lookingAt(60_000, 20_000).blindSpots('podlife');
    expect(spot).to.include({ why: "podlife's clock was set back.", from: 20_000 });
    expect(spot.to).to.be.at.least(60_000);
  });
});
