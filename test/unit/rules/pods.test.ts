import { podOf } from '../../../helpers/model/pod.js';
import { endpointTerminates, podGoes, podStarts, podTurns, stoppedInTime } from '../../../helpers/rules/pods.js';
import { happened } from '../../../helpers/rules/waits.js';
import { blind, deleted, did, gone, life, ms, object, pod, rebooted, shown, spec } from '../../support/history.js';
import { answers } from './answers.js';

const wait = (find) => (history) => happened(find(podOf(history)));
const timing = { measure: 'wait', from: ms(10), limitMs: ms(20) };
const held = shown(10, { deleting: true, finalizers: ['hold'] });
const failCni = (at, faults) => did(at, { op: 'fail-cni', node: 'worker', faults });
const restart = (at, node) => did(at, { op: 'restart', node, daemon: 'kubelet' });
const slowHook = spec({ containers: [{ name: 'main', role: 'app', postStart: { action: 'exec', seconds: 30 } }] });

answers(
  'podGoes',
  wait(podGoes),
  [],
  [
    ['held', 'it goes within its period and the budget', [pod(), deleted(10), gone(40)]],
    ['broken', 'it goes later', [pod(), deleted(10), gone(41)]],
    ['held', 'its postStart hook accounts for the delay', [pod('pod', { asked: slowHook }), deleted(10), gone(60)]],
    ['held', 'it goes soon after its finalizer', [pod(), held, shown(60, { deleting: true }), gone(61)]],
    ['held', 'it goes soon after its node is back', [pod(), rebooted(8, 60), deleted(10), gone(70)]],
    [
      'held',
      'it goes soon after a CNI fault is lifted',
      [pod(), failCni(5, [['pod', 'del-refused']]), deleted(10), failCni(60, []), gone(70)],
    ],
    ['broken', "another node's kubelet restarted", [pod(), deleted(10), restart(60, 'other'), gone(70)]],
    [
      'held',
      'its node was down, and its namesake is on another',
      [pod(), rebooted(8, 60), deleted(10), gone(70), { ...shown(71, { node: 'other' }), uid: 'next' }],
    ],
    ['not exercised', 'a finalizer still holds it', [pod(), held]],
    ['not exercised', 'it was never deleted', pod()],
    [
      'not exercised',
      'its finalizer may have gone long before',
      [pod(), held, blind('podlife', 12, 62), shown(60, { deleting: true }), gone(60)],
    ],
    [
      'not exercised',
      'it may have gone late, before a restart',
      [pod(), deleted(10), blind('watch', 45, 70), restart(60, 'worker'), gone(70)],
    ],
  ],
);

answers(
  'podTurns',
  wait((pod) => podTurns(pod, 'unready', timing, ({ ready }) => !ready)),
  pod(),
  [
    ['held', 'it turns in time', shown(15, { ready: false })],
    ['broken', 'it never turns', [], 'pod to turn unready. Last saw: running'],
    [
      'not exercised',
      'the API was paused',
      [blind('api', 11, 62), shown(62, { ready: false })],
      'The API did not answer',
    ],
  ],
);

answers(
  'podStarts',
  wait((pod) => podStarts(pod, ms(10))),
  pod(),
  [
    ['held', 'it starts in time', life(15, 99)],
    ['held', 'the log tore before it started', [blind('witness', 11, 13), life(15, 99)]],
    ['broken', 'it starts late', life(35, 99)],
    ['broken', 'only an older life runs', life(2, 99)],
    ['broken', 'only another container starts', life(15, 99, { who: 'other' })],
    ['broken', 'it is stopped again', life(15, 99, { term: 20 })],
    ['not exercised', 'its start may be lost', blind('witness', 12, 20)],
    ['not exercised', 'its TERM may be lost', [life(15, 99), blind('witness', 19, 21)]],
  ],
);

const endpoint = (at, ready, terminating, flags = {}) =>
  object(at, 'EndpointSlice', 'slice', { endpoints: [{ pod: 'pod', ready, terminating }] }, flags);

answers(
  'endpointTerminates',
  wait((pod) => endpointTerminates(pod, timing)),
  [pod(), endpoint(2, true, false)],
  [
    ['held', 'it reads terminating and not ready', endpoint(11, false, true)],
    ['broken', 'it stays ready', endpoint(11, true, true), '{"ready":true,"terminating":true}'],
    ['broken', 'it just vanishes', object(11, 'EndpointSlice', 'slice', { endpoints: [] }), 'no endpoint'],
    ['not exercised', 'events were lost', [blind('watch', 9, 25), endpoint(25, false, false, { afterGap: true })]],
  ],
);

answers(
  'stoppedInTime',
  (history) => stoppedInTime(podOf(history)),
  [pod(), deleted(10)],
  [
    ['held', 'no process ever ran', gone(11)],
    ['held', 'its process dies and then it goes', [life(2, 20), gone(21)]],
    ['held', 'a late starter is timed from its start', [life(18, 36), gone(37)]],
    ['held', 'its process had exited already', [life(2, 5, { exit: 1 }), gone(11)]],
    ['broken', 'its process lives too long', [life(2, 36), gone(37)], 'lived too long'],
    ['broken', 'its process outlives it', [life(2, 20), gone(12)], 'running 8.0 s after its pod had gone'],
    ['broken', 'it never goes', life(2, 20), 'to go'],
    ['not exercised', 'it may have gone first', [life(2, 20), blind('podlife', 11, 25), gone(24)]],
    ['not exercised', 'a whole life may be lost', [blind('witness', 8, 11), gone(11)]],
  ],
);
