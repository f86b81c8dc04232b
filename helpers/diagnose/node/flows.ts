// A UDP flow keeps the pod that it first reached for as long as it is in use, unless kube-proxy removes it.
import { type Kinds, serviceNameLabel } from '../../kube/objects.js';
import { readTrafficTargets } from '../../node/pods-on-node.js';
import { type Link, most } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { nameOf } from '../wording.js';

/** The flows to the namespace's Services that lead to an address which is no longer among their endpoints. */
export async function staleFlows(inquiry: Inquiry, namespace: string): Promise<Link[]> {
  const services = (await inquiry.list('Service', namespace))?.items.filter(({ spec }) =>
    spec?.ports?.some(({ protocol }) => protocol === 'UDP'),
  );
  if (!services?.length) return [];
  const [slices, nodes] = await Promise.all([inquiry.list('EndpointSlice', namespace), inquiry.list('Node')]);
  if (!slices?.isWhole || !nodes) return [];
  if (nodes.total > most.nodes)
    inquiry.couldNotSee(`UDP flows on ${nodes.total - most.nodes} more nodes`, 'there are too many');
  const endpointsOf = ({ metadata }: Kinds['Service']): string[] =>
    slices.items
      .filter((slice) => slice.metadata.labels?.[serviceNameLabel] === metadata.name)
      // The API sends null for a slice with no endpoints.
      .flatMap(({ endpoints }) => (endpoints as typeof endpoints | null) ?? [])
      .flatMap(({ addresses }) => addresses);

  const onNode = async (node: string): Promise<Link[]> => {
    const targets = (await inquiry.withNode(node, 'UDP flows', readTrafficTargets)) ?? [];
    return [...targets].flatMap((line) => {
      const [kind, dialled = '', reached = ''] = line.split(' ');
      const service = services.find(({ spec }) => kind === 'dialled' && spec?.clusterIPs?.includes(dialled));
      if (!service || endpointsOf(service).includes(reached)) return [];
      const command = ['conntrack', '-D', '-p', 'udp', '--orig-dst', dialled, '--reply-src', reached];
      return {
        says: `On ${node}, a client of Service ${nameOf(service)} still sends UDP to ${reached}, which is no longer one of its endpoints.`,
        cause: 'stale-flow',
        next: {
          advice:
            "kube-proxy should remove that flow within seconds. If it stays, remove it. The client's next datagram is then routed anew.",
          onNode: { node, command },
        },
      };
    });
  };
  const links = await Promise.all(nodes.items.slice(0, most.nodes).map(({ metadata }) => onNode(metadata.name)));
  return links.flat().slice(0, most.shown);
}
