import type { NodeFacts, Results } from '../history/results.js';

/** What a run recorded of its cluster, by the name that a report gives it. A JUnit file records only some, or none. */
export type RecordedFacts = Record<string, string | undefined>;

export interface ClusterDifference {
  what: string;
  before: string;
  after: string;
}

const mostValues = 5;

/** Names of contexts and nodes are left out: two throwaway clusters never share them. */
export function factsOf({ cluster, podlifeVersion, judging }: Results): RecordedFacts {
  // Reading a results.json vouches for neither the nodes nor the judging.
  const nodes: (NodeFacts | null)[] = Array.isArray(cluster.nodes) ? cluster.nodes : [];
  const strict = (judging as Results['judging'] | undefined)?.strict;
  const acrossNodes = (key: keyof NodeFacts): string =>
    [...new Set(nodes.map((node) => node?.[key]))].sort().join(', ');
  const facts = {
    Kubernetes: cluster.kubernetesVersion,
    kubelet: acrossNodes('kubeletVersion'),
    runtime: acrossNodes('runtime') || cluster.runtime,
    'node image': cluster.nodeImage,
    'node OS': acrossNodes('osImage'),
    kernel: acrossNodes('kernel'),
    nodes: String(nodes.length),
    'network plugins': [cluster.networkPlugins].flat().join(', '),
    'storage class': cluster.storageClass,
    engine: cluster.engine,
    'node driver': cluster.nodeDriver,
    'witness image': cluster.witnessImage,
    podlife: podlifeVersion,
    '--strict': strict ? 'on' : 'off',
  };
  return Object.fromEntries(Object.entries(facts).map(([what, value]) => [what, value || 'none']));
}

/** Every value that each fact had in some runs. */
export class FactValues {
  private readonly values = new Map<string, Set<string>>();

  add(facts: RecordedFacts): this {
    for (const [what, value] of Object.entries(facts)) {
      if (value === undefined) continue;
      const seen = this.values.get(what) ?? new Set();
      // A substring keeps its whole file in memory; a clone does not.
      if (!seen.has(value)) this.values.set(what, seen.add(structuredClone(value)));
    }
    return this;
  }

  /** Only what both sides recorded can differ. */
  differencesFrom(baseline: FactValues): ClusterDifference[] {
    return [...this.values].flatMap(([what, after]) => {
      const before = baseline.values.get(what);
      if (!before || (before.size === after.size && [...before].every((value) => after.has(value)))) return [];
      return [{ what, before: describe(before), after: describe(after) }];
    });
  }
}

function describe(values: Set<string>): string {
  const named = [...values].slice(0, mostValues).join(' / ');
  return values.size > mostValues ? `${named} / ${values.size - mostValues} more` : named;
}
