import { greatest, group, range, sum } from 'd3-array';
import type { Neighbour } from '../fixtures/neighbours.js';

export interface Job {
  /** What it must have to itself. `last` is the cluster, once every other job has ended. */
  exclusive?: 'node' | 'cluster' | 'last';
  /** It needs the cluster only to disrupt it, so it may start while the jobs before it are ending. */
  setsUpEarly?: boolean;
  /** Where it can run. */
  nodes: string[];
  seconds: number;
  pods: number;
}

export interface Limits {
  concurrency: number;
  podsPerNode: number;
  /** On all nodes together. */
  mostPods?: number;
  /** A job that needs a node runs with nothing beside it, since that node may host what the others rely on. */
  disruptAlone: boolean;
}

/**
 * Runs every job once, longest first, overlapping all that may overlap. Jobs that need a node mostly wait, so they take
 * three quarters of the nodes at once, and the rest as the jobs that share are done. Those that need the cluster follow.
 * Once `signal` aborts it starts no more. `work` must not reject, and `neighbours` tells it what else runs.
 */
export async function schedule<J extends Job>(
  jobs: J[],
  limits: Limits,
  signal: AbortSignal,
  work: (job: J, node: string, neighbours: () => Neighbour[]) => Promise<void>,
): Promise<void> {
  const phases = limits.disruptAlone ? [undefined, 'node', 'cluster', 'last'] : ['node', undefined, 'cluster', 'last'];
  const runsAlone = ({ exclusive }: J): boolean =>
    exclusive !== undefined && (exclusive !== 'node' || limits.disruptAlone);
  const pending = jobs.toSorted(
    (a, b) => phases.indexOf(a.exclusive) - phases.indexOf(b.exclusive) || b.seconds - a.seconds,
  );
  const running = new Map<J, { node: string; ended: Promise<unknown> }>();

  const placeFor = (job: J, reserved: Set<string>): string | undefined => {
    const others = [...running.keys()];
    const on = (node: string): J[] => others.filter((other) => running.get(other)?.node === node);
    if (others.length >= limits.concurrency || others.some(runsAlone)) return undefined;
    if (others.length > 0 && podsOf([...others, job]) > (limits.mostPods ?? Infinity)) return undefined;
    if (runsAlone(job)) {
      if (job !== pending[0]) return undefined;
      if (others.length === 0) return job.nodes.at(-1);
      const isWindingDown = podsOf(others) <= limits.podsPerNode / 2;
      if (!job.setsUpEarly || limits.disruptAlone || !isWindingDown) return undefined;
    } else if (job.exclusive) {
      const share = pending.some(({ exclusive }) => !exclusive) ? Math.floor(job.nodes.length * 0.75) : Infinity;
      const held = others.filter(({ exclusive }) => exclusive).length;
      return held < share ? job.nodes.findLast((node) => on(node).length === 0) : undefined;
    }
    const fits = (node: string): boolean => on(node).length === 0 || podsOf([...on(node), job]) <= limits.podsPerNode;
    const open = job.nodes.filter(
      (node) => fits(node) && !reserved.has(node) && !on(node).some(({ exclusive }) => exclusive),
    );
    return open.sort((a, b) => podsOf(on(a)) - podsOf(on(b)))[0];
  };

  while (running.size > 0 || (pending.length > 0 && !signal.aborted)) {
    // Smaller jobs would otherwise keep taking the room that a large one waits for.
    const reserved = new Set<string>();
    for (const job of signal.aborted ? [] : [...pending]) {
      const node = placeFor(job, reserved);
      if (node === undefined) {
        if (!job.exclusive) for (const each of job.nodes) reserved.add(each);
        continue;
      }
      pending.splice(pending.indexOf(job), 1);
      const neighbours = (): Neighbour[] =>
        [...running].flatMap(([other, { node }]) =>
          other === job ? [] : { node, holdsNode: other.exclusive === 'node' },
        );
      running.set(job, { node, ended: work(job, node, neighbours).finally(() => running.delete(job)) });
    }
    if (running.size === 0) throw new Error('A scenario has no node to run on.');
    await Promise.race([...running.values()].map(({ ended }) => ended));
  }
}

/**
 * Makes one job of up to `mostMembers` that share a disruption and are of one repeat. Those that need a node must be able
 * to run on the same nodes. The job is placed as its longest member would be.
 */
export function joinSharing<J extends Job & { shares?: string; repeat: number }>(
  jobs: J[],
  mostMembers: number,
  mostPods = Infinity,
): (Job & { members: J[] })[] {
  const keyOf = (job: J): unknown => {
    if (job.shares && job.exclusive === 'node') return [job.shares, job.repeat, ...job.nodes].join();
    return job.shares === 'control-plane-reboot' && job.exclusive === 'cluster' ? job.repeat : job;
  };
  return [...group(jobs, keyOf).values()].flatMap((alike) => {
    const fitting = Math.max(1, Math.floor(mostPods / Math.max(1, ...alike.map(({ pods }) => pods))));
    const most = podsOf(alike) > mostPods ? Math.min(mostMembers, fitting) : mostMembers;
    return range(0, alike.length, most).map((first) => {
      const members = alike.slice(first, first + most);
      const { exclusive, setsUpEarly, nodes, seconds } = greatest(members, (member) => member.seconds) as J;
      return { exclusive, setsUpEarly, nodes, seconds, members, pods: podsOf(members) };
    });
  });
}

function podsOf(jobs: Job[]): number {
  return sum(jobs, ({ pods }) => pods);
}
