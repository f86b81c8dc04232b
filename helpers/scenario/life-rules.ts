import { formatSeconds } from '../history/duration.js';
import type { Life, Waited } from '../history/record.js';
import { compare, describeWindow, noteMeasure, unlessOverloaded } from './measure.js';
import { premise } from './premise.js';
import { tolerances } from './tolerances.js';

/** Each rule gives the breach in words, or nothing. */
type Breach = string | undefined;

/** A point on a witness's clock, and its name in messages. */
export interface Moment {
  at: number | undefined;
  name: string;
}

function neverTermed({ lane, death }: Life): string {
  return death === undefined
    ? `${lane} never got TERM, and was still running.`
    : `${lane} was killed without getting TERM.`;
}

export function receivedTerm(life: Life, since: Moment = { at: life.stopAsked, name: 'delete' }): Breach {
  const { lane, term, lastSeen } = life;
  premise(since.at !== undefined, `The ${since.name} of ${lane} was not seen.`);
  const ms = Math.max(0, (term ?? lastSeen) - since.at);
  const measure = { name: `${since.name} to TERM`, lane, from: since.at, ms, maxMs: tolerances.termDelay.ms };
  const late = compare(measure, life) === 'long';
  if (term === undefined)
    return `${neverTermed(life)} It was last seen ${formatSeconds(ms)} after the ${since.name} (${describeWindow(measure)}).`;
  return late
    ? `${lane} got TERM ${formatSeconds(ms)} after the ${since.name} (${describeWindow(measure)}).`
    : undefined;
}

export function receivedTermAfter(life: Life, { at, name }: Moment): Breach {
  const { lane, term } = life;
  if (term === undefined) return neverTermed(life);
  if (at === undefined) return `${lane} got TERM, and the ${name} never came.`;
  noteMeasure({ name: `${name} to TERM`, lane, from: at, ms: term - at, minMs: 0 });
  return term < at
    ? `${lane} got TERM ${formatSeconds(at - term)} before the ${name} (allowed: only after it).`
    : undefined;
}

/** Bounds are as promised: the tolerances are added here. */
export function lived(life: Life, since: Moment, promised: { atLeast?: number; atMost?: number }): Breach {
  const { lane, death, lastSeen, exitCode } = life;
  premise(since.at !== undefined, `The ${since.name} of ${lane} was not seen.`);
  const minMs = promised.atLeast === undefined ? undefined : promised.atLeast - tolerances.earlyKill.ms;
  const maxMs = promised.atMost === undefined ? undefined : promised.atMost + tolerances.lateKill.ms;
  const measure = {
    name: `${since.name} to death`,
    lane,
    from: since.at,
    ms: Math.max(0, lastSeen - since.at),
    minMs,
    maxMs,
  };
  const outcome = compare(measure, life);
  const when = `${formatSeconds(measure.ms)} after ${since.name === 'TERM' ? '' : 'the '}${since.name} (${describeWindow(measure)})`;
  if (outcome === 'long')
    return death === undefined ? `${lane} was still running ${when}.` : `${lane} lived too long: it died ${when}.`;
  premise(
    death !== undefined || (outcome === 'within' && maxMs === undefined),
    `${lane} was not watched until its death.`,
  );
  if (outcome === 'within') return undefined;
  premise(exitCode === undefined, `${lane} exited by itself, so its period was not tested.`);
  return `${lane} was killed early, ${when}.`;
}

export function livedAfterTerm(life: Life, atLeast: number, atMost?: number): Breach {
  return life.term === undefined
    ? neverTermed(life)
    : lived(life, { at: life.term, name: 'TERM' }, { atLeast, atMost });
}

export function exitedByItself(life: Life): Breach {
  const { lane, term, death, lastSeen, exitCode, stalls } = life;
  if (term === undefined) return neverTermed(life);
  if (exitCode !== undefined) return undefined;
  premise(!stalls.some(({ to }) => to >= term), `The machine stalled while ${lane} was stopping.`);
  premise(death !== undefined, `${lane} was not watched until its death.`);
  return `${lane} was killed ${formatSeconds(lastSeen - term)} after TERM, before it could exit by itself.`;
}

export function startedAfter(next: Life, old: Life): Breach {
  const ms = next.start - old.lastSeen;
  noteMeasure({ name: 'death to next start', lane: next.lane, from: old.lastSeen, ms, minMs: 0 });
  if (ms < 0) return `${next.lane} started ${formatSeconds(-ms)} before ${old.lane} exited (allowed: only after it).`;
  premise(old.death !== undefined, `${old.lane} was not watched until its death.`);
  const hidden = old.stalls.some(({ from, to }) => from <= next.start && to >= next.start);
  premise(!hidden, `The machine stalled between the last heartbeat of ${old.lane} and the start of ${next.lane}.`);
  return undefined;
}

export function happened(waited: Waited, withinMs = waited.limitMs): Breach {
  const { what, lane, from, limitMs, at, lastSeen, overloadedMs = 0 } = waited;
  const ms = at === undefined ? limitMs + 1 : Math.max(0, at - from);
  const measure = { name: waited.measure, lane, from, ms, maxMs: withinMs };
  noteMeasure(measure);
  if (at === undefined) return `Waited ${formatSeconds(limitMs)} for ${what}. Last saw: ${lastSeen ?? 'nothing'}`;
  // A wait's last look comes just after its limit, and what it sees then still counts.
  if (withinMs >= limitMs || ms <= withinMs) return undefined;
  unlessOverloaded(measure, overloadedMs, ms - withinMs);
  return `It took ${formatSeconds(ms)} for ${what} (${describeWindow(measure)}).`;
}
