import { type Span, type Time, extendSpans, seconds, touching } from '../support/duration.js';
import { NotRecorded } from '../support/premise.js';
import {
  type BlindSpot,
  type Entry,
  type EntryOf,
  type Process,
  type Report,
  type Seen,
  type Snapshot,
  stallMs,
} from './entries.js';
import type { OperationKind, Performed } from './operations.js';
import type { Beginning, Budgets, Ending } from './record.js';
import type { SnapshotKind, WatchedKind } from './states.js';

/** All that one run of a container has reported. */
export interface Reported extends Process {
  reports: Report[];
  alive: Span[];
}

export type Blind = BlindSpot & Span;

/** What delays the news of an API object. */
const apiSources: BlindSpot['source'][] = ['podlife', 'api', 'watch'];

/** What one attempt did and saw, in the order that it was recorded. */
export class History {
  readonly entries: Entry[] = [];
  private readonly byType = new Map<string, Entry[]>();
  private readonly byProcess = new Map<string, Reported>();
  private readonly performed = new Map<number, Performed>();
  private readonly spots = new Map<string, Blind>();
  private readonly derivations = new Map<string, unknown>();
  private readonly overloaded = new Map<string, Span[]>();

  /** `clock` is given while the attempt is under way. */
  constructor(
    readonly begin: Beginning,
    entries: Entry[] = [],
    private readonly clock?: () => number,
  ) {
    for (const entry of entries) this.add(entry);
  }

  /** Caches the result of `derive` under `key`, unless the attempt is still under way. */
  derived<T>(key: string, derive: () => T): T {
    if (this.clock) return derive();
    if (!this.derivations.has(key)) this.derivations.set(key, derive());
    return this.derivations.get(key) as T;
  }

  add(entry: Entry): void {
    this.derivations.clear();
    // These two come four times a second, and only their spans are kept.
    if (entry.type === 'alive') extendSpans(this.processOf(entry).alive, entry, stallMs);
    else if (entry.type === 'overload') extendSpans(listIn(this.overloaded, entry.node), entry);
    else this.index(entry);
  }

  private index(entry: Entry): void {
    this.entries.push(entry);
    listIn(this.byType, entry.type).push(entry);
    if (entry.type === 'report') this.processOf(entry).reports.push(entry);
    if (entry.type === 'blind')
      this.spots.set([entry.source, entry.subject, entry.from].join(), { ...entry, to: entry.to ?? Infinity });
    if (entry.type === 'sent')
      this.performed.set(entry.id, { ...entry.operation, id: entry.id, sentAt: entry.at, outcome: 'unknown' });
    if (entry.type === 'answered') {
      const { id, at, outcome, answer, message, causes } = entry;
      Object.assign(this.performed.get(id) ?? {}, { answeredAt: at, outcome, answer, message, causes });
    }
    if (entry.type === 'undone') {
      const operation = this.performed.get(entry.id);
      if (operation && entry.failure) operation.undoFailure = entry.failure;
      else if (operation) operation.undoneAt ??= entry.at;
    }
  }

  all<Type extends Entry['type']>(type: Type): EntryOf<Type>[] {
    return (this.byType.get(type) ?? []) as EntryOf<Type>[];
  }

  /** Absent when podlife was killed. */
  get end(): Ending | undefined {
    return this.all('end')[0];
  }

  /** What the scenario returned. */
  get facts(): unknown {
    return this.all('facts')[0]?.facts;
  }

  /** The latest time that the history speaks for. */
  get now(): number {
    if (this.clock) return this.clock();
    const last = this.all('closed')[0] ?? this.entries.findLast((entry) => 'at' in entry);
    return Math.max(last?.at ?? this.begin.at, this.end?.at ?? -Infinity);
  }

  budgetMs(name: keyof Budgets): number {
    this.require("the run's budgets");
    return seconds(this.begin.budgets?.[name] ?? 0);
  }

  /** Throws unless the record's format holds this evidence. */
  require(evidence: string): void {
    const { outlineOnly } = this.begin;
    if (outlineOnly) throw new NotRecorded(`${outlineOnly} does not hold ${evidence}`);
  }

