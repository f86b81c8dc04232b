import { expect } from 'chai';
import { knownBugs } from '../../../helpers/rules/known/index.js';
import { idsOf } from '../../../helpers/scenario/select.js';
import {
  cni,
  csi,
  deleted,
  did,
  gone,
  life,
  node,
  object,
  rebooted,
  recorderSeen,
  recordsCni,
  shown,
} from '../../support/history.js';
import {
  anyones,
  app,
  spell,
  said,
  rolledBack,
  onPod,
  mi,
  leadsTo,
  killing,
  endpoint,
  criCall,
  crashLooping,
  hook,
  hookRan,
  inSandbox,
  init,
  kubeletRestart,
  logged,
  long,
  made,
  manifest,
  node,
  onNode,
  replaced,
  runtimeRestart,
  sidecar,
  status,
} from './general-cases.js';
import { breachesOf, catalogue } from './judging.js';

const never = { restartPolicy: 'Never' };
const force = (at) => deleted(at, 'pod', { graceSeconds: 0 });
const postStart = { postStart: { action: 'exec' } };
const afterBoot = (state) => [
  [made([init, app()]), life(2, 3, { who: 'init', exit: 0, ...inSandbox(5) }), rebooted(10, 20)],
  [shown(21, status({ is: 'waiting', id: 'old', ...state })), life(23, 50, inSandbox(5))],
];
const behindProbe = [
  made([{ ...sidecar, startupProbe: { neverPasses: true } }, app()]),
  life(2, 50, { who: 'side' }),
  life(15, 50),
];
const startError = [
  made(),
  life(2.2, 2.2, { exit: 0 }),
  shown(6, status({ is: 'terminated', exitCode: 128, reason: 'StartError' })),
];
const addressed = (...ends) => [
  made(),
  shown(3, { address: 'a' }),
  ends.map(([at, more]) => shown(at, { phase: 'Failed', ...more })),
];
const leaking = (...calls) => [recordsCni(), made(), cni(2, 'ADD'), calls, deleted(10), recorderSeen(90)];
const unpublishedEarly = [
  made([app()], { claims: ['data'] }),
  csi(1.2, 'stage'),
  csi(1.5, 'publish'),
  force(9),
  gone(9),
  csi(12, 'unpublish'),
  csi(13, 'unstage'),
  life(2, 14),
];
const overruled = (more) => [
  made([app()], { deadlineSeconds: 5 }),
  shown(6, { phase: 'Succeeded', ...more }),
  shown(7, { phase: 'Failed', reason: 'DeadlineExceeded', ...more }),
];
const removal = (at) => did(at, { op: 'remove-manifest', node, path: '/m', pod: 'pod', version: 'a' });
const unmountError =
  'UnmountVolume.TearDown failed for uid-of-pod/volumes/kubernetes.io~local-volume/a: no mount point specified.';

const flowLeft = (service) => [
  [made(), endpoint(3, true), did(5, { op: 'open-flow', node, pod: 'pod', service })],
  [deleted(10), endpoint(10.2, false), gone(12), leadsTo([13, 23, 33, 43, 53], 'flow')],
];
const readyWhileStopping = [anyones(), endpoint(3, true), killing(10), shown(22, { ready: false })];
const pulling = (goneAt) => [
  made(),
  said(2, 'Pulling'),
  criCall(2, 'PullImage', 'delay', 48),
  deleted(5),
  said(50, 'Pulled'),
  gone(goneAt),
];
const resized = (...lives) => [
  [made(), lives, onPod(8, 'resize'), shown(9, status({ is: 'waiting', memoryLimit: 128 * mi }))],
  onNode(10, 60, { memoryLimit: 24 * mi }),
];

const rejected = (reason) => [anyones(), kubeletRestart(15), shown(20, { phase: 'Failed', reason, rejected: true })];
const leftPolitely = [
  made(),
  kubeletRestart(15),
  said(17, 'NodeAffinity'),
  life(2, 18, { term: 18, exit: 0 }),
  shown(20, { phase: 'Succeeded' }),
];
const unlabelled = (to) => spell(5, to, { op: 'unlabel' });
const pressed = (to) => spell(5, to, { op: 'configure-kubelet', settings: { evictionSoft: {} } });

