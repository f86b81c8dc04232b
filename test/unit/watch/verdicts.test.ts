import { expect } from 'chai';
import { exitCodeOf } from '../../../helpers/scenario/outcome.js';
import { blind, ms } from '../../support/history.js';
import { deleting, drops, endpoints, newJudge, node, owner, pod, state, stops, watched, web } from './record.js';

const leaves = (at, name) => endpoints(at, [], [name]);
const joins = (at, name, more = {}) => [pod(at, name, { main: { startedAt: ms(at) }, ...more }), endpoints(at, [name])];
const command = (endsAt, failure = undefined) => [
  { type: 'command', at: 1, program: 'upgrade' },
  { type: 'command-ended', at: ms(endsAt), failure },
];
const rolled = [web(), stops('a', 10, 12), leaves(10, 'a'), joins(14, 'c')];
const killed = (name, more = {}) => stops(name, 10, 20, { exitCode: 137, ...more });

function verdicts(id, cases) {
  describe(id, () => {
    for (const [verdict, title, lines, words = '', options = {}] of cases)
      it(`is ${verdict} when ${title}`, () => {
        const { check, results } = watched(lines, options);
        expect(check(id)).to.include({ verdict });
        expect(check(id).message).to.include(words);
        expect(results.errors.join()).not.to.include('threw');
      });
  });
}

const meshed = ['proxy', 'main'].map((name) => ({ name, role: name === 'main' ? 'app' : 'sidecar' }));
const bothKilled = meshed.map(({ name }) => ({
  ...{ name, id: name, is: 'terminated', restarts: 0, startedAt: -60_000, finishedAt: ms(20), exitCode: 137 },
}));
verdicts('invariant.traffic-follows', [
  ['pass', 'a deleted pod leaves the endpoints', rolled],
  [
    'fail',
    'one has gone, and stays a ready endpoint',
    [web(), stops('a', 10, 12)],
    'shop/a to leave',
    { removal: 75, until: 400 },
  ],
]);

verdicts('watch.stops-on-term', [
  ['pass', 'a container exits on TERM', rolled],
  ['fail', 'one is killed as its period ends', [web(), killed('a')], 'main of shop/a was killed'],
  [
    'fail',
    'its hook takes the whole period',
    [web({ spec: { containers: [{ name: 'main', role: 'app', preStop: { seconds: 10 } }] } }), killed('a')],
    'Its preStop hook takes all',
  ],
  [
    'fail',
    "its node's clock is behind",
    [web(), { type: 'clock', at: 1, node: 'worker', offsetMs: 30_000 }, killed('a', { skewMs: -30_000 })],
  ],
  [
    'fail',
    'its delete gave it longer than its period',
    [web(), stops('a', 10, 70, { exitCode: 137, graceSeconds: 60 })],
    'its grace period of 60.0 s',
  ],
  ['skipped', 'it was killed within that', [web(), stops('a', 10, 30, { exitCode: 137, graceSeconds: 60 })]],
  [
    'fail',
    'a sidecar waits for an app that takes the whole period',
    [web({ spec: { containers: meshed } }), deleting(10, 'a'), deleting(21, 'a', { containers: bothKilled })],
    'of 10.0 s. It gets TERM only after the app containers',
  ],
  ['skipped', 'it ran out of memory', [web(), killed('a', { reason: 'OOMKilled' })]],
  ['skipped', 'its delete asked for less than its period', [web(), killed('a', { graceSeconds: 1 })]],
  ['skipped', 'its node went down', [web(), killed('a'), node(25, { bootId: 'b' })]],
  ['skipped', 'it was already stopping', [web({ deleting: true }), killed('a')]],
  ['inconclusive', 'its delete was seen late', [web(), blind('api', 2, 19), stops('a', 18, 20, { exitCode: 137 })]],
]);

