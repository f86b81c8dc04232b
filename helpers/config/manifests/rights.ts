/** What the Roles and ClusterRoles of a user's manifests let their pods do. */
import type { KubeObject } from '../../kube/objects.js';
import { builtInKind } from './shapes.js';

interface Rule {
  apiGroups?: string[];
  resources?: string[];
  verbs?: string[];
}
type Rbac = KubeObject & {
  rules?: Rule[];
  roleRef?: { kind?: string; name?: string };
  subjects?: { kind?: string; name?: string }[];
};

/** These built-in ClusterRoles can make anything that a pod uses. */
const adminRoles = ['cluster-admin', 'admin', 'edit'];
const everything: Rule = { apiGroups: ['*'], resources: ['*'], verbs: ['*'] };

/** The names of the service accounts that are bound to such a rule. */
export function accountsThatMay(objects: KubeObject[], isWanted: (rule: Rule) => unknown): string[] {
  const rbac = (objects as Rbac[]).filter((object) => /^(Cluster)?Role(Binding)?$/.test(builtInKind(object) ?? ''));
  const rulesOf = ({ kind, name = '' }: NonNullable<Rbac['roleRef']>): Rule[] =>
    rbac.find((role) => role.kind === kind && role.metadata.name === name)?.rules ??
    (adminRoles.includes(name) ? [everything] : []);
  return rbac
    .filter(({ roleRef }) => roleRef && rulesOf(roleRef).some(isWanted))
    .flatMap(({ subjects = [] }) => subjects.flatMap(({ kind, name }) => (kind === 'ServiceAccount' && name) || []));
}

export function mayCreate(objects: KubeObject[], resource: string): boolean {
  const has = (list: string[] | undefined, item: string): boolean =>
    list?.some((each) => [item, '*'].includes(each)) ?? false;
  // A role that can do anything is no sign of an operator that defines its own kinds.
  const isNamed = ({ apiGroups, resources }: Rule): boolean | undefined =>
    resource === 'customresourcedefinitions'
      ? resources?.includes(resource)
      : has(apiGroups, '') && has(resources, resource);
  const creates = (rule: Rule): boolean | undefined => isNamed(rule) && has(rule.verbs, 'create');
  return accountsThatMay(objects, creates).length > 0;
}
