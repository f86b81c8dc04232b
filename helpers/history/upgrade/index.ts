/** Older formats are upgraded here as they are read. */
import type { Entry } from '../entries.js';
import type { Beginning } from '../record.js';
import type { Results } from '../results.js';
import { upgradeFormat1 } from './format-1.js';

/** The general rules of a run whose results do not list them. */
const firstGeneralRules = [
  'pod-goes',
  'one-life',
  'no-early-kill',
  'true-status',
  'phase-order',
  'unique-ip',
  'teardown-effective',
  'no-teardown-errors',
].map((name) => `invariant.${name}`);

export function upgradeBeginning(begin: Beginning): Beginning {
  return begin.formatVersion === 1 ? { ...begin, outlineOnly: 'format 1' } : begin;
}

/** `line` is its number in the record. */
export function upgradeEntry({ formatVersion }: Beginning, entry: unknown, line: number): Entry[] {
  return formatVersion === 1 ? upgradeFormat1(entry as Parameters<typeof upgradeFormat1>[0], line) : [entry as Entry];
}

export function generalRulesOf({ judging, checks }: Results): string[] {
  // No general rule judged an application then.
  return judging.generalRules ?? (checks.every(({ id }) => id.startsWith('workload.')) ? [] : firstGeneralRules);
}

export function holdsWholeHistories({ formatVersion }: Results): boolean {
  return formatVersion > 1;
}
