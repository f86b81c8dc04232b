import type { Breach, Measure, Place } from '../history/results.js';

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
  return {
    ...(worst ?? held(said.join(' '))),
    measures: rulings.flatMap(({ measures }) => measures),
    ...(notChecked.length > 0 && { notChecked }),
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
