import { type Kinds, describeObject } from '../kube/objects.js';
import { type Link, isUnwell } from './explanation.js';
import type { Inquiry } from './inquiry.js';
import { sample } from './sample.js';
import { examineClaim } from './storage.js';
import { whyNamespaceStays } from './stuck-namespace.js';
import { unwellPods } from './unwell-pods.js';
import { terminatingFor } from './wording.js';
import { unwellWorkloads } from './workload.js';

export async function examineNamespace(inquiry: Inquiry, namespace: Kinds['Namespace']): Promise<Link> {
  const name = describeObject(namespace);
  if (namespace.metadata.deletionTimestamp) {
    const because = await whyNamespaceStays(inquiry, namespace);
    return { says: `${name} ${terminatingFor(namespace, inquiry.now)}.`, because };
  }
  const because = await unwellContent(inquiry, namespace.metadata.name);
  return {
    says: `${name} is active${because.length > 0 ? ', and not all in it is well.' : ', and nothing was found wrong with its workloads, pods or claims.'}`,
    because,
  };
}

async function unwellContent(inquiry: Inquiry, name: string): Promise<Link[]> {
  const [pods, claims] = await Promise.all([inquiry.list('Pod', name), inquiry.list('PersistentVolumeClaim', name)]);
  const unbound = claims?.items.filter(
    ({ metadata, status }) => metadata.deletionTimestamp ?? status?.phase !== 'Bound',
  );
  const links = await Promise.all([
    unwellWorkloads(inquiry, name),
    unwellPods(inquiry, pods?.items ?? [], name),
    sample(inquiry, unbound ?? [], (claim) => examineClaim(inquiry, claim), isUnwell),
  ]);
  return links.flat();
}
