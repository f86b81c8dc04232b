// The scheduler's rules that need only a pod and a node.
import type { V1NodeSelector, V1NodeSelectorRequirement, V1Taint } from '@kubernetes/client-node';
import { type Kinds, type Pod, type Wire, isReady } from '../../../kube/objects.js';
import { selects } from '../../../support/selector.js';

export type Node = Kinds['Node'];
type Taint = Wire<V1Taint>;

export const cordonTaint: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** The first reason why the node would not take the pod, whatever else runs there. */
export function nodeObjection(pod: Pod, volumes: Kinds['PersistentVolume'][], node: Node): string | undefined {
  if (!isReady(node)) return 'not ready';
  if (node.spec?.unschedulable && !tolerates(pod, cordonTaint)) return 'cordoned';
  const taint = untoleratedTaint(pod, node);
  if (taint) return `untolerated taint ${taint.key}`;
  if (!isSelectedBy(pod, node)) return 'not matched by its node selector or affinity';
  const volume = volumes.find(({ spec }) => !matchesSelector(spec?.nodeAffinity?.required, node));
  return volume && `out of reach of the volume ${volume.metadata.name}`;
}

export function tolerates({ spec }: Pod, taint: Taint): boolean {
  return (spec?.tolerations ?? []).some(({ key, effect, operator, value = '' }) => {
    if ((key && key !== taint.key) || (effect && effect !== taint.effect)) return false;
    if (operator === 'Gt' || operator === 'Lt') return compares(taint.value, operator, value);
    return operator === 'Exists' || value === (taint.value ?? '');
  });
}

export function untoleratedTaint(pod: Pod, { spec }: Node): Taint | undefined {
  return spec?.taints?.find((taint) => taint.effect !== 'PreferNoSchedule' && !tolerates(pod, taint));
}

export function isSelectedBy({ spec }: Pod, node: Node): boolean {
  return (
    selects({ matchLabels: spec?.nodeSelector }, node.metadata.labels) &&
    matchesSelector(spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution, node)
  );
}

/** Any one term will do. An empty term matches no node. */
function matchesSelector(selector: Wire<V1NodeSelector> | undefined, { metadata }: Node): boolean {
  if (!selector) return true;
  return selector.nodeSelectorTerms.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.length + matchFields.length > 0 &&
      matchExpressions.every((requirement) => meets(requirement, metadata.labels ?? {})) &&
      matchFields.every((requirement) => meets(requirement, { 'metadata.name': metadata.name })),
  );
}

function meets(requirement: Wire<V1NodeSelectorRequirement>, labels: Record<string, string>): boolean {
  const { key, operator, values = [] } = requirement;
  if (operator === 'Gt' || operator === 'Lt') return compares(labels[key], operator, values[0]);
  return selects({ matchExpressions: [requirement] }, labels);
}

function compares(actual = '', operator: 'Gt' | 'Lt', bound = ''): boolean {
  if (![actual, bound].every((text) => /^-?\d+$/.test(text))) return false;
  return operator === 'Gt' ? Number(actual) > Number(bound) : Number(actual) < Number(bound);
}
