// Pods that the built-in scenarios never make, and that a user's scenario or application can.
import { expect } from 'chai';
import {
  cni,
  csi,
  deleted,
  did,
  ends,
  gone,
  life,
  look,
  ms,
  pod,
  rebooted,
  recorderSeen,
  recordsCni,
  shown,
  spec,
} from '../../support/history.js';
import { app, init, kubeletRestart, made, node, runtimeRestart, sidecar } from './general-cases.js';
import { breachesOf } from './judging.js';

const unwitnessed = (more = {}) => [
  { type: 'spec', pod: 'pod', spec: spec(more) },
  shown(1, { owner: 'app', phase: 'Pending' }),
];
const running = (start, more = {}) => ({
  name: 'main',
  id: 'a',
  is: 'running',
  restarts: 0,
  startedAt: ms(start),
  ...more,
});
const ended = (start, end, exitCode, more = {}) =>
  running(start, { is: 'terminated', finishedAt: ms(end), exitCode, ...more });
const waiting = (reason, more = {}) => ({ name: 'main', is: 'waiting', reason, restarts: 0, ...more });
const showing = (at, ...containers) => shown(at, { containers });
const failedToStart = (at, more = {}) => ended(0.011, at, 128, { id: 'b', reason: 'StartError', ...more });
const previous = { id: 'a', startedAt: ms(2), finishedAt: ms(10), exitCode: 1 };
const initDone = ended(2, 6, 0, { name: 'init', id: 'i', init: true });
const ignoresTerm = look(4, 'processes', [{ name: 'app', onTerm: 'ignores' }], 'a');
const killedAt = (at, ...others) => gone(at + 2, { phase: 'Failed', containers: [ended(2, at, 137), ...others] });
const runsAgain = life(22, 100, { runsOn: true });
const change = (at) =>
  did(at, { op: 'change', node, what: 'a file', command: ['touch', '/x'], undo: [] }, {}, at + 0.2);
const [long, never] = [{ graceSeconds: 30 }, { restartPolicy: 'Never' }];
const signaturesOf = (lines) => breachesOf(undefined, lines).map(({ signature }) => signature);

describe('no rule is broken by a pod', () => {
  const rows = {
    'whose app cannot be started after its init container': [
      unwitnessed({ containers: [init, app()] }),
      showing(9, initDone, failedToStart(8)),
    ],
    'whose app cannot be started again': [
      unwitnessed(),
      showing(3, running(2)),
      showing(21, failedToStart(20, { restarts: 1, previous })),
    ],
    'that is deleted with a longer period than its own': [
      [pod(), deleted(10, 'pod', { graceSeconds: 60 }), life(2, 70, { term: 10.1 })],
      gone(72, { phase: 'Failed', graceSeconds: 0 }),
    ],
    'that somebody else deletes so': [
      [unwitnessed(), showing(3, running(2))],
      [shown(10, { deleting: true, graceSeconds: 60, containers: [running(2)] }), killedAt(70)],
    ],
    'that a probe may have been stopping before its delete': [
      [unwitnessed({ ...long, containers: [app({ livenessProbe: {} })] }), showing(3, running(2)), ignoresTerm],
      [deleted(30), killedAt(40)],
    ],
    'whose sidecar was stopping because its app had ended': [
      unwitnessed({ ...long, ...never, containers: [sidecar, app()] }),
      [showing(11, running(2, { name: 'side', init: true }), ended(3, 10, 0, { id: 'm' })), ignoresTerm, deleted(30)],
      gone(42, {
        phase: 'Succeeded',
        containers: [ended(2, 40, 137, { name: 'side', init: true }), ended(3, 10, 0, { id: 'm' })],
      }),
    ],
    'that was terminating when it was first seen': [
      { type: 'spec', pod: 'pod', spec: spec(long) },
      [shown(1, { owner: 'app', deleting: true, containers: [running(0)] }), ignoresTerm, killedAt(10)],
    ],
    'whose witness runs out of memory': [
      made(),
      life(2, 20),
      showing(21, ended(2, 20, 137, { reason: 'OOMKilled' })),
      runsAgain,
    ],
    'whose witness the scenario kills': [
      made(),
      did(20, { op: 'run', node, command: ['pkill'] }),
      life(2, 20),
      runsAgain,
    ],
    'that cannot be scheduled': [
      did(1, { op: 'create', kind: 'Pod', name: 'pod', asked: spec() }),
      [{ type: 'spec', pod: 'pod', spec: spec() }, shown(1, { phase: 'Pending', node: undefined })],
    ],
    'whose image cannot be pulled': [made(), showing(3, waiting('ImagePullBackOff'))],
    'that waits for the postStart hook of any container': [
      [unwitnessed({ containers: [app({ name: 'web', postStart: { action: 'exec', seconds: 60 } })] }), deleted(5)],
      gone(64, { phase: 'Succeeded', containers: [ended(2, 62, 0, { name: 'web' })] }),
    ],
    'that is deleted while it waits for its image again': [
      [unwitnessed(), showing(3, running(2)), showing(11, waiting('ImagePullBackOff', { previous })), deleted(20)],
      gone(22, {
        phase: 'Failed',
        containers: [waiting('ContainerStatusUnknown', { is: 'terminated', exitCode: 137 })],
      }),
    ],
  };
  for (const [what, lines] of Object.entries(rows)) it(what, () => expect(signaturesOf(lines)).to.deep.equal([]));
});

