// The scheduler's rules about where other pods are: required affinity, anti-affinity and spread.
import type { V1PodAffinityTerm, V1TopologySpreadConstraint } from '@kubernetes/client-node';
import type { Pod, Wire } from '../../../kube/objects.js';
import { selects } from '../../../support/selector.js';
import { type Node, isSelectedBy, untoleratedTaint } from './node-rules.js';

type Term = Wire<V1PodAffinityTerm>;
type Rule = (node: Node) => string | undefined;

export interface Topology {
  /** With the one that is drained: it is still a domain to spread over. */
  nodes: Node[];
  placed: { pod: Pod; node: Node }[];
  namespaceLabels: Map<string | undefined, Record<string, string> | undefined>;
}

/** Goes over the pods once, and gives what is then asked of each node. */
export function topologyObjection(pod: Pod, topology: Topology): Rule {
  const constraints =
    pod.spec?.topologySpreadConstraints?.filter((each) => each.whenUnsatisfiable === 'DoNotSchedule') ?? [];
  const rules = [
    affinityRule(pod, topology),
    antiAffinityRule(pod, topology),
    ...constraints.map((constraint) => spreadRule(pod, constraint, constraints, topology)),
  ];
  return (node) => rules.map((rule) => rule(node)).find(Boolean);
}

function domainOf({ metadata }: Node, key: string): string | undefined {
  return metadata.labels?.[key];
}

/** Whether a term of `owner` is about `other`. The API server has already merged its matchLabelKeys into its selector. */
function isAbout(term: Term, owner: Pod, other: Pod, { namespaceLabels }: Topology): boolean {
  const { labelSelector, namespaces = [], namespaceSelector } = term;
  const { namespace = '', labels } = other.metadata;
  const inNamespace =
    namespaces.length === 0 && !namespaceSelector
      ? namespace === owner.metadata.namespace
      : namespaces.includes(namespace) ||
        (namespaceSelector !== undefined && selects(namespaceSelector, namespaceLabels.get(namespace)));
  return inNamespace && labelSelector !== undefined && selects(labelSelector, labels);
}

function affinityRule(pod: Pod, topology: Topology): Rule {
  const terms = pod.spec?.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  if (terms.length === 0) return () => undefined;
  const meetsAll = (other: Pod): boolean => terms.every((term) => isAbout(term, pod, other, topology));
  const partners = topology.placed.filter((each) => meetsAll(each.pod));
  const wanted = terms.map(({ topologyKey: key }) => ({
    key,
    domains: new Set(partners.flatMap(({ node }) => domainOf(node, key) ?? [])),
  }));
  // The first of a set of pods that want each other may go anywhere.
  const isFirst = wanted.every(({ domains }) => domains.size === 0) && meetsAll(pod);
  return (node) => {
    const isMet = wanted.every(({ key, domains }) => {
      const domain = domainOf(node, key);
      return domain !== undefined && (isFirst || domains.has(domain));
    });
    return isMet ? undefined : 'no pod there meets its pod affinity';
  };
}

function antiAffinityTerms({ spec }: Pod): Term[] {
  return spec?.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

/** It works both ways: a pod that is already placed can keep this one out. */
function antiAffinityRule(pod: Pod, topology: Topology): Rule {
  const barred = new Map<string, Set<string>>();
  const bar = (owner: Pod, other: Pod, node: Node): void => {
    for (const term of antiAffinityTerms(owner)) {
      const domain = domainOf(node, term.topologyKey);
      if (domain === undefined || !isAbout(term, owner, other, topology)) continue;
      barred.set(term.topologyKey, (barred.get(term.topologyKey) ?? new Set<string>()).add(domain));
    }
  };
  for (const { pod: other, node } of topology.placed) {
    bar(pod, other, node);
    bar(other, pod, node);
  }
  return (node) => {
    const key = [...barred].find(([each, domains]) => {
      const domain = domainOf(node, each);
      return domain !== undefined && domains.has(domain);
    })?.[0];
    return key && `pod anti-affinity by ${key}`;
  };
}

type Constraint = Wire<V1TopologySpreadConstraint>;

function spreadRule(pod: Pod, constraint: Constraint, all: Constraint[], { nodes, placed }: Topology): Rule {
  const { topologyKey, maxSkew, minDomains = 1, labelSelector, matchLabelKeys = [] } = constraint;
  const { namespace, labels = {} } = pod.metadata;
  const isCounted = (node: Node): boolean =>
    all.every((each) => domainOf(node, each.topologyKey) !== undefined) &&
    (constraint.nodeAffinityPolicy === 'Ignore' || isSelectedBy(pod, node)) &&
    (constraint.nodeTaintsPolicy !== 'Honor' || !untoleratedTaint(pod, node));
  const isPeer = ({ metadata }: Pod): boolean =>
    metadata.namespace === namespace &&
    !metadata.deletionTimestamp &&
    labelSelector !== undefined &&
    selects(labelSelector, metadata.labels) &&
    matchLabelKeys.every((key) => labels[key] === undefined || labels[key] === metadata.labels?.[key]);

  const counted = new Set(nodes.filter(isCounted));
  const peers = new Map([...counted].map((node) => [domainOf(node, topologyKey), 0]));
  for (const { pod: other, node } of placed) {
    const domain = domainOf(node, topologyKey);
    if (counted.has(node) && isPeer(other)) peers.set(domain, (peers.get(domain) ?? 0) + 1);
  }
  const fewest = peers.size < minDomains ? 0 : Math.min(...peers.values());
  const itself = isPeer(pod) ? 1 : 0;
  return (node) => {
    const domain = domainOf(node, topologyKey);
    if (domain === undefined) return `no label ${topologyKey} to spread by`;
    return (peers.get(domain) ?? 0) + itself - fewest > maxSkew
      ? `its spread by ${topologyKey} would exceed maxSkew`
      : undefined;
  };
}
