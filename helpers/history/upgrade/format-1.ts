/** Upgrades the lines of a format-1 record, which held whole lives and no specs, states or blind spots. */
import type { Span } from '../../support/duration.js';
import type { Entry, EntryOf, Report } from '../entries.js';
import type { Operation } from '../operations.js';
import type { TimelineEvent } from '../record.js';

type Life = Record<'lane' | 'pod' | 'container' | 'node', string> &
  Record<'start' | 'lastSeen', number> &
  Partial<Record<'peerLink' | 'stopAsked' | 'term' | 'death' | 'exitCode', number>> &
  Record<'stalls' | 'overloads', Span[]> & {
    address?: string;
    marks: Pick<Report, 'event' | 'at' | 'detail' | 'count'>[];
  };

type OldEntry =
  | EntryOf<'begin' | 'staged' | 'facts' | 'end'>
  | ({ type: 'event' } & TimelineEvent)
  | ({ type: 'life' } & Life)
  | { type: 'phase'; pod: string; uid: string; phase: string; at: number };

export function upgradeFormat1(entry: OldEntry, line: number): Entry[] {
  if (entry.type === 'end') return [entry, { type: 'closed', at: entry.at }];
  if (entry.type === 'event') return [{ ...entry, type: 'note' }];
  if (entry.type === 'life') return upgradeLife(entry, line);
  if (entry.type !== 'phase') return [entry];
  const { pod: name, uid, phase, at } = entry;
  return [
    { type: 'object', at, kind: 'Pod', name, uid, state: { phase, ready: false, containers: [], summary: phase } },
  ];
}

function upgradeLife(life: Life, id: number): Entry[] {
  const { lane, pod, node, start, stopAsked, term, lastSeen, death, exitCode } = life;
  const version = / \((.+)\)$/.exec(lane)?.[1];
  const container = life.container === pod ? 'main' : life.container;
  const process = { node, pod, who: version ? `${container}@${version}` : container, life: String(start) };
  const reports: Omit<Report, keyof typeof process>[] = [
    { event: 'start', at: start, detail: `${life.address ?? ''} ${life.peerLink ?? ''}` },
    ...life.marks,
    ...(term === undefined ? [] : [{ event: 'term', at: term, detail: '' }]),
    ...(exitCode === undefined ? [] : [{ event: 'exit', at: lastSeen, detail: String(exitCode) }]),
  ];
  const entries: Entry[] = [
    ...reports.map((report): Entry => ({ type: 'report', ...process, ...report })),
    { type: 'alive', ...process, from: start, to: lastSeen },
    ...life.stalls.map((span): Entry => ({ type: 'stall', node, ...span })),
    ...life.overloads.map((span): Entry => ({ type: 'overload', node, ...span })),
  ];
  if (death !== undefined) entries.push({ type: 'probe', at: death, pod, who: process.who, running: false });
  if (stopAsked === undefined) return entries;
  const operation: Operation = version
    ? { op: 'remove-manifest', node, path: '', pod, version }
    : { op: 'delete', kind: 'Pod', name: pod };
  return [
    ...entries,
    { type: 'sent', id, at: stopAsked, operation },
    { type: 'answered', id, at: stopAsked, outcome: 'done', answer: {} },
  ];
}
