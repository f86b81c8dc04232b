/**
 * For each rule, a judge and the true histories that it is tried on. A story is told from two delays, `a` and `b`, and
 * a `twist` from 0 to 3. With short delays and twist 0 the cluster is healthy. The set-up is over by 5 s.
 */
import { timeOf } from '../../../helpers/model/life.js';
import { livesOf } from '../../../helpers/model/lives.js';
import { podOf } from '../../../helpers/model/pod.js';
import { nodeReady, residentsReturn } from '../../../helpers/rules/nodes.js';
import { happened } from '../../../helpers/rules/waits.js';
import { workloadsRecover } from '../../../helpers/rules/workloads.js';
import { premise } from '../../../helpers/support/premise.js';
import {
  cni,
  csi,
  deleted,
  did,
  gone,
  life,
  look,
  looks,
  member,
  ms,
  object,
  pod,
  rebooted,
  recorderSeen,
  recordsCni,
  shown,
  spec,
  terminated,
  workload,
} from '../../support/history.js';
import * as rules from '../../../helpers/rules/index.js';
import * as lifeRules from '../../../helpers/rules/life.js';

/** Past `PodHistory.life`, which refuses any torn log before a rule can. */
function heard(history, index = 0) {
  const found = livesOf(history, 'pod')[index];
  premise(found, 'It never reported.');
  return found;
}

/** The unpublish comes `a` after the exit at 12 s and the unstage `b` later, unless a twist drops or hastens one. */
function unmounts({ a, b, twist }) {
  const unpublishAt = twist === 1 ? 11 : 12 + a;
  return [
    pod('pod', { asked: spec({ claims: ['data'] }) }),
    [csi(2, 'stage'), csi(3, 'publish'), life(4, 12, { term: 10, exit: 0 }), deleted(10)],
    csi(unpublishAt, 'unpublish'),
    twist !== 2 && csi(twist === 3 ? 10.5 : unpublishAt + b, 'unstage'),
    gone(twist === 3 ? 12.2 : unpublishAt + 3),
  ];
}

const wait = (find) => (history) => happened(find(history));
const afterBoot = (find) => wait((history) => find(history, rules.reboots(history)[0]));
const overRun = (rule) => (history) => rule([history]);

/** By podlife or, as with a namespace's pods, by someone else. */
const asked = (byOthers) => [!byOthers && deleted(10), shown(10.1, { deleting: true, graceSeconds: 10 })];

const stops = ({ a, b, twist }) => [
  pod(),
  asked(twist === 1),
  life(2, 10 + a + b, { term: twist === 2 ? undefined : 10 + a, exit: twist === 3 ? 0 : undefined }),
];

/** Killed `b` after the end of its period, or `b` after TERM. The kubelet's last delete has no period. */
function lingers({ a, b, twist }) {
  const death = 10.2 + b + (twist % 2 === 0 ? 10 : 0);
  return [
    pod(),
    asked(twist === 3),
    life(2, death, { term: 10.2 }),
    twist === 3 && a < 5 && shown(10.15, { deleting: true, graceSeconds: 0 }),
    gone(death + a, { graceSeconds: 0 }),
  ];
}

const twice = ({ a, b, twist }) => [life(2, 10 + a), life(twist === 0 ? 10.5 + a + b : 10.2 + b, 99, { runsOn: true })];

/** It may be held until `20 + b` by a finalizer or a kubelet's restart. */
function goes({ a, b, twist }) {
  const finalizers = twist === 2 ? ['hold'] : undefined;
  return [
    pod('pod', { finalizers }),
    twist !== 1 && deleted(10),
    shown(10.1, { deleting: true, finalizers }),
    twist === 2 && shown(20 + b, { deleting: true }),
    twist === 3 && did(18 + b, { op: 'restart', node: 'worker', daemon: 'kubelet' }, {}, 20 + b),
    gone(twist === 2 ? 20.1 + a + b : 10.2 + a),
  ];
}

/** Twist 1 adds a sandbox that leaks, 2 one that is undone at once, and 3 has its DEL refused for a while. */
const tearsDown = ({ a, b, twist }) => [
  recordsCni(),
  pod(),
  [1, 2].includes(twist) && cni(6, 'ADD', { sandbox: 'other' }),
  twist === 2 && cni(7, 'DEL', { sandbox: 'other' }),
  twist === 3 && [
    did(2, { op: 'fail-cni', node: 'worker', faults: [['pod', 'del-refused']] }),
    did(20, { op: 'fail-cni', node: 'worker', faults: [] }),
  ],
  cni(8, 'ADD'),
  asked(b > 20),
  life(8.5, 12, { term: 10.2, exit: 0 }),
  cni(twist === 3 ? 20 + a : 12 + a, 'DEL'),
  gone(twist === 3 ? 21 + a : 13 + a),
  [40, 70, 100].map((at) => recorderSeen(at)),
];

