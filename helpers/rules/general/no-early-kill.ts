import { type Life, killedExitCode, stopBegan } from '../../model/life.js';
import type { PodHistory } from '../../model/pod.js';
import { appsDoneAt, endedDuringCommand, stoppedUnaskedAt, endedWithNodeOrSandbox } from '../../model/stop-cause.js';
import { type Judged, type PodRuling, generalRule, inWay, doubtsFromTornLogs } from '../general-rule.js';
import { restartsNear } from '../interruptions.js';
import { lived } from '../life.js';
import { held, notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { periodInForce, sleepMs } from '../stopping.js';
import { minimumGraceMs, tolerances } from '../tolerances.js';

export default generalRule({
  name: 'no-early-kill',
  guarantee: 'No process that is asked to stop is killed before its grace period ends.',
  source: podLifecycle('pod-termination-flow'),
  consequence: 'An app loses work in progress.',
  needs: ['lives'],
  // A status does not say who killed a container.
  breachNeeds: ['node access'],
  isAlwaysExercised: true,
  heading: 'Processes were killed before their grace periods had ended',
  judge: (models) => models.flatMap((model) => [...model.pods.flatMap(judgePod), ...doubtsFromTornLogs(model)]),
});

function judgePod(pod: PodHistory): Judged[] {
  return pod.knownLives.flatMap((life) => {
    const ruling = life.unheard ? undefined : givenItsPeriod(pod, life);
    const daemon = (['kubelet', 'runtime'] as const).find((each) => restartsNear(pod, life, each).length > 0);
    const way = `${life.version === undefined ? 'pod' : 'static-pod'}${daemon ? `-after-${daemon}-restart` : ''}`;
    return ruling ? { ...inWay(way, ruling, life), history: pod.history, pod } : [];
  });
}

/** Nothing where the rule does not apply: to a life that was not stopped, or that something else ended. */
function givenItsPeriod(pod: PodHistory, life: Life): PodRuling | undefined {
  const { stopAsked, stopAskedEarliest = stopAsked, term, death, lastSeen, precisionMs, reason } = life;
  if (death === undefined || reason === 'OOMKilled') return undefined;
  const wasTold =
    life.source === 'witness' ? term !== undefined : death + precisionMs >= (stopAskedEarliest ?? Infinity);
  if (!wasKilled(life)) return wasTold && stopAsked !== undefined ? held() : undefined;
  const { leastMs, mostMs, unseen } = periodInForce(pod, life);
  if (endedWithNodeOrSandbox(pod, life) || mostMs <= tolerances.earlyKill.ms || isOrphanOfNewKubelet(pod, life))
    return undefined;
  const doubt = {
    ...notExercised(`podlife could not see what was asked of ${life.lane} before it was killed.`),
    lost: true,
  };
  if (stopAsked === undefined || stopAskedEarliest === undefined) return unseen ? doubt : undefined;
  if (lastSeen + precisionMs < stopAskedEarliest) return undefined;
  const begun = periodBegan(pod, life);
  const since = { at: Math.min(stopAsked, begun), earliest: Math.min(stopAskedEarliest, begun), name: 'delete' };
  const killed = { ...life, exitCode: undefined, lastSeen: lastSeen + precisionMs };
  const ruling = lived(killed, since, { atLeast: mostMs });
  const askedBlind = pod.history.timeOf(stopAsked).blind !== undefined;
  if (ruling.answer !== 'broken') return { ...ruling, lost: askedBlind };
  // It may have died before it was asked to stop, or have been given a shorter period.
  if ((askedBlind && lastSeen < since.at) || lived(killed, since, { atLeast: leastMs }).answer !== 'broken')
    return doubt;
  if (endedDuringCommand(pod, life)) return notExercised(`A command of the scenario's may have killed ${life.lane}.`);
  if (life.source === 'witness') return ruling;
  if (mayHaveBeenStopping(pod, life))
    return notExercised(`The grace period of ${life.lane} may have begun before the delete.`);
  return cannotExitOnTerm(pod, life)
    ? ruling
    : notExercised(`${life.lane} ended early with exit code ${killedExitCode}, which may be its own doing.`);
}

/**
 * The kubelet may have heard of a delete before podlife did, or have been stopping the pod already. A sidecar's period
 * then runs while it waits for its turn.
 */
function periodBegan(pod: PodHistory, life: Life): number {
  const spec = pod.hasSpec ? pod.containerOf(life) : undefined;
  const own = (stopBegan(life) ?? Infinity) - (spec ? sleepMs({ spec }) : 0);
  const waitedItsTurn = life.source === 'witness' && spec?.role === 'sidecar';
  return waitedItsTurn ? Math.min(own, stoppedUnaskedAt(pod, life) ?? Infinity) : own;
}

/** Only a witness tells when its stop began. A probe, a deadline or the end of the app containers can begin one. */
function mayHaveBeenStopping(pod: PodHistory, life: Life): boolean {
  if (!pod.hasSpec || pod.seen[0]?.deleting) return true;
  const { livenessProbe, startupProbe, role } = pod.containerOf(life) ?? {};
  const appsEnded = role === 'sidecar' && (appsDoneAt(pod) ?? Infinity) < (life.stopAsked ?? Infinity);
  return appsEnded || (livenessProbe ?? startupProbe ?? pod.spec.deadlineSeconds) !== undefined;
}

function wasKilled({ source, exitCode }: Life): boolean {
  return source === 'witness' ? exitCode === undefined : exitCode === killedExitCode;
}

function cannotExitOnTerm({ history }: PodHistory, { containerId }: Life): boolean {
  const [first] = history.snapshots('processes', containerId)[0]?.shows ?? [];
  return first !== undefined && first.onTerm !== 'handles';
}

/**
 * A kubelet that starts after a static pod's manifest has gone or changed has no spec for it, and by design stops it
 * with the least period. Upstream's `unknown_pods_test.go` demands that.
 */
function isOrphanOfNewKubelet(pod: PodHistory, life: Life): boolean {
  const { version, term, lastSeen } = life;
  if (version === undefined) return false;
  return restartsNear(pod, life, 'kubelet').some(({ to: back }) =>
    term !== undefined && term > back
      ? lastSeen - term <= minimumGraceMs + tolerances.lateKill.ms
      : lastSeen - back <= tolerances.prompt.ms,
  );
}
