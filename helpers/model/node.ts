/** A node over time: its outages, whoever caused them, and its versions. */
import type { NodeSeen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import { type Span, touching } from '../support/duration.js';
import type { OutageKind } from './operations/declaration.js';
import { declarationOf } from './operations/index.js';

/** One that has not ended lasts until the history does. */
export interface Outage extends Span {
  node: string;
  kind: OutageKind;
  hasEnded: boolean;
  /** Of a boot: by when the node was surely down. */
  downAt?: number;
  /** Absent where podlife only saw it. */
  operation?: Performed;
}

/** The longest that the node controller waits for a silent kubelet by default. */
export const nodeMonitorGraceMs = 50_000;
/** From a daemon's stop until podlife has seen its successor in the Node object. */
const reportedWithinMs = 20_000;

/** What changes in a node's state after each kind of outage. */
const shownBy = {
  boot: ['bootId'],
  'kubelet-restart': ['kubelet', 'kubeletStarts'],
  'runtime-restart': ['runtime'],
} as const;

/** A connection that only dropped is back sooner. */
const absentAfterMs = 20_000;
/** A lost connection is dated by its last tick, and a daemon's restart can break it a moment later. */
const causedWithinMs = 2000;

export class NodeHistory {
  constructor(
    private readonly history: History,
    readonly name: string | undefined,
  ) {}

  /** Oldest first. */
  get outages(): Outage[] {
    return this.history.derived(`outages of ${this.name ?? ''}`, () => {
      const caused = outagesCaused(this.history).filter(({ node }) => node === this.name);
      // What follows from podlife's own doing is timed from that, and not from when it showed.
      const seen = this.outagesSeen().filter(
        ({ from, to }) => touching(caused, from - nodeMonitorGraceMs, to).length === 0,
      );
      return [...caused, ...seen].sort((a, b) => a.from - b.from);
    });
  }

  outagesOf(...kinds: OutageKind[]): Outage[] {
    return this.outages.filter(({ kind }) => kinds.includes(kind));
  }

  /** Its boots and shutdowns, and the times for which it was seen to be away for a cause that does not show. */
  get possibleShutdowns(): Outage[] {
    return this.outages.filter(
      ({ kind, operation }) => kind === 'boot' || kind === 'shutdown' || (kind === 'unknown' && !operation),
    );
  }

  /** Those after which a new kubelet ran. */
  get kubeletRestarts(): Outage[] {
    return this.outagesOf('boot', 'kubelet-restart');
  }

  /** Nothing where the history does not say. */
  versionsAt(time: number): Pick<NodeSeen, 'kubelet' | 'runtime'> | undefined {
    const state = this.states.findLast(({ at }) => at <= time) ?? this.states[0];
    return state && { kubelet: state.kubelet, runtime: state.runtime };
  }

  private get states(): NodeSeen[] {
    return this.history.all('node').filter(({ node }) => node === this.name);
  }

  private outagesSeen(): Outage[] {
    const { states, history } = this;
    return states.flatMap((state, index): Outage[] => {
      const before = states[index - 1];
      const { node, at, ready } = state;
      const { earliest } = history.timeOf(at);
      const replaced = (Object.keys(shownBy) as (keyof typeof shownBy)[])
        .filter((kind) => before && shownBy[kind].some((key) => before[key] !== state[key]))
        .map((kind) => {
          const from =
            (before?.ready === 'True' ? earliest : (before?.at ?? at)) -
            (kind === 'boot' ? nodeMonitorGraceMs : reportedWithinMs);
          return { node, kind, from, to: at, hasEnded: true };
        });
      if (ready === 'True' || (before && before.ready !== 'True')) return replaced;
      const back = states.slice(index).find((later) => later.ready === 'True');
      const from = earliest - (ready === 'Unknown' ? nodeMonitorGraceMs : reportedWithinMs);
      return [...replaced, { node, kind: 'unknown', from, to: back?.at ?? history.now, hasEnded: back !== undefined }];
    });
  }
}

/** By the attempt's own operations, on any node. */
export function outagesCaused(history: History): Outage[] {
  return history.operations().flatMap((operation) => {
    const { outage } = declarationOf(operation);
    if (outage === 'none' || !('node' in operation) || operation.outcome === 'refused') return [];
    const { node, sentAt: from, answeredAt, undoneAt } = operation;
    const end = outage.until === 'done' ? answeredAt : undoneAt;
    const downAt = operation.op === 'reboot' ? operation.answer?.downAt : undefined;
    return {
      node,
      kind: outage.of(operation),
      from,
      to: end ?? history.now,
      hasEnded: end !== undefined,
      downAt,
      operation,
    };
  });
}

/** The first long time for which the attempt's node did not answer podlife, and that the attempt had not caused. */
export function absenceOf(history: History): Span | undefined {
  const own = outagesCaused(history).filter(({ node }) => node === history.begin.node);
  return touching(history.blindSpots('node'), history.begin.at, history.now)
    .filter(({ subject, from, to }) => subject === history.begin.node && to - from >= absentAfterMs)
    .find(
      ({ from }) => !own.some((outage) => outage.from - causedWithinMs <= from && from <= outage.to + causedWithinMs),
    );
}
