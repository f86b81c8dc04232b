import { expect } from 'chai';
import { podOf } from '../../../helpers/model/pod.js';
import { footprintOf } from '../../../helpers/rules/footprint.js';
import { networkReleased, recordedUntil, replayed, tornDown, trafficFlows } from '../../../helpers/rules/network.js';
import { happened } from '../../../helpers/rules/waits.js';
import {
  blind,
  cni,
  deleted,
  did,
  gone,
  historyOf,
  life,
  look,
  ms,
  overloaded,
  pod,
  rebooted,
  recorderSeen,
  recordsCni,
  shown,
  spec,
} from '../../support/history.js';
import { answers } from './answers.js';

const added = [cni(4, 'ADD'), life(5, 12, { term: 10, exit: 0 })];
const watched = recorderSeen(90);
const runtimeKnows = (at, sandboxes) =>
  look(at, 'pod-on-node', { sandboxes, running: [], holds: [], kept: [] }, 'uid-of-pod');
const overloadedThroughout = [added, overloaded(12, 50), recorderSeen(50)];

answers(
  'tornDown',
  (history) => happened(tornDown(podOf(history))),
  [recordsCni(), pod(), deleted(10), gone(14)],
  [
    ['held', 'a DEL frees the lease', [added, cni(13, 'DEL')]],
    ['held', 'the log tore only while its process ran', [added, blind('witness', 6, 8), cni(13, 'DEL')]],
    ['held', 'the log tore only once it had gone', [added, cni(13, 'DEL'), blind('witness', 20, 22)]],
    ['held', 'the DEL comes within the budget of its node being back', [added, rebooted(12.5, 40), cni(55, 'DEL')]],
    ['broken', 'no DEL comes once its node is back', [added, rebooted(12.5, 40), watched], '1 of 1'],
    ['broken', 'the DEL was late before its node went down', [added, cni(50, 'DEL'), rebooted(51, 55), watched]],
    ['broken', 'no DEL comes', [added, watched], '1 of 1 sandboxes with no DEL'],
    ['broken', 'the DEL fails', [added, cni(13, 'DEL', { ok: false }), watched]],
    ['broken', 'the DEL keeps the lease', [added, cni(13, 'DEL', { lease: 'held' }), watched], '1 holding an address'],
    ['broken', 'the DEL does not reach the first plugin', [added, cni(13, 'DEL', { plugin: 'portmap' }), watched]],
    ['broken', "the only DEL is podlife's replay", [added, cni(13, 'DEL', { origin: 'replay' }), watched]],
    [
      'broken',
      'an earlier sandbox leaks',
      [cni(2, 'ADD', { sandbox: 'other' }), added, cni(13, 'DEL'), watched],
      '1 of 2',
    ],
    [
      'broken',
      'the runtime forgot the sandbox, overload or not',
      [overloadedThroughout, runtimeKnows(45, 0)],
      '1 of 1',
    ],
    ['not exercised', 'an overloaded runtime still knows the sandbox', [overloadedThroughout, runtimeKnows(45, 1)]],
    ['not exercised', 'it knew no sandbox only before the pod had gone', [overloadedThroughout, runtimeKnows(2, 0)]],
    ['not exercised', 'no ADD was recorded', watched, 'No ADD'],
    ['not exercised', 'the recorder was not seen to be in place', added],
    ['not exercised', 'the recorder was replaced', [added, recorderSeen(90, false)], 'replaced'],
    ['not exercised', 'the DEL may be lost', [added, blind('witness', 12, 14), watched]],
    [
      'not exercised',
      "an earlier sandbox's ADD may be lost",
      [blind('witness', 1.5, 3), added, cni(13, 'DEL'), watched],
    ],
    [
      'not exercised',
      "an earlier sandbox's DEL may be lost",
      [cni(2, 'ADD', { sandbox: 'other' }), blind('witness', 2, 4), added, cni(13, 'DEL'), watched],
    ],
  ],
);

answers(
  'tornDown, of a pod that is deleted long after its last run',
  (history) => happened(tornDown(podOf(history))),
  [recordsCni(), pod(), cni(4, 'ADD'), life(5, 8, { exit: 1 }), deleted(50), gone(52)],
  [
    ['held', 'it was waiting to run again', cni(51, 'DEL')],
    [
      'held',
      'its deadline had just ended it',
      [shown(45, { phase: 'Failed', reason: 'DeadlineExceeded' }), cni(46, 'DEL')],
    ],
    ['broken', 'it had ended', [shown(9, { phase: 'Failed' }), cni(51, 'DEL'), watched]],
  ],
);

const network = (at, ...things) => look(at, 'network', { things, leases: 'kept' });

answers(
  'networkReleased',
  (history) => happened(networkReleased(history, 'worker', ['lease 1'], ms(10))),
  [],
  [
    ['held', "only other pods' things are left", network(12, 'lease 2')],
    ['broken', 'a lease stays', network(40, 'lease 1'), 'lease 1'],
    ['not exercised', 'the looks stop early', network(12, 'lease 1')],
  ],
);

const sender = [
  did(1, { op: 'create', kind: 'Deployment', name: 'net1', asked: spec(), replicas: 1 }),
  pod('pod', { owner: 'net1' }),
];
const sends = (...rounds) => [
  sender,
  life(2, 100, { runsOn: true, marks: rounds.map(([at, detail]) => [at, 'network', detail]) }),
];

answers(
  'trafficFlows',
  (history) => happened(trafficFlows(history, ms(10))),
  [],
  [
    ['held', 'a round reaches everything', sends([12, 'dns'], [14, 'ok'])],
    ['held', 'the log tore long after that', [sends([14, 'ok'], [60, 'ok']), blind('witness', 50, 52)]],
    ['broken', 'only a round from before did', sends([8, 'ok'], [12, 'dns']), 'cannot reach: dns'],
    ['broken', 'it has no route', sends([12, 'route']), 'has no default route'],
    ['broken', 'no sender runs', sender, 'only 0 of 1 pods'],
    ['not exercised', 'a good round may be lost', [sends([12, 'dns'], [60, 'ok']), blind('witness', 12, 60)]],
  ],
);

describe('the record of CNI calls', () => {
  it('is whole until the last look that found the recorder, with none before that did not', () => {
    const history = historyOf(recorderSeen(20), recorderSeen(40, false), recorderSeen(60));
    expect([10, 30, 50, 70].map((at) => recordedUntil(history, ms(at)))).to.deep.equal([true, false, false, false]);
  });

  it('shows a DEL as replayed once it has reached each plugin', () => {
    const repeat = { pod: 'pod', plugins: ['/bin/ptp', '/bin/portmap'], sentAt: ms(10) };
    const reached = (...plugins) => historyOf(plugins.map((plugin) => cni(11, 'DEL', { origin: 'replay', plugin })));
    expect(replayed(reached('portmap'), repeat)).to.equal(false);
    expect(replayed(reached('portmap', 'ptp'), repeat)).to.equal(true);
  });
});

describe('footprintOf', () => {
  it("leaves out a neighbour whose address begins with the pod's", () => {
    const lines = (n) => [
      `lease 10.0.0.${n} id`,
      `interface ${n} veth${n} in ns${n}`,
      `netns ns${n}`,
      `rule -A CNI-DN-${n} --to 10.0.0.${n}:80`,
    ];
    expect(footprintOf({ address: '10.0.0.1', peerLink: 1 }, [...lines(12), ...lines(1)])).to.deep.equal(lines(1));
  });
});
