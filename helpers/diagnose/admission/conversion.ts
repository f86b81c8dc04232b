// A conversion webhook stands before every read and write of its kind, in every namespace.
import type { V1CustomResourceDefinitionSpec } from '@kubernetes/client-node';
import type { KubeObject } from '../../kube/objects.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { patching } from '../wording.js';
import { outageOf } from './webhooks.js';

type Definition = KubeObject & { spec: V1CustomResourceDefinitionSpec };
type Type = Pick<KubeObject, 'apiVersion' | 'kind'>;

const apiVersion = 'apiextensions.k8s.io/v1';

async function definitionOf(inquiry: Inquiry, type: Type): Promise<Definition | null | undefined> {
  const [, group] = type.apiVersion.split('/').reverse();
  if (!group?.includes('.')) return null;
  const resource = await inquiry.resourceOf(type);
  // The stored version, which an error names, need not be served.
  if (!resource) {
    const all = await inquiry.listAny<Definition>({ apiVersion, kind: 'CustomResourceDefinition' });
    return all?.items.find(({ spec }) => spec.group === group && spec.names.kind === type.kind);
  }
  const name = `${resource.name}.${group}`;
  const path = `/apis/${apiVersion}/customresourcedefinitions/${encodeURIComponent(name)}`;
  return inquiry.read(`CustomResourceDefinition ${name}`, path);
}

/** Nothing if the kind has no such webhook any more. */
export async function quotedConversion(inquiry: Inquiry, type: Type, message: string): Promise<Link | undefined> {
  const definition = await definitionOf(inquiry, type);
  if (definition === undefined) {
    const next = {
      advice: `Bring the conversion webhook of ${type.kind} back. Its CustomResourceDefinition says where it is.`,
    };
    return {
      says: `The conversion webhook of ${type.kind} fails: ${message}`,
      cause: 'conversion-webhook',
      culprit: type.kind,
      next,
    };
  }
  return definition?.spec.conversion?.strategy === 'Webhook'
    ? conversionFailure(inquiry, definition, message)
    : undefined;
}

export async function unavailableConversion(inquiry: Inquiry, type: Type): Promise<Link | undefined> {
  const definition = await definitionOf(inquiry, type);
  return definition && definition.spec.versions.length > 1 ? conversionFailure(inquiry, definition) : undefined;
}

async function conversionFailure(
  inquiry: Inquiry,
  definition: Definition,
  message?: string,
): Promise<Link | undefined> {
  const outage = await outageOf(inquiry, definition.spec.conversion?.webhook?.clientConfig?.service);
  const why = outage ? `${outage.why}.` : message;
  if (!why) return undefined;
  return {
    says: `The conversion webhook of ${definition.metadata.name} fails, so that kind cannot be listed or changed: ${why}`,
    cause: 'conversion-webhook',
    culprit: outage?.why ?? definition.metadata.name,
    next: {
      advice:
        'Bring its server back. If it is gone for good, turn conversion off. Objects of that kind, in every namespace, are then served with their fields unconverted:',
      ...patching(definition, { spec: { conversion: { strategy: 'None', webhook: null } } }),
    },
  };
}
