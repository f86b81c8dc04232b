/** The lives of containers that have no witness: from the runtime where that was asked, and else from their status. */
import { group } from 'd3-array';
import type { Seen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Life } from './life.js';

export interface ContainerRun {
  /** As a status gives it, with the runtime's name before it. */
  id: string;
  pod: string;
  container: string;
  init: boolean;
  node: string;
  startedAt?: number;
  finishedAt?: number;
  exitCode?: number;
  reason?: string;
  /** A status gives whole seconds, rounded down. */
  source: 'runtime' | 'status';
  /** When it was last known to run. */
  lastSeen: number;
}

/** The kubelet makes these up for a container whose end it did not see. */
const unknownEnds = ['ContainerStatusUnknown', 'Unknown'];

/** Every run that these states of pods show, oldest first. */
export function runsIn(history: History, states: Seen<'Pod'>[]): ContainerRun[] {
  const runs = new Map<string, ContainerRun>();
  for (const { at, name: pod, state } of states) {
    for (const { name: container, init = false, previous, ...current } of state.containers) {
      const known = unknownEnds.includes(current.reason ?? '') ? { id: current.id } : current;
      for (const shown of [previous, current.is === 'waiting' ? undefined : known]) {
        if (!shown?.id) continue;
        const { id, startedAt, finishedAt, exitCode, reason }: Partial<ContainerRun> = shown;
        const run = runs.get(shown.id) ?? { id: shown.id, pod, container, init, node: state.node ?? '', lastSeen: at };
        const end = finishedAt === undefined ? { lastSeen: at } : { finishedAt, exitCode, reason };
        runs.set(id, { startedAt, ...run, ...end, source: 'status' });
      }
    }
  }
  for (const { subject, shows } of history.snapshots('container-run')) {
    const run = runs.get(subject);
    if (run) runs.set(subject, { ...run, ...shows, source: 'runtime' });
  }
  return [...runs.values()];
}

export function laneOfRun({ pod, container }: ContainerRun, history: History): string {
  const spec = history.all('spec').findLast((each) => each.pod === pod)?.spec;
  return spec?.containers.length === 1 ? pod : `${pod}/${container}`;
}

/** For a timeline: the containers of the pods that an attempt did not name, and so did not make of witnesses. */
export function unwitnessedLives(history: History): Life[] {
  const isUsers = ({ name }: Seen<'Pod'>): boolean => !name.startsWith(history.begin.prefix);
  const pods = group(history.begin.formatVersion === 1 ? [] : history.seen('Pod').filter(isUsers), ({ uid }) => uid);
  return [...pods.values()].flatMap((states) => {
    const stopAsked = states.find(({ deleting }) => deleting)?.at;
    const gone = states.find((seen) => seen.gone)?.at;
    return runsIn(history, states).flatMap((run): Life | [] => {
      const { pod, container, node, startedAt: start, exitCode, source } = run;
      if (start === undefined) return [];
      const down = history
        .done('reboot')
        .find(({ answer, ...reboot }) => reboot.node === node && answer.downAt > start);
      const ends = [run.finishedAt ?? gone, down?.answer.downAt].flatMap((time) => time ?? []);
      const death = ends.length > 0 ? Math.max(start, Math.min(...ends)) : undefined;
      const lane = laneOfRun(run, history);
      const times = { start, stopAsked, death, lastSeen: death ?? history.now };
      return { lane, pod, container, node, source, exitCode, ...times, marks: [], stalls: [], overloads: [] };
    });
  });
}
