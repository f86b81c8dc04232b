import { max } from 'd3-array';
import type { Performed } from '../../history/operations.js';
import { livesOf } from '../../model/lives.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { appsDoneAt, restarts } from '../../model/stop-cause.js';
import { seconds, soonest } from '../../support/duration.js';
import { eachPod, generalRule, inWay } from '../general-rule.js';
import { interruptionsOf } from '../interruptions.js';
import { type Duty, type DutyWait, ownerDutiesOf } from '../owners.js';
import { podLifecycle } from '../sources.js';
import { happened, seenInLog } from '../waits.js';

const missingInput = /^(ErrImage\w+|ImagePullBackOff|InvalidImageName|CreateContainerConfigError)$/;
const firstBackOffMs = 10_000;
const longestBackOffMs = 300_000;

export default generalRule({
  name: 'progress',
  guarantee:
    'A pod that can start, restart or end does, within its back-off and the start budget, and its owner replaces it when that is due.',
  source: podLifecycle('container-restarts'),
  consequence: 'A pod hangs, with nothing in its status to say why, until a person deletes it.',
  // Nobody can tell whether someone else's pod is able to start.
  needs: ['witness', 'statuses', 'node access'],
  heading: 'Pods that could have progressed did not',
  judge: eachPod((pod) =>
    [...dutiesOf(pod), ...ownerDutiesOf(pod)]
      .filter(
        ({ at, from, fromEarliest = from, limitMs }) => at !== undefined || pod.history.now > fromEarliest + limitMs,
      )
      .map((wait) => inWay(wait.way, happened(wait))),
  ),
});

/** Each start, restart and end that the pod has been owed. One that lapsed within its limit is left out. */
export function dutiesOf(pod: PodHistory): DutyWait[] {
  const { history, lane, seen, runs } = pod;
  if (cannotStart(pod) || !history.begin.nodeAccess || pod.addedContainers.length > 0) return [];
  const duties = [...firstStarts(pod, runs), ...runs.flatMap((run) => afterDeath(pod, run, runs)), ...deadline(pod)];
  const givenUp = soonest(pod.stopAsked?.earliest, abandonedAt(pod));
  return duties.flatMap(({ way, what, backOffMs = 0, ...duty }) => {
    const at = soonest(duty.at, pod.ended?.at);
    const lapsed = soonest(duty.until, givenUp) ?? Infinity;
    const interruptions = interruptionsOf(pod, duty.from, at ?? Math.min(lapsed, history.now));
    const from = Math.max(duty.from, ...interruptions.map(({ to }) => Math.min(to, at ?? Infinity)));
    const limitMs = history.budgetMs('start') + pod.periodMs + backOffMs;
    const question = { what, measure: 'wait for progress', lane, from, limitMs };
    const lastSeen = seen.findLast((each) => each.at < lapsed)?.state.summary ?? 'nothing';
    const wait = seenInLog(history, question, at, lastSeen);
    const hasLapsed = (at ?? Infinity) > lapsed;
    if (hasLapsed && lapsed - from <= limitMs) return [];
    const cut = hasLapsed && { at: undefined, lastSeen, earliest: Math.min(lapsed, wait.earliest ?? lapsed) };
    return { ...wait, ...cut, way, backOffMs };
  });
}

/** Whether it lacks something that no kubelet can give it: a node, an image, or a ConfigMap or Secret that it names. */
function cannotStart({ lacksVolume, seen }: PodHistory): boolean {
  const states = seen.map(({ state }) => state);
  const isUnscheduled = states.length > 0 && !states.some(({ node }) => node);
  const lacksInput = states.some(({ containers }) => containers.some(({ reason = '' }) => missingInput.test(reason)));
  return lacksVolume || isUnscheduled || lacksInput;
}

/**
 * By the documentation of node shutdown, a kubelet does not restore the pods that it gave up in a shutdown that is then
 * cancelled. An ordinary pod must still reach a terminal phase, but a static pod's mirror need not show one.
 */
function abandonedAt(pod: PodHistory): number | undefined {
  const written = manifestWrites(pod).at(-1);
  return written && pod.host.outagesOf('shutdown').find(({ to }) => written.sentAt < to)?.from;
}

