// What is left in a namespace. From 1.33 its own conditions no longer tell.
import type { V1APIGroupList, V1APIResourceList, V1APIService } from '@kubernetes/client-node';
import { hasStatus } from '../../kube/api-error.js';
import { type KubeObject, type Wire, groupPath } from '../../kube/objects.js';
import { type Link, firstOfEach } from '../explanation.js';
import type { Inquiry, Listing } from '../inquiry.js';
import { deleting } from '../wording.js';

export interface Remains {
  /** An API that does not answer stops the deletion of every namespace. */
  unavailable: Link[];
  /** Of every kind but pods, claims, events and Secrets. */
  others: Listing<KubeObject>[];
}

const leftOut = ['/pods', '/persistentvolumeclaims', '/secrets', '/events', 'events.k8s.io/events'];

/** By group and version. */
export async function unavailableApis(inquiry: Inquiry): Promise<Map<string, Link>> {
  const path = '/apis/apiregistration.k8s.io/v1/apiservices';
  const services = await inquiry.read<{ items: Wire<V1APIService>[] }>('APIServices', path);
  const unavailable = new Map<string, Link>();
  for (const { spec, status } of services?.items ?? []) {
    const condition = status?.conditions?.find(({ type }) => type === 'Available');
    const apiVersion = `${spec?.group ?? ''}/${spec?.version ?? ''}`;
    if (condition && condition.status !== 'True')
      unavailable.set(apiVersion, unavailableApi(apiVersion, condition.message ?? condition.reason));
  }
  return unavailable;
}

export async function findRemains(inquiry: Inquiry, namespace: string): Promise<Remains> {
  const [groupList, unavailable] = await Promise.all([
    inquiry.read<V1APIGroupList>('the list of APIs', '/apis'),
    unavailableApis(inquiry),
  ]);

  const resourcesOf = (apiVersion: string): Promise<Wire<V1APIResourceList> | undefined> =>
    inquiry.look(`the kinds of ${apiVersion}`, (limitMs) =>
      inquiry.request<Wire<V1APIResourceList>>(groupPath(apiVersion), limitMs).catch((error: unknown) => {
        if (!hasStatus(error, 503)) throw error;
        unavailable.set(apiVersion, unavailableApi(apiVersion, 'it answers 503'));
        return undefined;
      }),
    );

  // A kind may be served by several versions of its group, or by only one that is not the preferred one.
  const listGroup = async (group: string, versions: string[]): Promise<Listing<KubeObject>[]> => {
    const served = await Promise.all(versions.filter((version) => !unavailable.has(version)).map(resourcesOf));
    const kinds = served
      .flatMap((list) => list?.resources.map((resource) => ({ ...resource, apiVersion: list.groupVersion })) ?? [])
      .filter(
        ({ name, namespaced, verbs }) =>
          namespaced && verbs.includes('list') && verbs.includes('delete') && !leftOut.includes(`${group}/${name}`),
      );
    const listings = await Promise.all(
      firstOfEach(kinds, ({ name }) => name).map(({ apiVersion, kind, name }) =>
        inquiry.listAny({ apiVersion, kind, plural: name, namespace }),
      ),
    );
    return listings.flatMap((listing) => (listing?.items.length ? listing : []));
  };

  const groups = (groupList?.groups ?? []).map(({ name, versions }) =>
    listGroup(
      name,
      versions.map(({ groupVersion }) => groupVersion),
    ),
  );
  const others = (await Promise.all([listGroup('', ['v1']), ...groups])).flat();
  return { unavailable: [...unavailable.values()], others };
}

export function apiServiceOf(apiVersion: string): KubeObject {
  const name = apiVersion.split('/').reverse().join('.');
  return { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata: { name } };
}

function unavailableApi(apiVersion: string, why = 'no reason is given'): Link {
  const service = apiServiceOf(apiVersion);
  const { name } = service.metadata;
  return {
    says: `The APIService ${name} is unavailable, so no namespace can finish its deletion: ${why}`,
    cause: 'api-service',
    culprit: name,
    next: {
      advice: `Repair the server behind ${name}. If it was uninstalled, remove what it left:`,
      ...deleting(service),
    },
  };
}
