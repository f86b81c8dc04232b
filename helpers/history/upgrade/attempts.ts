/** Older results do not store what was broken, or which wait ran out. This works both out, for the timeline. */
import { z } from 'zod';
import { formatSeconds } from '../../support/duration.js';
import type { Beginning, Ending, TimelineEvent } from '../record.js';
import type { Attempt, Measure, Place } from '../results.js';

interface Outline {
  begin: Beginning;
  events: TimelineEvent[];
  lives: { lastSeen: number }[];
  facts?: unknown;
  end?: Ending;
}

const readiness = z.array(
  z.object({ lane: z.string(), states: z.array(z.object({ at: z.number(), ready: z.boolean() })) }),
);

/** Where format 1 holds the breaches that have no measure. These only place a verdict that was stored. */
const placesInFormat1: Record<string, ((record: Outline, message: string) => Place[]) | undefined> = {
  'namespace.pvc-kubelet-restart': ({ events, end }) =>
    ofKind(events, 'restart').map(({ at }) => ({ lane: 'volume/data', from: at, to: end?.at })),
  'namespace.pods-first': ({ events, lives }) =>
    ofKind(events, 'gone')
      .filter(({ lane }) => lane.startsWith('volume/'))
      .map(({ lane, at }) => ({ lane, from: at, to: lives[0]?.lastSeen })),
  'termination.terminal-phase': ({ events }, message) =>
    ofKind(events, 'gone')
      .filter(({ lane }) => message.includes(`${lane} went as`))
      .map(({ lane, at }) => ({ lane, from: at })),
  'reboot.readiness-steady': ({ facts }) =>
    (readiness.safeParse(facts).data ?? []).flatMap(({ lane, states }) => {
      const from = states.find(({ ready }) => !ready)?.at;
      return from === undefined ? [] : { lane, from, to: states.find(({ at, ready }) => ready && at > from)?.at };
    }),
};

/** The attempt, with the breaches that its message and its record show. */
export function withBreaches(id: string, attempt: Attempt, record: Outline): Attempt {
  const { verdict, message, measures, breaches } = attempt;
  if (!['fail', 'known'].includes(verdict) || breaches || measures.some(({ broken }) => broken)) return attempt;
  const missed = measures.findLast(({ ms, minMs = ms, maxMs = ms }) => ms < minMs || ms > maxMs);
  if (missed) {
    const marked = { ...missed, broken: true, ranOut: ranOut(missed, message) };
    return { ...attempt, measures: measures.map((measure) => (measure === missed ? marked : measure)) };
  }
  const places = record.begin.formatVersion === 1 ? placesInFormat1[id]?.(record, message) : undefined;
  return { ...attempt, breaches: places?.map((place) => ({ ...place, what: message.replace(/:?(\n.*)?$/s, '') })) };
}

function ranOut({ ms }: Measure, message: string): boolean {
  const gaveUp = message.includes('Last saw:') && message.includes(`Waited ${formatSeconds(ms)} for`);
  return gaveUp || message.includes('was still running');
}

function ofKind(events: TimelineEvent[], kind: TimelineEvent['kind']): TimelineEvent[] {
  return events.filter((event) => event.kind === kind);
}