/** A pod that keeps every promise before any blind spot, so that a general rule always has something that held. */
const bystander = [
  pod('bystander'),
  cni(1.2, 'ADD', { pod: 'bystander', sandbox: 'own' }),
  life(1.4, 1.6, { pod: 'bystander', exit: 1 }),
  life(2, 3, { pod: 'bystander', term: 2.6, exit: 0, address: '10.0.0.9' }),
  deleted(2.5, 'bystander'),
  cni(3.2, 'DEL', { pod: 'bystander', sandbox: 'own' }),
  gone(3.5, { name: 'bystander', phase: 'Succeeded' }),
];

const deployed = (name) => [
  did(1, { op: 'create', kind: 'Deployment', name, asked: spec(), replicas: 1 }),
  pod('pod', { owner: name }),
];
const running = (at) => ({ containers: [{ name: 'main', is: 'running', restarts: 0, startedAt: ms(at) }] });

/** The node is reached at 20 s, which can be after its pods have started. */
const reboots = () => rebooted(10, 20);

const namespaceDeleted = ({ a, b }) => [
  pod('pod', { namespace: 'ns' }),
  object(1, 'Namespace', 'ns', { conditions: [] }),
  object(1, 'ConfigMap', 'map'),
  deleted(10, 'ns', { kind: 'Namespace' }),
  life(2, 14 + b, { term: 11 }),
  object(17 + a, 'ConfigMap', 'map', {}, { gone: true }),
  object(18 + a, 'Namespace', 'ns', { conditions: [] }, { gone: true }),
];

const claim = (at) => [
  object(1, 'PersistentVolumeClaim', 'claim'),
  object(at, 'PersistentVolumeClaim', 'claim', {}, { gone: true }),
];
const holdings = (things) => ({ network: { things }, files: [], podUids: [], addresses: [] });

const recovers = ({ a, b, twist }) => [
  workload(2),
  reboots(),
  workload(12, { ready: false }),
  workload(20 + a, { startedAt: ms(20 + a) }),
  twist % 2 === 1 && workload(20.2 + a + b, { ready: false }),
  twist === 2 && workload(20.2 + a + b, { startedAt: ms(20 + a + b), restarts: 1 }),
  twist === 3 && workload(23 + a + b, { startedAt: ms(20 + a + b) }),
];
const nodeReturns = ({ b }) =>
  looks(20, 100, 'node-status', (at) => ({ ready: true, leaseRenewedAt: at > 20 + b ? ms(at) : 0 }));

