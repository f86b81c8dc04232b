// Whether a container is still in its preStop hook, and so has had no TERM.
import type { Container, Pod } from '../../kube/objects.js';
import { type Event, eventTime } from '../events.js';
import type { Link } from '../explanation.js';
import type { Process, Processes } from '../node/processes.js';
import { containerNamed } from '../objects.js';
import { formatDuration } from '../wording.js';
import { containersBeingStopped, isOfThisLife } from './stop-reason.js';

/** A pod, or some of its containers, on the way from hook to KILL. */
export interface Stopping {
  pod: Pod;
  node: string;
  events: Event[];
  processes?: Processes;
  /** The containers that have yet to exit. */
  running: string[];
  now: number;
  beganAt: number;
  leftMs: number;
}

/** How far a hook's start may be from the stop's, on a busy node and with two clocks. */
const startSlackMs = 10_000;

export function hookLink(stopping: Stopping, name: string): Link | undefined {
  const { pod, node, events, processes, now, leftMs } = stopping;
  const container = containerNamed(pod, name);
  const hook = container?.lifecycle?.preStop;
  if (!hook || events.some((event) => event.reason === 'FailedPreStopHook' && isOfThisLife(pod, name, event)))
    return undefined;
  const killing = containersBeingStopped(pod, events).find((stop) => stop.container === name)?.killing;
  const elapsedMs = now - (killing ? eventTime(killing) : stopping.beganAt);
  const cause = 'prestop-hook';
  const inHook = `The preStop hook of ${name} is still running after ${formatDuration(elapsedMs)}, so no TERM has been sent to it.`;
  const wait = `Wait for the hook, at most ${formatDuration(leftMs)}.`;

  if (hook.sleep) {
    const sleepsMs = hook.sleep.seconds * 1000 - elapsedMs;
    const next = { advice: `Wait ${formatDuration(Math.min(sleepsMs, leftMs))} for the hook, which only sleeps.` };
    return sleepsMs > 0 ? { says: inHook, cause, next } : undefined;
  }
  const own = processes?.get(name);
  if (hook.exec && own) {
    const process = hookProcess(container, own, elapsedMs);
    return (
      process && {
        says: `${inHook} It is process ${process.pid} (${process.name}) on ${node}.`,
        cause,
        next: {
          advice: `${wait} Deleting the pod again does not cut it short. To have TERM sent now, end the hook, which skips the rest of its work.`,
          // The runtime waits for whatever still has the hook's output open.
          onNode: { node, command: ['kill', '-KILL', ...withDescendants(process, own)] },
        },
      }
    );
  }
  return {
    says: `The container ${name} has a preStop hook, and no TERM is sent until that ends. Whether it has ended cannot be seen${hook.exec ? ' without its processes' : ''}.`,
    cause,
    next: {
      advice: `${wait} To have TERM sent sooner, ${hook.exec ? 'end its process in the container' : 'have its endpoint answer'}.`,
    },
  };
}

/** The runtime starts a hook beside the container's first process, as it does probes and `kubectl exec`. */
function hookProcess(container: Container, processes: Process[], elapsedMs: number): Process | undefined {
  const [, ...entered] = processes.filter(({ parent }) => !processes.some(({ pid }) => pid === parent));
  const runs = ({ command }: Process, words: string[] | undefined): boolean =>
    words !== undefined &&
    command.endsWith(
      words
        .join(' ')
        .replace(/[^ -~]/g, ' ')
        .slice(0, 300),
    );
  const probes = [container.readinessProbe, container.livenessProbe, container.startupProbe];
  return (
    entered.find((process) => runs(process, container.lifecycle?.preStop?.exec?.command)) ??
    // A shell may have replaced itself with its last command.
    entered.find(
      (process) =>
        Math.abs(process.ageMs - elapsedMs) < startSlackMs &&
        !probes.some((probe) => runs(process, probe?.exec?.command)),
    )
  );
}

function withDescendants({ pid }: Process, all: Process[]): string[] {
  return [pid, ...all.filter(({ parent }) => parent === pid).flatMap((child) => withDescendants(child, all))];
}
