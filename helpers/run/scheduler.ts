export interface Job {
  /** What it must have to itself. `last` is the cluster, once every other job has ended. */
  exclusive?: 'node' | 'cluster' | 'last';
  /** Where it can run. */
  nodes: string[];
  seconds: number;
  pods: number;
}

export interface Limits {
  concurrency: number;
  podsPerNode: number;
  /** How many nodes may be held by exclusive jobs at once. */
  exclusiveNodes: number;
}

const phases: Job['exclusive'][] = [undefined, 'node', 'cluster', 'last'];

/**
 * Runs every job once, overlapping all that may overlap: first those that share, longest first, then those that need a
 * node as nodes come free, then those that need the cluster. Once `signal` aborts it starts no more. `work` must not reject.
 */
export async function schedule<J extends Job>(
  jobs: J[],
  limits: Limits,
  signal: AbortSignal,
  work: (job: J, node: string) => Promise<void>,
): Promise<void> {
  const pending = jobs.toSorted(
    (a, b) => phases.indexOf(a.exclusive) - phases.indexOf(b.exclusive) || b.seconds - a.seconds,
  );
  const running = new Map<J, { node: string; ended: Promise<unknown> }>();
  const sharing = jobs.filter(({ exclusive }) => !exclusive);
  const evenShare = podsOf(sharing) / new Set(sharing.flatMap(({ nodes }) => nodes)).size;

  const placeFor = (job: J): string | undefined => {
    const others = [...running.keys()];
    const on = (node: string): J[] => others.filter((other) => running.get(other)?.node === node);
    if (others.length >= limits.concurrency || others.some(needsCluster)) return undefined;
    if (needsCluster(job)) return others.length === 0 && job === pending[0] ? job.nodes[0] : undefined;
    const empty = job.nodes.find((node) => on(node).length === 0);
    if (job.exclusive)
      return others.filter(({ exclusive }) => exclusive).length < limits.exclusiveNodes ? empty : undefined;
    const open = job.nodes.filter(
      (node) => !on(node).some(({ exclusive }) => exclusive) && podsOf([...on(node), job]) <= limits.podsPerNode,
    );
    // Filling one node before the next gathers the long jobs on it, and frees the others sooner.
    return open.find((node) => podsOf(on(node)) < evenShare) ?? open[0] ?? empty;
  };

  while (running.size > 0 || (pending.length > 0 && !signal.aborted)) {
    for (const job of signal.aborted ? [] : [...pending]) {
      const node = placeFor(job);
      if (node === undefined) continue;
      pending.splice(pending.indexOf(job), 1);
      running.set(job, { node, ended: work(job, node).finally(() => running.delete(job)) });
    }
    if (running.size === 0) throw new Error('A scenario has no node to run on.');
    await Promise.race([...running.values()].map(({ ended }) => ended));
  }
}

function needsCluster({ exclusive }: Job): boolean {
  return exclusive === 'cluster' || exclusive === 'last';
}

function podsOf(jobs: Job[]): number {
  return jobs.reduce((total, { pods }) => total + pods, 0);
}
