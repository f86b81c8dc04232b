// Places a drained node's pods on the other nodes, one after another, as a scheduler might.
import { sort } from 'd3-array';
import type { Kinds, Pod } from '../../../kube/objects.js';
import { type Node, cordonTaint, nodeObjection } from './node-rules.js';
import {
  type Amounts,
  type HostPort,
  amountsOf,
  clashes,
  hostPortsOf,
  lacking,
  minus,
  requestsOf,
} from './resources.js';
import { type Topology, topologyObjection } from './topology.js';

/** An evicted pod stands for its replacement. */
export interface Replacement {
  pod: Pod;
  volumes: Kinds['PersistentVolume'][];
}

export interface Unplaced {
  pod: Pod;
  /** One for each other node. */
  objections: string[];
  /** It would fit if the other evicted pods needed no room. */
  fitsAlone: boolean;
}

interface Cluster {
  nodes: Node[];
  namespaces: Kinds['Namespace'][];
  /** Those that stay where they are. */
  pods: Pod[];
}

interface Host {
  node: Node;
  free: Amounts;
  ports: HostPort[];
}

/** The pods for which no node was found. */
export function placeElsewhere(replacements: Replacement[], drained: string, cluster: Cluster): Unplaced[] {
  const nodes = cluster.nodes.map((node) => (node.metadata.name === drained ? cordoned(node) : node));
  const hosts = new Map<string | undefined, Host>(
    nodes.map((node) => [node.metadata.name, { node, free: amountsOf(node.status?.allocatable), ports: [] }]),
  );
  const namespaceLabels = new Map(cluster.namespaces.map(({ metadata }) => [metadata.name, metadata.labels]));
  const topology: Topology = { nodes, placed: [], namespaceLabels };
  const place = (pod: Pod, host: Host): void => {
    host.free = minus(host.free, requestsOf(pod));
    host.ports.push(...hostPortsOf(pod));
    topology.placed.push({ pod, node: host.node });
  };
  for (const pod of cluster.pods) {
    const host = hosts.get(pod.spec?.nodeName);
    if (host) place(pod, host);
  }

  const others = [...hosts.values()].filter(({ node }) => node.metadata.name !== drained);
  const fitting = (replacement: Replacement): Host[] => {
    const objection = objectionTo(replacement, topology);
    return others.filter((host) => !objection(host));
  };
  // The pods with the least choice go first, then the largest, so that the order alone seldom leaves one out.
  const choices = new Map(replacements.map((replacement) => [replacement, fitting(replacement).length]));
  let waiting = sort(
    replacements,
    (replacement) => choices.get(replacement),
    ({ pod }) => -(requestsOf(pod).get('cpu') ?? 0),
    ({ pod }) => -(requestsOf(pod).get('memory') ?? 0),
  );
  // Placing one pod can let in another, which wants to be beside it or to be spread evenly with it.
  let before: number;
  do {
    before = waiting.length;
    const left: Replacement[] = [];
    for (const replacement of waiting) {
      const [host] = sort(fitting(replacement), (each) => -shareFree(each));
      if (host) place(replacement.pod, host);
      else left.push(replacement);
    }
    waiting = left;
  } while (waiting.length < before);

  return waiting.map((replacement) => ({
    pod: replacement.pod,
    objections: others.map(objectionTo(replacement, topology)).flatMap((objection) => objection ?? []),
    fitsAlone: choices.get(replacement) !== 0,
  }));
}

function cordoned(node: Node): Node {
  return { ...node, spec: { ...node.spec, unschedulable: true, taints: [...(node.spec?.taints ?? []), cordonTaint] } };
}

function objectionTo({ pod, volumes }: Replacement, topology: Topology): (host: Host) => string | undefined {
  const requests = requestsOf(pod);
  const ports = hostPortsOf(pod);
  const byOtherPods = topologyObjection(pod, topology);
  return (host) => {
    const objection = nodeObjection(pod, volumes, host.node);
    if (objection) return objection;
    const taken = ports.find((port) => host.ports.some((other) => clashes(port, other)));
    if (taken) return `host port ${taken.port} is taken`;
    const resource = lacking(requests, host.free);
    if (resource) return resource === 'pods' ? 'too many pods' : `too little free ${resource}`;
    return byOtherPods(host.node);
  };
}

/** The default scheduler prefers the node with the most CPU and memory to spare. */
function shareFree({ node, free }: Host): number {
  const { cpu = '1', memory = '1' } = node.status?.allocatable ?? {};
  const shares = [...amountsOf({ cpu, memory })].map(([name, all]) => (free.get(name) ?? 0) / Math.max(all, 1));
  return shares.reduce((sum, share) => sum + share);
}
