import { expect } from 'chai';
import { untilEnd } from '../../../helpers/history/history.js';
import { podOf } from '../../../helpers/model/pod.js';
import { lostNode } from '../../../helpers/rules/interruptions.js';
import { podStarts } from '../../../helpers/rules/pods.js';
import { happened } from '../../../helpers/rules/waits.js';
import {
  blind,
  did,
  entriesOf,
  historyOf,
  life,
  look,
  member,
  ms,
  node,
  pod,
  rebooted,
  spec,
  workload,
} from '../../support/history.js';
import { answers } from './answers.js';
import * as rules from '../../../helpers/rules/nodes.js';

const reboot = rebooted(10, 20);
const poweredOff = did(
  10,
  { op: 'reboot', node, how: 'clean' },
  { askedAt: ms(10), downAt: ms(12), offAt: ms(12), upAt: ms(20), bootIds: { before: 'a/1', after: 'a/2' } },
  20,
);
const afterBoot = (find) => (history) => happened(find(history, rules.reboots(history)[0]));
const status = (at, renewedAt = at, ready = true) => look(at, 'node-status', { ready, leaseRenewedAt: ms(renewedAt) });

answers(
  'nodeReady',
  afterBoot(rules.nodeReady),
  [],
  [
    ['held', 'the new kubelet reports Ready', [reboot, status(25)]],
    ['broken', 'the Ready is from before the reboot', [reboot, status(50, 9)], 'has not renewed its lease'],
    ['held', 'it renewed its lease before podlife reached it', [poweredOff, status(21, 18)]],
    ['broken', 'it renewed its lease only before its power was off', [poweredOff, status(50, 11)], 'has not renewed'],
    [
      'broken',
      'only its connection is known to have dropped by the renewal',
      [reboot, status(50, 18)],
      'has not renewed',
    ],
    ['broken', 'it is not Ready', [reboot, status(50, 50, false)], 'not Ready'],
    [
      'broken',
      'the API that it took down stays away',
      [reboot, blind('api', 10), look(50, 'node-status', { error: 'refused' })],
      'refused',
    ],
    ['not exercised', 'another outage explains the delay', [reboot, blind('api', 22, 45), status(50, 9)]],
    [
      'not exercised',
      'it kept its boot id',
      [rebooted(10, 20, { before: 'a/1', after: 'a/1' }), status(25)],
      'did not reboot',
    ],
    ['not exercised', 'no node was rebooted', status(25)],
  ],
);

const residents = (at, more = {}) => look(at, 'residents', { dns: [member({ startedAt: ms(at), ...more })] });
const unready = { ready: false };

answers('residentsReturn', afterBoot(rules.residentsReturn), reboot, [
  ['held', 'they are ready again', [residents(5), residents(22, unready), residents(30)]],
  ['held', 'what is unready was so before', [residents(5, unready), residents(22, unready)]],
  ['broken', 'one stays unready', [residents(5), residents(22, unready), residents(50, unready)], 'dns has 0 of 1'],
  ['not exercised', 'a suspension put off the first look', [residents(5), blind('podlife', 21, 62), residents(60)]],
]);

const canary = did(30, { op: 'create', kind: 'Pod', name: 'canary-1' });

answers('canariesStart', (history) => happened(rules.canariesStart(history)[0]), canary, [
  ['held', 'it starts', life(33, 99, { pod: 'canary-1' })],
  ['broken', 'it does not', [], 'no such pod'],
  ['not exercised', 'the node cannot be heard', blind('node', 31)],
]);

const back = workload(25, { startedAt: ms(25) });

answers('recovered', (history) => rules.recovered(history, ms(20), rules.reboots(history)), reboot, [
  [
    'held',
    'the node and its workloads are back',
    [workload(2), workload(2, unready, 'sick'), status(25), back],
    'not judged: sick',
  ],
  ['broken', 'only the node is', [workload(2), status(25)]],
  ['broken', 'the node is not, and there is no workload to judge', status(50, 9)],
  ['not exercised', 'no workload was healthy', [workload(2, unready), status(25)], 'No workload was healthy'],
]);

const writer = life(2, 8, { pod: 'writer', marks: [[3, 'data-written', 'one']] });
const reader = (...marks) => [writer, life(12, 20, { marks: marks.map((mark) => [13, ...mark]) })];

answers(
  'dataKept',
  (history) => rules.dataKept(podOf(history, 'writer').heard[0], podStarts(podOf(history), ms(10))),
  [],
  [
    ['held', 'the reader finds the data and adds to it', reader(['data-found', 'zero one'], ['data-written', 'two'])],
    ['broken', 'it finds the volume empty', reader(['data-found', '']), 'found it empty'],
    ['broken', 'it finds only other data', reader(['data-found', 'someone']), 'only other data'],
    ['broken', 'it cannot write', reader(['data-found', 'one'], ['data-refused']), 'no longer writable'],
    ['broken', 'it never starts', writer, 'to start'],
    ['not exercised', 'its data-found mark is missing', reader(['data-written', 'two']), 'was not heard'],
    ['not exercised', 'its data-written mark is missing', reader(['data-found', 'one']), 'was not heard'],
    ['not exercised', 'nothing was written', life(12, 20, { marks: [[13, 'data-found', '']] }), 'in the first place'],
    ['not exercised', 'it was never writable', life(2, 8, { pod: 'writer', marks: [[3, 'data-refused']] }), 'fsGroup'],
  ],
);

