import type { V1LabelSelector } from '@kubernetes/client-node';
import type { Wire } from '../kube/objects.js';

/** No selector selects everything. */
export function selects(selector: Wire<V1LabelSelector> | undefined, labels: Record<string, string> = {}): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector ?? {};
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const exists = Object.hasOwn(labels, key);
      const isIn = exists && values.includes(labels[key] ?? '');
      return { In: isIn, NotIn: !isIn, Exists: exists, DoesNotExist: !exists }[operator] ?? false;
    })
  );
}

export function withoutNamespace(
  selector: Wire<V1LabelSelector> | undefined,
  namespace: string,
): Wire<V1LabelSelector> {
  const exception = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [namespace] };
  return { ...selector, matchExpressions: [...(selector?.matchExpressions ?? []), exception] };
}