const bothLeave = [web(), stops('a', 10, 12), stops('b', 10, 12), endpoints(10, [], ['a', 'b'])];
verdicts('watch.stays-served', [
  ['pass', 'one of two endpoints is replaced', rolled],
  ['fail', 'both leave', [bothLeave, joins(17, 'c')], 'shop/web had 2 ready endpoints, and then none for 7.0 s'],
  ['fail', 'neither comes back', bothLeave, 'still had none at the end. The last to leave: shop/a, shop/b'],
  [
    'inconclusive',
    'a new list shows that its endpoints were replaced',
    [web(), pod(50, 'c'), pod(50, 'd'), endpoints(50, ['c', 'd'], ['a', 'b'], { afterGap: true })],
    'Not every change to the endpoints of Service shop/web was seen.',
  ],
  ['skipped', 'its bare pods all leave', [web({ owner: 'Pod shop/a' }).slice(1), leaves(10, 'a'), leaves(12, 'b')]],
  ['skipped', 'it was scaled to nothing and back', [bothLeave, owner(10.5, 0), owner(30, 2), joins(32, 'c')]],
  ['skipped', 'its namespace is deleted', [bothLeave, endpoints(15, [], [], { gone: true })]],
  [
    'skipped',
    'a single replica, which a rollout had doubled, is replaced',
    [
      owner(0, 1),
      web().slice(1),
      stops('a', 5, 6),
      leaves(5, 'a'),
      stops('b', 10, 12),
      leaves(10, 'b'),
      joins(14, 'c'),
    ],
  ],
  [
    'fail',
    'requests keep coming to a pod that has gone',
    [rolled, drops([12.2, 15, 18])],
    'Requests still came 8.0 s after the delete of shop/a. If that pod served them, give Deployment shop/web a preStop sleep of 11 s',
  ],
  [
    'fail',
    'drops meet a Service with no endpoint',
    [bothLeave, drops([11])],
    'Service shop/web had no ready endpoint.',
  ],
  ['fail', 'drops meet an outage', [web(), drops([20]), node(60, { ready: 'Unknown' })], 'an outage of worker'],
  ['fail', 'drops meet nothing', [rolled, drops([150])], 'No stop of a watched pod and no outage'],
  [
    'inconclusive',
    'the network is not yet back after a sleep',
    [web(), blind('podlife', 20, 100), drops([99, 101, 104], 'ENETUNREACH')],
  ],
  ['fail', 'a request is refused as podlife stalls', [web(), blind('podlife', 20, 22), drops([20])]],
  [
    'inconclusive',
    'requests timed out while podlife was suspended',
    [web(), blind('podlife', 20, 40), drops([20], 'timeout')],
  ],
]);

const unready = { ready: false, phase: 'Pending', summary: 'Pending, 0/3 nodes are available' };
const stranded = [web(), stops('a', 10, 12), pod(11, 'c', unready)];
verdicts('watch.recovers', [
  ['pass', 'a pod is replaced', rolled],
  [
    'fail',
    'its replacement fits nowhere',
    stranded,
    'has 1 of 2 pods ready, and has gained none for 190.0 s. shop/c is Pending',
  ],
  ['fail', 'no replacement is made', [web(), stops('a', 10, 12)], 'have not been made'],
  ['skipped', 'it was scaled up, and the new pod fits nowhere', [web(), owner(10, 3), pod(11, 'c', unready)]],
  ['skipped', 'it was only scaled up', [web(), owner(10, 3), joins(14, 'c')]],
  ['pass', 'it has what it had, and was then scaled up', [rolled, owner(30, 3), pod(31, 'd', unready)]],
  ['fail', 'it was scaled up, and has less than it had', [stranded, owner(5, 3)], 'has 1 of 3 pods ready'],
  [
    'inconclusive',
    "an operator's pod is not replaced",
    [web({ owner: 'Cluster shop/db' }).slice(1), stops('a', 10, 12, { owner: 'Cluster shop/db' })],
    'Cluster shop/db has 1 of the 2 pods that it had',
  ],
  ['pass', 'it was scaled down', [web(), stops('a', 10, 12), owner(10.2, 1)]],
  ['inconclusive', 'the watch ends within the budget', stranded, 'before the recovery budget', { until: 20 }],
  ['inconclusive', 'the command has only just ended', [stranded, command(190)]],
  ['inconclusive', 'the API is away at the end', [stranded, blind('api', 20)], 'as far as podlife could see'],
  ['skipped', 'it lacked a pod to begin with', [owner(0, 3), stranded.flat().slice(1)]],
  ['skipped', "a pod's labels left the selector", [web(), { type: 'unfollowed', at: ms(10), uid: 'a' }]],
]);