const mount = (uid, path = '/data') => ({ uid, kind: 'mount', path });

answers(
  'filesGone',
  (history) => happened(rules.filesGone([podOf(history)], ms(10))),
  [],
  [
    ['held', "only another pod's are left", [pod(), look(12, 'files', [mount('other')])]],
    ['broken', 'a mount stays', [pod(), look(40, 'files', [mount('uid-of-pod')])], 'mount /data'],
    ['not exercised', 'its uid is unknown', look(12, 'files', [])],
  ],
);

const holdings = (at, things = [], files = []) =>
  look(at, 'holdings', { network: { things }, files, podUids: ['live'], addresses: ['10.0.0.1'] });
const stray = ['lease 10.0.0.2'];

answers('straysGone', (history) => happened(rules.straysGone(history, 'worker')), reboot, [
  ['held', 'all belongs to live pods', [holdings(5), holdings(25, ['lease 10.0.0.1'], [mount('live')])]],
  ['held', 'the stray was there before', [holdings(5, stray), holdings(25, stray)]],
  ['broken', 'a new lease stays', [holdings(5), holdings(25, stray), holdings(50, stray)], 'lease 10.0.0.2'],
  [
    'broken',
    'a new mount stays',
    [holdings(5), [25, 50].map((at) => holdings(at, [], [mount('dead')]))],
    'mount /data',
  ],
  ['not exercised', 'there was no look before the reboot', holdings(25)],
  ['not exercised', 'a suspension put off the first look', [holdings(5), blind('podlife', 21, 62), holdings(60)]],
]);

const leftovers = (at, ...things) => look(at, 'leftovers', { things, nodes: 1 }, '');

answers(
  'nothingLeft',
  (history) => happened(rules.nothingLeft(history)),
  [],
  [
    ['held', 'the last thing goes', [leftovers(10, 'Pod/pod'), leftovers(15)]],
    ['broken', 'it stays', [leftovers(10, 'Pod/pod'), leftovers(40, 'Pod/pod')], 'Pod/pod'],
    ['not exercised', 'nobody looked', []],
  ],
);

describe('what a node shows', () => {
  it('is a kept kernel when only the second part of the boot id changes', () => {
    const kept = ['a/2', 'b/2'].map((after) => rules.keptKernel({ bootIds: { before: 'a/1', after } }));
    expect(kept).to.deep.equal([true, false]);
  });

  it("has a pod's volume mounts apart from its tokens", () => {
    const files = [mount('a', '/kubernetes.io~csi/data'), mount('a', '/kubernetes.io~projected/token'), mount('b')];
    expect(rules.volumeMounts(files, 'a')).to.deep.equal(['/kubernetes.io~csi/data']);
  });
});

describe('lostNode', () => {
  const edited = did(10, { op: 'edit-api-server', node: 'worker', spec: spec() });
  const [unanswered] = did(10, { op: 'restart', node: 'worker', daemon: 'kubelet' });
  const failedAt = (at) => ({ type: 'answered', id: unanswered.id, at: ms(at), outcome: 'unknown' });
  const rows = [
    [undefined, 'nothing was disrupted', []],
    [undefined, 'it came back', [reboot, residents(5), status(25), residents(26)]],
    [undefined, 'its Ready could not be seen', [reboot, blind('podlife', 21, 99)]],
    [
      undefined,
      'its API server is ready again',
      [edited, life(20, 99, { pod: 'kube-apiserver', marks: [[25, 'ready']] })],
    ],
    [
      undefined,
      'a pod started on it, and was stopped in the clean-up',
      [canary, pod('canary-1'), life(33, 102, { pod: 'canary-1', term: 101, exit: 0 })],
    ],
    ['worker', 'it never turned Ready', [reboot, status(50, 9)]],
    ['worker', 'its residents did not return', [reboot, residents(5), status(25), residents(26, unready)]],
    ['worker', 'a restart was never answered', unanswered],
    [undefined, 'a restart failed while the node was paused', [unanswered, failedAt(35), blind('node', 5, 65)]],
    ['worker', 'it was silent from its restart on', [unanswered, failedAt(35), blind('node', 10, 65)]],
    ['worker', 'its API server did not return', edited],
    ['worker', 'no pod starts on it', [canary, pod('canary-1')]],
  ];
  for (const [node, when, lines] of rows)
    it(`is ${node ?? 'none'} when ${when}`, () => {
      const { begin } = historyOf();
      const entries = entriesOf(lines);
      expect(lostNode({ whole: historyOf(lines), scenario: untilEnd(begin, entries) })).to.equal(node);
    });
});