  /** The full name of something that the scenario made. */
  name(short: string): string {
    return `${this.begin.prefix}${short}`;
  }

  /** The name without the prefix, and without the node that the kubelet appends to a static pod's. */
  short(name: string, node?: string): string {
    const own = name.startsWith(this.begin.prefix) ? name.slice(this.begin.prefix.length) : name;
    return node !== undefined && own.endsWith(`-${node}`) ? own.slice(0, -node.length - 1) : own;
  }

  operations<K extends OperationKind>(...kinds: K[]): Performed<K>[] {
    const all: { op: OperationKind }[] = [...this.performed.values()];
    return all.filter(({ op }) => kinds.length === 0 || kinds.includes(op as K)) as Performed<K>[];
  }

  /** The operations that took effect, each with the time at which it did. */
  done<K extends OperationKind>(kind: K): (Performed<K> & Time & Required<Pick<Performed<K>, 'answer'>>)[] {
    this.require('the operations');
    return this.operations<OperationKind>(kind)
      .filter(({ outcome }) => outcome === 'done')
      .map((operation) => ({ ...operation, earliest: operation.sentAt, at: operation.answeredAt }) as never);
  }

  /** The states of one object, or of every object of a kind. */
  seen<K extends WatchedKind>(kind: K, name?: string): Seen<K>[] {
    const states: Seen[] = this.all('object');
    return states.filter((seen): seen is Seen<K> => seen.kind === kind && seen.name === (name ?? seen.name));
  }

  snapshots<K extends SnapshotKind>(of: K, subject?: string): Snapshot<K>[] {
    this.require('snapshots');
    const snapshots: Snapshot[] = this.all('snapshot');
    return snapshots.filter(
      (each): each is Snapshot<K> => each.of === of && each.subject === (subject ?? each.subject),
    );
  }

  get processes(): Reported[] {
    return [...this.byProcess.values()];
  }

  /** A blind spot that has not ended runs to infinity. */
  blindSpots(...sources: BlindSpot['source'][]): Blind[] {
    return [...this.spots.values()].filter(({ source }) => sources.length === 0 || sources.includes(source));
  }

  /** When something that podlife saw at this time can have happened. By default it was seen through the API. */
  timeOf(at: number, sources = apiSources): Time & { blind?: string } {
    const spots = this.blindSpots(...sources).sort((a, b) => b.from - a.from);
    let time: Time & { blind?: string } = { earliest: at, at };
    for (const { from, to, why } of spots)
      if (from < time.earliest && time.earliest <= to) time = { earliest: from, at, blind: time.blind ?? why };
    return time;
  }

  /** When the API did not answer, unless the scenario had taken it down: then its return is what is being tested. */
  outages(from: number, to: number): Span[] {
    const disruptions = this.operations('reboot').map(({ sentAt, answeredAt = Infinity }) => ({
      from: sentAt,
      to: answeredAt,
    }));
    return touching(this.blindSpots('api'), from, to)
      .filter((spot) => touching(disruptions, spot.from, spot.to).length === 0)
      .map((spot) => ({ from: spot.from, to: Math.min(spot.to, this.now) }));
  }

  overloads(node = this.begin.node ?? ''): Span[] {
    return this.overloaded.get(node) ?? [];
  }

  /** Of any node. */
  get everyOverload(): Span[] {
    return [...this.overloaded.values()].flat();
  }

  private processOf({ node, pod, who, life }: Process): Reported {
    const key = `${pod} ${who} ${life}`;
    const process = this.byProcess.get(key) ?? { node, pod, who, life, reports: [], alive: [] };
    this.byProcess.set(key, process);
    return process;
  }
}

function listIn<T>(lists: Map<string, T[]>, key: string): T[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}

/**
 * The history as the scenario left it. Its clean-up hurries pods along and lifts faults, which a check must not take
 * for the cluster's own doing. A blind spot is known only after it has begun, so later word of one still counts.
 */
export function untilEnd(begin: Beginning, entries: Entry[]): History {
  const end = entries.findIndex(({ type }) => type === 'end');
  const kept = end < 0 ? entries : entries.filter(({ type }, index) => index <= end || type === 'blind');
  return new History(begin, kept);
}
