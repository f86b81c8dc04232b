/** Whether the containers of a deleted pod exit by themselves. */
import type { Seen } from '../../history/entries.js';
import type { ContainerSummary } from '../../history/states.js';
import { type Life, killedExitCode } from '../../model/life.js';
import { livesShownIn } from '../../model/lives.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { type Time, formatSeconds, overlapMs, seconds } from '../../support/duration.js';
import { premise } from '../../support/premise.js';
import { type Ruling, allOf, broken, held, notExercised } from '../ruling.js';
import { tolerances } from '../tolerances.js';
import { type Advice, advised, lastLinesOf } from './advice.js';

/** A process that TERM ends at once has 143, and so has a JVM that has run its shutdown hooks. */
const cleanExits = [0, 143];
const signals: Record<number, string | undefined> = { 134: 'ABRT', 135: 'BUS', 137: 'KILL', 139: 'SEGV' };
const shells = /^(sh|bash|dash|ash|zsh|npm|yarn|su|sudo)\b|\.sh$/;

/** The pod with this UID or else the first that the scenario deleted, and the containers that it ran then. */
export function stoppedPod(
  workload: WorkloadHistory,
  uid?: string,
): (Time & { pod: string; uid: string; runs: Life[] }) | undefined {
  const { history, states } = workload;
  const podOf = ({ name, earliest }: Time & { name: string }): Seen<'Pod'> | undefined =>
    workload.podsAt(earliest).find((seen) => seen.name === name && seen.uid === (uid ?? seen.uid));
  const deleted = history.done('delete').find((operation) => operation.kind === 'Pod' && podOf(operation));
  const before = deleted && podOf(deleted);
  if (!deleted || !before) return undefined;
  const running = before.state.containers.filter(({ is }) => is === 'running').map(({ id }) => id);
  const runs = livesShownIn(history, states).filter(({ containerId }) => running.includes(containerId));
  return { earliest: deleted.earliest, at: deleted.at, pod: deleted.name, uid: before.uid, runs };
}

/** Whether the container was killed at the end of its grace period. */
export function wasKilled({ periodMs }: WorkloadHistory, { exitCode, death, precisionMs }: Life, asked: Time): boolean {
  return (
    exitCode === killedExitCode &&
    death !== undefined &&
    death + precisionMs - asked.earliest >= periodMs - tolerances.earlyKill.ms
  );
}

export function stopsOnTerm(workload: WorkloadHistory): Ruling {
  const stopped = stoppedPod(workload);
  workload.skipIfCompleted(stopped?.runs.length);
  premise(stopped && stopped.runs.length > 0, `No running pod of ${workload.title} was deleted.`);
  workload.needsHealthAt(stopped.earliest, 'its pod was deleted');
  const rulings = stopped.runs.map((run) => exitsInTime(workload, run, stopped));
  const { answer } = allOf(rulings);
  const said = rulings.filter((ruling) => ruling.answer === answer).map(({ message }) => message);
  return {
    answer,
    message: said.join(answer === 'held' ? ' ' : '\n'),
    measures: rulings.flatMap(({ measures }) => measures),
    flaws: rulings.flatMap(({ flaws = [] }) => flaws),
  };
}

