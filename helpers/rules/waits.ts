/** Finds in a history when something came to be, and rules on whether that was in time. */
import type { BlindSpot, Seen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { SnapshotKind, Snapshots, WatchedKind } from '../history/states.js';
import { type Time, formatSeconds, overlapMs, touching } from '../support/duration.js';
import { type Ruling, broken, describeReading, describeWindow, held, notExercised, ranOutUnless } from './ruling.js';

/** What a history shows of something that should happen within a limit. */
export interface Waited {
  /** Completes "waited for …". */
  what: string;
  /** Names the measure, the same in every run, such as "delete to gone". */
  measure: string;
  lane: string;
  from: number;
  /** The soonest that `from` can have been. */
  fromEarliest?: number;
  limitMs: number;
  /** When it was seen to have happened. Absent if it never was. */
  at?: number;
  /** The soonest that it can have happened. Without `at`, it is known not to have happened until then. */
  earliest?: number;
  lastSeen?: string;
  /** How much of the wait the scenario's node was overloaded for. */
  overloadedMs?: number;
  /** How much of the wait the API did not answer for. */
  outageMs?: number;
  /** Why podlife could not see some of the wait. */
  blind?: string;
}

export interface Question extends Pick<Waited, 'what' | 'measure' | 'lane' | 'limitMs'> {
  from: Time | number;
}

/** When it happened or, without `at`, until when it is known not to have. */
export type Sighting = Pick<Waited, 'at' | 'lastSeen' | 'blind'> & { earliest: number };

/** What is still wrong, in words. Nothing once the condition holds. */
export type Problem = string | undefined;

/** An overload this long, over this share of a wait, means a starved node. Lateness there proves nothing. */
const starved = { ms: 150_000, share: 0.9 };
/** An overload is recorded this long after it happens. */
const overloadLagMs = 1000;
/** Evidence that has not come this long after it was due is lost. */
const lostAfterMs = 15_000;

export function timeFrom(from: Time | number): Time {
  return typeof from === 'number' ? { earliest: from, at: from } : from;
}

export function latestOf(...times: Time[]): Time {
  return { earliest: Math.max(...times.map(({ earliest }) => earliest)), at: Math.max(...times.map(({ at }) => at)) };
}

/** A node counts as up when podlife reaches it, which is late if podlife was not running. */
function beginningOf(history: History, { from }: Question): Time {
  const { earliest, at } = timeFrom(from);
  const boot = history.operations('reboot').find(({ answer }) => answer?.upAt === earliest)?.answer;
  return { earliest: boot ? Math.max(boot.downAt, history.timeOf(earliest, ['podlife']).earliest) : earliest, at };
}

/** For a wait that runs from the first of these looks: a blind spot may have put that off. */
export function firstLook(history: History, looks: { began: number }[], notBefore = -Infinity): Time {
  const { earliest, at } = history.timeOf(looks[0]?.began ?? history.now, ['podlife', 'api']);
  return { earliest: Math.min(at, Math.max(earliest, notBefore)), at };
}

export function waited(history: History, question: Question, sighting: Sighting): Waited {
  const { earliest: fromEarliest, at: from } = beginningOf(history, question);
  const { what, measure, lane, limitMs } = question;
  const { at, earliest, blind, lastSeen } = sighting;
  const until = at ?? earliest;
  return {
    what,
    measure,
    lane,
    from,
    fromEarliest,
    limitMs,
    at,
    earliest,
    blind,
    lastSeen: at === undefined ? lastSeen : undefined,
    overloadedMs: overlapMs(history.overloads(), from, until),
    outageMs: overlapMs(history.outages(fromEarliest, until), fromEarliest, until),
  };
}

/**
 * How much past its limit a wait may run through no fault of the cluster's. Time under overload counts for half, up to
 * twice the limit. After the API has been away, its clients take about as long again to come back.
 */
function excusedMs({ limitMs, overloadedMs = 0, outageMs = 0 }: Waited, withinMs = limitMs): number {
  return Math.round(Math.min(withinMs, overloadedMs / 2) + 2 * outageMs);
}

/** Held if the awaited event came within `withinMs`. If it came later, but in the excused time, there is no verdict. */
export function happened(wait: Waited, withinMs = wait.limitMs): Ruling {
  const { what, lane, from, fromEarliest = from, at, earliest = at ?? Infinity, lastSeen, blind } = wait;
  const allowedMs = withinMs + excusedMs(wait, withinMs);
  const ms = Math.max(0, (at ?? Math.min(earliest, from + allowedMs + 1)) - from);
  const measure = { name: wait.measure, lane, from, ms, maxMs: withinMs, ...ranOutUnless(at) };
  if (at !== undefined && at - fromEarliest <= withinMs) return held('', measure);
  const wasStarved = at !== undefined && (wait.overloadedMs ?? 0) > Math.max(starved.ms, starved.share * ms);
  if (earliest - from <= allowedMs || wasStarved)
    return notExercised(whyUnknown(), ...(at === undefined ? [] : [measure]));
  if (at === undefined)
    return broken(`Waited ${formatSeconds(allowedMs)} for ${what}. Last saw: ${lastSeen ?? 'nothing'}`, measure);
  return withinMs < wait.limitMs
    ? broken(`It took ${formatSeconds(ms)} for ${what} (${describeWindow(measure)}).`, measure)
    : broken(`Waited ${formatSeconds(allowedMs)} for ${what}. It took ${formatSeconds(ms)}.`, measure);

  function whyUnknown(): string {
    const { outageMs = 0, overloadedMs = 0 } = wait;
    const reading = at === undefined ? `the wait for ${what}` : describeReading(measure);
    if (outageMs > 0) return `The API did not answer for ${formatSeconds(outageMs)} during ${reading}.`;
    if (blind) return `podlife could not see all of ${reading}. ${blind}`;
    if (at === undefined) return `podlife stopped watching after ${formatSeconds(ms)} of ${reading}.`;
    if (earliest - from <= withinMs) return `The times are too coarse to judge ${reading}.`;
    return `The machine was overloaded for ${formatSeconds(overloadedMs)} during ${reading}.`;
  }
}

/** A wait judged from watched API states. `problemAfter` is given each state in turn. */
export function seenInApi<K extends WatchedKind>(
  history: History,
  question: Question,
  states: Seen<K>[],
  problemAfter: (seen: Seen<K>) => Problem,
  { lasts = false } = {},
): Waited {
  history.require('the states of API objects');
  const { earliest: from, at: surelyFrom } = beginningOf(history, question);
  let lastSeen: Problem = 'nothing';
  let lost: Sighting | undefined;
  for (const [index, seen] of states.entries()) {
    lastSeen = problemAfter(seen);
    // A condition that does not last may have come and gone among the states that were lost.
    if (seen.afterGap && seen.at >= from && !lasts) lost ??= history.timeOf(seen.at);
    const next = states[index + 1];
    if (lastSeen !== undefined || (next?.at ?? Infinity) < from) continue;
    // The next state may have ended it before the wait began, and been seen late or not at all.
    const { earliest: soonestEnd, blind } = history.timeOf(next?.at ?? history.now);
    if (lasts || !blind || soonestEnd >= surelyFrom)
      return waited(history, question, { ...history.timeOf(seen.at), ...lost, at: seen.at });
    lost = { earliest: Math.min(lost?.earliest ?? Infinity, history.timeOf(seen.at).earliest), blind };
  }
  if (states.length === 0) lost = { earliest: from, blind: 'The API never showed it.' };
  return waited(history, question, { ...history.timeOf(history.now), ...lost, at: undefined, lastSeen });
}

/** A wait judged from a series of snapshots. */
export function seenInSnapshots<K extends SnapshotKind>(
  history: History,
  question: Question,
  [of, subject]: [K, string],
  problemIn: (shows: Snapshots[K]) => Problem,
): Waited {
  let earliest = timeFrom(question.from).earliest;
  let lastSeen: Problem = 'nothing';
  for (const { began, at, shows } of history.snapshots(of, subject).filter((each) => each.began >= earliest)) {
    lastSeen = problemIn(shows);
    const { blind } = history.timeOf(at, ['podlife']);
    if (lastSeen === undefined) return waited(history, question, { earliest, at, blind });
    earliest = began;
  }
  return waited(history, question, { earliest, lastSeen });
}

/** A wait judged from a node's log, whose times are the node's own, however late podlife reads them. */
export function seenInLog(history: History, question: Question, at: number | undefined, lastSeen: string): Waited {
  const delays: BlindSpot['source'][] = history.begin.nodeAccess ? ['podlife', 'node'] : ['podlife', 'api', 'watch'];
  const heard: Sighting = at === undefined ? history.timeOf(history.now, delays) : { earliest: at };
  // A process whose first line was lost has no life, however long before the wait that was.
  const startLost = history.processes.some(({ reports }) => !reports.some(({ event }) => event === 'start'));
  const since = startLost ? history.begin.at : beginningOf(history, question).earliest;
  const [torn] = touching(history.blindSpots('witness'), since, at ?? history.now);
  const lost = torn && { earliest: Math.min(torn.from, heard.earliest), blind: torn.why };
  return waited(history, question, { ...heard, ...lost, at, lastSeen });
}

/** Puts what `why` found in place of the last state seen. */
export function diagnosed(history: History, name: string, wait: Waited): Waited {
  const diagnosis = history.all('diagnosis').findLast((each) => each.name === name);
  return wait.at === undefined && diagnosis ? { ...wait, lastSeen: diagnosis.text } : wait;
}

/** Whether watching for longer could not change the ruling. */
export function isSettled(history: History, wait: Waited): boolean {
  const { at, from, limitMs, earliest = Infinity } = wait;
  const due = from + limitMs + excusedMs(wait) + overloadLagMs;
  if (at !== undefined || earliest > due) return true;
  return history.now > due + lostAfterMs && !history.timeOf(history.now, ['podlife', 'api', 'watch', 'node']).blind;
}
