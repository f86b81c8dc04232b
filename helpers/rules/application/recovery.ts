/** Whether a workload works again after its node has rebooted or been killed. */
import { min, sum } from 'd3-array';
import type { Seen, WorkloadSeen } from '../../history/entries.js';
import type { Member } from '../../history/states.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { premise } from '../../support/premise.js';
import { type Rebooted, keptKernel, nodeReady, reboots } from '../nodes.js';
import { type Ruling, allOf, brokenAt, held, heldBut, notExercised } from '../ruling.js';
import { type Waited, diagnosed, happened, waited } from '../waits.js';
import { findSteady } from '../workloads.js';
import { advised, warning } from './advice.js';
import { crashLoopSince, crashesSince } from './crash-loop.js';
import { type Disturbance, survivesDisturbance } from './jobs.js';
import { pageCacheKept } from './keeps-data.js';
import { needsLastingStorage } from './stand-ins.js';
import { answersAgain, eachPort } from './traffic.js';

/** A status rounds a start down to a second. */
const bootOf = ({ askedAt, downAt }: Rebooted): number => Math.max(askedAt - 999, downAt - 1000);

/** The first reboot of a node on which it had a pod. */
function rebootOf(workload: WorkloadHistory): Rebooted | undefined {
  return reboots(workload.history).find(({ node, askedAt }) =>
    workload.podsAt(askedAt).some(({ state }) => state.node === node),
  );
}

export function afterReboot(reboot: Rebooted): Disturbance {
  return { event: 'the boot', node: reboot.node, from: bootOf(reboot) };
}

function memberOf({ state }: Seen<'Pod'>): Member {
  const apps = state.containers.filter(({ init }) => !init);
  const startedAt = apps.every(({ is }) => is === 'running') ? min(apps, (each) => each.startedAt) : undefined;
  const restarts = sum(state.containers, (each) => each.restarts);
  return { node: state.node ?? '', ready: state.ready, restarts, startedAt, summary: state.summary };
}

/** Until all its pods are ready, those of that node with new processes, and stay so with no restart. */
export function steadyAgain(workload: WorkloadHistory, reboot: Rebooted): Waited {
  const { history, outline, lane, title } = workload;
  const seenAt = (at: number): WorkloadSeen => ({
    at,
    name: title,
    members: workload.podsAt(at).flatMap((pod) => (pod.deleting ? [] : memberOf(pod))),
  });
  const times = [reboot.askedAt, ...workload.states.flatMap(({ at }) => (at > reboot.askedAt ? at : []))];
  const workloads = { healthy: [seenAt(reboot.askedAt)], changes: times.map(seenAt) };
  const question = {
    what: `${lane} to be ready again, and stay so`,
    measure: 'boot to ready',
    lane,
    from: reboot.upAt,
  };
  const found = findSteady(history, workloads, reboot.upAt, [{ ...reboot, askedAt: bootOf(reboot) }]);
  return diagnosed(
    history,
    outline.name,
    waited(history, { ...question, limitMs: history.budgetMs('recovery') }, found),
  );
}

export function crashLoopAfter(workload: WorkloadHistory, reboot: Rebooted): Ruling | undefined {
  return crashLoopSince(workload, bootOf(reboot), 'the boot');
}

/** It is ready and reachable again, with no crash loop, and its volumes have kept podlife's file. */
export function survivesReboot(workload: WorkloadHistory): Ruling {
  const { history, title } = workload;
  needsLastingStorage(workload);
  const reboot = rebootOf(workload);
  workload.skipIfCompleted(reboot);
  premise(reboot, `${title} had no pod on a node that podlife could take down.`, { lasting: true });
  workload.needsHealthAt(reboot.askedAt, 'its node went down');
  premise(nodeReady(history, reboot).at !== undefined, `${reboot.node} itself did not turn Ready again.`);
  if (workload.outline.runsToCompletion) return survivesDisturbance(workload, afterReboot(reboot));
  const loop = crashLoopAfter(workload, reboot);
  if (loop) return loop;
  const wait = steadyAgain(workload, reboot);
  if (wait.at === undefined) workload.needsOpenGates();
  const ready = advised(workload, happened(wait), [
    {
      cause: 'it waits for something that only its first start had, or that has not come back.',
      change: 'have it set itself up at every start, and retry its connections.',
      field: 'command',
    },
  ]);
  if (wait.at === undefined || ready.answer !== 'held') return ready;

  const { at } = wait;
  const reachable = eachPort(workload, reboot.askedAt, (port) =>
    advised(workload, happened(answersAgain(history, port, reboot.upAt, at)), [
      {
        cause: 'it reads as ready without serving.',
        change: 'give it a readinessProbe and a livenessProbe on that port.',
        field: 'readinessProbe',
      },
    ]),
  );
  const crashes = crashesSince(workload, bootOf(reboot)).flat().length;
  const remark = crashes > 0 ? ` It exited ${crashes === 1 ? 'once' : `${crashes} times`} on the way.` : '';
  return allOf([held(`It is ready again on ${reboot.node}.${remark}`), ready, reachable, dataKept(workload, reboot)]);
}

function dataKept(workload: WorkloadHistory, reboot: Rebooted): Ruling {
  const { history } = workload;
  const pods = workload.podsAt(reboot.askedAt).filter(({ state }) => state.node === reboot.node);
  const claims = [...new Set(pods.flatMap(({ name }) => workload.specOf(name)?.claims ?? []))];
  const rulings = claims.map((claim) => {
    const mark = history
      .operations('mark-volume')
      .findLast((each) => each.claim === claim && each.sentAt < reboot.askedAt);
    if (mark?.outcome !== 'done')
      return heldBut(`The data of ${claim}, which took no file: ${mark?.message ?? 'it is not bound.'}`);
    const look = history.snapshots('volume-mark', claim).find(({ began }) => began > reboot.upAt);
    if (!look) return notExercised(`The volume of ${claim} could not be looked at after the boot.`);
    if (look.shows.found)
      return allOf([
        held(`A file that podlife synced to the volume of ${claim} is still there.`),
        look.shows.isOtherwiseEmpty ? neverWritten(workload, claim) : held(),
        heldBut(`The application's own data in ${claim}: podlife read back only its own file. keeps-data reads that.`),
      ]);
    const place = { lane: `volume/${claim}`, from: look.at };
    return advised(workload, brokenAt(place, `A file that was synced to the volume of ${claim} beforehand is gone.`), [
      {
        cause: 'its StorageClass keeps nothing over a reboot, or a container empties the volume as it starts.',
        change: 'use a class that is meant to last, and initialise the volume only when it is new.',
        field: 'volumeMounts',
      },
    ]);
  });
  const isCut = history.done('reboot').some(({ how }) => how === 'abrupt') && keptKernel(reboot);
  const unsynced = isCut ? [pageCacheKept] : [];
  const { storage } = history.all('application')[0] ?? {};
  return claims.length > 0 ? allOf([...rulings, heldBut(...unsynced, ...(storage ? [storage] : []))]) : held();
}

function neverWritten(workload: WorkloadHistory, claim: string): Ruling {
  return warning(workload, `It never wrote to the claim ${claim}, which holds no file but podlife's.`, {
    cause: 'unless it had nothing to store yet, it keeps its data elsewhere, and loses that whenever it restarts.',
    change: 'make the mountPath the folder in which it keeps its data.',
    field: 'volumeMounts',
  });
}
