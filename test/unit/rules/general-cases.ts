import {
  blind,
  cni,
  csi,
  deleted,
  did,
  gone,
  life,
  look,
  looks,
  object,
  overloaded,
  pod,
  rebooted,
  recorderSeen,
  recordsCni,
  shown,
  spec,
} from '../../support/history.js';

export const node = 'worker';
export const app = (more = {}) => ({ name: 'main', role: 'app', ...more });
export const init = { name: 'init', role: 'init' };
export const sidecar = { name: 'side', role: 'sidecar' };
export const made = (containers = [app()], more = {}) => pod('pod', { asked: spec({ containers, ...more }) });
export const inSandbox = (link) => ({ address: `10.0.0.${link} ${link}` });
export const status = (more, name = 'main') => ({ containers: [{ name, is: 'running', restarts: 0, ...more }] });
export const kubeletRestart = (at) => did(at, { op: 'restart', node, daemon: 'kubelet' }, {}, at + 1);
export const runtimeRestart = (at) => did(at, { op: 'restart', node, daemon: 'runtime' }, {}, at + 1);
export const hook = { preStop: { action: 'exec', seconds: 3 } };
export const hookRan = (from, to) => [[from, 'prestop-start'], ...(to ? [[to, 'prestop-end']] : [])];
export const manifest = (at, version) =>
  did(at, { op: 'write-manifest', node, path: '/m', pod: 'pod', version, spec: spec() });
/** Version `b` of a static pod starts at 8 s. */
export const replaced = (oldEnds) => [
  manifest(1, 'a'),
  manifest(5, 'b'),
  life(2, oldEnds, { who: 'main@a' }),
  life(8, 19, { who: 'main@b' }),
];
export const long = { graceSeconds: 30 };
export const csiPod = [
  made([app()], { claims: ['data'] }),
  csi(1.2, 'stage'),
  csi(1.5, 'publish'),
  deleted(10),
  gone(30),
];
export const logged = (...errors) => look(50, 'teardown-errors', { errors, read: [node], unread: [] }, '');

const unregistered = logged('TearDown failed for uid-of-pod: not found in the list of registered CSI drivers');

const uid = 'uid-of-pod';
export const said = (at, reason, more = {}) => ({ type: 'event', at: at * 1000, uid, reason, ...more });
export const killing = (at, why = 'pod stops') => said(at, 'Killing', { container: 'main', why });
const nothing = { bootedAt: -60_000, running: [], holds: [], kept: [], haltedShims: [] };
/** A look at its node every ten seconds. */
export const onNode = (from, to, shows = {}) =>
  Array.from({ length: (to - from) / 10 + 1 }, (_, index) =>
    look(from + 10 * index, 'pod-on-node', { ...nothing, ...shows }, uid),
  );
export const leadsTo = (times, ...kinds) =>
  times.map((at) =>
    look(at, 'traffic-to-pod', { address: '10.0.0.5', leads: kinds.map((kind) => ({ kind, node })) }, uid),
  );
export const endpoint = (at, ready, terminating = false) =>
  object(at, 'EndpointSlice', 'web', { endpoints: [{ pod: 'pod', ready, terminating }] });
/** A pod that has no witness, and whose container has run since 1 s. */
export const anyones = (more = {}, ofSpec = {}) => [
  { type: 'spec', pod: 'pod', spec: spec(ofSpec) },
  shown(2, status({ id: 'containerd://a', startedAt: 1000, ...more })),
];
const endedAt = (at, more = {}, state = {}) =>
  shown(at + 1, {
    ...status({ id: 'containerd://a', is: 'terminated', startedAt: 1000, finishedAt: at * 1000, exitCode: 0, ...more }),
    ...{ ready: false, ...state },
  });
const lostAt = (at) =>
  shown(
    at + 2,
    status({
      id: 'containerd://b',
      startedAt: (at + 1) * 1000,
      restarts: 1,
      previous: { id: 'containerd://a', startedAt: 1000, finishedAt: at * 1000, exitCode: 255, reason: 'Unknown' },
    }),
  );
export const running = (id = 'a', more = {}) => ({ name: 'main', id, hasCgroup: true, ...more });
export const mi = 2 ** 20;
export const crashLooping = (restarts, terminationLogs, containers) => [
  anyones(),
  shown(20, status({ id: 'containerd://b', startedAt: 19_000, restarts })),
  onNode(25, 25, { kept: [{ name: 'main', terminationLogs, containers }] }),
];
const kubeletSeen = (at, more) => ({
  type: 'node',
  at: at * 1000,
  node,
  ready: 'True',
  bootId: 'a',
  kubelet: 'v1.30.3',
  ...more,
});

export const onPod = (at, op, more = {}) => did(at, { op, kind: 'Pod', name: 'pod', container: 'main', ...more });
export const criCall = (at, call, does, heldSeconds = 0) => ({
  type: 'cri',
  at: at * 1000,
  pod: 'pod',
  call,
  does,
  heldMs: heldSeconds * 1000,
});
/** An operation on the node, and its undoing. */
export function spell(from, to, operation) {
  const [sent, answered] = did(from, { node, ...operation });
  return [sent, answered, { type: 'undone', id: sent.id, at: to * 1000 }];
}
const onOwner = (at, kind, op) => did(at, { op, kind, name: 'web' });
const madeBy = (kind, more) => did(0.5, { op: 'create', kind, name: 'web', asked: spec(more), replicas: 1 });
const ownedPod = (at, name, more) => [
  { type: 'spec', pod: name, spec: spec(more) },
  shown(at, { name, owner: 'web' }),
  life(at + 1, 99, { pod: name, runsOn: true }),
];
/** Its pod cannot have its image, and its template is mended at 10 s. */
export const rolledBack = (kind, others = [shown(1, { name: 'older', owner: 'web' })]) => [
  madeBy(kind),
  ...(kind === 'Deployment' ? others : []),
  { type: 'spec', pod: 'pod', spec: spec() },
  shown(2, { owner: 'web', ready: false, ...status({ is: 'waiting', reason: 'ErrImageNeverPull' }) }),
  onOwner(10, kind, 'roll-back'),
];
const cancelledShutdown = spell(3, 9, { op: 'announce-shutdown' });
const ownedAndGone = [madeBy('Deployment'), ownedPod(1, 'pod'), deleted(10), gone(12, { owner: 'web' })];
const withRule = made([app({ overridesRestart: true, restartsOnCodes: [3] })], { restartPolicy: 'Never' });