export const stories = {
  receivedTerm: [(history) => lifeRules.receivedTerm(heard(history)), stops],
  exitedByItself: [
    (history) => lifeRules.exitedByItself(heard(history)),
    (drawn) => stops({ ...drawn, twist: 3 - drawn.twist }),
  ],
  lived: [
    (history) =>
      lifeRules.lived(heard(history), { at: heard(history).stopAsked, name: 'delete' }, { atLeast: 1e4, atMost: 1e4 }),
    lingers,
  ],
  livedAfterTerm: [(history) => lifeRules.livedAfterTerm(heard(history), 1e4, 1e4), lingers],
  receivedTermAfter: [
    (history) =>
      lifeRules.receivedTermAfter(heard(history), { at: timeOf(heard(history), 'prestop-end'), name: 'hook' }),
    ({ a, b }) => [pod(), asked(), life(2, 80, { term: 13 + a, marks: [[10 + b, 'prestop-end']] })],
  ],
  startedAfter: [(history) => lifeRules.startedAfter(heard(history, 1), heard(history)), twice],

  podGoes: [wait((history) => rules.podGoes(podOf(history))), goes],
  podTurns: [
    wait((history) =>
      rules.podTurns(podOf(history), 'unready', { measure: '', from: ms(12), limitMs: ms(20) }, ({ ready }) => !ready),
    ),
    ({ a, b, twist }) => [
      pod('pod', { ready: false }),
      shown(twist === 0 ? 4 : 8),
      shown(12 + a, { ready: false }),
      twist === 2 && shown(12.2 + a + b),
    ],
  ],
  podStarts: [
    wait((history) => rules.podStarts(podOf(history), ms(10))),
    ({ a, b, twist }) => [
      pod(),
      twist < 2
        ? life(10 + a, 100, { runsOn: true, term: twist === 1 ? 11 + a + b : undefined })
        : [life(10 + a, 11 + a), life(13 + a + b, 100, { runsOn: true })],
    ],
  ],
  endpointTerminates: [
    wait((history) =>
      rules.endpointTerminates(podOf(history), { from: rules.deleteOf(history, 'Pod', 'pod'), limitMs: ms(20) }),
    ),
    ({ a, b, twist }) => [
      pod(),
      asked(),
      object(2, 'EndpointSlice', 'slice', { endpoints: [{ pod: 'pod', ready: true, terminating: false }] }),
      object(10 + a, 'EndpointSlice', 'slice', { endpoints: [{ pod: 'pod', ready: false, terminating: twist < 3 }] }),
      object(18 + a + b, 'EndpointSlice', 'slice', { endpoints: [] }),
    ],
  ],
  stoppedInTime: [
    (history) => rules.stoppedInTime(podOf(history)),
    ({ a, b, twist }) => [
      pod(),
      asked(twist === 1),
      life(twist === 2 ? 10.3 : 2, 11 + b, { term: 10.4 }),
      gone(16 + a),
    ],
  ],

  namespaceGoes: [wait((history) => rules.namespaceGoes(history, 'ns')), namespaceDeleted],
  outlived: [
    (history) => rules.outlived(rules.namespaceGoes(history, 'ns', { configMap: 'map' }), heard(history), 'The map'),
    namespaceDeleted,
  ],
  namesBlocker: [
    wait((history) => rules.namesBlocker(history, 'ns', ms(20))),
    ({ a, b, twist }) => [
      pod('pod', { finalizers: ['hold'] }),
      object(1, 'Namespace', 'ns', { conditions: [] }),
      shown(10, { deleting: true, finalizers: ['hold'] }),
      object(10 + a, 'Namespace', 'ns', { conditions: [{ holds: twist < 3, message: 'pods remain, with hold' }] }),
      twist === 1 && object(11 + a + b, 'Namespace', 'ns', { conditions: [] }),
    ],
  ],
  claimGoes: [wait((history) => rules.claimGoes(history, 'claim', ms(10))), ({ a }) => claim(10 + a)],
  volumeReclaimed: [
    wait((history) => rules.volumeReclaimed(history, 'claim')),
    ({ a }) => [
      claim(10),
      looks(4, 100, 'volume', (at) => (at > 10 + a ? null : { phase: 'Bound', policy: 'Delete' }), 'claim'),
    ],
  ],

  rollsOut: [
    wait((history) => rules.rollsOut(history, 'web')),
    ({ a, b, twist }) => [
      deployed('web'),
      did(10, { op: 'roll-out', kind: 'Deployment', name: 'web' }),
      shown(10.2, { name: 'new', owner: 'web', ready: false }),
      twist < 3 && shown(10 + a, { name: 'new', owner: 'web' }),
      gone(11 + a + b, { owner: 'web' }),
    ],
  ],
  readyAgain: [
    afterBoot((history, boot) => rules.readyAgain(history, 'web', boot)),
    ({ a, b, twist }) => [
      deployed('web'),
      reboots(),
      shown(20 + a, { owner: 'web', ...running(20 + a) }),
      shown(2, { owner: 'web', ...running(2) }),
      twist === 1 && shown(21 + a + b, { owner: 'web', ready: false }),
    ],
  ],
  runsAgain: [
    afterBoot((history, boot) => rules.runsAgain(history, 'web', boot)),
    ({ a }) => [deployed('web'), life(2, 10), reboots(), life(16 + a, 100, { runsOn: true })],
  ],
  workloadsRecover: [afterBoot((history, boot) => workloadsRecover(history, boot.upAt, [boot]).healthy), recovers],

  tornDown: [wait((history) => rules.tornDown(podOf(history))), tearsDown],
  networkReleased: [
    wait((history) => rules.networkReleased(history, 'worker', ['lease 1'], ms(10))),
    ({ a }) => looks(10, 100, 'network', (at) => ({ things: at > 10 + a ? [] : ['lease 1'] })),
  ],
  trafficFlows: [
    afterBoot((history, boot) => rules.trafficFlows(history, boot.upAt)),
    ({ a, b }) => {
      const rounds = Array.from({ length: 42 }, (_, n) => [17 + a + 2 * n, 'network', 2 * n > b ? 'ok' : 'dns']);
      return [deployed('net1'), life(2, 10), reboots(), life(16 + a, 100, { runsOn: true, marks: rounds })];
    },
  ],

  nodeReady: [afterBoot(nodeReady), (drawn) => [reboots(), nodeReturns(drawn)]],
  residentsReturn: [
    afterBoot(residentsReturn),
    ({ a }) => [
      look(4, 'residents', { dns: [member()] }),
      reboots(),
      looks(22, 100, 'residents', (at) => ({ dns: [member({ startedAt: at > 22 + a ? ms(22 + a) : 0 })] })),
    ],
  ],
  recovered: [
    (history) => rules.recovered(history, rules.reboots(history)[0].upAt, rules.reboots(history)),
    (drawn) => [recovers(drawn), nodeReturns(drawn)],
  ],
  canariesStart: [
    (history) => {
      const [first] = rules.canariesStart(history);
      premise(first, 'There is no canary.');
      return happened(first);
    },
    ({ a }) => [
      did(10, { op: 'create', kind: 'Pod', name: 'canary-1' }),
      life(10 + a, 100, { pod: 'canary-1', runsOn: true }),
    ],
  ],
  dataKept: [
    (history) => rules.dataKept(heard(history), rules.runsAgain(history, 'web', rules.reboots(history)[0])),
    ({ a, twist }) => [
      deployed('web'),
      life(2, 10, { marks: [[3, 'data-written', 'one']] }),
      reboots(),
      life(20 + a, 100, {
        marks: [
          [21 + a, 'data-found', twist === 1 ? '' : 'one'],
          [22 + a, twist === 2 ? 'data-refused' : 'data-written', 'two'],
        ],
      }),
    ],
  ],
  filesGone: [
    wait((history) => rules.filesGone([podOf(history)], ms(10))),
    ({ a }) => [
      pod(),
      looks(10, 100, 'files', (at) => (at > 10 + a ? [] : [{ uid: 'uid-of-pod', kind: 'mount', path: '/data' }])),
    ],
  ],
  straysGone: [
    wait((history) => rules.straysGone(history, 'worker')),
    ({ a }) => [
      look(4, 'holdings', holdings([])),
      reboots(),
      looks(22, 100, 'holdings', (at) => holdings(at > 22 + a ? [] : ['lease 1'])),
    ],
  ],
  nothingLeft: [
    wait(rules.nothingLeft),
    ({ a }) => looks(10, 100, 'leftovers', (at) => ({ things: at > 10 + a ? [] : ['Pod/pod'], nodes: 1 }), ''),
  ],

  oneLife: [overRun(rules.oneLife), (drawn) => [bystander, twice(drawn)]],
  noEarlyKill: [
    overRun(rules.noEarlyKill),
    // With twist 2 it had crashed before it was asked to stop.
    (drawn) => [bystander, drawn.twist === 2 ? [pod(), life(2, 8), asked(true), gone(11 + drawn.a)] : lingers(drawn)],
  ],
  uniqueAddresses: [
    overRun(rules.uniqueAddresses),
    ({ a, b }) => [
      bystander,
      life(2, 10 + a, { address: '10.0.0.1' }),
      life(14 + b, 90, { pod: 'next', address: '10.0.0.1' }),
    ],
  ],
  phaseOrder: [
    overRun(rules.phaseOrder),
    ({ a, b, twist }) => [
      bystander,
      pod(),
      shown(10 + a, { phase: 'Failed' }),
      twist > 1 && shown(10.2 + a + b, { phase: 'Pending' }),
      twist < 3 && gone(11 + a + b, { phase: 'Failed' }),
    ],
  ],
  trueStatus: [
    overRun(rules.trueStatus),
    ({ a, b, twist }) => {
      const ended = { phase: 'Succeeded', ...terminated(10 + a, twist === 2 ? 2 : 0) };
      const death = 10 + a + (twist % 2 === 1 ? b : 0);
      return [bystander, pod(), life(2, death, { exit: 0 }), shown(10.2 + a, ended), gone(death + 2, ended)];
    },
  ],
  volumeUndone: [wait((history) => rules.volumeUndone(history, 'data')), unmounts],
  callsInOrder: [(history) => rules.callsInOrder(history, 'data'), unmounts],
  calledAfterExit: [(history) => rules.calledAfterExit(podOf(history), heard(history), 'data', 'unpublish'), unmounts],
  goneAfterUnpublish: [(history) => rules.goneAfterUnpublish(podOf(history), 'data'), unmounts],
  deletedPodsGo: [overRun(rules.deletedPodsGo), (drawn) => [bystander, goes(drawn)]],
  teardownTakesEffect: [overRun(rules.teardownTakesEffect), (drawn) => [bystander, tearsDown(drawn)]],
  noTeardownErrors: [
    overRun(rules.noTeardownErrors),
    ({ a, b, twist }) => {
      const errors = twist > 1 ? ['UnmountVolume failed for uid-of-pod'] : [];
      const log = (errors) => ({ errors, read: ['worker'], unread: [] });
      return [
        bystander,
        pod(),
        look(4, 'teardown-errors', log([]), ''),
        gone(10 + a),
        [20, 23].map((at) => look(at + a + b, 'teardown-errors', log(errors), '')),
      ];
    },
  ],
};
