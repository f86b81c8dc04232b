/** What differs for a workload that runs to completion: a Job, or a pod that is not always restarted. */
import type { WorkloadHistory } from '../../model/workload.js';
import { type Ruling, allOf, brokenAt, held } from '../ruling.js';
import { type Waited, diagnosed, happened, seenInApi } from '../waits.js';
import { advised } from './advice.js';

/** What ended the pods that were on a node. */
export interface Disturbance {
  event: 'the drain' | 'the boot';
  node: string;
  /** Its containers there that started before this have been ended. */
  from: number;
}

/** Until it has completed, or as many pods run as before, none of them from before on that node. */
export function goesOn(workload: WorkloadHistory, { node, from }: Disturbance): Waited {
  const { history, outline, lane } = workload;
  const question = {
    what: `${lane} to run again`,
    measure: 'running again',
    lane,
    from,
    limitMs: history.budgetMs('recovery'),
  };
  const wait = seenInApi(history, question, workload.states, ({ at }) => {
    const running = workload
      .readyAt(at)
      .filter(
        ({ state }) =>
          state.node !== node ||
          state.containers.some(({ is, startedAt = 0 }) => is === 'running' && startedAt >= from),
      );
    const succeeded = workload.podsAt(at).filter(({ state, deleting }) => state.phase === 'Succeeded' && !deleting);
    return running.length + succeeded.length >= outline.replicas
      ? undefined
      : `${running.length} of ${outline.replicas} pods run`;
  });
  return diagnosed(history, outline.name, wait);
}

export function survivesDisturbance(workload: WorkloadHistory, disturbance: Disturbance): Ruling {
  const { history, outline, title, lane } = workload;
  const ended = history.snapshots('job', outline.id).find(({ at }) => at >= disturbance.from);
  if (ended && ended.shows.failure === undefined) return held(`It completed after ${disturbance.event} had begun.`);
  if (ended)
    return advised(
      workload,
      brokenAt(
        { lane, from: ended.at },
        `After ${disturbance.event}, ${title} failed for good: ${ended.shows.failure ?? ''}`,
      ),
      [
        {
          cause: 'a pod that it loses with its node counts as a failure, and it allows too few of those.',
          change: 'raise backoffLimit, and add a podFailurePolicy that ignores the condition DisruptionTarget.',
          field: 'backoffLimit',
        },
      ],
    );
  const wait = goesOn(workload, disturbance);
  if (wait.at === undefined) workload.needsOpenGates();
  const advice = {
    cause: 'it cannot start again from what its interrupted run left.',
    change: 'make its work safe to repeat.',
  };
  return allOf([held(`It went on after ${disturbance.event}.`), advised(workload, happened(wait), [advice])]);
}
