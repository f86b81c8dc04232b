import type { History } from '../history/history.js';
import { readRecord } from '../history/record-file.js';
import type { Beginning, Ending, TimelineEvent } from '../history/record.js';
import { soonest } from '../support/duration.js';
import type { Life, Mark } from './life.js';
import { livesOf } from './lives.js';
import { modelOf } from './model.js';
import { declarationOf } from './operations/index.js';

/** An attempt in outline, as a timeline draws it. */
export interface ScenarioRecord {
  begin: Beginning;
  events: TimelineEvent[];
  lives: Life[];
  /** Every round of the witnesses that send traffic. */
  probes?: (Mark & Pick<Life, 'pod'>)[];
  /** What the scenario returned. */
  facts?: unknown;
  /** Absent when podlife was killed. */
  end?: Ending;
}

const lanePrefixes: Record<string, string | undefined> = {
  Pod: '',
  Namespace: 'namespace/',
  PersistentVolumeClaim: 'volume/',
  ConfigMap: 'volume/',
};

/** The row of an object in a timeline. */
export function laneOf(history: History, kind: string, name: string): string {
  return `${lanePrefixes[kind] ?? ''}${history.short(name)}`;
}

export function outlineOf(history: History): ScenarioRecord {
  const { begin, facts, end } = history;
  // An outline has its events as notes, and its few operations are made from its lives.
  const derived = begin.outlineOnly ? [] : [...operationEvents(history), ...observedEvents(history)];
  return {
    begin,
    events: [...history.all('note'), ...derived].sort((a, b) => a.at - b.at),
    lives: [...livesOf(history), ...unwitnessedLives(history)],
    probes: history.all('report').filter(({ event }) => event === 'network'),
    facts,
    end,
  };
}

/** Throws if lines of the scenario are damaged, since a timeline without them would mislead. */
export function readOutline(file: string): ScenarioRecord {
  const { scenario, scenarioDamaged, damage = '' } = readRecord(file);
  if (scenarioDamaged) throw new Error(`Its ${damage}.`);
  return outlineOf(scenario);
}

function operationEvents(history: History): TimelineEvent[] {
  return history.operations().flatMap((operation) => {
    const at = operation.answeredAt ?? operation.sentAt;
    const node = `node/${'node' in operation ? operation.node : (history.begin.node ?? '')}`;
    const lane = 'kind' in operation ? laneOf(history, operation.kind, operation.name) : node;
    const events = declarationOf(operation)
      .words(operation, history)
      .map((words) => ({ lane, at, ...words }));
    if (operation.outcome === 'done') return events;
    // A node that has not come back is still down.
    const down = operation.outcome === 'unknown' && events.find(({ kind }) => kind === 'down');
    return (
      down ||
      events.map((event) => ({ lane: event.lane, at, kind: 'note', detail: `${operation.op} ${operation.outcome}` }))
    );
  });
}

/** A status does not show that a container still runs, so one that has no end is drawn for as long as it may have. */
function unwitnessedLives(history: History): Life[] {
  const pods = history.begin.outlineOnly ? [] : modelOf(history).pods.filter(({ isWitnessed }) => !isWitnessed);
  return pods.flatMap((pod) =>
    pod.knownLives.flatMap((life) => {
      if (life.source === 'witness') return [];
      const down = pod.host.outagesOf('boot').find(({ from }) => from > life.start);
      const end = soonest(life.death ?? pod.gone?.at, down?.downAt);
      const death = end === undefined ? undefined : Math.max(life.start, end);
      return { ...life, death, lastSeen: death ?? history.now, stalls: [], overloads: [] };
    }),
  );
}

function observedEvents(history: History): TimelineEvent[] {
  const gone = history
    .all('object')
    .filter(({ gone, kind, state }) => gone && kind in lanePrefixes && !('mirror' in state))
    .map(({ kind, name, at }): TimelineEvent => ({ lane: laneOf(history, kind, name), kind: 'gone', at }));
  const calls = history.all('cni').map(({ pod, command, at, plugin, sandbox, origin, ok }): TimelineEvent => ({
    lane: history.short(pod),
    kind: command === 'ADD' ? 'cni-add' : 'cni-del',
    at,
    detail: `${plugin}, sandbox ${sandbox.slice(0, 8)}${origin === 'runtime' ? '' : `, ${origin}`}`,
    failed: !ok,
  }));
  const blind = history
    .blindSpots()
    .filter(({ source, from }) => source !== 'node' && from < history.now)
    .map(({ from, why }): TimelineEvent => ({
      lane: `node/${history.begin.node ?? ''}`,
      kind: 'note',
      at: Math.max(from, history.begin.at),
      detail: `Blind spot. ${why}`,
    }));
  const runtimeCalls = history.all('cri').map(({ pod, at, call, does }): TimelineEvent => ({
    lane: history.short(pod),
    kind: 'note',
    at,
    detail: `${call} ${{ fail: 'failed', 'time-out': 'lost its answer', delay: 'held up' }[does]}`,
    failed: does !== 'delay',
  }));
  return [...gone, ...calls, ...runtimeCalls, ...csiEvents(history), ...droppedRequests(history), ...blind];
}

/** Only the second in which a port began to drop requests for each reason. */
function droppedRequests(history: History): TimelineEvent[] {
  const before = new Map<string, string[]>();
  return history.all('requests').flatMap(({ port, how, dropped }) => {
    const earlier = before.get(`${port} ${how}`) ?? [];
    before.set(
      `${port} ${how}`,
      dropped.map(({ why }) => why),
    );
    return dropped
      .filter(({ why }) => !earlier.includes(why))
      .map(({ why, from: at }) => ({ lane: `service/${port}`, kind: 'note', at, detail: why, failed: true }));
  });
}

function csiEvents(history: History): TimelineEvent[] {
  const kinds = { stage: 'mount', publish: 'mount', unpublish: 'unmount', unstage: 'unmount' } as const;
  return history
    .all('csi')
    .filter(({ step }) => step !== 'began')
    .map(({ at, volume, call, step }) => ({
      lane: `volume/${history.short(volume)}`,
      at,
      failed: step !== 'done',
      ...(call === 'register' || call === 'die'
        ? { kind: 'note', detail: call === 'die' ? 'died' : 'registered' }
        : { kind: kinds[call], detail: step === 'done' ? call : `${call} ${step}` }),
    }));
}

/** The lanes of these pods, by their short names, their volumes and their node. */
export function outlineOfPods(history: History, pods: string[]): ScenarioRecord {
  const outline = outlineOf(history);
  const isShown = ({ lane }: { lane: string }): boolean =>
    lane.startsWith('node/') || pods.some((pod) => lane.replace(/^(volume|namespace)\//, '').startsWith(pod));
  return { ...outline, lives: outline.lives.filter(isShown), events: outline.events.filter(isShown) };
}