function exitsInTime(workload: WorkloadHistory, run: Life, asked: Time): Ruling {
  const { history, periodMs } = workload;
  const { container, death: finishedAt, exitCode, source } = run;
  if (finishedAt === undefined || exitCode === undefined)
    return notExercised(`Neither the runtime nor the pod's status said how the container ${container} ended.`);
  const spec = workload.spec?.containers.find(({ name }) => name === container);
  const ms = Math.max(0, finishedAt - asked.at);
  const measure = { name: 'delete to exit', lane: run.lane, from: asked.at, ms, maxMs: periodMs };
  const after = `${formatSeconds(ms)} after the delete, by ${source === 'runtime' ? 'the runtime' : 'its status, to a second'}`;
  const overloadedMs = overlapMs(history.overloads(run.node), asked.at, finishedAt);
  const fail = (what: string, advice: Advice): Ruling =>
    advised(
      workload,
      broken(`The container ${container} ${what}`, measure),
      [{ field: 'command', container, ...advice }],
      lastLinesOf(workload, run.containerId),
    );

  if (run.reason === 'OOMKilled')
    return fail(`was killed for want of memory, ${after}.`, {
      cause: 'it needs more memory to shut down than its limit allows.',
      change: 'raise resources.limits.memory.',
      field: 'resources',
    });
  const isKilled = wasKilled(workload, run, asked);
  // The kubelet gives two more seconds to a container whose hook took all of the grace period.
  const overran = spec?.preStop !== undefined && ms > periodMs;
  if (!isKilled && !overran) {
    // A Job must not pass off unfinished work as done, so it may well exit with an error.
    const isClean = workload.outline.runsToCompletion ? !signals[exitCode] : cleanExits.includes(exitCode);
    if (!isClean) return fail(`did not stop cleanly: it exited with code ${exitCode} ${after}.`, uncleanExit(exitCode));
    const margin = `${formatSeconds(Math.max(0, periodMs - ms))} of its ${formatSeconds(periodMs)} to spare`;
    return held(`${container} exited with code ${exitCode} ${after}, with ${margin}.`, measure);
  }
  const structural = flawOf(workload, run, spec);
  if (!structural && overloadedMs > (isKilled ? periodMs / 2 : ms - periodMs))
    return notExercised(
      `The machine was overloaded for ${formatSeconds(overloadedMs)} while ${container} stopped.`,
      measure,
    );
  const what = isKilled ? 'did not exit by itself: it was killed' : 'outlasted its period: it exited';
  return fail(
    `${what} ${after}. Its grace period is ${formatSeconds(periodMs)}.`,
    structural ?? tooSlow(workload, run),
  );
}

function uncleanExit(exitCode: number): Advice {
  const signal = signals[exitCode];
  return {
    cause: signal
      ? `its process, or a child whose code it passes on, was ended by ${signal} as it shut down.`
      : `its shutdown failed, or it takes being told to stop for an error.${exitCode === 2 ? ' As PID 1, a Go program with no handler for TERM exits with 2.' : ''}`,
    change: 'have it finish its work on TERM and exit with 0.',
  };
}

/** What keeps it from exiting in time, however fast the machine is. */
function flawOf({ history, periodMs }: WorkloadHistory, run: Life, spec?: ContainerSummary): Advice | undefined {
  const hookMs = seconds(spec?.preStop?.seconds ?? 0);
  const [first, ...others] = history.snapshots('processes', run.containerId)[0]?.shows ?? [];
  // A shell that only sleeps between its tasks has no server to pass TERM to.
  const child = others.find(({ name }) => name !== 'sleep');
  if (first?.onTerm === 'ignores')
    return { cause: `PID 1 (${first.name}) ignores TERM.`, change: 'have it finish its work and exit on TERM.' };
  if (first?.onTerm === 'default' && child && shells.test(first.name))
    return {
      cause: `PID 1 (${first.name}) does not pass TERM on to ${child.name}.`,
      change: `start ${child.name} with exec, or name it directly in the command.`,
    };
  if (first?.onTerm === 'default')
    return {
      cause: `PID 1 (${first.name}) has no handler for TERM, and the kernel gives a first process no default action.`,
      change: 'handle TERM, or run it under an init such as tini.',
    };
  if (hookMs >= periodMs)
    return {
      cause:
        periodMs === 0
          ? 'it has no grace period.'
          : `its preStop hook of ${formatSeconds(hookMs)} takes all of the grace period.`,
      change: 'raise terminationGracePeriodSeconds to cover the hook and the shutdown.',
      field: 'terminationGracePeriodSeconds',
    };
  return undefined;
}

function tooSlow({ history }: WorkloadHistory, run: Life): Advice {
  const [first, child] = history.snapshots('processes', run.containerId)[0]?.shows ?? [];
  if (!first)
    return {
      cause:
        'PID 1 has no handler for TERM, does not pass it on, or needs longer. With node access podlife can say which.',
      change: 'have PID 1 exit on TERM, or raise terminationGracePeriodSeconds.',
    };
  if (child && shells.test(first.name))
    return {
      cause: `PID 1 (${first.name}) has a handler for TERM, but goes on waiting for ${child.name}.`,
      change: `start ${child.name} with exec or, in a shell, run it in the background, wait, and kill it in the trap.`,
    };
  return {
    cause: `PID 1 (${first.name}) handles TERM, but was not done in time. It may be waiting for its clients to disconnect.`,
    change:
      'have it close idle connections, give the image the STOPSIGNAL that it wants, or raise terminationGracePeriodSeconds.',
  };
}