const rejectedWhileDraining = [
  made(),
  deleted(14),
  kubeletRestart(15),
  said(17, 'NodeAffinity'),
  life(2, 20, { term: 18 }),
];
const failedProbe = (unreadyAt) => [
  [made([app({ livenessProbe: { neverPasses: true } })], never), shown(3, { ready: true }), endpoint(3, true)],
  [killing(10), life(2, 20, { term: 10 }), shown(unreadyAt, { ready: false })],
];
const removedAfterBoot = (deletedAt) => [
  [recordsCni(), manifest(1, 'a'), cni(2, 'ADD'), life(2, 4, { who: 'main@a' }), rebooted(4, 6), removal(7)],
  [cni(deletedAt, 'DEL'), recorderSeen(deletedAt + 1)],
];

/** By signature: a history of the bug, how the near miss differs, and that miss. */
const pairs = {
  'no-unasked-stop.rejected-for-lost-label': [
    [rejected('NodeAffinity'), unlabelled(30)],
    'the label was back by then',
    [rejected('NodeAffinity'), unlabelled(10)],
  ],
  'no-early-kill.rejected-for-lost-label': [
    [rejectedWhileDraining, unlabelled(30)],
    'the label was back by then',
    [rejectedWhileDraining, unlabelled(10)],
  ],
  'traffic-follows.ready-after-probe-under-never': [
    failedProbe(21),
    'it reads ready long after its death',
    failedProbe(40),
  ],
  'network-released.manifest-change-missed': [
    removedAfterBoot(130),
    'the DEL takes ten minutes',
    removedAfterBoot(600),
  ],
  'true-phase.rejected-for-lost-label': [
    [leftPolitely, unlabelled(30)],
    'the label was back by then',
    [leftPolitely, unlabelled(10)],
  ],
  'no-unasked-stop.rejected-under-pressure': [
    [rejected('Evicted'), pressed(30)],
    'the pressure was over',
    [rejected('Evicted'), pressed(10)],
  ],
  'traffic-follows.flow-to-last-endpoint': [
    flowLeft('web'),
    'its Service has another endpoint',
    [flowLeft('web'), object(15, 'EndpointSlice', 'web', { endpoints: [{ pod: 'next', ready: true }] })],
  ],
  'traffic-follows.flow-to-host-port': [flowLeft(undefined), 'the flow is to its Service', flowLeft('web')],
  'traffic-follows.ready-in-shutdown': [
    [readyWhileStopping, spell(9, 30, { op: 'announce-shutdown' })],
    'no shutdown was under way',
    readyWhileStopping,
  ],
  'progress.stateful-set-keeps-broken-pod': [
    rolledBack('StatefulSet'),
    'its owner is a Deployment',
    rolledBack('Deployment'),
  ],
  'pod-goes.waits-for-pull': [pulling(52), 'it stays long after the pull', pulling(95)],
  'node-agrees.resized-while-not-running': [
    resized(life(2, 3, { exit: 1 })),
    'it ran through the resize',
    resized(life(2, 70)),
  ],
  'init-order.after-unstarted-app': [
    afterBoot({}),
    'no container was left only created',
    afterBoot({ reason: 'PodInitializing' }),
  ],
  'init-order.startup-probe-skipped-after-kubelet-restart': [
    [behindProbe, kubeletRestart(10)],
    'the restart came later',
    [behindProbe, kubeletRestart(30)],
  ],
  'one-life.static-versions-after-kubelet-restart': [
    [replaced(9), kubeletRestart(6)],
    'the restart came later',
    [replaced(15), kubeletRestart(10)],
  ],
  'one-life.static-versions': [replaced(15), 'the old one outlives its period by far', replaced(90)],
  'progress.sandbox-lost-under-never': [
    [made([app()], never), did(3, { op: 'kill-sandbox', node, pod: 'pod' })],
    'it was stuck long before',
    [made([app()], never), did(90, { op: 'kill-sandbox', node, pod: 'pod' })],
  ],
  'no-late-kill.manifest-change-missed': [
    [manifest(1, 'a'), kubeletRestart(4), manifest(6, 'b'), life(2, 131, { who: 'main@a', term: 130 })],
    'it takes ten minutes',
    [manifest(1, 'a'), kubeletRestart(4), manifest(6, 'b'), life(2, 601, { who: 'main@a', term: 600 })],
  ],
  'progress.manifest-change-missed': [
    [manifest(1, 'a'), kubeletRestart(2), manifest(4, 'b')],
    'the kubelet had long been up',
    [manifest(1, 'a'), kubeletRestart(2), manifest(20, 'b')],
  ],
  'term-first.start-cancelled': [
    [made(), kubeletRestart(5), life(5.2, 5.2)],
    'it had run for a while',
    [made(), kubeletRestart(5), life(5.2, 12)],
  ],
  'true-status.start-cancelled': [
    [startError, kubeletRestart(2)],
    'the restart came later',
    [startError, kubeletRestart(5)],
  ],
  'no-late-kill.shortened': [
    [made([app()], long), deleted(10), deleted(12, 'pod', { graceSeconds: 1 }), life(2, 40, { term: 10.2 })],
    'it outlives the first period too',
    [made([app()], long), deleted(10), deleted(12, 'pod', { graceSeconds: 1 }), life(2, 70, { term: 10.2 })],
  ],
  'no-late-kill.forced': [
    [made([app()], long), force(10), life(2, 40, { term: 10.2 })],
    'it outlives its own period',
    [made([app()], long), force(10), life(2, 70, { term: 10.2 })],
  ],
  'no-late-kill.probe-period-under-never': [
    [made([app({ livenessProbe: { graceSeconds: 2 } })], { ...long, ...never }), life(2, 36, { term: 6 })],
    'the policy is Always',
    [made([app({ livenessProbe: { graceSeconds: 2 } })], long), life(2, 36, { term: 6 })],
  ],
  'no-late-kill.second-period-after-hook': [
    [made([app(hook)]), deleted(10), life(2, 30, { term: 20, marks: hookRan(10) })],
    'it gets a third',
    [made([app(hook)]), deleted(10), life(2, 40, { term: 20, marks: hookRan(10) })],
  ],
  'term-first.behind-poststart': [
    [made([app(postStart)]), deleted(10), life(2, 40, { term: 30, marks: [[29, 'poststart-end']] })],
    'the hook had ended long before',
    [made([app(postStart)]), deleted(10), life(2, 50, { term: 40, marks: [[12, 'poststart-end']] })],
  ],
  'sidecar-order.behind-poststart': [
    [
      made([{ ...sidecar, ...postStart }], long),
      deleted(10),
      life(2, 40, { who: 'side', term: 30, marks: [[29, 'poststart-end']] }),
    ],
    'the hook had ended long before',
    [
      made([{ ...sidecar, ...postStart }], long),
      deleted(10),
      life(2, 40, { who: 'side', term: 30, marks: [[12, 'poststart-end']] }),
    ],
  ],
  'sidecar-order.waits-for-unstarted': [
    [made([sidecar, app()], long), deleted(10), life(2, 42, { who: 'side', term: 40 })],
    'it waits far beyond the period',
    [made([sidecar, app()], long), deleted(10), life(2, 92, { who: 'side', term: 90 })],
  ],
  'term-first.no-term-for-orphan': [
    [made(), kubeletRestart(9), force(9), gone(9), life(2, 12)],
    'it is killed a minute later',
    [made(), kubeletRestart(9), force(9), gone(9), life(2, 70)],
  ],
  'term-first.no-term-after-runtime-restart': [
    [made(), runtimeRestart(9), deleted(10), life(2, 12)],
    'nobody had asked it to stop',
    [made(), runtimeRestart(9), life(2, 12)],
  ],
  'no-early-kill.pod-stopped-as-runtime-restarted': [
    [made([app()], long), deleted(10), runtimeRestart(12), life(2, 15, { term: 10 })],
    'the delete came once it was back',
    [made([app()], long), runtimeRestart(5), deleted(20), life(2, 25, { term: 20 })],
  ],
  'no-early-kill.static-pod-stopped-as-runtime-restarted': [
    [manifest(1, 'a'), removal(10), runtimeRestart(11), life(2, 13, { who: 'main@a', term: 10 })],
    'the removal came once it was back',
    [manifest(1, 'a'), runtimeRestart(5), removal(20), life(2, 23, { who: 'main@a', term: 20 })],
  ],
  'term-first.no-term-after-failed-stop': [
    [made(), deleted(10), criCall(10.1, 'StopContainer', 'fail'), life(2, 10.5)],
    'the runtime had got the call',
    [made(), deleted(10), criCall(10.1, 'StopContainer', 'time-out'), life(2, 10.5)],
  ],
  'no-early-kill.after-failed-stop': [
    [made([app()], long), deleted(10), criCall(10.1, 'StopContainer', 'fail'), life(2, 10.5)],
    'the call failed only after its death',
    [made([app()], long), deleted(10), criCall(20, 'StopContainer', 'fail'), life(2, 10.5)],
  ],
  'true-phase.none': [
    [made(), deleted(10), gone(12, { startedAt: 1000 })],
    'it went as Unknown',
    [made(), deleted(10), gone(12, { startedAt: 1000, phase: 'Unknown' })],
  ],
  'steady-status.address-after-the-end': [
    addressed([6, { deleting: true, address: 'a' }], [7, { deleting: true }]),
    'the pod was not deleted',
    addressed([6, { address: 'a' }], [70, {}]),
  ],
  'steady-status.address-of-deleted-pod': [
    addressed([6, { deleting: true }]),
    'the pod was not deleted',
    addressed([6, {}]),
  ],
  'steady-status.address': [
    addressed([6, {}]),
    'it goes a minute after the end',
    addressed([6, { address: 'a' }], [70, {}]),
  ],
  'phase-order.succeeded-to-failed-as-deadline-exceeded': [
    overruled({ deleting: true }),
    'the pod was not deleted',
    overruled({}),
  ],
  'true-status.deadline-exceeded-while-running': [
    [made(), life(2, 15), shown(6, { phase: 'Failed', reason: 'DeadlineExceeded' })],
    'it runs on far beyond its period',
    [made(), life(2, 95), shown(6, { phase: 'Failed', reason: 'DeadlineExceeded' })],
  ],
  'pod-goes.missing-volume': [
    [made([app()], { configMaps: ['missing'] }), deleted(10)],
    'it lacks no volume',
    [made(), deleted(10)],
  ],
  'network-released.after-failed-add-and-del': [
    leaking(cni(2.1, 'ADD', { ok: false }), cni(2.2, 'DEL', { ok: false, lease: 'held' })),
    'only the DEL failed',
    leaking(cni(12, 'DEL', { ok: false, lease: 'held' })),
  ],
  'network-released.add-cut-short': [
    leaking(rebooted(2.5, 9)),
    'the sandbox was used',
    leaking(rebooted(5, 9), life(3, 5)),
  ],
  'volumes-released.unpublished-under-orphan': [
    [unpublishedEarly, kubeletRestart(8.5)],
    'the kubelet knew the pod',
    unpublishedEarly,
  ],
  'node-released.termination-logs': [crashLooping(5, 6, 1), 'there are more files than runs', crashLooping(5, 40, 1)],
  'node-agrees.frozen-during-stop': [
    [anyones(), deleted(5), onNode(10, 60)],
    'it was stale before the delete',
    [anyones(), deleted(55), onNode(10, 60)],
  ],
  'no-teardown-errors.second-unmount': [
    [made(), rebooted(5, 9), gone(10), logged(unmountError)],
    'its node did not go down',
    [made(), gone(10), logged(unmountError)],
  ],
};

