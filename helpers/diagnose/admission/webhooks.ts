import { isDeepStrictEqual } from 'node:util';
import type { V1ValidatingWebhook } from '@kubernetes/client-node';
import { type Kinds, type KubeObject, type Wire, serviceNameLabel } from '../../kube/objects.js';
import type { Step } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { deleting, patching } from '../wording.js';
import { type Gate, coversNamespace, inScope, withoutNamespace } from './gate.js';

type Configuration = KubeObject & { webhooks?: Wire<V1ValidatingWebhook>[] };

const apiVersion = 'admissionregistration.k8s.io/v1';

/** Nothing if they could not all be read. */
export async function webhookGates(inquiry: Inquiry): Promise<Gate[] | undefined> {
  const listings = await Promise.all(
    ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'].map((kind) =>
      inquiry.listAny<Configuration>({ apiVersion, kind }),
    ),
  );
  if (listings.includes(undefined)) return undefined;
  return listings
    .flatMap((listing) => listing?.items ?? [])
    .flatMap((configuration) => configuration.webhooks?.map((hook) => gateOf(inquiry, configuration, hook)) ?? []);
}

function gateOf(inquiry: Inquiry, configuration: Configuration, hook: Wire<V1ValidatingWebhook>): Gate {
  const { name, rules = [], failurePolicy, clientConfig, matchConditions } = hook;
  const { webhooks = [] } = configuration;
  const failsOpen = failurePolicy === 'Ignore';
  const setting = (field: string, value: unknown): Pick<Step, 'kubectl' | 'change'> => {
    const path = `/webhooks/${webhooks.indexOf(hook)}`;
    return patching(configuration, [
      { op: 'test', path: `${path}/name`, value: name },
      { op: 'add', path: `${path}/${field}`, value },
    ]);
  };
  const failOpen = {
    advice: `Bring the server of ${name} back. If that cannot be done, let requests pass unchecked while it is away:`,
    ...setting('failurePolicy', 'Ignore'),
  };
  const uninstall = {
    advice: `Bring the server of ${name} back. If it was uninstalled, remove what it left:`,
    ...deleting(configuration),
  };
  const serviceOf = ({ clientConfig: { service } }: Wire<V1ValidatingWebhook>): unknown => [
    service?.namespace,
    service?.name,
  ];
  const hasOneServer = webhooks.every((other) => isDeepStrictEqual(serviceOf(other), serviceOf(hook)));

  return {
    cause: 'webhook',
    name,
    title: `webhook ${name} of ${configuration.kind} ${configuration.metadata.name}`,
    object: configuration,
    hasRules: rules.length > 0,
    failsOpen,
    covers: (namespace) => coversNamespace(hook, namespace),
    // No webhook is asked about admission's own objects, so that one can always be removed.
    reviews: (request) =>
      rules.length > 0 &&
      request.object.apiVersion !== apiVersion &&
      inScope({ ...hook, resourceRules: rules }, request),
    async refusesAll() {
      const outage = failsOpen ? undefined : await outageOf(inquiry, clientConfig.service);
      const unless = matchConditions?.length ? ' for what its matchConditions select' : '';
      return (
        outage && {
          why: `${outage.why}, and it fails closed${unless}.`,
          step: outage.isGone && hasOneServer ? uninstall : failOpen,
          culprit: outage.why,
        }
      );
    },
    isBypassed: async () => failsOpen && Boolean(await outageOf(inquiry, clientConfig.service)),
    overrule({ unreachable, namespace }) {
      if (unreachable) return failOpen;
      const advice = `Do what ${name} asks, or have its owner allow the request.`;
      if (!namespace) return { advice };
      return {
        advice: `${advice} To overrule it, exempt the namespace ${namespace} from it:`,
        ...setting('namespaceSelector', withoutNamespace(hook.namespaceSelector, namespace)),
      };
    },
  };
}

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
    namespace,
    only: { what: `of ${name}`, query: { labelSelector: `${serviceNameLabel}=${name}` } },
  });

  const endpoints = slices?.items.flatMap((slice) => slice.endpoints ?? []);
  if (!endpoints || endpoints.some(({ conditions }) => conditions?.ready !== false)) return undefined;
  return { why: `its Service ${namespace}/${name} has no ready endpoint`, isGone: false };
}