describe('nothing excuses', () => {
  const held = { deleting: true, finalizers: ['batch.kubernetes.io/job-tracking'], containers: [running(2)] };
  const rows = [
    [
      'term-first.no-term',
      'a runtime restart that kills a container with a probe',
      [made([app({ livenessProbe: {} })]), runtimeRestart(20), life(2, 20.5), runsAgain],
    ],
    [
      'no-early-kill.pod',
      'a kill before the runtime was restarted',
      [made([app()], long), deleted(10), life(2, 15.5), runtimeRestart(20)],
    ],
    [
      'no-early-kill.pod',
      'an early kill that a status shows',
      [unwitnessed(long), showing(3, running(2)), ignoresTerm, deleted(30), killedAt(40)],
    ],
    ['term-first.no-term', "a kill soon after a scenario's change", [made(), change(20), deleted(22), life(2, 23)]],
    [
      'true-phase.false-failure',
      'a wrong phase, for a change before the pod was made',
      [
        change(0.1),
        made([app()], never),
        life(2, 7, { exit: 0 }),
        shown(8, { phase: 'Failed', containers: [ended(2, 7, 0)] }),
      ],
    ],
    [
      'progress.end',
      'a pod that never ends, though all of it ran before its sandbox was lost',
      [made([app()], never), did(10, { op: 'kill-sandbox', node, pod: 'pod' }), life(2, 12, { term: 11, exit: 0 })],
    ],
    [
      'progress.deadline',
      'a deadline that is ignored after a reboot',
      [made([init, app()], { ...never, deadlineSeconds: 40 }), shown(2, { startedAt: ms(1) }), rebooted(10, 20)],
    ],
    [
      'term-first.no-term-after-kubelet-restart',
      "an orphan's lost TERM while its volume is mounted",
      [
        [made([app()], { claims: ['data'] }), csi(1.2, 'stage'), csi(1.5, 'publish'), kubeletRestart(10)],
        [deleted(10.2, 'pod', { graceSeconds: 0 }), gone(10.3), life(2, 14), csi(17, 'unpublish'), csi(18, 'unstage')],
      ],
    ],
    [
      'pod-goes.running-under-finalizer',
      "a Job's pod that runs on long after its delete",
      [unwitnessed(), showing(3, running(2)), deleted(10), shown(10, held), ends(600)],
    ],
    [
      'no-late-kill.probe-period-under-always',
      "a probe's period that is ignored under restartPolicy Always",
      [made([app({ livenessProbe: { graceSeconds: 2 } })], long), life(2, 40, { term: 10 })],
    ],
    [
      'network-released.after-failed-del',
      'a failed DEL that is never sent again',
      [
        made(),
        recordsCni(),
        cni(1.5, 'ADD'),
        deleted(10),
        cni(11, 'DEL', { origin: 'staged', ok: false }),
        recorderSeen(99),
      ],
    ],
  ];
  for (const [signature, what, lines] of rows)
    it(what, () => {
      const breach = breachesOf(undefined, lines).find((each) => each.signature === signature);
      expect(breach?.status, signaturesOf(lines).join()).to.equal('new');
    });
});

describe('a period that had begun before the delete', () => {
  const sandboxLoss = did(20, { op: 'kill-sandbox', node, pod: 'pod' });
  const sidecarDies = (at) => [
    deleted(24),
    life(3, 26, { term: 20.5, exit: 0 }),
    life(2, at, { who: 'side', term: 26 }),
  ];
  const sleeps = made([app({ preStop: { action: 'sleep', seconds: 6 } })]);
  for (const [title, lines, signatures] of [
    ['runs for a sidecar from the loss of its sandbox', [made([sidecar, app()]), sandboxLoss, sidecarDies(30.5)], []],
    ['is still owed from then', [made([sidecar, app()]), sandboxLoss, sidecarDies(27)], ['no-early-kill.pod']],
    [
      'runs for a sidecar from its deadline',
      [made([sidecar, app()], { deadlineSeconds: 19 }), shown(2, { startedAt: ms(1) }), sidecarDies(30.5)],
      [],
    ],
    ['runs through a sleep hook', [sleeps, sandboxLoss, deleted(24), life(3, 30.5, { term: 26.5 })], []],
  ])
    it(title, () =>
      expect(breachesOf('no-early-kill', lines).map(({ signature }) => signature)).to.deep.equal(signatures),
    );
});
