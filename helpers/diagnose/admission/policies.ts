import type { V1ValidatingAdmissionPolicyBindingSpec, V1ValidatingAdmissionPolicySpec } from '@kubernetes/client-node';
import type { KubeObject, Wire } from '../../kube/objects.js';
import type { Inquiry } from '../inquiry.js';
import { patching } from '../wording.js';
import { type Gate, coversNamespace, inScope, withoutNamespace } from './gate.js';

type Policy = KubeObject & { spec?: Wire<V1ValidatingAdmissionPolicySpec> };
type Binding = KubeObject & { spec?: Wire<V1ValidatingAdmissionPolicyBindingSpec> };

const apiVersion = 'admissionregistration.k8s.io/v1';
const kind = 'ValidatingAdmissionPolicy';

/** One for each binding that denies. Nothing if they could not all be read. */
export async function policyGates(inquiry: Inquiry): Promise<Gate[] | undefined> {
  const [policies, bindings] = await Promise.all([
    inquiry.listAny<Policy>({ apiVersion, kind }),
    inquiry.listAny<Binding>({ apiVersion, kind: `${kind}Binding` }),
  ]);
  if (!policies || !bindings) return undefined;
  return bindings.items.flatMap((binding) => {
    const policy = policies.items.find(({ metadata }) => metadata.name === binding.spec?.policyName);
    return policy && binding.spec?.validationActions?.includes('Deny') ? gateOf(policy, binding) : [];
  });
}

function gateOf({ metadata: { name }, spec = {} }: Policy, binding: Binding): Gate {
  const scopes = [spec.matchConstraints ?? {}, binding.spec?.matchResources ?? {}];
  const overrule: Gate['overrule'] = ({ namespace }) => {
    const advice = `Do what the policy ${name} asks, or have its owner allow the request.`;
    if (!namespace) return { advice };
    const namespaceSelector = withoutNamespace(binding.spec?.matchResources?.namespaceSelector, namespace);
    return {
      advice: `${advice} To overrule it, exempt the namespace ${namespace} from its binding:`,
      ...patching(binding, { spec: { matchResources: { namespaceSelector } } }),
    };
  };
  return {
    cause: 'admission-policy',
    name,
    binding: binding.metadata.name,
    title: `${kind} ${name} with the binding ${binding.metadata.name}`,
    object: binding,
    hasRules: true,
    failsOpen: false,
    covers: (namespace) => scopes.every((scope) => coversNamespace(scope, namespace)),
    // No policy is asked about policies or their bindings.
    reviews: (request) => !request.object.kind.startsWith(kind) && scopes.every((scope) => inScope(scope, request)),
    // podlife does not evaluate CEL.
    refusesAll(namespace) {
      const never = spec.validations?.find(({ expression }) => expression.trim() === 'false');
      if (!never || spec.matchConditions?.length) return Promise.resolve(undefined);
      const why = `it allows nothing that it matches${never.message ? `: ${never.message}` : '.'}`;
      return Promise.resolve({ why, step: overrule({ unreachable: false, namespace }) });
    },
    isBypassed: () => Promise.resolve(false),
    overrule,
  };
}
