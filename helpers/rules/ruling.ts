import { group } from 'd3-array';
import type { Breach, Flaw, Measure, Place } from '../history/results.js';
import { formatSeconds } from '../support/duration.js';

/** What a rule makes of a history. */
export interface Ruling {
  answer: 'held' | 'broken' | 'not exercised';
  /** What was seen. It may be empty where the guarantee held. */
  message: string;
  /** The lengths of time that were judged. */
  measures: Measure[];
  /** Where it was broken, if no measure shows that. */
  breaches?: Breach[];
  /** The parts of the guarantee that it does not speak for. */
  notChecked?: string[];
  /** What a user should change in a workload. */
  flaws?: Flaw[];
}

export function held(message = '', ...measures: Measure[]): Ruling {
  return { answer: 'held', message, measures };
}

export function broken(message: string, ...measures: Measure[]): Ruling {
  return { answer: 'broken', message, measures: measures.map((measure) => ({ ...measure, broken: true })) };
}

export function brokenAt(place: Place, message: string): Ruling {
  return { ...broken(message), breaches: [breachAt(place, message)] };
}

/** A caller's place may be part of something larger, such as a life, which is not to be stored. */
function breachAt({ lane, from, to }: Place, what: string): Breach {
  return { lane, from, to, what };
}

export function notExercised(message: string, ...measures: Measure[]): Ruling {
  return { answer: 'not exercised', message, measures };
}

export function heldBut(...notChecked: string[]): Ruling {
  return { ...held(), notChecked };
}

/** Broken if any is, whatever could not be told of the others. */
export function allOf(rulings: Ruling[]): Ruling {
  const worst =
    rulings.find(({ answer }) => answer === 'broken') ?? rulings.find(({ answer }) => answer === 'not exercised');
  const said = rulings.map(({ message }) => message).filter(Boolean);
  const notChecked = rulings.flatMap((ruling) => ruling.notChecked ?? []);
  const flaws = rulings.flatMap((ruling) => ruling.flaws ?? []);
  return {
    ...(worst ?? held(said.join(' '))),
    measures: rulings.flatMap(({ measures }) => measures),
    ...(notChecked.length > 0 && { notChecked }),
    ...(flaws.length > 0 && { flaws }),
  };
}

const mostListed = 8;

/** At most a few of them, and then how many more there are. */
export function someOf(items: string[]): string[] {
  return items.length > mostListed ? [...items.slice(0, mostListed), `and ${items.length - mostListed} more`] : items;
}

/** A line each, under what leads to them. */
export function listed(items: string[]): string {
  return ['', ...someOf(items)].join('\n  ');
}

export function none(problems: string[], heading: string, ...places: Place[]): Ruling {
  if (problems.length === 0) return held();
  return { ...broken(`${heading}:${listed(problems)}`), breaches: places.map((place) => breachAt(place, heading)) };
}

/** For a measure whose end may not have come. */
export function ranOutUnless(end: number | undefined): Pick<Measure, 'ranOut'> {
  return end === undefined ? { ranOut: true } : {};
}

export function describeWindow({ minMs, maxMs }: Pick<Measure, 'minMs' | 'maxMs'>): string {
  if (maxMs === undefined) return `allowed: at least ${formatSeconds(minMs ?? 0)}`;
  if (minMs === undefined) return `allowed: up to ${formatSeconds(maxMs)}`;
  return `allowed: ${formatSeconds(minMs)} to ${formatSeconds(maxMs)}`;
}

/** "delete to TERM of pod, which read 9.0 s (allowed: up to 8.0 s)" */
export function describeReading(measure: Measure): string {
  return `${measure.name} of ${measure.lane}, which read ${formatSeconds(measure.ms)} (${describeWindow(measure)})`;
}

/** "TERM to death 14.9 s (allowed: 13.5 s to 19.0 s).", with a range where a measure was taken more than once. */
export function describeMeasures(measures: Measure[]): string {
  const groups = group(measures, (measure) => `${measure.name} ${describeWindow(measure)}`);
  const parts = [...groups.values()].map((alike) => {
    const [first] = alike as [Measure];
    const times = alike.map(({ ms }) => ms);
    const range = new Set([Math.min(...times), Math.max(...times)].map(formatSeconds));
    return `${first.name} ${[...range].join(' to ')} (${describeWindow(first)})`;
  });
  const text = parts.join('; ');
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
