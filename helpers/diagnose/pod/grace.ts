// Where containers that still run are in their stop: in a hook, or between TERM and KILL.
import type { Pod } from '../../kube/objects.js';
import { eventTime } from '../events.js';
import type { Link } from '../explanation.js';
import { type Processes, whatRuns } from '../node/processes.js';
import { deletedAt } from '../objects.js';
import { firstFew, formatDuration } from '../wording.js';
import { type Stopping, hookLink } from './hooks.js';
import { containersBeingStopped, disruption } from './stop-reason.js';

export type PodEvidence = Pick<Stopping, 'pod' | 'node' | 'events' | 'processes' | 'now'>;

/** After the grace period the kubelet allows 2 s more, and then needs a moment to kill and to report. */
export const killSlackMs = 10_000;
/** The API server makes a token that asks for exactly this last a year. */
const extendedTokenSeconds = 3607;

export function specGraceSeconds({ spec }: Pod): number {
  return spec?.terminationGracePeriodSeconds ?? 30;
}

/** For a pod that was deleted. Nothing once its containers should be dead. */
export function insideGrace(evidence: PodEvidence): Link[] {
  const { pod, events, now } = evidence;
  const { deletionTimestamp = '', deletionGracePeriodSeconds: asked = 0 } = pod.metadata;
  const { running } = whatRuns(pod, evidence.processes);
  const killings = containersBeingStopped(pod, events).map(({ killing }) => eventTime(killing));
  const beganAt = Math.min(deletedAt(pod), ...killings);
  const due = Date.parse(deletionTimestamp);
  // A second delete does not reach a stop that has begun, and before 1.33 it also puts the timestamp in the past.
  const isShortened = running.length > 0 && asked < specGraceSeconds(pod) && now > due;
  const leftMs = (isShortened ? beganAt + specGraceSeconds(pod) * 1000 : due) - now;
  if (leftMs < -killSlackMs) return [];
  const period = isShortened
    ? `Its deletion asks for a grace period of ${asked} s, but if an earlier one began the stop, the kubelet keeps to the ${specGraceSeconds(pod)} s of the pod's spec: at most ${formatDuration(leftMs)} are left.`
    : `It is inside its grace period of ${asked} s, with ${formatDuration(leftMs)} left.`;
  const why = running.length > 0 ? disruption(pod, events, beganAt - killSlackMs, now) : undefined;
  const stopping = { ...evidence, running, beganAt, leftMs };
  return [...(why ? [why] : []), ...stopProgress(stopping, period), ...expiredToken(stopping)];
}

/** `period` is the sentence that says how long the containers have left. */
export function stopProgress(stopping: Stopping, period: string): Link[] {
  const { pod, node, processes, running, leftMs } = stopping;
  const hooks = new Map(running.map((name) => [name, hookLink(stopping, name)]));
  const isSidecar = (name: string): boolean =>
    pod.spec?.initContainers?.find((each) => each.name === name)?.restartPolicy === 'Always';
  const waiting = running.every(isSidecar) ? [] : running.filter(isSidecar);
  const signalled = running.filter((name) => !hooks.get(name) && !waiting.includes(name));
  const seen = processes
    ? `Still running: ${firstFew(running)}.`
    : `Last reported running: ${firstFew(running)}. The kubelet does not update that while it stops a pod.`;
  const order = `A sidecar gets TERM only after the other containers have exited: ${firstFew(waiting)}.`;
  const says = [period, running.length > 0 && seen, waiting.length > 0 && order].filter(Boolean).join(' ');
  const because = [
    ...[...hooks.values()].flatMap((hook) => hook ?? []).slice(0, 3),
    ...staleRunningStatus(pod, processes),
  ];
  if (running.length > 0 && signalled.length === 0) return [{ says, because }];

  const pids = signalled.flatMap((name) => processes?.get(name)?.[0]?.pid ?? []);
  const wait = `Wait ${formatDuration(leftMs)}. A process that exits on TERM ends the grace period early.`;
  const next =
    pids.length > 0
      ? {
          advice: `${wait} To end ${firstFew(signalled)} now, which loses unfinished work, send KILL yourself.`,
          onNode: { node, command: ['kill', '-KILL', ...pids] },
        }
      : { advice: wait };
  return [{ says, because, cause: 'grace-period', next }];
}

export function staleRunningStatus(pod: Pod, processes: Processes | undefined): Link[] {
  const { exited } = whatRuns(pod, processes);
  return exited.length > 0 ? [{ says: `Exited, though its status still says running: ${firstFew(exited)}.` }] : [];
}

/** The kubelet stops renewing a pod's projected files when it begins to stop it. */
function expiredToken({ pod, running, beganAt, now }: Stopping): Link[] {
  const lifetimes = (pod.spec?.volumes ?? []).flatMap(({ name, projected }) =>
    (projected?.sources ?? []).map(({ serviceAccountToken }) => ({
      name,
      seconds: serviceAccountToken?.expirationSeconds ?? Infinity,
    })),
  );
  const expired = lifetimes.find(({ seconds }) => seconds !== extendedTokenSeconds && now - beganAt > seconds * 1000);
  if (!expired || running.length === 0) return [];
  return [
    {
      says: `The token in its volume ${expired.name} lasts ${formatDuration(expired.seconds * 1000)} and is not renewed while the pod terminates, so it has expired. A drain that needs it cannot finish.`,
      cause: 'stale-token',
      next: {
        advice:
          "For the next pod, set that token's expirationSeconds to at least five times the grace period, since it is renewed with a fifth of its life left.",
      },
    },
  ];
}
