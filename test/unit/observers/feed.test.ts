import { expect } from 'chai';
import { describe, it } from 'mocha';
import { listening, namespace, prefix } from './listening.js';

const spans = (history) => history.blindSpots().map(({ from, to }) => [from, to]);

describe('the feed', () => {
  it('gives a name to the attempt with its number, and to none with a shorter one', () => {
    const { feed } = listening();
    const names = [`${prefix}pod`, `${namespace}-12-pod`, 'coredns-1-x'];
    expect(names.map((name) => feed.ownerOf(name) !== undefined)).to.deep.equal([true, false, false]);
  });

  it('tells an attempt of a blind spot that began before it, and not of one that is over', () => {
    const { feed } = listening();
    feed.tell({ source: 'podlife', why: '', from: 1, to: 2 });
    feed.beginBlindSpot({ source: 'api', why: '', from: 3 });
    feed.beginBlindSpot({ source: 'api', why: '', from: 4 });
    const { history } = listening(feed, `${namespace}-2-`);
    expect(spans(history)).to.deep.equal([[3, Infinity]]);
    feed.endBlindSpot({ source: 'api' }, 5);
    expect(spans(history)).to.deep.equal([[3, 5]]);
  });

  it('ends a torn log, though the clock of its node stepped meanwhile', () => {
    const [{ feed, history }, source] = [listening(), { source: 'witness', subject: 'w' }];
    feed.beginBlindSpot({ ...source, why: 'Torn.', from: 1 });
    feed.tell({ ...source, why: 'Stepped.', from: 2, to: 3 });
    feed.endBlindSpot(source, 4);
    expect(spans(history).flat()).to.deep.equal([1, 4, 2, 3]);
  });
});