verdicts('invariant.pod-goes', [
  ['pass', 'pods go', rolled, 'It held for 1 pod.'],
  ['fail', 'one stays', [web(), deleting(10, 'a')], 'shop/a'],
  [
    'fail',
    'the second pod of one name stays',
    [web(), stops('a', 10, 12), pod(20, 'a', { uid: 'second' }), deleting(30, 'a', { uid: 'second' })],
  ],
  ['skipped', 'one was stuck before the watch', [web({ deleting: true }), deleting(10, 'a', { ready: false })]],
  ['inconclusive', 'its node is removed while Ready', [web(), deleting(10, 'a'), node(30, { gone: true })]],
  [
    'inconclusive',
    'its node shows as down only once the pod is overdue',
    [web(), deleting(10, 'a'), node(80, { ready: 'Unknown' })],
  ],
  [
    'inconclusive',
    'the watch that would show it going is later found to be dead',
    [web(), deleting(10, 'a'), { ...blind('podlife', 12, 100), at: ms(98) }, { ...blind('watch', 11), at: ms(120) }],
  ],
  ['inconclusive', 'the watch ends just after a sleep', [web(), deleting(10, 'a'), blind('podlife', 12, 190)]],
  ['inconclusive', 'its node is down', [web(), deleting(10, 'a'), node(30, { ready: 'Unknown' })]],
]);

const late = [web(), stops('a', 10, 45, { exitCode: 137 })];
verdicts('invariant.no-late-kill', [
  ['fail', 'a container outlives its period', late, 'shop/a lived too long'],
  ['pass', 'its kubelet was restarted meanwhile', [late, node(30, { kubeletStarts: 1 })]],
  [
    'pass',
    "its node's clock is ahead",
    [web(), { type: 'clock', at: 1, node: 'worker', offsetMs: -30_000 }, stops('a', 10, 12, { skewMs: 30_000 })],
  ],
]);

const exited = (at, exitCode) => ({ is: 'terminated', exitCode, finishedAt: ms(at) });
const endsUndeleted = (phase, more) => [web(), state(20, 'a', { phase, ready: false, ...more })];
verdicts('invariant.true-phase', [
  ['pass', 'a deleted pod succeeds', rolled],
  ['fail', 'a pod that restarts always fails unasked', endsUndeleted('Failed', { main: exited(19, 1) }), 'unasked'],
  ['skipped', 'the pod of a removed node is collected', endsUndeleted('Failed', { disruption: 'DeletionByPodGC' })],
  [
    'skipped',
    'a pod exits with 0 as its node shuts down',
    endsUndeleted('Succeeded', { main: exited(19, 0), disruption: 'TerminationByKubelet' }),
  ],
  ['inconclusive', 'one may have been evicted for its storage', endsUndeleted('Succeeded', { main: exited(19, 0) })],
]);

