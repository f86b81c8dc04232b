import type { Seen } from '../../history/entries.js';
import { type WorkloadHistory, rollOutsOf } from '../../model/workload.js';
import { type Time, formatSeconds } from '../../support/duration.js';
import { premise, skipUnless } from '../../support/premise.js';
import { type Ruling, allOf, heldBut } from '../ruling.js';
import { type Waited, diagnosed, happened, seenInApi } from '../waits.js';
import { unready } from '../workloads.js';
import { type Advice, advised } from './advice.js';
import { crashLoopSince } from './crash-loop.js';
import { servedWhileReplaced } from './drops.js';
import { needsFreedomToSchedule } from './stand-ins.js';
import { dropsIn } from './traffic.js';

function firstRollOut(workload: WorkloadHistory): Time {
  const [rollOut] = rollOutsOf(workload);
  premise(rollOut, `${workload.title} was never updated.`);
  return rollOut;
}

/** Until the new pods are ready and the old are gone. Each pod is given its period. */
export function updateEnds(workload: WorkloadHistory): Waited {
  const { history, outline, lane, periodMs } = workload;
  const from = firstRollOut(workload);
  const old = workload.podsAt(from.earliest).map(({ uid }) => uid);
  const limitMs = outline.replicas * periodMs + history.budgetMs('start') + history.budgetMs('removal');
  const question = { what: `the rolling update of ${lane} to finish`, measure: 'rolling update', lane, from, limitMs };
  const pods = new Map<string, Seen<'Pod'>>();
  const wait = seenInApi(history, question, workload.states, (seen) => {
    pods.set(seen.uid, seen);
    const present = [...pods.values()].filter(({ gone }) => !gone);
    const left = present.find(({ uid }) => old.includes(uid));
    const fresh = present.filter(({ uid }) => !old.includes(uid));
    return unready(fresh, outline.replicas) ?? (left && `the old pod ${left.name} is still there`);
  });
  return diagnosed(history, outline.name, wait);
}

/** A rolling update finishes, and drops no request. */
export function updatesCleanly(workload: WorkloadHistory): Ruling {
  const { history, outline, title } = workload;
  skipUnless(!outline.neverRolls, `${title} has no rolling update: ${outline.neverRolls ?? ''}.`);
  const { earliest: from } = firstRollOut(workload);
  workload.needsHealthAt(from, 'its update');
  const wait = updateEnds(workload);
  const loop = wait.at === undefined ? crashLoopSince(workload, from, 'the update') : undefined;
  if (wait.at === undefined && !loop) {
    workload.needsOpenGates();
    needsFreedomToSchedule(workload, history.now);
  }
  const finished =
    loop ??
    advised(workload, happened(wait), [
      {
        cause: 'a new pod cannot start beside the old ones, as when it needs their node, port, volume or lock.',
        change: 'allow maxUnavailable: 1 with maxSurge: 0, or use the Recreate strategy.',
        field: 'strategy',
      },
    ]);
  if (finished.answer !== 'held') return finished;

  const span = { from, to: wait.at ?? history.now };
  if (outline.updatesWithDowntime && outline.ports.length > 0) {
    const drops = dropsIn(workload, span);
    const downMs = Math.max(...drops.map(({ to }) => to)) - (drops[0]?.from ?? 0);
    const down = drops.length > 0 ? ` It was down for ${formatSeconds(downMs)}.` : '';
    return allOf([finished, heldBut(`Requests during the update, since ${outline.updatesWithDowntime}.${down}`)]);
  }
  const noneReady: Advice = {
    cause: 'for a while it had no ready pod.',
    change: 'set maxUnavailable: 0 with maxSurge: 1 in its strategy, or run more replicas.',
    field: 'strategy',
  };
  return allOf([servedWhileReplaced(workload, span, noneReady), finished]);
}
