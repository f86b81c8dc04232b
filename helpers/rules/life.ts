/** Rules about the life of one process. Bounds are as promised: the tolerances are added here. */
import type { Measure } from '../history/results.js';
import type { Life } from '../model/life.js';
import { formatSeconds, overlapMs, touching } from '../support/duration.js';
import {
  type Ruling,
  broken,
  brokenAt,
  describeReading,
  describeWindow,
  held,
  notExercised,
  ranOutUnless,
} from './ruling.js';
import { tolerances } from './tolerances.js';

/** A time, and its name in messages. */
export interface Moment {
  at: number | undefined;
  /** The soonest that it can have been, where it is not known exactly. */
  earliest?: number;
  /** The soonest that a timer which it stands for can have begun. It excuses only a time that is too short. */
  timerFrom?: number;
  name: string;
}

/** The witness beats every quarter second, so a stall that begins this soon after its last beat may hide more. */
const nextBeatMs = 500;

export function receivedTerm(life: Life, since: Moment = { at: life.stopAsked, name: 'delete' }): Ruling {
  const { lane, term, death, lastSeen } = life;
  if (life.unheard) return partlyUnheard(life);
  if (since.at === undefined) return notExercised(`The ${since.name} of ${lane} was not seen.`);
  const ms = Math.max(0, (term ?? lastSeen) - since.at);
  const measure = {
    name: `${since.name} to TERM`,
    lane,
    from: since.at,
    ms,
    maxMs: tolerances.termDelay.ms,
    ...ranOutUnless(term),
  };
  const when = `${formatSeconds(ms)} after the ${since.name} (${describeWindow(measure)})`;
  if (term === undefined && death !== undefined)
    return broken(`${lane} was killed without getting TERM. It was last seen ${when}.`, measure);
  const reading = compare(measure, life, since, term ?? lastSeen);
  if (typeof reading === 'object') return reading;
  if (term !== undefined) return reading === 'long' ? broken(`${lane} got TERM ${when}.`, measure) : held('', measure);
  return reading === 'long'
    ? broken(`${lane} never got TERM, and was still running. It was last seen ${when}.`, measure)
    : notExercised(`${lane} was not watched for as long as a TERM can take.`);
}

export function receivedTermAfter(life: Life, { at, name }: Moment): Ruling {
  const { lane, term } = life;
  if (life.unheard) return partlyUnheard(life);
  if (term === undefined) return neverTermed(life);
  if (at === undefined) return brokenAt({ lane, from: term }, `${lane} got TERM, and the ${name} never came.`);
  const measure = { name: `${name} to TERM`, lane, from: at, ms: term - at, minMs: 0 };
  return term < at
    ? broken(`${lane} got TERM ${formatSeconds(at - term)} before the ${name} (allowed: only after it).`, measure)
    : held('', measure);
}

export function lived(life: Life, since: Moment, promised: { atLeast?: number; atMost?: number }): Ruling {
  const { lane, death, lastSeen, exitCode } = life;
  if (life.unheard) return partlyUnheard(life);
  if (since.at === undefined) return notExercised(`The ${since.name} of ${lane} was not seen.`);
  const minMs = promised.atLeast === undefined ? undefined : promised.atLeast - tolerances.earlyKill.ms;
  const maxMs = promised.atMost === undefined ? undefined : promised.atMost + tolerances.lateKill.ms;
  const ms = Math.max(0, lastSeen - since.at);
  const measure = { name: `${since.name} to death`, lane, from: since.at, ms, minMs, maxMs, ...ranOutUnless(death) };
  const reading = compare(measure, life, since, lastSeen);
  if (typeof reading === 'object') return reading;
  const when = `${formatSeconds(ms)} after ${since.name === 'TERM' ? '' : 'the '}${since.name} (${describeWindow(measure)})`;
  if (reading === 'long')
    return broken(`${lane} ${death === undefined ? 'was still running' : 'lived too long: it died'} ${when}.`, measure);
  if (reading === 'within' && (death !== undefined || maxMs === undefined)) return held('', measure);
  if (death === undefined) return notExercised(`${lane} was not watched until its death.`, measure);
  if (exitCode !== undefined)
    return notExercised(`${lane} exited by itself, so its grace period was not tested.`, measure);
  return broken(`${lane} was killed early, ${when}.`, measure);
}

