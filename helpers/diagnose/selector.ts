import type { V1LabelSelector } from '@kubernetes/client-node';
import type { Wire } from '../kube/objects.js';

export function withoutNamespace(
  selector: Wire<V1LabelSelector> | undefined,
  namespace: string,
): Wire<V1LabelSelector> {
  const exception = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [namespace] };
  return { ...selector, matchExpressions: [...(selector?.matchExpressions ?? []), exception] };
}