describe('a watch', () => {
  it('lists what was wrong before it began, and does not judge it', () => {
    const ended = { phase: 'Failed', ready: false, main: { is: 'terminated', exitCode: 1, finishedAt: -5000 } };
    const lines = [node(0, { node: 'down', ready: 'Unknown' }), owner(0, 2), pod(0, 'a'), pod(0, 'b', ended)];
    const { results, failed } = watched([lines, state(10, 'b', { ...ended, summary: 'Failed' })]);
    expect(results.unhealthyBefore).to.deep.equal([
      'node down is not Ready',
      'Deployment shop/web has 1 of 2 pods ready',
    ]);
    expect(failed).to.deep.equal([]);
  });

  it('tells apart pods of one name in two namespaces', () => {
    const other = { namespace: 'blog', uid: 'other', owner: 'Deployment blog/web' };
    const { check } = watched([rolled, pod(0, 'a', other), deleting(10, 'a', other)]);
    expect(check('invariant.pod-goes').attempts[0].podBreaches.map((breach) => breach.pod)).to.deep.equal([
      { namespace: 'blog', name: 'a', uid: 'other' },
    ]);
  });

  it('judges what it saw of a pod before the API went away', () => {
    const { check } = watched([web(), state(10, 'a', { main: { restarts: 1 } }), blind('api', 40, 150)]);
    expect(check('invariant.steady-status')).to.deep.include({ verdict: 'pass', notChecked: [] });
  });

  it('tells of a stuck pod once, and before its end', () => {
    const { found } = watched([web(), deleting(10, 'a')], { until: 600 });
    expect(found.filter(({ id }) => id === 'invariant.pod-goes').map(({ at }) => at)).to.deep.equal([102]);
  });

  it("accepts one workload's flaw as a known issue, and no other's", () => {
    const knownIssues = [{ check: 'watch.stops-on-term', symptom: 'shop/a ', reason: 'Ours.', expires: '2027-01-01' }];
    const verdictOf = (lines) =>
      watched([web(), lines], { stack: { knownIssues } }).check('watch.stops-on-term').verdict;
    expect([verdictOf(killed('a')), verdictOf([killed('a'), killed('b')])]).to.deep.equal(['known', 'fail']);
  });

  for (const [code, title, lines] of [
    [0, 'all held, across an absence of the API', [rolled, command(100), blind('api', 40, 90)]],
    [
      0,
      'one rule could not tell, and others could',
      [rolled, stops('b', 30, 32, { exitCode: 137 }), leaves(30, 'b'), joins(31, 'd')],
    ],
    [
      1,
      'a guarantee was broken, though its command failed too',
      [web(), killed('a'), command(30, 'exited with code 1')],
    ],
    [3, 'its command failed', [rolled, command(30, 'exited with code 1')]],
    [3, 'it lost sight of the pods for good, as when a token expires', [rolled, command(190), blind('watch', 40)]],
    [0, 'it lost sight of them only as it ended', [rolled, command(190), blind('watch', 195)]],
    [3, 'nothing happened', [web(), command(30)]],
  ])
    it(`exits ${code} when ${title}`, () => expect(exitCodeOf(watched(lines).results)).to.equal(code));

  it('tells what happened to each node and workload', () => {
    const upgrade = [
      node(5, { cordoned: true }),
      node(30, { cordoned: true, ready: 'Unknown' }),
      node(40, { cordoned: true, kubelet: 'v1.35.0' }),
      node(50, { kubelet: 'v1.35.0' }),
    ];
    const untouched = [node(0, { node: 'idle' }), pod(0, 'z', { owner: 'Deployment shop/idle', node: 'idle' })];
    const { watch } = watched([
      bothLeave,
      joins(17, 'c'),
      state(60, 'c', { main: { restarts: 2 } }),
      upgrade,
      untouched,
    ]).results;
    expect(watch.nodes).to.deep.equal([
      {
        name: 'worker',
        cordons: [{ from: 5000, to: 50_000 }],
        outages: [{ from: 30_000, to: 40_000 }],
        changes: [{ at: 40_000, what: 'kubelet v1.34.3 to v1.35.0' }],
      },
    ]);
    expect(watch.workloads).to.deep.equal([
      { name: 'Deployment shop/web', stops: 2, restarts: 2, kills: 0, unservedMs: 7000, drops: 0 },
    ]);
  });

  it('counts a pod that the kubelet stopped, though it exited with 0', () => {
    const lines = endsUndeleted('Succeeded', { main: exited(19, 0), disruption: 'TerminationByKubelet' });
    expect(watched(lines).results.watch.workloads[0]).to.include({ stops: 1 });
  });

  it('holds no more after an hour than after five minutes', () => {
    const judge = newJudge();
    for (const entry of [node(0), web(), { type: 'listed', at: 0 }].flat(Infinity)) judge.add(entry);
    const held = [];
    for (let at = 10; at <= 3600; at += 10) {
      const job = { owner: `Job shop/job-${at}`, spec: { restartPolicy: 'Never' } };
      const done = { ...job, phase: 'Succeeded', main: { is: 'terminated', exitCode: 0, finishedAt: ms(at) } };
      const lines = [
        pod(at, `job-${at}`, job),
        state(at, `job-${at}`, done),
        deleting(at, `job-${at}`, { ...done, gone: true }),
      ];
      for (const entry of [...lines.flat(), state(at, 'a', { ready: at % 20 === 0 }), { type: 'tick', at: ms(at) }])
        judge.add(entry);
      const { pods, workloads } = judge.cluster;
      if ([300, 3600].includes(at)) held.push([pods.all.flatMap(({ states }) => states).length, workloads.all.length]);
    }
    expect(held[1]).to.deep.equal(held[0]);
  });
});
