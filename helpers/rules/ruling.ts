import type { Measure } from '../history/results.js';

/** What a rule makes of a history. */
export interface Ruling {
  answer: 'held' | 'broken' | 'not exercised';
  /** What was seen. It may be empty where the guarantee held. */
  message: string;
  /** The lengths of time that were judged. */
  measures: Measure[];
  /** Which way it was broken, where a rule tells several apart: `forced`. A hunt groups its findings by this. */
  symptom?: string;
}

export function held(message = '', ...measures: Measure[]): Ruling {
  return { answer: 'held', message, measures };
}

export function broken(message: string, ...measures: Measure[]): Ruling {
  return { answer: 'broken', message, measures };
}

export function notExercised(message: string, ...measures: Measure[]): Ruling {
  return { answer: 'not exercised', message, measures };
}

export function showing<R extends Ruling>(symptom: string, ruling: R): R {
  return { ...ruling, symptom };
}

/** Broken if any is, whatever could not be told of the others. */
export function allOf(rulings: Ruling[]): Ruling {
  const worst =
    rulings.find(({ answer }) => answer === 'broken') ?? rulings.find(({ answer }) => answer === 'not exercised');
  const said = rulings.map(({ message }) => message).filter(Boolean);
  return { ...(worst ?? held(said.join(' '))), measures: rulings.flatMap(({ measures }) => measures) };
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

export function none(problems: string[], heading: string): Ruling {
  return problems.length === 0 ? held() : broken(`${heading}:${listed(problems)}`);
}
