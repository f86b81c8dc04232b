import type { V1PolicyRule } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { Kube } from '../../kube/client.js';
import type { KubeObject, Wire } from '../../kube/objects.js';
import type { Undo } from './victim.js';

type Rule = Wire<V1PolicyRule>;
type Role = KubeObject & { rules?: Rule[] };

export function readControllerRole(kube: Kube, controller: string): Promise<Role | undefined> {
  return kube.read<Role>({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: `system:controller:${controller}` },
  });
}

/**
 * Keeps one of Kubernetes' own controllers from writing a subresource. Gives a function
 * that lets it write that of one object again.
 */
export async function forbidWriting(
  kube: Kube,
  { controller, group, subresource }: { controller: string; group: string; subresource: string },
  atUndo: (step: Undo) => void,
): Promise<(name: string) => Promise<void>> {
  const role = await readControllerRole(kube, controller);
  if (!role?.rules) throw new Error(`The ${controller} has no role.`);
  const original = role.rules;
  const inOrder = pLimit(1);
  const setRules = (rules: Rule[]): Promise<void> =>
    inOrder(async () => {
      await kube.patch(role, { rules });
    });
  const narrowed: Rule[] = original
    .map((rule) => ({ ...rule, resources: rule.resources?.filter((resource) => resource !== subresource) }))
    .filter(({ resources }) => resources?.length !== 0);
  atUndo(() => setRules(original));
  await setRules(narrowed);
  return (name) => {
    narrowed.push({ apiGroups: [group], resources: [subresource], resourceNames: [name], verbs: ['update'] });
    return setRules(narrowed);
  };
}
