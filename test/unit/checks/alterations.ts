// For each check, a change to a real record that turns its verdict, and what the failure must then say.

const dies = (life, at) =>
  Object.assign(life, { death: at, lastSeen: at, exitCode: undefined, stalls: [], overloads: [] });
const killedEarly = (life) => dies(life, life.term + 2000);
const runsOut = (waited) => Object.assign(waited, { at: undefined, lastSeen: 'the blocker', overloadedMs: 0 });
const comesSoon = (waited) => Object.assign(waited, { at: waited.from + 1000, lastSeen: undefined });
const mark = (life, event) => life.marks.find((each) => each.event === event);
const ran = (pods) => pods.find(({ lives }) => lives.length > 0);
const early = /killed early/;
const blocked = /Waited .* Last saw: the blocker/;

/** These pass on the sample's release. */
export const breaks = {
  'termination.grace-period': [early, ({ life }) => killedEarly(life)],
  'termination.prompt-exit': [/exited with 7, and the API last gave 137/, ([, pod]) => (pod.last.exitCodes = [137])],
  'termination.terminal-phase': [/went as Running/, ([pod]) => (pod.last.phase = 'Running')],
  'termination.shared-period': [/lived too long/, ({ lives: [, , last] }) => dies(last, last.death + 24_000)],
  'termination.prestop-order': [/before the hook's end/, ([life]) => (life.term = mark(life, 'prestop-start').at)],
  'termination.prestop-budget': [/lived too long/, ({ life }) => dies(life, life.death + 10_000)],
  'termination.force-delete': [/lived too long/, ({ life }) => dies(life, life.stopAsked + 30_000)],
  'termination.eviction': [/against its budget/, (facts) => (facts.evictedAlone = true)],
  'termination.sidecar-order': [/before the later sidecar's exit/, ({ first, second }) => (first.term = second.term)],
  'termination.readiness': [blocked, ({ unready }) => runsOut(unready)],
  'termination.connection-drain': [
    /dropped/,
    ({ load, rollout }) => load.marks.push({ event: 'dropped', at: rollout.at, detail: 'refused' }),
  ],
  'termination.kubelet-restart': [early, ({ life }) => killedEarly(life)],

  'static.remove-grace': [early, ({ life }) => dies(life, life.term + 10_000)],
  'static.replace-grace': [early, ([, fixedUid]) => killedEarly(fixedUid.old)],
  'static.replace-while-starting': [early, ({ life }) => killedEarly(life)],
  'static.replace-no-overlap': [/started 15.4 s before/, ([{ old, next }]) => (next.start = old.death - 15_400)],
  'static.converges': [/is running too/, ([{ lives }]) => delete lives[0].death],
  'static.mirror-delete': [/was stopped/, ({ lives: [life], deletedAt }) => (life.term = deletedAt + 500)],
  'static.api-down': [/runs on beside/, ({ old }) => delete old.death],
  'static.apiserver-graceful': [
    early,
    (facts) => dies(Object.assign(facts, { exitCode: 137 }).old, facts.old.stopAsked + 10_000),
  ],

  'teardown.single-effective': [/A DEL of deleted failed/, ([{ calls }]) => calls.push({ ...calls.at(-1), ok: false })],
  'teardown.finished-pod': [/second sandbox/, ([, { calls, start }]) => calls.push({ ...calls[0], at: start + 3000 })],
  'teardown.repeat-del': [/empty netns failed/, ({ empty }) => empty.push('ptp exited with 1')],
  'teardown.repeat-stop': [/call 2: gRPC status 2/, ({ answers }) => (answers[1].status = 2)],
  'teardown.no-leaks': [blocked, ({ released }) => runsOut(released)],
  'teardown.neighbour-unharmed': [/removed part/, ({ after }) => after.shift()],
  'teardown.after-exit': [
    /lost its network/,
    ({ life }) =>
      Object.assign(life, { stalls: [], overloads: [] }).marks.push({
        event: 'network',
        at: life.term + 1000,
        detail: 'route peer',
      }),
  ],
  'teardown.del-retried': [blocked, ({ tornDown }) => runsOut(tornDown)],

  'namespace.pvc-pod': [early, ({ life }) => killedEarly(life)],
  'namespace.volume-released': [blocked, ({ unmounted }) => runsOut(unmounted)],
  'namespace.stale-mount': [blocked, ({ gone }) => runsOut(gone)],
  'namespace.pods-first': [/ConfigMap was deleted/, ({ configMapGone, life }) => (configMapGone.at = life.term)],
  'namespace.pvc-protection': [/went while its pod/, (facts) => (facts.goneAt = facts.deletingAt)],
  'namespace.pvc-kubelet-restart': [/unmounted a running pod's volume/, (facts) => (facts.after = [])],
  'namespace.bulk': [blocked, (namespaces) => runsOut(namespaces.at(-1))],

  'startup.delete-race': [/lived too long/, ({ pods }) => dies(ran(pods).lives[0], ran(pods).lives[0].death + 120_000)],
  'startup.namespace-race': [
    /after its pod had gone/,
    ({ pods }) => (ran(pods).gone.at = ran(pods).lives.at(-1).lastSeen - 5000),
  ],
  'startup.exit-status': [/reported as succeeded/, ([{ states }]) => (states.at(-1).phase = 'Succeeded')],
  'startup.missing-volume': [blocked, ({ gone }) => runsOut(gone)],
  'startup.init-container': [/The app started/, (facts) => (facts.appRan = true)],
  'startup.sidecar-init': [
    /without getting TERM/,
    ({ sidecar }) => delete dies(sidecar, sidecar.stopAsked + 30_000).term,
  ],

  'reboot.pods-healthy': [blocked, ({ recovery }) => runsOut(recovery.healthy)],
  'reboot.pod-network': [blocked, ({ flowing }) => runsOut(flowing)],
  'reboot.volume-data': [/was lost/, ({ data }) => (mark(data.after, 'data-found').detail = '')],
  'reboot.init-rerun': [
    /without its init container "first"/,
    (facts) => (facts.lives = facts.lives.filter(({ container }) => container !== 'first')),
  ],
  'reboot.no-leaks': [blocked, ({ strays }) => runsOut(strays[0])],
  'reboot.abrupt-stop': [/no longer writable/, ({ data }) => (mark(data.after, 'data-written').event = 'data-refused')],
  'reboot.deleted-while-down': [blocked, ({ deleted }) => runsOut(deleted.files)],
  'reboot.late-network': [blocked, ({ flowing }) => runsOut(flowing)],
  'reboot.graceful-shutdown': [
    /before the ordinary pod's exit/,
    ({ ordinary, critical }) => (critical.term = ordinary.term),
  ],
  'reboot.kubelet-restart': [/Containers were stopped/, ([{ lives }]) => lives.push(lives[0])],
  'reboot.runtime-restart': [blocked, ({ recovery }) => runsOut(recovery.healthy)],

  'invariant.phase-order': [
    /from Succeeded to Running/,
    (_, { phases }) => phases.push({ ...phases.find(({ phase }) => phase === 'Succeeded'), phase: 'Running' }),
  ],
  'invariant.unique-ip': [
    /both had/,
    (_, { lives }) => lives.push({ ...lives[0], pod: 'another', start: lives[0].start + 1 }),
  ],
  'invariant.no-teardown-errors': [
    /failed to destroy/,
    ({ errors }, { phases }) => errors.push(`event on ${phases[0].pod}: failed to destroy network`),
  ],
  'invariant.nothing-left': [blocked, ({ emptied }) => runsOut(emptied)],
};

/** These really fail on the sample's release. */
export const mends = {
  'termination.shortened-grace': ({ life, again }) => dies(life, again.at + 3200),
  'termination.prestop-sleep': ({ gone }) => comesSoon(gone),
  'startup.poststart': ({ life }) => dies(Object.assign(life, { term: life.stopAsked + 200 }), life.stopAsked + 300),
  'teardown.failed-add': ({ bothUndone }) => comesSoon(bothUndone),
  'namespace.conditions': ({ named }) => comesSoon(named),
  'reboot.readiness-steady': (pods) => pods.forEach((pod) => (pod.states = [])),
};
