import type { History } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import { readRecord } from '../history/record-file.js';
import type { Beginning, Ending, TimelineEvent } from '../history/record.js';
import { unwitnessedLives } from './container-runs.js';
import type { Life, Mark } from './life.js';
import { livesOf } from './lives.js';

export interface PhaseChange {
  pod: string;
  uid: string;
  phase: string;
  at: number;
}

/** An attempt in outline, as a timeline draws it. */
export interface ScenarioRecord {
  begin: Beginning;
  events: TimelineEvent[];
  lives: Life[];
  /** Every round of the witnesses that send traffic. Format 1 has only the first and the latest with each result. */
  probes?: (Mark & Pick<Life, 'pod'>)[];
  phases: PhaseChange[];
  /** Pods whose teardown the scenario broke on purpose. */
  staged: string[];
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

const spellWords = {
  'block-api': ['cut off from the API', 'reaches the API again'],
  'pause-kubelet': ['kubelet paused', 'kubelet resumed'],
  cordon: ['cordoned', 'uncordoned'],
} as const;

/** The row of an object in a timeline. */
export function laneOf(history: History, kind: string, name: string): string {
  return `${lanePrefixes[kind] ?? ''}${history.short(name)}`;
}

export function outlineOf(history: History): ScenarioRecord {
  const { begin, facts, end } = history;
  // A format-1 record has its events as notes, and its few operations are made from its lives.
  const derived = begin.formatVersion === 1 ? [] : [...operationEvents(history), ...observedEvents(history)];
  return {
    begin,
    events: [...history.all('note'), ...derived].sort((a, b) => a.at - b.at),
    lives: [...livesOf(history), ...unwitnessedLives(history)],
    probes: history.all('report').filter(({ event }) => event === 'network'),
    phases: phaseChanges(history),
    staged: history.all('staged').map(({ pod }) => pod),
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

/** Mirror pods aside. */
function phaseChanges(history: History): PhaseChange[] {
  const last = new Map<string, string>();
  return history.seen('Pod').flatMap(({ name, uid, at, state: { phase, mirror } }) => {
    if (mirror || last.get(uid) === phase) return [];
    last.set(uid, phase);
    return { pod: name, uid, phase, at };
  });
}

function operationEvents(history: History): TimelineEvent[] {
  return history.operations().flatMap((operation) => {
    const at = operation.answeredAt ?? operation.sentAt;
    // A reboot is done only once the node is back.
    if (operation.op === 'reboot' && operation.outcome === 'unknown')
      return { lane: `node/${operation.node}`, kind: 'down', at: operation.sentAt, detail: operation.how } as const;
    return eventsOf(history, operation).map((event): TimelineEvent => {
      if (operation.outcome === 'done') return { at, ...event };
      return { lane: event.lane, at, kind: 'note', detail: `${operation.op} ${operation.outcome}` };
    });
  });
}

function eventsOf(history: History, operation: Performed): (Omit<TimelineEvent, 'at'> & { at?: number })[] {
  const node = `node/${'node' in operation ? operation.node : (history.begin.node ?? '')}`;
  const lane = 'kind' in operation ? laneOf(history, operation.kind, operation.name) : node;
  switch (operation.op) {
    case 'create':
      return operation.kind === 'Pod' ? [{ lane, kind: 'create' }] : [];
    case 'delete': {
      const { graceSeconds } = operation;
      if (history.seen('Pod', operation.name)[0]?.state.mirror)
        return [{ lane: node, kind: 'note', detail: 'mirror pod deleted' }];
      return [{ lane, kind: 'delete', detail: graceSeconds?.toFixed().replace(/.+/, 'with a period of $& s') }];
    }
    case 'evict':
      return [{ lane, kind: 'delete', detail: 'evicted' }];
    case 'roll-out':
      return [{ lane, kind: 'note', detail: 'rolling update' }];
    case 'patch':
      return [{ lane, kind: 'note', detail: operation.change }];
    case 'taint':
      return [{ lane, kind: 'note', detail: 'tainted as out of service' }];
    case 'empty-cni-result':
      return [{ lane: history.short(operation.pod), kind: 'note', detail: 'CNI result emptied' }];
    case 'write-manifest':
    case 'remove-manifest': {
      const version = `${history.short(operation.pod, operation.node)} (${operation.version})`;
      return operation.op === 'write-manifest'
        ? [{ lane: version, kind: 'create', detail: 'manifest written' }]
        : [{ lane: version, kind: 'delete', detail: 'manifest removed' }];
    }
    case 'restart':
      return [{ lane, kind: 'restart', at: operation.sentAt, detail: operation.daemon }];
    case 'reboot':
      return [
        { lane, kind: 'down', at: operation.answer?.askedAt ?? operation.sentAt, detail: operation.how },
        { lane, kind: 'up' },
      ];
    case 'drain':
      return [{ lane, kind: 'note', at: operation.sentAt, detail: 'draining' }];
    case 'change':
      return [{ lane, kind: 'note', detail: operation.what }];
    case 'cordon':
    case 'block-api':
    case 'pause-kubelet': {
      const [{ undoneAt: at }, [begins, ends]] = [operation, spellWords[operation.op]];
      const back = at === undefined ? [] : [{ lane, kind: 'note' as const, at, detail: ends }];
      return [{ lane, kind: 'note', detail: begins }, ...back];
    }
    case 'kill-sandbox':
      return [{ lane: history.short(operation.pod), kind: 'note', detail: 'sandbox killed' }];
    case 'stop-sandbox': {
      const failed = operation.answer?.status !== 0;
      return [{ lane: history.short(operation.pod), kind: 'note', detail: 'StopPodSandbox', failed }];
    }
    case 'kill-fuse':
      return [{ lane: `volume/${history.short(operation.claim)}`, kind: 'note', detail: 'FUSE daemon killed' }];
    default:
      return [];
  }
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
  return [...gone, ...calls, ...csiEvents(history), ...droppedRequests(history), ...blind];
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