function manifestWrites({ history, name, version }: PodHistory): Performed<'write-manifest'>[] {
  return history.operations('write-manifest').filter((each) => each.pod === name && each.version === version);
}

function nextStart(runs: Run[], after: number): number | undefined {
  return runs.find(({ start }) => start > after)?.start;
}

function firstStarts(pod: PodHistory, runs: Run[]): Duty[] {
  const { history, name, version, lane, spec } = pod;
  const made = [...pod.operations('create'), ...manifestWrites(pod)].find(({ outcome }) => outcome === 'done');
  const created = pod.owner === undefined ? made?.answeredAt : pod.seen.find(({ state }) => state.node)?.at;
  if (created === undefined) return [];
  // A static pod waits for its earlier versions to stop.
  const earlier = (version === undefined ? [] : livesOf(history, name)).filter(
    (life) => life.version !== version && life.start < (runs[0]?.start ?? Infinity),
  );
  const from = Math.max(created, max(earlier, ({ lastSeen }) => lastSeen) ?? 0);
  const firstApp = runs.find(({ role }) => role === 'app');
  const otherApps = spec.containers.filter(({ role }) => role === 'app' && firstApp);
  const opensSandbox = (run: Run): boolean =>
    run.role === 'sidecar' &&
    !run.spec.startupProbe?.neverPasses &&
    run === runs.find((each) => each.container === run.container && pod.sandboxOf(each) === pod.sandboxOf(run));
  return [
    {
      way: 'start',
      what: `${lane} to start`,
      from,
      at: runs[0]?.start,
    },
    ...otherApps.map(({ name: app }) => ({
      way: 'other-app',
      what: `${app} of ${lane} to start`,
      from: firstApp?.start ?? 0,
      at: runs.find(({ container }) => container === app)?.start,
    })),
    ...runs.filter(opensSandbox).map((run) => ({
      way: 'after-sidecar',
      what: `the container after ${run.lane} to start`,
      from: run.start,
      at: nextStart(
        runs.filter(({ place }) => place > run.place),
        run.start - seconds(1),
      ),
      until: run.death,
    })),
  ];
}

function afterDeath(pod: PodHistory, run: Run, runs: Run[]): Duty[] {
  const { death: from, role, exitCode, lane, container } = run;
  if (from === undefined) return [];
  if (role === 'init' && exitCode === 0) {
    // One that has started too soon is for `init-order`.
    if (runs.some(({ place, start, lastSeen }) => place > run.place && run.start < lastSeen && start < from)) return [];
    return [{ way: 'after-init', what: `the container after ${lane} to start`, from, at: nextStart(runs, from) }];
  }
  if (restarts(pod, run)) {
    // A new sandbox begins with the init containers, which then owe the rest.
    const again = runs.filter(
      (each) => each.container === container || (each.role !== 'app' && each.place < run.place),
    );
    const duty = { way: `${role}-restart`, what: `${lane} to run again`, from, at: nextStart(again, from) };
    return [{ ...duty, backOffMs: backOffAfter(pod, run, runs) }];
  }
  if (role === 'app' && (appsDoneAt(pod) ?? Infinity) > from) return [];
  // One that a probe stopped is restarted, whatever its exit code.
  return [{ way: 'end', what: `${pod.lane} to reach a terminal phase`, from, at: nextStart(runs, from) }];
}

function deadline({ spec: { deadlineSeconds }, seen, lane }: PodHistory): Duty[] {
  const startedAt = seen.at(-1)?.state.startedAt;
  if (deadlineSeconds === undefined || startedAt === undefined) return [];
  return [{ way: 'deadline', what: `${lane} to end at its deadline`, from: startedAt + seconds(deadlineSeconds) }];
}

/** The first restart is at once. A new kubelet has forgotten the earlier ones. */
function backOffAfter({ host }: PodHistory, run: Run, runs: Run[]): number {
  const since = max(host.kubeletRestarts, ({ from }) => from) ?? -Infinity;
  const count = runs.filter(
    ({ container, start }) => container === run.container && since < start && start <= run.start,
  ).length;
  return count < 2 ? 0 : Math.min(longestBackOffMs, firstBackOffMs * 2 ** (count - 2));
}
