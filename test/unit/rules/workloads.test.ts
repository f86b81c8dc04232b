import { expect } from 'chai';
import { happened } from '../../../helpers/rules/waits.js';
import { readyAgain, rollsOut, runsAgain, workloadsRecover } from '../../../helpers/rules/workloads.js';
import { blind, did, ends, gone, historyOf, life, ms, pod, shown, spec, workload } from '../../support/history.js';
import { answers } from './answers.js';

const owner = 'web';
const boot = { node: 'worker', askedAt: ms(10), upAt: ms(20) };
const deployed = [
  did(1, { op: 'create', kind: 'Deployment', name: owner, asked: spec(), replicas: 1 }),
  pod('pod', { owner }),
];
const updated = did(10, { op: 'roll-out', kind: 'Deployment', name: owner });

answers('rollsOut', (history) => happened(rollsOut(history, owner)), deployed, [
  [
    'held',
    'the new pod is ready and the old has gone',
    [updated, shown(15, { name: 'new', owner }), gone(25, { owner })],
  ],
  ['broken', 'the old pod stays', [updated, shown(15, { name: 'new', owner })], 'the old pod pod is still there'],
  [
    'broken',
    'the new pod is never ready',
    [updated, shown(15, { name: 'new', owner, ready: false }), gone(25, { owner })],
    '0 of 1',
  ],
  ['not exercised', 'it was never updated', []],
  ['not exercised', 'the API stays away', [updated, blind('api', 12)]],
]);

const since = (at, more = {}) =>
  shown(at, { owner, containers: [{ name: 'main', is: 'running', restarts: 0, startedAt: ms(at) }], ...more });

answers(
  'readyAgain',
  (history) => happened(readyAgain(history, owner, boot)),
  [deployed, since(2)],
  [
    ['held', 'a new container is ready', since(25)],
    ['broken', 'its status is from before the reboot', []],
    ['broken', 'the new container is not ready', since(25, { ready: false })],
    ['not exercised', 'podlife was suspended', [blind('podlife', 22, 62), since(60)]],
  ],
);

answers(
  'runsAgain',
  (history) => happened(runsAgain(history, owner, boot)),
  [deployed, life(2, 10)],
  [
    ['held', 'it runs after the boot', life(25, 99)],
    ['held', 'it ran before podlife reached the node', life(18, 99)],
    ['broken', 'it ran only as the node went down', life(11, 12)],
    [
      'not exercised',
      'its start was lost before podlife reached the node',
      [life(18, 99).slice(1), blind('witness', 10, 19)],
    ],
  ],
);

const back = (at, more = {}) => workload(at, { startedAt: ms(at), ...more });
const down = workload(12, { ready: false });
const crashLoop = Array.from({ length: 15 }, (_, restarts) => back(22 + 5 * restarts, { restarts }));

answers('workloadsRecover', (history) => happened(workloadsRecover(history, boot.upAt, [boot]).healthy), workload(2), [
  ['held', 'it is ready again and stays so', [down, back(25)]],
  ['held', 'it was steady again after a short blind spot', [down, back(25), blind('podlife', 27, 29)]],
  ['held', 'its owner scaled it to nothing', { ...workload(25), members: [], replicas: 0 }],
  ['broken', 'it stays down', down, 'web has 0 of 1 ready'],
  ['broken', 'its status is from before the reboot', [], 'from before the reboot'],
  ['broken', 'it is ready only between crashes', crashLoop, 'keep restarting'],
  ['not exercised', 'it was not watched for long enough', [down, back(25), ends(30)]],
  [
    'not exercised',
    'the end of its steady time could not be seen',
    [down, back(31.5), blind('podlife', 41, 102), workload(100, { ready: false })],
  ],
  ['not exercised', 'its steady time could not be seen', [down, back(25), blind('watch', 26, 70)]],
]);

describe('a workload that was unhealthy beforehand', () => {
  it('is excused by name', () => {
    const history = historyOf(workload(2), workload(2, { ready: false }, 'sick'), back(25));
    const { healthy, ...counts } = workloadsRecover(history, boot.upAt, [boot]);
    expect(counts).to.deep.equal({ workloads: 1, excused: ['sick'] });
    expect(happened(healthy).answer).to.equal('held');
  });
});