/** By rule, rows of what it answers, when, and the history. A breach is given as its way. */
export const cases = {
  'no-unasked-stop': [
    [
      'rejected',
      'it is deleted as soon as its status tells of the rejection',
      [
        anyones(),
        said(8, 'NodeAffinity'),
        shown(20, { phase: 'Failed', reason: 'NodeAffinity', rejected: true }),
        shown(21, { deleting: true }),
      ],
    ],
    ['signalled', 'podlife deletes it a little later', [made(), life(2, 14, { term: 12, exit: 0 }), deleted(17)]],
    ['held', 'it is given a new image', [made(), onPod(10, 'set-image'), life(2, 12, { term: 10.2, exit: 0 })]],
    [
      'held',
      'its resize asks for a restart',
      [made(), onPod(10, 'resize', { restarts: true }), life(2, 12, { term: 10.2, exit: 0 })],
    ],
    ['signalled', 'its resize asks for none', [made(), onPod(10, 'resize'), life(2, 12, { term: 10.2, exit: 0 })]],
    [
      'signalled',
      'it gets an ephemeral container',
      [made(), onPod(10, 'add-ephemeral'), life(2, 12, { term: 10.2, exit: 0 })],
    ],
    [
      'signalled',
      'it is stopped again, long after its new image',
      [made(), onPod(5, 'set-image'), life(2, 6, { term: 5.2, exit: 0 }), life(7, 32, { term: 30, exit: 0 })],
    ],
    [
      'held',
      'the kubelet has a threshold that evicts',
      [
        made(),
        spell(5, 30, { op: 'configure-kubelet', settings: { evictionHard: {} } }),
        life(2, 12, { term: 10.2, exit: 0 }),
      ],
    ],
    [
      'signalled',
      'the kubelet has other settings',
      [
        made(),
        spell(5, 30, { op: 'configure-kubelet', settings: { maxPods: 50 } }),
        life(2, 12, { term: 10.2, exit: 0 }),
      ],
    ],
    ['held', 'a delete is why it got TERM', [made(), deleted(10), life(2, 12, { term: 10.2, exit: 0 })]],
    [
      'held',
      'the delete is seen after the TERM',
      [made(), shown(10.8, { deleting: true }), life(2, 12, { term: 10.2, exit: 0 })],
    ],
    [
      'held',
      'it runs on through a restart of the kubelet',
      [made(), kubeletRestart(10), life(2, 99, { runsOn: true })],
    ],
    [
      'signalled',
      "it gets TERM after the kubelet's restart",
      [made(), kubeletRestart(10), life(2, 14, { term: 12, exit: 0 })],
    ],
    [
      'not exercised',
      'a probe may have stopped it',
      [made([app({ livenessProbe: {} })]), life(2, 14, { term: 12, exit: 0 })],
    ],
    [
      'rejected',
      'the kubelet rejects it as it runs',
      [anyones(), shown(20, { phase: 'Failed', reason: 'NodeAffinity', rejected: true })],
    ],
    [
      'rejected',
      'the rejection calls itself an eviction',
      [anyones(), shown(20, { phase: 'Failed', reason: 'Evicted', rejected: true })],
    ],
    [
      'rejected',
      'it is rejected, and exits 0',
      [anyones(), said(20, 'NodeAffinity'), killing(21), endedAt(21, {}, { phase: 'Succeeded' })],
    ],
    [
      'signalled',
      'it is deleted only later',
      [made(), life(2, 14, { term: 12, exit: 0 }), shown(40, { deleting: true })],
    ],
    ['held', 'the kubelet evicts it', [anyones(), said(20, 'Evicted'), killing(21), endedAt(21)]],
    [
      'held',
      'only its status tells of the eviction',
      [anyones(), killing(21), endedAt(21, {}, { disruption: 'TerminationByKubelet' })],
    ],
    ['signalled', 'the kubelet stops it and gives no reason', [anyones(), killing(21), endedAt(21)]],
    [
      'definition-unchanged',
      'a new kubelet hashes its spec anew',
      [anyones(), killing(21, 'definition changed'), endedAt(21)],
    ],
    [
      'held',
      'its image was changed',
      [anyones(), said(20, 'ImageChanged'), killing(21, 'definition changed'), endedAt(21)],
    ],
    [
      'held',
      'another warning follows its eviction',
      [anyones(), said(20, 'Evicted'), killing(21), said(22, 'Other'), endedAt(21)],
    ],
    [
      'not exercised',
      'a probe may have stopped it, under restartPolicy Never',
      [anyones({}, { restartPolicy: 'Never', containers: [app({ livenessProbe: {} })] }), killing(21), endedAt(21)],
    ],
    ['not exercised', 'it was lost before it was first seen', [anyones()[0], { ...lostAt(21), at: 60_000 }]],
    ['held', 'its probe failed', [anyones(), killing(21, 'own reason'), endedAt(21, { exitCode: 137 })]],
    ['not exercised', 'it crashed', [anyones(), endedAt(21, { exitCode: 139 })]],
    ['lost', "the runtime's restart lost it", [anyones(), runtimeRestart(20), lostAt(21)]],
    ['held', 'a reboot lost it', [anyones(), rebooted(15, 22), lostAt(21)]],
    ...[
      ['not exercised', 'and nobody looked at the node', []],
      ['held', 'and the node had booted', onNode(30, 30, { bootedAt: 18_000 })],
      ['lost', 'and the node had not booted', onNode(30, 30)],
    ].map(([answer, when, lines]) => [
      answer,
      `it is lost as a kubelet starts, ${when}`,
      [anyones(), kubeletSeen(0), kubeletSeen(22, { kubeletStarts: 1 }), lostAt(21), lines],
    ]),
  ],
  'node-agrees': [
    ['held', 'the node runs its container', [anyones(), onNode(10, 60, { running: [running()] })]],
    [
      'held',
      'the status is a moment late',
      [anyones(), onNode(10, 10, { running: [running()] }), onNode(20, 20), endedAt(22)],
    ],
    ['not-running', 'the node does not', [anyones(), onNode(10, 60)]],
    ['not exercised', 'the API was away meanwhile', [anyones(), onNode(10, 60), blind('api', 15, 55)]],
    [
      'not exercised',
      'the kubelet was away meanwhile',
      [anyones(), onNode(10, 60), did(12, { op: 'restart', node, daemon: 'kubelet' }, {}, 45)],
    ],
    ['runs-on', 'an ended one still runs', [anyones(), endedAt(5), onNode(10, 60, { running: [running()] })]],
    ['two-copies', 'it runs twice', [anyones(), onNode(10, 60, { running: [running(), running('b')] })]],
    ...[
      ['held', 'is in force', { memoryLimit: 256 * mi, running: [running('a', { memoryLimit: 128 * mi })] }],
      ['held', 'is in a sandbox that has no cgroup for it', { running: [running('a', { hasCgroup: false })] }],
      [
        'memory-limit',
        "is above its pod's",
        { memoryLimit: 24 * mi, running: [running('a', { memoryLimit: 128 * mi })] },
      ],
      ['memory-limit', 'is not in force', { running: [running()] }],
    ].map(([answer, when, shows]) => [
      answer,
      `its memory limit ${when}`,
      [anyones({ memoryLimit: 128 * mi }), onNode(10, 60, shows)],
    ]),
    ['frozen-during-stop', 'it has ended, and the rest of its stop goes on', [anyones(), deleted(5), onNode(10, 60)]],
    [
      'held',
      'its runtime class limits only the whole pod',
      [
        anyones({ memoryLimit: 128 * mi }, { hasRuntimeClass: true }),
        onNode(10, 60, { memoryLimit: 256 * mi, running: [running()] }),
      ],
    ],
  ],
  'node-released': [
    [
      'held',
      'nothing is left',
      [made(), deleted(10), gone(12), onNode(13, 13, { holds: [{ kind: 'directory', name: '/p' }] }), onNode(23, 23)],
    ],
    ...['sandbox', 'cgroup', 'mount', 'lease'].map((kind) => [
      kind,
      `a ${kind} is left`,
      [made(), deleted(10), gone(12), onNode(13, 63, { holds: [{ kind, name: 'x' }] })],
    ]),
    ['container', 'a container runs on', [made(), deleted(10), gone(12), onNode(13, 63, { running: [running()] })]],
    [
      'held',
      'it is let go once the kubelet is back',
      [
        made(),
        deleted(10),
        gone(12),
        did(11, { op: 'restart', node, daemon: 'kubelet' }, {}, 60),
        onNode(13, 63, { running: [running()] }),
        onNode(73, 73),
      ],
    ],
    ['not exercised', 'nobody looked', [made(), deleted(10), gone(12)]],
    ['termination-logs', 'each run leaves a file', crashLooping(5, 6, 1)],
    ['grows', 'there are more files than runs', crashLooping(5, 40, 1)],
    ['not exercised', 'the runtime still has those runs', crashLooping(5, 6, 5)],
  ],
  'traffic-follows': [
    [
      'held',
      'a deleted pod leaves the endpoints',
      [made(), endpoint(3, true), deleted(10), endpoint(10.2, false, true)],
    ],
    [
      'held',
      'its Service publishes what is not ready',
      [made(), endpoint(3, true), deleted(10), endpoint(10.2, true, true)],
    ],
    ['ready-after-delete', 'a deleted pod stays', [made(), endpoint(3, true), deleted(10)]],
    ['held', 'an evicted pod turns unready', [anyones(), endpoint(3, true), killing(10), shown(11, { ready: false })]],
    [
      'ready-while-stopping',
      'an evicted pod stays ready until it dies',
      [anyones(), endpoint(3, true), said(10, 'Evicted'), killing(10), endedAt(22), endpoint(23.2, false)],
    ],
    ['not exercised', 'a probe stops one of its containers', [anyones(), endpoint(3, true), killing(10, 'own reason')]],
    ['held', 'its rule goes', [made(), deleted(10), gone(12), leadsTo([13], 'rule'), leadsTo([23])]],
    [
      'held',
      'it is deleted by force, and keeps its host port for its period',
      [
        anyones({}, { graceSeconds: 40 }),
        deleted(10),
        gone(10.1, status()),
        leadsTo([13, 23, 33, 43], 'rule'),
        leadsTo([53]),
      ],
    ],
    [
      'not exercised',
      'the word of its stop may be stale',
      [anyones(), endpoint(3, true), blind('api', 4, 8), killing(15)],
    ],
    [
      'not exercised',
      'its kubelet is paused as it stops it',
      [anyones(), endpoint(3, true), killing(10), spell(11, 21, { op: 'pause-kubelet' }), endedAt(22)],
    ],
    ['flow-left', 'a flow stays', [made(), deleted(10), gone(12), leadsTo([13, 23, 33, 43, 53], 'flow')]],
    [
      'rule-left',
      'a rule goes late',
      [made(), deleted(10), gone(12), leadsTo([13, 23, 33, 43, 53], 'rule'), leadsTo([63])],
    ],
  ],
  'init-order': [
    [
      'held',
      'the app follows its init container',
      [made([init, app()]), life(2, 3, { who: 'init', exit: 0 }), life(4, 9)],
    ],
    [
      'init-skipped',
      'the init container failed',
      [made([init, app()]), life(2, 3, { who: 'init', exit: 1 }), life(4, 9)],
    ],
    ['beside-init', 'both run', [made([init, app()]), life(2, 6, { who: 'init', exit: 0 }), life(4, 9)]],
    [
      'init-not-rerun',
      'a new sandbox has only the app',
      [made([init, app()]), life(2, 3, { who: 'init', exit: 0, ...inSandbox(5) }), life(40, 50, inSandbox(6))],
    ],
    [
      'init-not-rerun',
      'a boot gave the new sandbox the same interface',
      [
        made([init, app()]),
        life(2, 3, { who: 'init', exit: 0, ...inSandbox(5) }),
        rebooted(10, 20),
        life(40, 50, inSandbox(5)),
      ],
    ],
    ...[
      ['after-unstarted-app', 'the boot left an app that was only created', { id: 'old' }],
      ['beside-init', 'the boot left none', { id: 'old', reason: 'PodInitializing' }],
    ].map(([way, when, state]) => [
      way,
      when,
      [
        made([init, app()]),
        life(2, 3, { who: 'init', exit: 0, ...inSandbox(5) }),
        rebooted(10, 20),
        shown(21, status({ is: 'waiting', ...state })),
        life(22, 26, { who: 'init', exit: 0, ...inSandbox(5) }),
        life(23, 50, inSandbox(5)),
      ],
    ]),
    ['sidecar-skipped', 'the app starts first', [made([sidecar, app()]), life(6, 9, { who: 'side' }), life(2, 9)]],
    [
      'startup-probe-skipped',
      "a sidecar's startup probe never passes",
      [made([{ ...sidecar, startupProbe: { neverPasses: true } }, app()]), life(2, 9, { who: 'side' }), life(4, 9)],
    ],
    ...[
      [
        'startup-probe-skipped-after-kubelet-restart',
        'the kubelet was restarted under that sidecar',
        'kubelet',
        14,
        30,
      ],
      ['startup-probe-skipped', 'the runtime was restarted under it', 'runtime', 14, 30],
      ['startup-probe-skipped', 'the kubelet was restarted before it ran', 'kubelet', 1, 30],
      ['startup-probe-skipped', 'the kubelet was restarted after the app began', 'kubelet', 22, 30],
      ['startup-probe-skipped', 'the kubelet was restarted under a run that has long ended', 'kubelet', 4, 6],
    ].map(([symptom, when, daemon, at, end]) => [
      symptom,
      when,
      [
        made([{ ...sidecar, startupProbe: { neverPasses: true } }, app()]),
        life(2, end, { who: 'side' }),
        did(at, { op: 'restart', node: 'worker', daemon }, {}, at + 0.5),
        life(18, 30),
      ],
    ]),
    [
      'not exercised',
      "the init container's lines may be lost",
      [made([init, app()]), blind('witness', 1, 4), life(4, 9)],
    ],
  ],
  'restart-policy': [
    ['not exercised', 'its rule restarts it', [withRule, life(2, 3, { exit: 3 }), life(4, 9, { runsOn: true })]],
    ['app-under-never', 'its rule is for another code', [withRule, life(2, 3, { exit: 1 }), life(4, 9)]],
    [
      'not exercised',
      'its new image restarts it',
      [
        made([app()], { restartPolicy: 'Never' }),
        onPod(3, 'set-image'),
        life(2, 4, { term: 3.2, exit: 0 }),
        life(5, 9, { runsOn: true }),
      ],
    ],
    ['held', 'a container runs once under Never', [made([app()], { restartPolicy: 'Never' }), life(2, 3, { exit: 1 })]],
    [
      'app-under-never',
      'it runs twice',
      [made([app()], { restartPolicy: 'Never' }), life(2, 3, { exit: 1 }), life(6, 9)],
    ],
    [
      'app-under-on-failure',
      'a success is run again',
      [made([app()], { restartPolicy: 'OnFailure' }), life(2, 3, { exit: 0 }), life(6, 9)],
    ],
    [
      'not exercised',
      'a reboot may have lost that success',
      [made([app()], { restartPolicy: 'OnFailure' }), life(2, 9, { exit: 0 }), rebooted(9.1, 20), life(30, 40)],
    ],
    [
      'not exercised',
      'a probe stopped it',
      [made([app()], { restartPolicy: 'OnFailure' }), life(2, 7, { term: 6, exit: 0 }), life(9, 12)],
    ],
    [
      'not exercised',
      'a kubelet that stopped had that start cancelled',
      [made([app()], { restartPolicy: 'OnFailure' }), kubeletRestart(2), life(2.2, 2.2, { exit: 0 }), life(6, 9)],
    ],
    ['after-terminal-phase', 'it starts in a pod that has failed', [made(), shown(3, { phase: 'Failed' }), life(6, 9)]],
  ],
  'one-life': [
    ['held', 'a container runs again', [made(), life(2, 5, { exit: 1 }), life(8, 19, { exit: 1 })]],
    ['one-pod', 'it does so too soon', [made(), life(2, 12, { exit: 1 }), life(8, 19, { exit: 1 })]],
    [
      'held',
      'one version follows another',
      [manifest(1, 'a'), manifest(5, 'b'), life(2, 6, { who: 'main@a' }), life(8, 9, { who: 'main@b' })],
    ],
    ['static-versions', 'they overlap', replaced(15)],
    ['static-versions-after-kubelet-restart', 'a new kubelet starts the second', [...replaced(9), kubeletRestart(6)]],
    [
      'static-versions-after-kubelet-restart',
      'the runtime is restarted too',
      [...replaced(9), kubeletRestart(5), runtimeRestart(6.5)],
    ],
    ['static-versions', 'only the runtime is', [...replaced(15), runtimeRestart(6)]],
    ['static-versions', 'the kubelet restarts once they overlap', [...replaced(15), kubeletRestart(10)]],
  ],
  'term-first': [
    ['not exercised', 'it dies as it outgrows its limit', [made(), life(2, 3, { marks: [[3, 'exhaust', 'memory']] })]],
    ['no-term', 'it is killed after it has survived that', [made(), life(2, 9, { marks: [[3, 'exhaust', 'memory']] })]],
    ['held', 'TERM follows the delete', [made(), deleted(10), life(2, 20, { term: 10.2 })]],
    [
      'held',
      'it follows the hook',
      [made([app(hook)]), deleted(10), life(2, 20, { term: 13.3, marks: hookRan(10.2, 13.2) })],
    ],
    ['late', 'it is 20 s late', [made(), deleted(10), life(2, 40, { term: 30 })]],
    ...[
      ['held', 'PodSandboxStatus'],
      ['late', 'CreateContainer'],
    ].map(([answer, call]) => [
      answer,
      `another pod's ${call} was held up meanwhile`,
      [made(), deleted(10), { ...criCall(10, call, 'delay', 19), pod: 'other' }, life(2, 40, { term: 30 })],
    ]),
    ['held', 'a kubelet restart explains that', [made(), deleted(10), kubeletRestart(9), life(2, 40, { term: 30 })]],
    [
      'behind-poststart',
      'a postStart hook explains it',
      [
        made([app({ postStart: { action: 'exec' } })]),
        deleted(10),
        life(2, 40, { term: 30, marks: [[29, 'poststart-end']] }),
      ],
    ],
    [
      'late',
      'that hook ended long before',
      [
        made([app({ postStart: { action: 'exec' } })]),
        deleted(10),
        life(2, 50, { term: 40, marks: [[12, 'poststart-end']] }),
      ],
    ],
    ['no-term', 'KILL comes unasked', [made(), life(2, 20)]],
    ['no-term', 'a restart of the runtime kills it', [made(), runtimeRestart(19), life(2, 20)]],
    [
      'no-term-after-runtime-restart',
      'the runtime was away at the delete',
      [made(), runtimeRestart(9), deleted(10), life(2, 20)],
    ],
    [
      'no-term-after-runtime-restart',
      'the kubelet was restarted after it',
      [made(), runtimeRestart(9), deleted(10), kubeletRestart(11), life(2, 20)],
    ],
    ['no-term-after-kubelet-restart', 'the kubelet was', [made(), kubeletRestart(9), deleted(10), life(2, 12)]],
    [
      'no-term-for-orphan',
      'its object had gone by then',
      [made(), kubeletRestart(9), deleted(9, 'pod', { graceSeconds: 0 }), gone(9), life(2, 12)],
    ],
    ['start-cancelled', 'the kubelet stopped as it started', [made(), kubeletRestart(5), life(5.2, 5.2)]],
    ['no-term', 'it started long after that', [made(), kubeletRestart(5), life(30, 30)]],
    ['not exercised', 'a reboot killed it', [made(), life(2, 20), rebooted(20, 30)]],
    ['not exercised', 'it was doomed before it could set its trap', [made(), deleted(1.9), life(2, 12)]],
    ['hook-skipped', 'the hook never ran', [made([app(hook)]), deleted(10), life(2, 20, { term: 10.2 })]],
    [
      'hook-skipped',
      'an overload had no time to hold the hook up',
      [made([app(hook)]), deleted(10), life(2, 20, { term: 10.2 }), overloaded(0, 20)],
    ],
    [
      'not exercised',
      'an overload kept the hook from starting until after TERM',
      [made([app(hook)]), life(2, 24, { term: 20, marks: hookRan(21.4, 23.4) }), overloaded(0, 24)],
    ],
    [
      'hook-cut-short',
      'TERM comes within the hook',
      [made([app(hook)]), deleted(10), life(2, 20, { term: 11, marks: hookRan(10.2, 13.2) })],
    ],
    [
      'held',
      'a hook that began late used up the period',
      [made([app(hook)]), deleted(10), life(2, 22, { term: 20, marks: hookRan(14) })],
    ],
  ],
  'sidecar-order': [
    [
      'held',
      'it follows the app',
      [
        made([sidecar, app()]),
        deleted(10),
        life(3, 13, { term: 10, exit: 0 }),
        life(2, 14, { who: 'side', term: 13.1, exit: 0 }),
      ],
    ],
    [
      'held',
      'the period has ended',
      [made([sidecar, app()]), deleted(10), life(3, 20.5, { term: 10 }), life(2, 22, { who: 'side', term: 20.1 })],
    ],
    [
      'too-soon',
      'the app is draining',
      [
        made([sidecar, app()]),
        deleted(10),
        life(3, 15, { term: 10, exit: 0 }),
        life(2, 11, { who: 'side', term: 10, exit: 0 }),
      ],
    ],
    [
      'waits-for-unstarted',
      'it waits for an app that never ran',
      [
        made([sidecar, init, app()], long),
        deleted(10),
        life(3, 11, { who: 'init', term: 10, exit: 0 }),
        life(2, 42, { who: 'side', term: 40 }),
      ],
    ],
  ],
  'no-early-kill': [
    ['held', 'KILL ends the period', [made(), deleted(10), life(2, 20.2, { term: 10.2 })]],
    [
      'pod-after-kubelet-restart',
      'a new kubelet cuts it short',
      [made([app()], long), deleted(10), kubeletRestart(12), life(2, 16, { term: 10 })],
    ],
    [
      'not exercised',
      'a new kubelet gives a static pod that it has no spec for 2 s, as upstream intends',
      [manifest(1, 'a'), kubeletRestart(5), manifest(5.5, 'b'), life(2, 10, { who: 'main@a', term: 8 })],
    ],
    ['pod', 'KILL comes after 3 s of 10', [made(), deleted(10), life(2, 13, { term: 10 })]],
    [
      'not exercised',
      "that is a probe's period",
      [made([app({ livenessProbe: { graceSeconds: 1 } })]), deleted(10), life(2, 11.5, { term: 9.5 })],
    ],
    [
      'pod',
      "another pod's sandbox was stopped",
      [made(), deleted(10), did(12, { op: 'stop-sandbox', node, pod: 'other' }), life(2, 13, { term: 10 })],
    ],
  ],
  'no-late-kill': [
    ['held', 'KILL ends the period', [made(), deleted(10), life(2, 20.2, { term: 10.2 })]],
    ['late', 'it comes 20 s after that', [made(), deleted(10), life(2, 40, { term: 10.2 })]],
    [
      'not exercised',
      'an overload explains that',
      [made(), deleted(10), life(2, 30, { term: 10.2 }), overloaded(10, 30)],
    ],
    [
      'forced',
      'a forced pod gets its period',
      [made([app()], long), deleted(10, 'pod', { graceSeconds: 0 }), life(2, 40, { term: 10.2 })],
    ],
    [
      'shortened',
      'a second delete does nothing',
      [made([app()], long), deleted(10), deleted(12, 'pod', { graceSeconds: 1 }), life(2, 40, { term: 10.2 })],
    ],
    ...[
      ['shortened', 'the app has just finished, so its sidecar is being stopped anyway', 'OnFailure'],
      ['first-delete', 'the app has just exited, and would have run again', 'Always'],
    ].map(([way, when, restartPolicy]) => [
      way,
      when,
      [
        made([sidecar, app()], { ...long, restartPolicy }),
        life(2, 40.6, { who: 'side', term: 10.6 }),
        life(3, 9.7, { exit: 0 }),
        deleted(10, 'pod', { graceSeconds: 3 }),
      ],
    ]),
    [
      'second-period-after-hook',
      'a hung hook doubles it',
      [made([app(hook)]), deleted(10), life(2, 30, { term: 20, marks: hookRan(10) })],
    ],
    [
      'probe-period-under-never',
      "a probe's stop gets the pod's period",
      [
        made([app({ livenessProbe: { graceSeconds: 2 } })], { ...long, restartPolicy: 'Never' }),
        life(2, 36, { term: 6 }),
      ],
    ],
    [
      'held',
      'a kubelet restart begins it again',
      [made(), deleted(10), kubeletRestart(18), life(2, 32, { term: 10.2 })],
    ],
    [
      'after-interruption',
      'it never ends after one',
      [made(), deleted(10), kubeletRestart(18), life(2, 99, { term: 10.2, runsOn: true })],
    ],
    ...[
      ['manifest-change-missed', 'a manifest changed as the kubelet began', 4, 130],
      ['after-interruption', 'the kubelet heard of that, and sent TERM', 4, 7],
      ['after-interruption', 'the kubelet began only later', 20, 130],
    ].map(([way, when, restartAt, term]) => [
      way,
      when,
      [manifest(1, 'a'), kubeletRestart(restartAt), manifest(6, 'b'), life(2, 131, { who: 'main@a', term })],
    ]),
  ],
  'true-status': [
    [
      'held',
      'the exit code is true',
      [made(), life(2, 5, { exit: 3 }), shown(6, status({ is: 'terminated', exitCode: 3 }))],
    ],
    [
      'wrong-exit-code',
      'it is not',
      [made(), life(2, 5, { exit: 3 }), shown(6, status({ is: 'terminated', exitCode: 0 }))],
    ],
    ...[
      ['start-cancelled', 'the kubelet stopped as it ran, and its start is said to have failed', [kubeletRestart(2)]],
      ['wrong-exit-code', 'that is said with no such cause', []],
    ].map(([way, when, cause]) => [
      way,
      when,
      [
        made(),
        cause,
        life(2.2, 2.2, { exit: 0 }),
        shown(6, status({ is: 'terminated', exitCode: 128, reason: 'StartError' })),
      ],
    ]),
    [
      'deadline-exceeded-while-running',
      'the pod fails first',
      [made(), life(2, 15), shown(6, { phase: 'Failed', reason: 'DeadlineExceeded' })],
    ],
  ],
  'true-phase': [
    [
      'held',
      'a success is Succeeded',
      [made([app()], { restartPolicy: 'Never' }), life(2, 5, { exit: 0 }), shown(6, { phase: 'Succeeded' })],
    ],
    [
      'false-success',
      'a failure is',
      [made([app()], { restartPolicy: 'Never' }), life(2, 5, { exit: 1 }), shown(6, { phase: 'Succeeded' })],
    ],
    [
      'false-failure',
      'a success is Failed',
      [made([app()], { restartPolicy: 'Never' }), life(2, 5, { exit: 0 }), shown(6, { phase: 'Failed' })],
    ],
    [
      'held',
      'KILL may have come as it exited',
      [made(), deleted(10), life(2, 19.9, { term: 10, exit: 0 }), shown(21, { phase: 'Failed', deleting: true })],
    ],
    [
      'ended-unasked',
      'a pod that restarts always ends',
      [made(), life(2, 5, { exit: 1 }), shown(6, { phase: 'Failed' })],
    ],
    ['none', 'a pod goes as Running', [made(), deleted(10), gone(12, { startedAt: 1000 })]],
    [
      'not exercised',
      'it was deleted as it was bound',
      [made(), deleted(10), shown(10, { deleting: true, graceSeconds: 0 }), gone(12, { startedAt: 1000 })],
    ],
    [
      'not exercised',
      'it was forced',
      [made(), deleted(10, 'pod', { graceSeconds: 0 }), gone(10, { startedAt: 1000 })],
    ],
  ],
  'phase-order': [
    ['held', 'a pod fails and goes', [made(), shown(6, { phase: 'Failed' }), gone(9, { phase: 'Failed' })]],
    [
      'succeeded-to-failed-as-deadline-exceeded-unexplained',
      'a deadline overrules the success of a pod that was not deleted',
      [made(), shown(6, { phase: 'Succeeded' }), shown(7, { phase: 'Failed', reason: 'DeadlineExceeded' })],
    ],
    [
      'failed-to-running-as-a-b',
      'the reason is no name for a folder',
      [made(), shown(6, { phase: 'Failed' }), shown(7, { reason: 'a/../b' })],
    ],
  ],
  'steady-status': [
    ['held', 'the address stays', [made(), shown(3, { address: 'a' }), shown(6, { phase: 'Failed', address: 'a' })]],
    ['address', 'it goes', [made(), shown(3, { address: 'a' }), shown(6, { phase: 'Failed' })]],
    ...[
      ['address-of-deleted-pod', 'the first terminal status of a deleted pod lacks it', [undefined, 'a']],
      ['address-after-the-end', 'a later one does', ['a', undefined]],
    ].map(([way, when, addresses]) => [
      way,
      when,
      [
        made(),
        shown(3, { address: 'a' }),
        ...addresses.map((address, index) => shown(6 + index, { phase: 'Failed', deleting: true, address })),
      ],
    ]),
    [
      'not exercised',
      'a back-off becomes unknown, as upstream intends',
      [
        made(),
        life(2, 5, { exit: 1 }),
        shown(6, status({ is: 'waiting', reason: 'CrashLoopBackOff' })),
        shown(8, status({ is: 'terminated', reason: 'ContainerStatusUnknown' })),
      ],
    ],
    [
      'restart-count',
      'the count falls',
      [made(), life(2, 20), shown(3, status({ restarts: 1 })), shown(6, status({}))],
    ],
    [
      'not exercised',
      'a reboot came between',
      [made(), life(2, 4), shown(3, status({ restarts: 1 })), rebooted(4, 5), shown(6, status({}))],
    ],
    [
      'app-exit-forgotten',
      'an exit becomes unknown',
      [
        made(),
        life(2, 5, { exit: 0 }),
        shown(6, status({ is: 'terminated', exitCode: 137, reason: 'ContainerStatusUnknown' })),
      ],
    ],
  ],
  progress: [
    ['held', 'its owner replaces it', [ownedAndGone, ownedPod(11, 'next')]],
    ['replacement', 'its owner does not replace it', ownedAndGone],
    ['held', 'its owner is deleted too', [ownedAndGone, onOwner(9, 'Deployment', 'delete')]],
    [
      'held',
      'a roll-back deletes the broken pod',
      [rolledBack('Deployment'), shown(11, { owner: 'web', deleting: true })],
    ],
    ['not exercised', 'a Deployment keeps the broken pod while no other is ready', rolledBack('Deployment', [])],
    [
      'held',
      'the broken pod has failed',
      [rolledBack('Deployment'), shown(12, { owner: 'web', phase: 'Failed', ready: false })],
    ],
    ['rolled-back', 'a roll-back leaves the broken pod', rolledBack('Deployment')],
    [
      'rolled-out',
      'an update leaves a ready pod',
      [madeBy('StatefulSet'), ownedPod(1, 'pod'), onOwner(10, 'StatefulSet', 'roll-out')],
    ],
    [
      'held',
      'an update waits for a new pod to be ready',
      [madeBy('Deployment'), ownedPod(1, 'pod'), onOwner(10, 'Deployment', 'roll-out')],
    ],
    ['app-restart', 'its restart rule is not followed', [withRule, life(2, 3, { exit: 3 })]],
    [
      'held',
      'its start waits for a slow call to the runtime',
      [made(), criCall(2, 'RunPodSandbox', 'delay', 50), life(53, 99, { runsOn: true })],
    ],
    ['held', 'a pod starts, and restarts', [made(), life(2, 5, { exit: 1 }), life(7, 100, { runsOn: true })]],
    ['start', 'it never starts', made()],
    [
      'manifest-change-missed',
      'it replaced a static pod as the kubelet began',
      [manifest(1, 'a'), kubeletRestart(2), manifest(4, 'b')],
    ],
    ['start', 'it replaced one in peace', [manifest(1, 'a'), manifest(4, 'b')]],
    ['not exercised', 'a static pod is made in a shutdown that is cancelled', [cancelledShutdown, manifest(4, 'a')]],
    ['start', 'a static pod is made after it', [cancelledShutdown, manifest(12, 'a')]],
    ['start', 'an ordinary pod neither starts nor fails after it', [cancelledShutdown, made()]],
    ['not exercised', 'its ConfigMap is missing', made([app()], { configMaps: ['missing'] })],
    ['not exercised', 'it is deleted within the limit', [made(), deleted(20)]],
    [
      'sandbox-lost-under-never',
      'a reboot took its only sandbox',
      [made([app()], { restartPolicy: 'Never' }), rebooted(2, 20)],
    ],
    ['start', 'it is deleted only after that', [made(), deleted(60)]],
    ['held', 'its node was down meanwhile', [made(), rebooted(2, 50), life(60, 100, { runsOn: true })]],
    ['app-restart', 'it is not restarted', [made(), life(2, 5, { exit: 1 })]],
    ['after-init', 'nothing follows the init container', [made([init, app()]), life(2, 3, { who: 'init', exit: 0 })]],
    [
      'after-sidecar',
      'nothing follows the sidecar',
      [made([sidecar, app()]), life(2, 100, { who: 'side', runsOn: true })],
    ],
    ['other-app', 'a second app never starts', [made([app(), app({ name: 'two' })]), life(2, 100, { runsOn: true })]],
    ['end', 'a pod that is done stays Running', [made([app()], { restartPolicy: 'Never' }), life(2, 5, { exit: 0 })]],
    [
      'deadline',
      'a deadline passes',
      [made([app()], { deadlineSeconds: 5 }), shown(2, { startedAt: 1000 }), life(2, 100, { runsOn: true })],
    ],
  ],
  'pod-goes': [
    [
      'behind-pull',
      'it waits for its image',
      [made(), said(2, 'Pulling', { container: 'main' }), deleted(5), said(50, 'Failed'), gone(52)],
    ],
    [
      'behind-shim',
      'its shim has been stopped',
      [
        made(),
        life(2, 99, { runsOn: true }),
        deleted(5),
        onNode(10, 60, { haltedShims: [{ pid: 7, isStopped: true }] }),
      ],
    ],
    ['missing-volume', 'it waits for a volume', [made([app()], { configMaps: ['missing'] }), deleted(10)]],
    ['stopped', 'its process has ended', [made(), deleted(10), life(2, 11, { term: 10, exit: 0 })]],
    ['held', 'the kubelet was paused', [made(), deleted(10), did(9, { op: 'pause-kubelet', node }), gone(70)]],
  ],
  'namespace-goes': [
    [
      'held',
      'it goes',
      [
        pod('pod', { namespace: 'own' }),
        deleted(9, 'own', { kind: 'Namespace' }),
        gone(12),
        object(20, 'Namespace', 'own', {}, { gone: true }),
      ],
    ],
    [
      'stays',
      'it stays',
      [
        pod('pod', { namespace: 'own' }),
        deleted(9, 'own', { kind: 'Namespace' }),
        gone(12),
        object(9, 'Namespace', 'own'),
      ],
    ],
  ],
  'unique-address': [
    [
      'broken',
      'two pods have one',
      [made(), pod('other'), life(2, 9, inSandbox(5)), life(3, 9, { pod: 'other', ...inSandbox(5) })],
    ],
    [
      'held',
      'one has it after the other',
      [made(), pod('other'), life(2, 9, inSandbox(5)), life(13, 19, { pod: 'other', ...inSandbox(5) })],
    ],
  ],
  'network-released': [
    ['held', 'DEL frees the address', [recordsCni(), made(), cni(2, 'ADD'), deleted(10), cni(11, 'DEL')]],
    ['no-del', 'none comes', [recordsCni(), made(), cni(2, 'ADD'), deleted(10), recorderSeen(90)]],
    [
      'address-kept',
      'it keeps the address',
      [recordsCni(), made(), cni(2, 'ADD'), deleted(10), cni(11, 'DEL', { lease: 'held' }), recorderSeen(90)],
    ],
    [
      'add-cut-short',
      'a reboot followed the ADD',
      [recordsCni(), made(), cni(2, 'ADD'), rebooted(2.5, 9), deleted(10), recorderSeen(90)],
    ],
    [
      'add-cut-short',
      "it also cut short the runtime's own DEL",
      [
        recordsCni(),
        made(),
        cni(2, 'ADD'),
        cni(2.6, 'DEL', { plugin: 'portmap', lease: 'held' }),
        rebooted(2.5, 9),
        deleted(10),
        recorderSeen(90),
      ],
    ],
    ['not exercised', 'the recorder may have been replaced', [recordsCni(), made(), cni(2, 'ADD'), deleted(10)]],
  ],
  'no-teardown-errors': [
    ['held', 'the logs are clean', [made(), gone(10), logged()]],
    ['logged', 'one is about the pod', [made(), gone(10), logged('failed to destroy network for uid-of-pod')]],
    ...[
      ['not exercised', 'it is about a sandbox that podlife stopped beside the kubelet', 'abc'],
      ['logged', 'it is about another sandbox', 'def'],
    ].map(([answer, when, sandbox]) => [
      answer,
      when,
      [
        made(),
        did(8, { op: 'stop-sandbox', node, pod: 'pod', sandbox }),
        gone(10),
        logged('uid-of-pod, abc: no such device'),
      ],
    ]),
    [
      'not exercised',
      'the driver had yet to register with a new kubelet',
      [made(), kubeletRestart(8), gone(10), unregistered],
    ],
    ['logged', 'it was not registered, though nothing was restarted', [made(), gone(10), unregistered]],
  ],
  'volumes-released': [
    [
      'held',
      'the calls are undone in turn',
      [csiPod, life(2, 20, { term: 10 }), csi(22, 'unpublish'), csi(23, 'unstage')],
    ],
    ['still-mounted', 'there is no unstage', [csiPod, life(2, 20, { term: 10 }), csi(22, 'unpublish')]],
    [
      'unpublished-while-running',
      'the process runs on',
      [csiPod, life(2, 20, { term: 10 }), csi(12, 'unpublish'), csi(23, 'unstage')],
    ],
    [
      'files-left',
      'its directory stays',
      [made(), deleted(10), gone(12), looks(13, 60, 'files', () => [{ uid: 'uid-of-pod', kind: 'dir', path: '/p' }])],
    ],
  ],
};
