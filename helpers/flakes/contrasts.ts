import { group, least, sum } from 'd3-array';
import { type Sample, fisher, significanceLevel } from './statistics.js';

/** A test that fails on some releases, runtimes or images, and not or hardly on the others. */
export interface Contrast {
  id: string;
  failing: Side;
  others: Side;
  /** Fisher's two-sided p, before correction. */
  pValue: number;
  /** False where the runs are too few to rule out chance. */
  significant: boolean;
}

interface Side extends Sample {
  groups: string[];
}

interface Rate extends Sample {
  id: string;
  group?: string;
}

const alpha = 0.05;

/** Surest first. One that chance could explain is kept only where the others never failed. */
export function contrastsOf(rates: Rate[], groupCount: number): Contrast[] {
  const byTest = group(
    rates.filter(({ runs }) => runs > 0),
    ({ id }) => id,
  );
  const splits = [...byTest].flatMap(([id, own]) => {
    const best = least(splitsOf(own), ({ p }) => p);
    return best ? [{ id, ...best }] : [];
  });
  // Each test chose the best of several splits.
  const level = significanceLevel(splits, alpha / Math.max(1, groupCount - 1));
  return splits
    .map(({ id, failing, others, p }) => ({ id, failing, others, pValue: p, significant: p <= level }))
    .filter(({ significant, others }) => significant || others.failures === 0)
    .sort((a, b) => a.pValue - b.pValue);
}

/** Each way to part the groups into those with higher rates and those with lower. */
function splitsOf(rates: Rate[]): { failing: Side; others: Side; p: number; leastP: number }[] {
  const rateOf = ({ failures, runs }: Sample): number => failures / runs;
  const levels = [...new Set(rates.map(rateOf))].sort((a, b) => a - b);
  return levels.slice(1).map((level) => {
    const failing = sideOf(rates.filter((rate) => rateOf(rate) >= level));
    const others = sideOf(rates.filter((rate) => rateOf(rate) < level));
    return { failing, others, ...fisher(failing, others) };
  });
}

function sideOf(rates: Rate[]): Side {
  return {
    groups: rates.map((rate) => rate.group ?? '').sort((a, b) => a.localeCompare(b, 'en', { numeric: true })),
    failures: sum(rates, ({ failures }) => failures),
    runs: sum(rates, ({ runs }) => runs),
  };
}
