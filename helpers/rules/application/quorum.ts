/** Warnings about what could go wrong in the next drain, although this one broke no guarantee. */
import { min } from 'd3-array';
import type { WorkloadHistory } from '../../model/workload.js';
import type { Span } from '../../support/duration.js';
import { type Ruling, held } from '../ruling.js';
import { warning } from './advice.js';

/** Only the owner knows whether the members vote. Three or more pods of a StatefulSet or an operator may. */
export function quorumWarning(workload: WorkloadHistory, { from, to }: Span): Ruling | undefined {
  const { history, outline, states } = workload;
  const { replicas, budgets, kind, isOperated } = outline;
  if (replicas < 3 || !(kind === 'StatefulSet' || isOperated)) return undefined;
  const quorum = Math.floor(replicas / 2) + 1;
  const kept = budgets.flatMap(
    (name) => history.seen('PodDisruptionBudget', name).findLast(({ at }) => at <= from)?.state ?? [],
  );
  if (kept.length < budgets.length) return undefined;
  const mostGone =
    budgets.length > 0
      ? kept.reduce((gone, { expected = 0, desired = 0 }) => gone + Math.max(0, expected - desired), 0)
      : replicas;
  if (replicas - mostGone >= quorum) return undefined;
  const fewest =
    min(states, ({ at }) => (from <= at && at <= to ? workload.readyAt(at).length : undefined)) ?? replicas;
  const lets =
    budgets.length > 0 ? `The budget ${budgets.join(' and ')} lets` : 'With no disruption budget, a drain lets';
  const seen = fewest < quorum ? ` In this drain only ${fewest} stayed ready.` : '';
  return warning(
    workload,
    `${lets} ${mostGone} of its ${replicas} members go at once, and a quorum needs ${quorum}.${seen}`,
    {
      cause: 'if its members vote, as those of etcd or ZooKeeper do, an upgrade of the nodes can stop it.',
      change: `give it a PodDisruptionBudget of maxUnavailable: ${replicas - quorum}.`,
      field: 'budget',
    },
  );
}

/** Several replicas that are served, and that nothing keeps from going together. */
export function missingBudgetWarning(workload: WorkloadHistory): Ruling {
  const { replicas, budgets, ports } = workload.outline;
  if (replicas < 2 || budgets.length > 0 || ports.length === 0) return held();
  return warning(
    workload,
    'It has no disruption budget, and stayed served only because its new pods were ready in time.',
    {
      cause: 'an upgrade drains the next node at once, and can evict its last ready pod.',
      change: 'cover it with a PodDisruptionBudget of maxUnavailable: 1.',
    },
  );
}
