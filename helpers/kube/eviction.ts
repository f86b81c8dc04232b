// How the eviction API weighs a pod against disruption budgets, in the order in which it asks.
import { selects } from '../support/selector.js';
import { type Kinds, type Pod, isReady } from './objects.js';
import { isFinished } from './workloads.js';

export type Budget = Kinds['PodDisruptionBudget'];

export type EvictionAnswer =
  /** It is evicted, and takes no room from any budget. */
  | 'free'
  /** It is evicted, and its budget has room for one fewer. */
  | 'takes-room'
  | 'several-budgets'
  /** The budget's status is older than its spec. */
  | 'not-observed'
  | 'no-room';

/** An empty selector covers every pod of the namespace, and a missing one covers none. */
export function budgetsOf(pod: Pod, budgets: Budget[]): Budget[] {
  const { namespace, labels } = pod.metadata;
  return budgets.filter(
    ({ metadata, spec }) => metadata.namespace === namespace && spec?.selector && selects(spec.selector, labels),
  );
}

export function evictionAnswer(pod: Pod, budgets: Budget[]): EvictionAnswer {
  if (pod.metadata.deletionTimestamp || isFinished(pod) || pod.status?.phase === 'Pending') return 'free';
  const [budget, ...others] = budgetsOf(pod, budgets);
  if (!budget) return 'free';
  if (others.length > 0) return 'several-budgets';
  const {
    observedGeneration = 0,
    disruptionsAllowed = 0,
    currentHealthy = 0,
    desiredHealthy = 0,
  } = budget.status ?? {};
  if (!isReady(pod)) {
    if (budget.spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow') return 'free';
    if (desiredHealthy > 0 && currentHealthy >= desiredHealthy) return 'free';
  }
  if (observedGeneration < (budget.metadata.generation ?? 0)) return 'not-observed';
  return disruptionsAllowed > 0 ? 'takes-room' : 'no-room';
}