export function livedAfterTerm(life: Life, atLeast: number, atMost?: number): Ruling {
  if (life.unheard) return partlyUnheard(life);
  return life.term === undefined
    ? neverTermed(life)
    : lived(life, { at: life.term, name: 'TERM' }, { atLeast, atMost });
}

export function exitedByItself(life: Life): Ruling {
  const { lane, term, death, lastSeen, exitCode, stalls } = life;
  if (term !== undefined && exitCode !== undefined) return held();
  if (life.unheard) return partlyUnheard(life);
  if (term === undefined) return neverTermed(life);
  if (stalls.some(({ to }) => to >= term)) return notExercised(`The machine stalled while ${lane} was stopping.`);
  if (death === undefined) return notExercised(`${lane} was not watched until its death.`);
  return brokenAt(
    { lane, from: death },
    `${lane} was killed ${formatSeconds(lastSeen - term)} after TERM, before it could exit by itself.`,
  );
}

export function startedAfter(next: Life, old: Life): Ruling {
  const ms = next.start - old.lastSeen;
  const measure = { name: 'death to next start', lane: next.lane, from: old.lastSeen, ms, minMs: 0 };
  if (ms < 0)
    return broken(
      `${next.lane} started ${formatSeconds(-ms)} before ${old.lane} exited (allowed: only after it).`,
      measure,
    );
  if (old.unheard) return partlyUnheard(old);
  if (old.death === undefined) return notExercised(`${old.lane} was not watched until its death.`);
  if (old.stalls.some(({ from, to }) => from <= next.start && to >= next.start))
    return notExercised(`The machine stalled between the last heartbeat of ${old.lane} and the start of ${next.lane}.`);
  return held('', measure);
}

function partlyUnheard({ lane, unheard = '' }: Life): Ruling {
  return notExercised(`Not all that ${lane} reported was heard. ${unheard}`);
}

function neverTermed({ lane, start, stopAsked = start, lastSeen, death, outages = [] }: Life): Ruling {
  if (death !== undefined) return brokenAt({ lane, from: death }, `${lane} was killed without getting TERM.`);
  if (touching(outages, stopAsked, lastSeen).length > 0)
    return notExercised(`${lane} got no TERM, and the API did not answer meanwhile.`);
  return lastSeen - stopAsked < tolerances.prompt.ms
    ? notExercised(`${lane} was not watched for as long as a TERM can take.`)
    : brokenAt({ lane, from: stopAsked, to: lastSeen }, `${lane} never got TERM, and was still running.`);
}

/** Which way a measure misses its window or, where something else could have made that answer, why it is not known. */
function compare(measure: Measure, life: Life, since: Moment, end: number): 'short' | 'within' | 'long' | Ruling {
  const { from, ms, minMs = -Infinity, maxMs = Infinity } = measure;
  const earliest = since.earliest ?? (since.at === life.stopAsked ? life.stopAskedEarliest : undefined) ?? from;
  const mostMs = Math.max(ms, end - earliest);
  const stalledMs = overlapMs(touching(life.stalls, from, from + ms + nextBeatMs), -Infinity, Infinity);
  if ([minMs, maxMs].some((bound) => Math.abs(ms - bound) < stalledMs))
    return notExercised(
      `The machine stalled for ${formatSeconds(stalledMs)} across ${describeReading(measure)}.`,
      measure,
    );
  if ((ms < minMs && mostMs >= minMs) || (ms <= maxMs && mostMs > maxMs))
    return notExercised(
      `The ${since.name} is known only to within ${formatSeconds(from - earliest)}, too little for ${describeReading(measure)}.`,
      measure,
    );
  if (ms < minMs && end - (since.timerFrom ?? from) >= minMs)
    return notExercised(
      `An overload may have put off the ${since.name}, and so shortened ${describeReading(measure)}.`,
      measure,
    );
  if (ms <= maxMs) return ms < minMs ? 'short' : 'within';

  // These make things late, never early. A node that was at ease for the whole time allowed had its chance.
  if (touching(life.outages ?? [], earliest, end).length > 0)
    return notExercised(`The API did not answer during ${describeReading(measure)}.`, measure);
  const overloadedMs = overlapMs(life.overloads, from, end);
  if (overloadedMs < ms - maxMs) return 'long';
  return notExercised(
    `The machine was overloaded for ${formatSeconds(overloadedMs)} during ${describeReading(measure)}.`,
    measure,
  );
}
