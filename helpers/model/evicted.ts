import type { History } from '../history/history.js';
import type { Evicted } from '../history/results.js';

/** What `--drain` evicted in one attempt. A drain that failed half-way may have evicted any of its pods. */
export function evictedIn(history: History): Evicted[] {
  return history
    .operations('drain')
    .filter(({ outcome }) => outcome !== 'refused')
    .flatMap(({ node, outcome, evictions = [] }) =>
      evictions.map((eviction) => ({ ...eviction, node, ...(outcome === 'unknown' && { unsure: true }) })),
    );
}
