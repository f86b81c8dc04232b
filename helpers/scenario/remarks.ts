/** What a check says beside its verdict. */
import { channel, subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Flaw, Measure } from '../history/results.js';

export interface Remarks {
  measures: Measure[];
  notChecked: string[];
  flaws?: Flaw[];
}

// A named channel reaches the judge even from a second copy of this module.
const measured = channel('podlife:measure');
const unchecked = channel('podlife:not-checked');
const flawed = channel('podlife:flaw');

export function noteFlaw(flaw: Flaw): void {
  flawed.publish(flaw);
}

export function noteMeasure(measure: Measure): void {
  measured.publish({ ...measure, ms: Math.round(measure.ms) });
}

/** Says, in a sentence, which part of the guarantee could not be checked here. If that is all of it, skip instead. */
export function notChecked(part: string): void {
  unchecked.publish(part);
}

/** Runs a check, adding to `remarks` all that it says. */
export function collectRemarks<T>(remarks: Remarks, judge: () => T): T {
  const onMeasure = (measure: unknown): void => void remarks.measures.push(measure as Measure);
  const onPart = (part: unknown): void => void remarks.notChecked.push(String(part));
  const onFlaw = (flaw: unknown): void => void (remarks.flaws ??= []).push(flaw as Flaw);
  subscribe(flawed.name, onFlaw);
  subscribe(measured.name, onMeasure);
  subscribe(unchecked.name, onPart);
  try {
    return judge();
  } finally {
    unsubscribe(flawed.name, onFlaw);
    unsubscribe(measured.name, onMeasure);
    unsubscribe(unchecked.name, onPart);
  }
}
