import { expect } from 'chai';
import { podOf } from '../../../helpers/model/pod.js';
import { podGoes } from '../../../helpers/rules/pods.js';
import { happened, isSettled, seenInApi, seenInLog, seenInSnapshots } from '../../../helpers/rules/waits.js';
import {
  blind,
  deleted,
  ends,
  gone,
  historyOf,
  life,
  look,
  looks,
  ms,
  overloaded,
  pod,
  rebooted,
  shown,
  spec,
} from '../../support/history.js';
import { answers } from './answers.js';

const question = { what: 'it', measure: 'wait', lane: 'pod', from: ms(10), limitMs: ms(20) };

answers(
  'happened, of a pod with 78 s to go',
  (history) => happened(podGoes(podOf(history))),
  [pod('pod', { asked: spec({ graceSeconds: 58 }) }), deleted(10), ends(400)],
  [
    ['held', 'it goes at the limit', gone(88)],
    ['held', 'it goes in time under overload', [gone(80), overloaded(0, 400)]],
    ['held', 'it is seen late, but still in time', [blind('podlife', 12, 42), gone(40)]],
    ['broken', 'it is stuck for 123 s', gone(133), 'Waited 78.0 s for Pod pod to go. It took 123.0 s.'],
    ['not exercised', 'only overload excuses those 123 s', [gone(133), overloaded(0, 400)], 'overloaded for 123.0 s'],
    ['not exercised', 'it goes after 270 s of nothing but overload', [gone(280), overloaded(0, 400)]],
    ['broken', 'it goes after 270 s, a third of them calm', [gone(280), overloaded(0, 190)]],
    ['broken', 'the overload is too brief an excuse', [gone(133), overloaded(10, 30)]],
    ['broken', 'it never goes', [], 'Last saw: it is there'],
    ['broken', 'it never goes, even in twice the time under overload', overloaded(0, 400), 'Waited 156.0 s'],
    [
      'broken',
      'it never goes, and why has a diagnosis',
      { type: 'diagnosis', name: 'pod', text: 'A mount is busy.' },
      'A mount is busy.',
    ],
    [
      'not exercised',
      'an outage explains the delay',
      [blind('api', 20, 70), gone(120)],
      'The API did not answer for 50.0 s',
    ],
    ['broken', 'it never goes after an outage', blind('api', 20, 70)],
    ['not exercised', 'the API never comes back', blind('api', 20), 'could not see'],
    [
      'not exercised',
      'podlife was suspended across the limit',
      [blind('podlife', 60, 135), gone(133)],
      'could not see',
    ],
    ['broken', 'it was late before podlife was suspended', [blind('podlife', 100, 135), gone(133)]],
    [
      'not exercised',
      'one blind spot leads into another',
      [blind('podlife', 60, 110), blind('watch', 105, 133), gone(133)],
    ],
    ['not exercised', 'the watch was lost across the limit', [blind('watch', 60, 133), gone(133, { afterGap: true })]],
    ['not exercised', 'the watch never comes back', blind('watch', 60)],
  ],
);

answers(
  'happened, within less than the limit',
  (history) => happened(podGoes(podOf(history)), ms(5)),
  [pod(), deleted(10)],
  [
    ['held', 'it is that quick', gone(14)],
    ['broken', 'it only meets the limit', gone(20), 'It took 10.0 s'],
    ['not exercised', 'the scenario ends too soon to tell', ends(12), 'stopped watching after 2.0 s'],
  ],
);

answers(
  'seenInApi',
  (history) =>
    happened(seenInApi(history, question, history.seen('Pod'), ({ state }) => (state.ready ? 'ready' : undefined))),
  [],
  [
    ['held', 'it was so already', shown(1, { ready: false })],
    ['held', 'it was so for a moment', [shown(1), shown(15, { ready: false }), shown(16)]],
    ['held', 'that moment was seen late', [shown(1), blind('podlife', 14, 17), shown(16, { ready: false }), shown(16)]],
    ['broken', 'it was so only before the wait', [shown(1, { ready: false }), shown(8)], 'Last saw: ready'],
    [
      'not exercised',
      'it may have been so only before the wait',
      [shown(1, { ready: false }), blind('podlife', 5, 16), shown(15)],
    ],
    [
      'not exercised',
      'the moment may be among lost events',
      [shown(1), blind('watch', 12, 18), shown(18, { afterGap: true })],
    ],
    ['not exercised', 'the whole object may be among them', blind('watch', 12, 18)],
  ],
);

const stat = (at, clearsAt) => (at < clearsAt ? { error: 'busy' } : {});

answers(
  'seenInSnapshots',
  (history) => happened(seenInSnapshots(history, question, ['stat', 'worker'], ({ error }) => error)),
  [],
  [
    ['held', 'a look shows it in time', looks(10, 20, 'stat', (at) => stat(at, 15))],
    ['broken', 'a look past the limit does not', looks(10, 40, 'stat', (at) => stat(at, 35))],
    [
      'broken',
      'only a look from before the wait does',
      [look(5, 'stat', {}), look(40, 'stat', { error: 'busy' })],
      'busy',
    ],
    [
      'not exercised',
      'no look is near the limit',
      [look(12, 'stat', { error: 'busy' }), look(50, 'stat', {})],
      'too coarse',
    ],
    ['not exercised', 'nobody looked', []],
  ],
);

answers(
  'seenInLog',
  (history) =>
    happened(seenInLog(history, question, history.all('report').find(({ event }) => event === 'term')?.at, 'no line')),
  [],
  [
    [
      'held',
      'the line was written in time, however late it was read',
      [life(2, 20, { term: 15 }), blind('podlife', 5, 90)],
    ],
    ['broken', 'it was written late, in a blind spot', [life(2, 60, { term: 50 }), blind('podlife', 5, 90)]],
    ['broken', 'it never comes', life(2, 60), 'no line'],
    ['broken', 'the log tore before the wait', [life(2, 60), blind('witness', 4, 6)]],
    ['not exercised', "that tear took a process's start", [life(5, 60).slice(1), blind('witness', 4, 6)]],
    ['not exercised', 'the log tore during the wait', [life(2, 60), blind('witness', 14, 16)]],
    ['not exercised', 'the connection to the node stays lost', [life(2, 12), blind('node', 12)]],
  ],
);

answers(
  'a wait from a boot',
  (history) => happened(seenInLog(history, { ...question, from: ms(50) }, ms(55), '')),
  rebooted(10, 50),
  [
    ['held', 'the API was away for the reboot', blind('api', 10, 52)],
    ['not exercised', 'podlife may have reached the node late', blind('podlife', 15, 52)],
  ],
);

describe('isSettled', () => {
  const rows = [
    [true, 'once it has happened', [gone(12), ends(13)]],
    [false, 'within the limit', [ends(39)]],
    [true, 'past the limit', [ends(42)]],
    [false, 'within the time that overload excuses', [overloaded(10, 42), ends(42)]],
    [false, 'while podlife cannot see', [blind('watch', 20), ends(99)]],
  ];
  for (const [settled, when, lines] of rows)
    it(`is ${settled} ${when}`, () => {
      const history = historyOf(pod(), deleted(10), lines);
      expect(isSettled(history, podGoes(podOf(history)))).to.equal(settled);
    });
});
