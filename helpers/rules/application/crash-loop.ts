import { group } from 'd3-array';
import type { Life } from '../../model/life.js';
import { livesShownIn } from '../../model/lives.js';
import { type WorkloadHistory, isCrash } from '../../model/workload.js';
import { type Ruling, brokenAt } from '../ruling.js';
import { type Advice, advised, lastLinesOf } from './advice.js';

/** A process may well exit once or twice while what it depends on starts. The third exit comes after 30 s of back-off. */
const loopLength = 3;
const leftByCrash = /\b(lock(ed|file)?|pid ?file)\b|\.(pid|lock)\b|already running/i;

/** The runs that began after this time and ended by themselves, by container. */
export function crashesSince(workload: WorkloadHistory, since: number): Life[][] {
  const { history, states } = workload;
  const runs = livesShownIn(
    history,
    states.filter(({ deleting }) => !deleting),
  );
  const crashes = runs.filter((run) => run.start >= since && isCrash(run));
  return [...group(crashes, ({ uid = '', container }) => `${uid} ${container}`).values()];
}

/** Broken if a container has crashed again and again since this time, and otherwise nothing. */
export function crashLoopSince(workload: WorkloadHistory, since: number, event: string): Ruling | undefined {
  const crashes = crashesSince(workload, since).find(({ length }) => length >= loopLength) ?? [];
  const last = crashes.at(-1);
  if (!last) return undefined;
  const log =
    crashes.map(({ containerId }) => lastLinesOf(workload, containerId)).findLast(({ length }) => length > 0) ?? [];
  const place = { lane: last.lane, from: crashes[0]?.start, to: last.death };
  const message = `The container ${last.container} of ${last.pod} is in a crash loop: since ${event} it has exited ${crashes.length} times, last with code ${last.exitCode ?? '?'}.`;
  return advised(
    workload,
    brokenAt(place, message),
    [{ ...(leftByCrash.test(log.join('\n')) ? staleLock : staleState), container: last.container }],
    log,
  );
}

const staleLock: Advice = {
  cause: 'it finds a lock or a PID file that its last run left in a volume. An emptyDir outlives a reboot too.',
  change: "hold the lock with flock, which ends with the process, or keep the file in the container's own file system.",
  field: 'command',
};

const staleState: Advice = {
  cause: 'it cannot start from what its last run left in its volumes, or it exits when what it depends on is away.',
  change: 'have it recover from an unclean stop, and retry its connections.',
  field: 'command',
};
