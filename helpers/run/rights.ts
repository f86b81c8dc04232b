import type { V1ClusterRole } from '@kubernetes/client-node';
import { parseAllDocuments } from 'yaml';
import type { Kube } from '../kube/client.js';
import { manifestText } from '../kube/manifest.js';
import { Refusal } from '../support/exit.js';

export type Role =
  | 'podlife'
  | 'podlife-node-access'
  | 'podlife-pod-driver'
  | 'podlife-drain'
  | 'podlife-openshift'
  | 'podlife-csi'
  | 'podlife-preemption'
  | 'podlife-failover'
  | 'podlife-hunt'
  | 'podlife-workload';

/** Refuses, before anything is made, unless the user has every right in these roles of `manifests/rbac.yaml`. */
export async function checkRights(kube: Kube, roles: Role[]): Promise<void> {
  const missing = await missingRights(kube, roles);
  if (missing.length > 0)
    throw new Refusal(
      `The user lacks rights that podlife needs across the cluster:\n  ${missing.join('\n  ')}\n${bindTo(roles)}`,
    );
}

/** For a role that only some checks need. Nothing if the user has its rights. */
export async function lackOfRights(kube: Kube, role: Role): Promise<string | undefined> {
  const missing = await missingRights(kube, [role]);
  return missing.length > 0 ? `Needs the rights to ${missing.join('; ')}. ${bindTo([role])}` : undefined;
}

function bindTo(roles: Role[]): string {
  return `Bind the user to ${roles.join(' and ')}, from manifests/rbac.yaml in podlife's package.`;
}

async function missingRights(kube: Kube, roles: Role[]): Promise<string[]> {
  const may = async (verb: string, group: string, path: string, name?: string): Promise<boolean> => {
    const [resource, subresource] = path.split('/');
    const body = {
      apiVersion: 'authorization.k8s.io/v1',
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes: { verb, group, resource, subresource, name } },
    };
    const review = await kube.request<{ status: { allowed: boolean } }>(
      '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      { method: 'POST', body },
    );
    return review.status.allowed;
  };
  if (roles.length === 0 || (await may('*', '*', '*'))) return [];

  const shipped = parseAllDocuments(manifestText('rbac.yaml')).map((document) => document.toJS() as V1ClusterRole);
  const rules = shipped
    .filter(({ kind, metadata }) => kind === 'ClusterRole' && roles.includes(metadata?.name as Role))
    .flatMap((role) => role.rules ?? []);
  const missing: string[] = [];
  for (const { apiGroups: [group = ''] = [], resources = [], resourceNames, verbs } of rules) {
    const denials = resources.map(async (resource) => {
      const allowed = await Promise.all(verbs.map((verb) => may(verb, group, resource, resourceNames?.[0])));
      const denied = verbs.filter((_, index) => !allowed[index]);
      return denied.length > 0 ? `${denied.join(', ')} ${resource}${group && `.${group}`}` : [];
    });
    missing.push(...(await Promise.all(denials)).flat());
  }
  return missing;
}
