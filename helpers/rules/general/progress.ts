/** The general rule that a pod which can progress does. */
import { max } from 'd3-array';
import { livesOf } from '../../model/lives.js';
import { PodHistory } from '../../model/pod.js';
import { seconds, soonest } from '../../support/duration.js';
import { askedAsKubeletBegan, interruptionsOf, kubeletRestarts, sandboxLosses } from '../interruptions.js';
import { isTerminal } from '../pods.js';
import { showing } from '../ruling.js';
import { type Waited, happened, seenInLog } from '../waits.js';
import { type Run, ofEachPod, runsOf } from './pod-rule.js';
import { appsAreDone, restarts } from './restarts.js';
import { sandboxOf } from './starts.js';

/** Something that the kubelet has to do for a pod. */
interface Duty {
  symptom: string;
  what: string;
  from: number;
  /** When it was done, unless the pod's end is all that will do. */
  at?: number;
  /** When it ceased to be owed, other than by the pod's delete. */
  until?: number;
  backOffMs?: number;
}

export type Owed = Waited & Pick<Duty, 'symptom' | 'backOffMs'>;

const [firstBackOffMs, longestBackOffMs] = [10_000, 300_000];

export const progress = ofEachPod('Pods that could have progressed did not', (pod, runs) =>
  owedTo(pod, runs).map((wait) => showing(wait.symptom, happened(wait))),
);

/** Each start, restart and end that the pod has been owed. One that lapsed within its limit is left out. */
export function owedTo(pod: PodHistory, runs = runsOf(pod)): Owed[] {
  const { history, lane, seen, version } = pod;
  if (pod.lacksVolume || !history.begin.nodeAccess) return [];
  const ended = version === undefined ? seen.find(({ state }) => isTerminal(state.phase))?.at : undefined;
  const duties = [...firstStarts(pod, runs), ...runs.flatMap((run) => afterDeath(pod, run, runs)), ...deadline(pod)];
  return duties.flatMap(({ symptom, what, backOffMs = 0, ...duty }) => {
    const at = soonest(duty.at, ended);
    const lapsed = soonest(duty.until, pod.stopAsked?.earliest) ?? Infinity;
    const interruptions = interruptionsOf(pod, duty.from, at ?? Math.min(lapsed, history.now));
    const from = Math.max(duty.from, ...interruptions.map(({ to }) => Math.min(to, at ?? Infinity)));
    const limitMs = history.budgetMs('start') + pod.periodMs + backOffMs;
    const question = { what, measure: 'wait for progress', lane, from, limitMs };
    const lastSeen = seen.findLast((each) => each.at < lapsed)?.state.summary ?? 'nothing';
    const wait = seenInLog(history, question, at, lastSeen);
    const hasLapsed = (at ?? Infinity) > lapsed;
    if (hasLapsed && lapsed - from <= limitMs) return [];
    const cut = hasLapsed && { at: undefined, lastSeen, earliest: Math.min(lapsed, wait.earliest ?? lapsed) };
    return { ...wait, ...cut, symptom: hasLostItsOnlySandbox(pod) ? 'sandbox-lost-under-never' : symptom, backOffMs };
  });
}

/** Whatever such a pod was owed next, it can only end. */
function hasLostItsOnlySandbox(pod: PodHistory): boolean {
  const { history, spec } = pod;
  const madeAt = history.seen('Pod', pod.name)[0]?.at ?? Infinity;
  const rebooted = history.operations('reboot').some(({ sentAt }) => sentAt > madeAt);
  return spec.restartPolicy === 'Never' && (rebooted || sandboxLosses(pod).length > 0);
}

function nextStart(runs: Run[], after: number): number | undefined {
  return runs.find(({ start }) => start > after)?.start;
}

function firstStarts(pod: PodHistory, runs: Run[]): Duty[] {
  const { history, name, version, lane, spec } = pod;
  const made = version === undefined ? history.done('create') : history.done('write-manifest');
  const created = made.find((each) =>
    'version' in each ? each.pod === name && each.version === version : each.name === name,
  );
  if (!created) return [];
  // A static pod waits for its earlier versions to stop.
  const earlier = livesOf(history, name).filter(
    (life) => life.version !== version && life.start < (runs[0]?.start ?? Infinity),
  );
  const from = Math.max(created.at, max(earlier, ({ lastSeen }) => lastSeen) ?? 0);
  const firstApp = runs.find(({ role }) => role === 'app');
  const otherApps = spec.containers.filter(({ role }) => role === 'app' && firstApp);
  const opensSandbox = (run: Run): boolean =>
    run.role === 'sidecar' &&
    !run.spec.startupProbe?.neverPasses &&
    run === runs.find((each) => each.container === run.container && sandboxOf(pod, each) === sandboxOf(pod, run));
  return [
    {
      symptom: followsMissedChange(pod) ? 'manifest-change-missed' : 'start',
      what: `${lane} to start`,
      from,
      at: runs[0]?.start,
    },
    ...otherApps.map(({ name: app }) => ({
      symptom: 'other-app',
      what: `${app} of ${lane} to start`,
      from: firstApp?.start ?? 0,
      at: runs.find(({ container }) => container === app)?.start,
    })),
    ...runs.filter(opensSandbox).map((run) => ({
      symptom: 'after-sidecar',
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

/** Whether the version before it was replaced as a kubelet began. */
function followsMissedChange({ history, name, version }: PodHistory): boolean {
  const versions = history.done('write-manifest').flatMap((each) => (each.pod === name ? each.version : []));
  const before = version && versions[versions.indexOf(version) - 1];
  return before !== undefined && askedAsKubeletBegan(new PodHistory(history, name, before));
}

function afterDeath(pod: PodHistory, run: Run, runs: Run[]): Duty[] {
  const { death: from, role, exitCode, lane, container } = run;
  if (from === undefined) return [];
  if (role === 'init' && exitCode === 0)
    return [{ symptom: 'after-init', what: `the container after ${lane} to start`, from, at: nextStart(runs, from) }];
  if (restarts(pod, run)) {
    // A new sandbox begins with the init containers, which then owe the rest.
    const again = runs.filter(
      (each) => each.container === container || (each.role !== 'app' && each.place < run.place),
    );
    const duty = { symptom: `${role}-restart`, what: `${lane} to run again`, from, at: nextStart(again, from) };
    return [{ ...duty, backOffMs: backOffAfter(pod, run, runs) }];
  }
  if (role === 'app' && !appsAreDone(pod, runs, from)) return [];
  // One that a probe stopped is restarted, whatever its exit code.
  return [{ symptom: 'end', what: `${pod.lane} to reach a terminal phase`, from, at: nextStart(runs, from) }];
}

function deadline({ spec: { deadlineSeconds }, seen, lane }: PodHistory): Duty[] {
  const startedAt = seen.at(-1)?.state.startedAt;
  if (deadlineSeconds === undefined || startedAt === undefined) return [];
  return [{ symptom: 'deadline', what: `${lane} to end at its deadline`, from: startedAt + seconds(deadlineSeconds) }];
}

/** The first restart is at once. A new kubelet has forgotten the earlier ones. */
function backOffAfter({ history }: PodHistory, run: Run, runs: Run[]): number {
  const since = max(kubeletRestarts(history), ({ sentAt }) => sentAt) ?? -Infinity;
  const count = runs.filter(
    ({ container, start }) => container === run.container && since < start && start <= run.start,
  ).length;
  return count < 2 ? 0 : Math.min(longestBackOffMs, firstBackOffMs * 2 ** (count - 2));
}
