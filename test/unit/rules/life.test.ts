import { expect } from 'chai';
import { timeOf } from '../../../helpers/model/life.js';
import { livesOf } from '../../../helpers/model/lives.js';
import { preStopStart } from '../../../helpers/rules/stopping.js';
import { blind, deleted, historyOf, life, ms, overloaded, shown, stalled } from '../../support/history.js';
import { answers } from './answers.js';
import * as rules from '../../../helpers/rules/life.js';

const ofLife = (rule) => (history) => rule(...livesOf(history));

answers(
  'receivedTerm',
  ofLife((life) => rules.receivedTerm(life)),
  [],
  [
    ['held', 'TERM comes at once', [deleted(10), life(2, 20, { term: 10.2 })]],
    [
      'held',
      'TERM comes at once while podlife is suspended',
      [deleted(10), life(2, 20, { term: 11 }), blind('podlife', 9, 40)],
    ],
    ['broken', 'TERM comes late', [deleted(10), life(2, 30, { term: 19 })], 'got TERM 9.0 s after the delete'],
    ['broken', 'it is killed with no TERM', [deleted(10), life(2, 11)], 'killed without getting TERM'],
    ['broken', 'it runs on with no TERM', [deleted(10), life(2, 99, { runsOn: true })], 'never got TERM'],
    ['not exercised', 'it was never deleted', life(2, 20), 'was not seen'],
    ['not exercised', 'it was watched too briefly', [deleted(10), life(2, 12, { runsOn: true })], 'not watched'],
    [
      'not exercised',
      'overload explains the delay',
      [deleted(10), life(2, 30, { term: 20 }), overloaded(10, 15)],
      'overloaded',
    ],
    [
      'not exercised',
      'an outage explains the delay',
      [deleted(10), life(2, 30, { term: 20 }), blind('api', 10, 19)],
      'did not answer',
    ],
    [
      'not exercised',
      'the delete was seen late',
      [blind('watch', 5, 30), shown(30, { deleting: true }), life(2, 40, { term: 25 })],
      'known only to within',
    ],
    [
      'not exercised',
      'its TERM may be among lost lines',
      [deleted(10), life(2, 20), blind('witness', 9, 12)],
      'Not all',
    ],
  ],
);

answers(
  'receivedTermAfter',
  ofLife((life) => rules.receivedTermAfter(life, { at: timeOf(life, 'prestop-end'), name: "hook's end" })),
  deleted(10),
  [
    ['held', 'TERM follows the hook', life(2, 20, { term: 13.1, marks: [[13, 'prestop-end']] })],
    ['broken', 'TERM precedes it', life(2, 20, { term: 11, marks: [[13, 'prestop-end']] }), '2.0 s before'],
    ['broken', 'the hook never ends', life(2, 20, { term: 11 }), 'never came'],
    ['broken', 'TERM never comes', life(2, 99, { runsOn: true }), 'never got TERM'],
    ['not exercised', 'no TERM comes in an outage', [life(2, 99, { runsOn: true }), blind('api', 10, 90)]],
    ['not exercised', "the hook's end may be lost", [life(2, 20, { term: 14 }), blind('witness', 12, 13.5)]],
  ],
);

answers(
  'livedAfterTerm',
  ofLife((life) => rules.livedAfterTerm(life, ms(10), ms(10))),
  deleted(10),
  [
    ['held', 'KILL comes as the period ends', life(2, 20, { term: 10 })],
    ['held', 'KILL is as early as is tolerated', life(2, 18.5, { term: 10 })],
    ['held', 'KILL is as late as is tolerated', life(2, 24, { term: 10 })],
    ['broken', 'KILL is earlier', life(2, 18.4, { term: 10 }), 'killed early, 8.4 s after TERM'],
    ['broken', 'KILL is later', life(2, 24.1, { term: 10 }), 'lived too long'],
    ['broken', 'KILL never comes', life(2, 99, { term: 10, runsOn: true }), 'still running'],
    ['broken', 'KILL is early under overload', [life(2, 12, { term: 10 }), overloaded(0, 99)], 'killed early'],
    ['broken', 'there is no TERM', life(2, 20), 'without getting TERM'],
    ['not exercised', 'it exits by itself', life(2, 12, { term: 10, exit: 0 }), 'exited by itself'],
    ['not exercised', 'it only falls silent', life(2, 12, { term: 10, runsOn: true }), 'not watched until its death'],
    ['not exercised', 'a stall may hide its last seconds', [life(2, 17, { term: 10 }), stalled(17, 21)], 'stalled'],
    ['not exercised', 'overload explains a late KILL', [life(2, 26, { term: 10 }), overloaded(18, 26)], 'overloaded'],
    ['not exercised', 'its last heartbeats may be lost', [life(2, 12, { term: 10 }), blind('witness', 12, 25)]],
  ],
);

