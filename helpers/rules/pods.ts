/** Waits and rules about one pod. */
import { sum } from 'd3-array';
import type { History } from '../history/history.js';
import type { Place } from '../history/results.js';
import type { ContainerState, PodStatus } from '../history/states.js';
import { type Life, type Mark, marksOf } from '../model/life.js';
import { livesOf } from '../model/lives.js';
import type { PodHistory } from '../model/pod.js';
import { type Time, formatSeconds, seconds } from '../support/duration.js';
import { lived } from './life.js';
import { objectGoes } from './objects.js';
import { type Ruling, allOf, brokenAt, held, notExercised } from './ruling.js';
import { tolerances } from './tolerances.js';
import { csiFaultsLifted } from './volumes.js';
import { type Question, type Waited, diagnosed, happened, latestOf, seenInApi, seenInLog, timeFrom } from './waits.js';

export type Timing = Partial<Pick<Question, 'from' | 'limitMs' | 'measure'>>;

/** By default from when it was both deleted and free to go, and for its period, its postStart hooks and the budget. */
export function podGoes(pod: PodHistory, { from, limitMs, measure = 'delete to gone' }: Timing = {}): Waited {
  const { history } = pod;
  return objectGoes(history, 'Pod', pod.name, {
    states: pod.seen,
    measure,
    from: from ?? freeToGo(pod),
    limitMs: limitMs ?? timeToGoMs(pod),
  });
}

function timeToGoMs({ history, spec, longestPeriodMs }: PodHistory): number {
  const hooksMs = seconds(sum(spec.containers, ({ postStart }) => postStart?.seconds));
  return longestPeriodMs + hooksMs + history.budgetMs('removal');
}

/** Until the status of a deleted pod, which a finalizer may hold, shows no container running. */
export function podStops(pod: PodHistory, asked: Time): Waited {
  const from = latestOf(asked, ...pod.host.outages.map(({ to }) => timeFrom(to)));
  const timing = { from, limitMs: timeToGoMs(pod), measure: 'delete to stopped' };
  return podTurns(pod, 'stopped', timing, ({ containers }) => !containers.some(({ is }) => is === 'running'));
}

/** The delete, or the end of whatever held the pod after it: a finalizer, a node that was down, a fault. */
function freeToGo(pod: PodHistory): Time {
  const { history, seen } = pod;
  const asked = pod.stopAsked ?? timeFrom(history.now);
  const lastHeld = seen.findLastIndex(({ state, gone }) => state.finalizers && !gone);
  const released = lastHeld < 0 ? [] : [history.timeOf(seen[lastHeld + 1]?.at ?? history.now)];
  const claims = pod.hasSpec ? pod.spec.claims : undefined;
  const driverWorks = claims ? [csiFaultsLifted(history, claims)] : [];
  // A delete should cancel an image pull, so a slow pull excuses nothing.
  const calls = pod.criCalls.filter(({ call }) => call !== 'PullImage').map(({ at, heldMs }) => at + heldMs);
  const runtimeWorks = [...calls, ...pod.operations('pause-shim').map(({ undoneAt = history.now }) => undoneAt)];
  const faultsEnded = [faultsLifted(history, pod.name), ...driverWorks, ...runtimeWorks.map(timeFrom)];
  return latestOf(asked, ...faultsEnded, ...released, ...outageEnds(pod, pod.gone));
}

/** The end of each outage of the pod's node that began before `came`, the time of the awaited event. */
export function outageEnds({ history, host }: PodHistory, came = timeFrom(Infinity)): Time[] {
  return host.outages.flatMap(({ kind, from, to }) => {
    if (from >= came.at) return [];
    const end = endOf(history, from, to, kind === 'boot');
    // It may have come before the outage began.
    return from < came.earliest ? end : { ...end, earliest: -Infinity };
  });
}

/** When an operation ended, given when podlife heard so. A reboot can itself be why the API did not answer. */
function endOf(history: History, sentAt: number, heardAt = history.now, isReboot = false): Time {
  const { earliest } = history.timeOf(heardAt, isReboot ? ['podlife'] : ['podlife', 'api']);
  return { earliest: Math.max(sentAt, earliest), at: heardAt };
}

/** Until when the scenario had this pod's CNI calls fail. */
export function faultsLifted(history: History, pod: string): Time {
  const changes = history.operations('fail-cni');
  const last = changes.findLastIndex(({ faults }) =>
    faults.some(([name, fault]) => pod.startsWith(name) && typeof fault === 'string'),
  );
  const [fault, next] = [changes[last], changes[last + 1]];
  return fault ? endOf(history, (next ?? fault).sentAt, next?.answeredAt ?? fault.undoneAt) : timeFrom(-Infinity);
}

/** Until the API shows it so. */
export function podTurns(
  pod: PodHistory,
  what: string,
  timing: Required<Timing>,
  holds: (status: PodStatus) => unknown,
): Waited {
  const question = { what: `${pod.lane} to turn ${what}`, lane: pod.lane, ...timing };
  return seenInApi(pod.history, question, pod.seen, ({ state }) => (holds(state) ? undefined : state.summary));
}