const signaturesOf = (signature, lines) => breachesOf(signature.split('.')[0], lines).map((breach) => breach.signature);

describe('the known bugs', () => {
  it('each have a near miss, and lead to a check that exists', () => {
    expect(Object.keys(pairs)).to.have.members(knownBugs.map(({ signature }) => signature));
    expect(idsOf(catalogue)).to.include.members([
      ...new Set(knownBugs.flatMap(({ upstream }) => upstream.check ?? [])),
    ]);
  });

  for (const [signature, [bug, unless, miss]] of Object.entries(pairs))
    it(`${signature} is recognised, but not if ${unless}`, () => {
      expect(signaturesOf(signature, bug)).to.include(signature);
      const missed = signaturesOf(signature, miss);
      expect(missed.length).to.be.above(0);
      expect(missed).not.to.include(signature);
    });
});

describe('a pod that a new kubelet rejects', () => {
  const orphan = 'term-first.no-term-for-orphan';
  const killed = (status) => [
    made(),
    kubeletRestart(15),
    said(17, 'Evicted'),
    life(2, 18),
    shown(20, { phase: 'Failed', reason: 'Evicted', ...status }),
  ];

  it('loses its TERM as an orphan does, unlike one that the new kubelet evicts at once', () => {
    expect(signaturesOf(orphan, killed({ rejected: true }))).to.deep.equal([orphan]);
    expect(signaturesOf(orphan, killed({}))).to.not.include(orphan);
  });

  it('is not put down to pressure by a change that set no threshold', () => {
    const signature = 'no-unasked-stop.rejected-under-pressure';
    const harmless = spell(5, 30, { op: 'configure-kubelet', settings: { maxPods: 100 } });
    expect(signaturesOf(signature, [rejected('Evicted'), harmless])).to.deep.equal(['no-unasked-stop.rejected']);
  });
});

