import type { Kinds, KubeObject } from '../../kube/objects.js';
import type { Inquiry } from '../inquiry.js';

/** An empty slice has null for its endpoints, which client-node's type leaves out. */
type Slice = KubeObject & { endpoints: Kinds['EndpointSlice']['endpoints'] | null };

export interface Outage {
  why: string;
  /** The Service itself is missing, as after an uninstall. */
  isGone: boolean;
}

/** Nothing if the server behind a webhook may be alive. One that is given by a URL always may. */
export async function outageOf(
  inquiry: Inquiry,
  service?: { namespace: string; name: string },
): Promise<Outage | undefined> {
  if (!service) return undefined;
  const { namespace, name } = service;
  const found = await inquiry.get('Service', name, namespace);
  if (found === null) return { why: `its Service ${namespace}/${name} does not exist`, isGone: true };
  if (!found || found.spec?.type === 'ExternalName') return undefined;
  const slices = await inquiry.listAny<Slice>({
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    plural: 'endpointslices',
    namespace,
    only: { what: `of ${name}`, query: { labelSelector: `kubernetes.io/service-name=${name}` } },
  });

  const endpoints = slices?.items.flatMap((slice) => slice.endpoints ?? []);
  if (!endpoints || endpoints.some(({ conditions }) => conditions?.ready !== false)) return undefined;
  return { why: `its Service ${namespace}/${name} has no ready endpoint`, isGone: false };
}