/** Until one of its witnesses reports this. */
export function podReports(
  pod: PodHistory,
  what: string,
  timing: Required<Timing>,
  { event, detail }: Pick<Mark, 'event' | 'detail'>,
): Waited {
  const { history, lane, heard } = pod;
  const marks = heard.flatMap((life) => marksOf(life, event));
  const at = marks.find((mark) => mark.detail === detail)?.at;
  const wait = seenInLog(
    history,
    { what: `${lane} to ${what}`, lane, ...timing },
    at,
    marks.at(-1)?.detail ?? 'nothing',
  );
  // Only a process that runs can report.
  const lastAlive = Math.max(wait.from, ...heard.map(({ lastSeen }) => lastSeen));
  return at === undefined ? { ...wait, earliest: Math.min(wait.earliest ?? Infinity, lastAlive) } : wait;
}

/** Until a life of `main` begins after `from`. One that has been told to stop since does not count. */
export function podStarts(
  pod: PodHistory,
  from: Time | number,
  { limitMs = pod.history.budgetMs('start'), during = '' } = {},
): Waited & { life?: Life } {
  const { history, lane } = pod;
  const life = pod.heard.findLast(
    ({ container, start, term }) => container === 'main' && start >= timeFrom(from).earliest && term === undefined,
  );
  const question = { what: `${lane} to start${during}`, measure: 'wait for start', lane, from, limitMs };
  const wait = seenInLog(history, question, life?.start, pod.seen.at(-1)?.state.summary ?? 'no such pod');
  // Its TERM, or a later life, may be among the lines that were lost.
  const torn = life && pod.tears(life.start).find((tear) => tear.from >= life.start);
  const unreported = !life && runsUnreported(pod, wait.from);
  const doubt = unreported
    ? { earliest: wait.from, blind: 'The API showed it running, and it never reported.' }
    : undefined;
  return { ...diagnosed(history, pod.name, wait), ...(torn && { at: undefined, blind: torn.why }), ...doubt, life };
}

/** Whether the API showed a run of `main` that began after this time, and no witness of that pod has begun since. */
export function runsUnreported({ history, name, seen }: PodHistory, since: number): boolean {
  // The API gives a start in whole seconds.
  const soonest = since - tolerances.clocks.ms;
  const isRun = ({ name: container, is, startedAt = 0 }: ContainerState): boolean =>
    container === 'main' && is === 'running' && startedAt >= soonest;
  const reported = livesOf(history, name).some(({ container, start }) => container === 'main' && start >= soonest);
  return !reported && seen.some(({ state }) => state.containers.some(isRun));
}

/** Until a Service's endpoint for it reads terminating and not ready. */
export function endpointTerminates(pod: PodHistory, timing: Pick<Question, 'from' | 'limitMs'>): Waited {
  const { history, lane } = pod;
  const question = { what: `the endpoint of ${lane} to read terminating`, measure: 'delete to terminating endpoint' };
  return seenInApi(history, { ...question, lane, ...timing }, history.seen('EndpointSlice'), ({ state }) => {
    const endpoint = state.endpoints.find((each) => each.pod === pod.name);
    if (!endpoint) return 'no endpoint';
    return endpoint.terminating && !endpoint.ready ? undefined : JSON.stringify(endpoint, ['ready', 'terminating']);
  });
}

/**
 * A pod deleted at any moment of its start goes, and no process outlives it. The kubelet finishes starting a container
 * before it stops it, so a process that starts after the delete is timed from its start. The object is judged
 * generously and the process strictly.
 */
export function stoppedInTime(pod: PodHistory): Ruling {
  if (pod.unheard) return notExercised(`Not all that ${pod.lane} reported was heard. ${pod.unheard}`);
  const rulings = pod.heard.flatMap((life) => {
    const { start, stopAsked, stopAskedEarliest = start, exitCode, lastSeen } = life;
    const since = stopAsked && { at: Math.max(stopAsked, start), earliest: Math.max(stopAskedEarliest, start) };
    if (since && exitCode !== undefined && lastSeen < since.earliest) return [];
    const atMost = tolerances.termDelay.ms + pod.periodMs;
    return [lived(life, { at: undefined, ...since, name: 'delete or start' }, { atMost }), diedBefore(life, pod.gone)];
  });
  return allOf([...rulings, happened(podGoes(pod))]);
}

/** Each time, after `since`, that the API showed the pod as ready, or as unready. */
export function readinessSpells({ lane, seen, history }: PodHistory, ready: boolean, since = -Infinity): Place[] {
  const states = seen.filter(({ at }) => at > since);
  const changes = states.filter(({ state }, index) => state.ready !== states[index - 1]?.state.ready);
  return changes.flatMap(({ at, state }, index) =>
    state.ready === ready ? { lane, from: at, to: changes[index + 1]?.at ?? history.now } : [],
  );
}

function diedBefore({ lane, lastSeen }: Life, gone: Time | undefined): Ruling {
  const [leastMs, mostMs] = [lastSeen - (gone?.at ?? Infinity), lastSeen - (gone?.earliest ?? Infinity)];
  if (leastMs > tolerances.clocks.ms)
    return brokenAt(
      { lane, from: gone?.at, to: lastSeen },
      `${lane} was running ${formatSeconds(leastMs)} after its pod had gone from the API.`,
    );
  return mostMs > tolerances.clocks.ms ? notExercised(`podlife could not see when the pod of ${lane} went.`) : held();
}
