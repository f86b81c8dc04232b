// Which requests a webhook or a policy is asked about, as the API server decides it.
import type { V1LabelSelector, V1NamedRuleWithOperations } from '@kubernetes/client-node';
import type { Kinds, KubeObject, Wire } from '../../kube/objects.js';
import { selects } from '../../support/selector.js';
import type { Change, Step } from '../explanation.js';

export interface Request extends Change {
  plural: string;
  /** Absent for an object that is in none, and when it could not be read. */
  namespace?: Kinds['Namespace'];
}

export interface Refusing {
  why: string;
  step: Step;
  /** The server that is down, which several webhooks may share. */
  culprit?: string;
}

/** A webhook, or a policy with one of its bindings. */
export interface Gate {
  cause: 'webhook' | 'admission-policy';
  /** As the API server's errors name it. */
  name: string;
  binding?: string;
  title: string;
  /** The webhook's configuration, or the policy's binding. */
  object: KubeObject;
  hasRules: boolean;
  /** It lets a request pass when it cannot be reached. */
  failsOpen: boolean;
  covers(namespace: Kinds['Namespace'] | undefined): boolean;
  reviews(request: Request): boolean;
  /** Nothing unless it can be seen to refuse all that it reviews. */
  refusesAll(namespace?: string): Promise<Refusing | undefined>;
  /** It is down and fails open, so it refuses nothing. */
  isBypassed(): Promise<boolean>;
  /** What gets a request past it, if it gave no answer or answered no. */
  overrule(refusal: { unreachable: boolean; namespace?: string }): Step;
}

export interface Scope {
  resourceRules?: Wire<V1NamedRuleWithOperations>[];
  excludeResourceRules?: Wire<V1NamedRuleWithOperations>[];
  namespaceSelector?: Wire<V1LabelSelector>;
  objectSelector?: Wire<V1LabelSelector>;
  matchPolicy?: string;
}

export function coversNamespace({ namespaceSelector }: Scope, namespace: Kinds['Namespace'] | undefined): boolean {
  return !namespace || selects(namespaceSelector, namespace.metadata.labels);
}

/** Without rules it narrows nothing, as in a binding. */
export function inScope(scope: Scope, request: Request): boolean {
  const matches = (rule: Wire<V1NamedRuleWithOperations>): boolean =>
    ruleMatches(rule, request, scope.matchPolicy === 'Exact');
  return (
    coversNamespace(scope, request.namespace) &&
    selects(scope.objectSelector, request.object.metadata.labels) &&
    !scope.excludeResourceRules?.some(matches) &&
    (!scope.resourceRules?.length || scope.resourceRules.some(matches))
  );
}

function ruleMatches(rule: Wire<V1NamedRuleWithOperations>, request: Request, exactVersion: boolean): boolean {
  const { operation, object, plural, subresource = '' } = request;
  const [version = '', group = ''] = object.apiVersion.split('/').reverse();
  const has = (list: string[] | undefined, value: string): boolean =>
    Boolean(list?.includes('*') || list?.includes(value));
  const isResource = (pattern: string): boolean => {
    const [resource = '', part = ''] = pattern.split('/');
    return has([resource], plural) && has([part], subresource);
  };
  return (
    has(rule.operations, operation) &&
    has(rule.apiGroups, group) &&
    (!exactVersion || has(rule.apiVersions, version)) &&
    has([rule.scope ?? '*'], object.metadata.namespace ? 'Namespaced' : 'Cluster') &&
    (rule.resources ?? []).some(isResource) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(object.metadata.name))
  );
}

export function withoutNamespace(
  selector: Wire<V1LabelSelector> | undefined,
  namespace: string,
): Wire<V1LabelSelector> {
  const exception = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [namespace] };
  return { ...selector, matchExpressions: [...(selector?.matchExpressions ?? []), exception] };
}
