import { podOf } from '../../../helpers/model/pod.js';
import { happened } from '../../../helpers/rules/waits.js';
import { blind, did, gone, life, looks, ms, pod, shown } from '../../support/history.js';
import { answers } from './answers.js';
import * as rules from '../../../helpers/rules/index.js';

const evicted = shown(20, { deleting: true });
const tainted = did(46, { op: 'taint', node: 'worker' });
const elsewhere = (from) => life(from, 99, { on: 'other', runsOn: true });

answers(
  'unreachable',
  (history) => happened(rules.unreachable(history, 'worker')),
  did(5, { op: 'block-api', node: 'worker' }),
  [
    ['held', 'it gets the taint', looks(6, 20, 'node-status', (at) => ({ ready: at < 15, unreachable: at >= 15 }))],
    ['broken', 'it stays Ready', looks(6, 60, 'node-status', () => ({ ready: true }))],
    ['not exercised', 'nobody looked', []],
  ],
);

answers(
  'heldItsPlace',
  (history) => rules.heldItsPlace(podOf(history), ms(45)),
  [pod(), evicted],
  [
    ['held', 'it is replaced only afterwards', [life(2, 45), gone(50), elsewhere(52)]],
    [
      'broken',
      'a second starts beside it',
      [life(2, 45), gone(25), elsewhere(27)],
      'started on other while it still ran on worker',
    ],
    ['broken', 'its name is freed', [life(2, 45), gone(25)], 'removed from the API'],
    ['not exercised', 'it had died', [life(2, 22), gone(25), elsewhere(27)]],
    ['not exercised', 'the watch was lost', [life(2, 45), blind('watch', 24, 60), gone(60, { afterGap: true })]],
  ],
);

answers(
  'replaced',
  (history) => happened(rules.replaced(podOf(history))),
  [pod(), evicted, life(2, 45)],
  [
    ['held', 'another node starts it', [tainted, shown(55, { node: 'other' })]],
    ['broken', 'it stays terminating, and its node down', [tainted, blind('node', 45)], 'Terminating on worker'],
    ['not exercised', 'there was no taint', elsewhere(55)],
  ],
);

answers(
  'leftBehind',
  (history) => rules.leftBehind(podOf(history), { node: 'worker', downAt: ms(45), upAt: ms(60) }, ms(100)),
  [pod(), life(2, 45), elsewhere(55)],
  [
    ['held', 'the node starts nothing', []],
    ['broken', 'it runs the pod for a moment', life(63, 65), 'worker ran pod again'],
    ['not exercised', 'its log tore since', blind('witness', 62, 66)],
  ],
);

const ofNext = (at, more) => ({ ...shown(at, { node: 'other', ...more }), uid: 'next' });

answers(
  'trueStatus, of a StatefulSet',
  (history) => rules.trueStatus([history]),
  [pod(), life(2, 45), gone(50, { phase: 'Failed' }), ofNext(51)],
  [
    ['held', 'the next pod of that name runs', elsewhere(55)],
    ['broken', 'the first runs again on its own node', [elsewhere(55), life(63, 65)]],
  ],
);
