import { expect } from 'chai';
import { describe, it } from 'mocha';
import type { Life } from '../../../helpers/model/life.js';
import { drawTimeline } from '../../../helpers/report/timeline/draw.js';
import { describeMeasure, isOutside } from '../../../helpers/report/timeline/measures.js';
import { buildTimeline } from '../../../helpers/report/timeline/model.js';
import { describeOverlap } from '../../../helpers/report/timeline/overlaps.js';
import { describeRecovery } from '../../../helpers/report/timeline/recovery.js';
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
    const marks = Object.entries({ 'poststart-start': 0, 'poststart-end': 1, ready: 2, 'prestop-start': 3 }).map(
      ([event, seconds]) => ({ event, at: at(seconds), detail: '' }),
    );
    const web = life('web', 0, 9, { marks, stopAsked: at(3), term: at(7), stalls: [{ from: at(4), to: at(5) }] });
    const [lane] = buildTimeline(record([web], [{ lane: 'web', kind: 'delete', at: at(3) }]), [])!.lanes;
    expect(lane.moments.map(({ name }) => name)).to.eql(['start', 'ready', 'delete', 'TERM', 'death']);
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

  it('knows when a measure is outside its window', () => {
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

  it('words a wait that ran out, a breach and an excused reading apart', () => {
    const readings = [
      { maxMs: 4999, ranOut: true, broken: true },
      { maxMs: 3000, ranOut: true, broken: true },
      { minMs: 1000, ranOut: true },
      { maxMs: 3000, broken: true },
      { maxMs: 3000 },
    ];
    expect(readings.map((fields) => describeMeasure(measure(fields)).replace('delete to gone: ', ''))).to.eql([
      'did not happen, and the wait ran out after 5.0 s',
      'did not happen, and the wait ran out after 5.0 s (promised at most 3.0 s)',
      'had not happened after 5.0 s (promised at least 1.0 s)',
      '5.0 s, but promised at most 3.0 s',
      '5.0 s, but promised at most 3.0 s (not counted as a breach)',
    ]);
  });

  it('says of each pod whether and when it worked again after a reboot', () => {
    const events = [
      { lane: 'node/podlife-worker', kind: 'down' as const, at: at(10) },
      { lane: 'node/podlife-worker', kind: 'up' as const, at: at(15) },
    ];
    const rebooted = (name: string, fields = {}) => [life(name, 0, 11), life(name, 20, 40, fields)];
    const lives = [
      ...['quiet', 'relapses', 'cut-off'].flatMap((name) => rebooted(name)),
      ...rebooted('crashes', { exitCode: 1 }),
      life('lost', 0, 11),
      life('deleted', 0, 11, { stopAsked: at(12) }),
      life('init', 0, 1),
    ];
    const rounds = (pod: string, results: object) =>
      Object.entries(results).map(([second, detail]) => ({ pod, event: 'network', at: at(Number(second)), detail }));
    const probes = [
      ...rounds('relapses', { 21: 'api', 23: 'ok', 26: 'api', 30: 'ok', 33: 'ok' }),
      ...rounds('cut-off', { 1: 'ok', 21: 'route' }),
    ];
    const { lanes } = buildTimeline({ ...record(lives, events), probes }, [])!;
    const said = lanes.flatMap(({ name, recovery }) => (recovery ? [[name, describeRecovery(recovery, at(0))]] : []));
    expect(Object.fromEntries(said)).to.eql({
      quiet: 'runs again at 20.0 s',
      relapses: 'works again at 30.0 s',
      'cut-off': 'still has no default route',
      crashes: 'does not stay up',
      lost: 'not seen to run again',
    });
  });

  it('draws a single instant with an open-ended window', () => {
    const { markup } = drawTimeline(buildTimeline(record([]), [measure({ ms: 0, minMs: 0 })])!);
    expect(markup)
      .to.include('is-window')
      .and.not.match(/NaN|Infinity/);
  });
});