answers(
  'lived',
  ofLife((life) => rules.lived(life, { at: life.stopAsked, name: 'delete' }, { atLeast: ms(10) })),
  [],
  [
    ['held', 'it is still running, and only a least time is promised', [deleted(10), life(2, 30, { runsOn: true })]],
    ['broken', 'it is killed too soon', [deleted(10), life(2, 13)], '3.0 s after the delete'],
    ['not exercised', 'the moment never came', life(2, 13)],
    [
      'not exercised',
      'the moment may have been soon enough',
      [blind('podlife', 5, 20), shown(20, { deleting: true }), life(2, 21)],
    ],
  ],
);

const lateHook = (death) => life(2, death, { term: 15, marks: [[12, 'prestop-start']] });
answers(
  "lived, from a hook's start",
  ofLife((life) => rules.lived(life, preStopStart(life), { atLeast: ms(10), atMost: ms(12) })),
  deleted(10),
  [
    ['held', 'it has its period', [lateHook(22), overloaded(0, 30)]],
    ['broken', 'it is 1.7 s short on a calm node', lateHook(20.3), 'killed early'],
    ['not exercised', 'an overload may have delayed the hook by that', [lateHook(20.3), overloaded(0, 30)]],
    ['broken', 'it is short even from the delete', [lateHook(18), overloaded(0, 30)], 'killed early'],
  ],
);

answers('exitedByItself', ofLife(rules.exitedByItself), deleted(10), [
  ['held', 'it exits after TERM', life(2, 12, { term: 10, exit: 7 })],
  ['held', 'both were heard, though its log is torn', [life(2, 12, { term: 10, exit: 0 }), blind('witness', 4, 6)]],
  ['broken', 'it is killed first', life(2, 12, { term: 10 }), 'killed 2.0 s after TERM'],
  ['not exercised', 'the machine stalled', [life(2, 12, { term: 10 }), stalled(11, 20)]],
  ['not exercised', 'its exit may be lost', [life(2, 12, { term: 10 }), blind('witness', 12, 14)]],
  ['not exercised', 'it is still draining', life(2, 12, { term: 10, runsOn: true })],
]);

answers(
  'startedAfter',
  ofLife((old, next) => rules.startedAfter(next, old)),
  life(20, 30, { who: 'main@new' }),
  [
    ['held', 'the old one had died', life(2, 19, { who: 'main@old' })],
    ['broken', 'they overlap', life(2, 25, { who: 'main@old' }), 'started 5.0 s before'],
    ['broken', 'they overlap in a torn log', [life(2, 25, { who: 'main@old' }), blind('witness', 5, 8)]],
    ['not exercised', 'the old one only fell silent', life(2, 19, { who: 'main@old', runsOn: true })],
    ['not exercised', 'a stall covers the start', [life(2, 19, { who: 'main@old' }), stalled(19, 21)]],
    ['not exercised', "the old one's end may be lost", [life(2, 15, { who: 'main@old' }), blind('witness', 15, 20)]],
  ],
);

describe('a ruling on a life', () => {
  it('gives the measure, with the tolerances in its window', () => {
    const [lingered] = livesOf(historyOf(life(2, 21, { term: 10 })));
    expect(rules.livedAfterTerm(lingered, ms(10), ms(10)).measures).to.deep.equal([
      { name: 'TERM to death', lane: 'pod', from: ms(10), ms: ms(11), minMs: ms(8.5), maxMs: ms(14) },
    ]);
  });
});
