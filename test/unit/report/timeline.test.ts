import { expect } from 'chai';
import { describe, it } from 'mocha';
import type { Life } from '../../../helpers/history/record.js';
import { drawTimeline } from '../../../helpers/report/timeline/draw.js';
import { buildTimeline, describeOverlap, isOutside } from '../../../helpers/report/timeline/model.js';
import { at, life, overlapRecord, record } from './builders.js';

const measure = (fields: object) => ({ name: 'delete to gone', lane: 'web', from: at(0), ms: 5000, ...fields });

describe('a timeline', () => {
  it('has pods in order of time, then volumes, namespaces and nodes', () => {
    const events = ['node/n', 'namespace/pl-x7-s', 'volume/v'].map((lane) => ({
      lane,
      kind: 'note' as const,
      at: at(0),
    }));
    const lives = [life('pl-x7-late', 5, 6), life('early', 1, 2), life('early', 7, 8)];
    const { lanes } = buildTimeline(record(lives, events), [measure({ from: at(3) })])!;
    expect(lanes.map(({ label }) => label)).to.eql(['early', 'web', 'late', 'volume/v', 'namespace/s', 'node/n']);
    expect(lanes[0].stretches).to.have.length(2);
  });

  it('splits a life at TERM, and runs a hook that never finished to the death', () => {
    const marks = Object.entries({ 'poststart-start': 0, 'poststart-end': 1, network: 2, 'prestop-start': 3 }).map(
      ([event, seconds]) => ({ event, at: at(seconds), detail: '' }),
    );
    const web = life('web', 0, 9, { marks, stopAsked: at(3), term: at(7), stalls: [{ from: at(4), to: at(5) }] });
    const [lane] = buildTimeline(record([web], [{ lane: 'web', kind: 'delete', at: at(3) }]), [])!.lanes;
    expect(lane.moments.map(({ name }) => name)).to.eql(['start', 'network', 'delete', 'TERM', 'death']);
    expect(lane.stretches.map(({ name, from, to }) => [name, from, to])).to.have.deep.members([
      ['running', at(0), at(7)],
      ['alive after TERM', at(7), at(9)],
      ['postStart hook', at(0), at(1)],
      ['preStop hook, never finished', at(3), at(9)],
      ['machine stalled', at(4), at(5)],
    ]);
  });

  it('reaches for the edge of a near window, and clips a far one', () => {
    const end = (limits: object) => buildTimeline(record([life('web', 0, 10)]), [measure(limits)])!.to;
    expect([{ maxMs: 12_000 }, { maxMs: 120_000 }, { minMs: 1000 }].map(end)).to.eql([at(12), at(10), at(10)]);
  });

  it('marks a measure only when it is outside its window', () => {
    const limits = [{}, { minMs: 5000, maxMs: 5000 }, { minMs: 5001 }, { maxMs: 4999 }];
    expect(limits.map((limit) => isOutside(measure(limit)))).to.eql([false, false, true, true]);
  });

  it('finds an overlap only between versions of one container on one node', () => {
    const overlaps = (fields: Partial<Life>) =>
      buildTimeline(record([overlapRecord.lives[0], { ...overlapRecord.lives[1], ...fields }]), [])!.overlaps;
    expect(overlaps({}).map(describeOverlap)).to.eql(['overlap 15.4 s']);
    expect(overlaps({ start: at(24.18) }).map(describeOverlap)).to.eql(['overlap 20 ms']);
    for (const other of [{ node: 'b' }, { pod: 'b' }, { container: 'b' }, { lane: 'web (old)' }, { start: at(24.2) }]) {
      expect(overlaps(other)).to.eql([]);
    }
  });

  it('draws a single instant with an open-ended window', () => {
    const { markup } = drawTimeline(buildTimeline(record([]), [measure({ ms: 0, minMs: 0 })])!);
    expect(markup)
      .to.include('is-window')
      .and.not.match(/NaN|Infinity/);
  });
});