describe('a pod that stays ready while its node reboots', () => {
  const signature = 'traffic-follows.ready-in-shutdown';
  const shutDown = (how) => did(9, { op: 'reboot', node, how }, { askedAt: 9000, downAt: 25_000, upAt: 30_000 }, 30);

  it('is the known bug only where the kubelet led the shutdown', () => {
    expect(signaturesOf(signature, [readyWhileStopping, shutDown('graceful')])).to.include(signature);
    expect(signaturesOf(signature, [readyWhileStopping, shutDown('clean')])).to.not.include(signature);
  });
});

describe("a breach's status", () => {
  const breachOn = (signature, stack, ...more) =>
    breachesOf(signature.split('.')[0], [pairs[signature][0], more], stack).find(
      (each) => each.signature === signature,
    );

  it("is fixed on a kubelet that lacks upstream's fix, and new on one that has it", () => {
    const old = breachOn('no-late-kill.forced', { kubelet: 'v1.30.3' });
    expect([old.status, old.upstream.reason]).to.deep.equal(['fixed', 'Fixed in 1.31.0: kubernetes/kubernetes#124063']);
    expect(breachOn('no-late-kill.forced', { kubelet: 'v1.31.0' }).status).to.equal('new');
  });

  it('is the same where a version of a static pod was replaced before it could run', () => {
    const [first, ...rest] = replaced(9);
    const lines = [first, manifest(3, 'passed-over'), rest, kubeletRestart(6)];
    expect(breachesOf('one-life', lines)[0].signature).to.equal('one-life.static-versions-after-kubelet-restart');
  });

  it('is known only on the kubelets that have the bug', () => {
    const signature = 'init-order.startup-probe-skipped-after-kubelet-restart';
    const statuses = ['v1.35.3', 'v1.35.4'].map((kubelet) => breachOn(signature, { kubelet }).status);
    expect(statuses).to.deep.equal(['new', 'known']);
  });

  it('goes by the kubelet that the node had at the time', () => {
    const seen = {
      type: 'node',
      at: 0,
      node,
      ready: 'True',
      bootId: 'a',
      kubelet: 'v1.30.3',
      runtime: 'containerd://1.7.24',
    };
    expect(breachOn('no-late-kill.forced', { kubelet: 'v1.31.0' }, seen).status).to.equal('fixed');
  });

  it("is fixed by the runtime's release where the bug is the runtime's", () => {
    const runtimes = ['containerd://2.1.6', 'containerd://1.7.31', 'containerd://2.3.0', 'cri-o://1.1.0'];
    const statuses = runtimes.map((runtime) => breachOn('network-released.add-cut-short', { runtime }).status);
    expect(statuses).to.deep.equal(['fixed', 'new', 'new', 'new']);
  });

  it("is known only where its check's known issue applies", () =>
    expect(['v1.26.0', 'v1.27.0'].map((kubelet) => breachOn('true-phase.none', { kubelet }).status)).to.deep.equal([
      'known',
      'new',
    ]));

  for (const check of ['hunt.progress', 'invariant.progress'])
    it(`is known by a user's entry for ${check}, for that signature and until it expires`, () => {
      const issue = { check, symptom: '\\.start$', reason: 'Ours.', expires: '2026-06-01' };
      const statusOf = (lines, entry) => breachesOf('progress', lines, { knownIssues: [entry] })[0].status;
      expect(statusOf(made(), issue)).to.equal('known');
      expect(statusOf([made(), life(2, 5, { exit: 1 })], issue)).to.equal('new');
      expect(statusOf(made(), { ...issue, expires: '2026-05-31' })).to.equal('new');
    });
});
