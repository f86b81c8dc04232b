import { least, sum } from 'd3-array';
import { compareNames } from './lineage.js';
import { type Counts, sampleOf, sumCounts } from './state.js';
import { type Fisher, type Sample, fisher, significanceLevel } from './statistics.js';
import type { RunSummary } from './timeline.js';

/** A test that fails on some releases, runtimes or images, and not or hardly on the others. */
export interface Contrast {
  id: string;
  failing: Side;
  others: Side;
  /** Where only the runs of these days are counted, in ISO 8601: the test passed before them, or after. */
  during?: Period;
  /** Fisher's two-sided p, before correction. */
  pValue: number;
  /** False where the runs are too few to rule out chance. */
  significant: boolean;
}

interface Side extends Sample {
  groups: string[];
}

export interface Period {
  since: string;
  until: string;
}

/** One test's attempts on one release, runtime or image. */
export interface GroupRuns {
  group: string;
  /** Equal for groups of which one replaced another. */
  line: number;
  runs: RunSummary[];
  counts: Counts[];
}

export interface Split extends Fisher, Pick<Contrast, 'failing' | 'others' | 'during'> {
  /** Some of the others ran beside those that fail, and not only before or after them. */
  sideBySide: boolean;
}

interface Rate extends Sample, Pick<GroupRuns, 'group' | 'line'> {}

const alpha = 0.05;
const halfADayMs = 12 * 60 * 60 * 1000;

/**
 * The surest way to part a test's groups by their rates. Failures that began or ended on some night say nothing against
 * a release that did not run then, so the runs during such `spells` are compared only with each other.
 */
export function bestSplit(groups: GroupRuns[], spells: Period[]): Split | undefined {
  const ratesOf = (isWanted: (run: RunSummary | undefined, marginMs: number) => boolean): Rate[] =>
    groups.map(({ group, line, runs, counts }) => {
      // The releases of one night run one after another, so a spell on one reaches a little way into the others' runs.
      const marginMs = Math.min(halfADayMs, meanGapMs(runs) / 2);
      return { group, line, ...sampleOf(sumCounts(counts.filter((_, at) => isWanted(runs[at], marginMs)))) };
    });
  const outside = ratesOf((run, marginMs) => !spells.some((spell) => isWithin(run, spell, marginMs)));
  const within = spells.flatMap((during) =>
    splitsOf(ratesOf((run, marginMs) => isWithin(run, during, marginMs)))
      .filter(({ sideBySide }) => sideBySide)
      .map((split) => ({ ...split, during })),
  );
  return least([...splitsOf(outside), ...within], ({ p }) => p);
}

/** Surest first. One that chance could explain is kept only where others ran beside it, and never failed. */
export function contrastsOf(splits: (Split & { id: string })[], groupCount: number): Contrast[] {
  // Each test chose the best of several splits.
  const level = significanceLevel(splits, alpha / Math.max(1, groupCount - 1));
  return splits
    .filter(({ p, others, sideBySide }) => p <= level || (others.failures === 0 && sideBySide))
    .map(({ id, failing, others, during, p }) => ({ id, failing, others, during, pValue: p, significant: p <= level }))
    .sort((a, b) => a.pValue - b.pValue);
}

/** Each way to part the groups into those with higher rates and those with lower. */
function splitsOf(all: Rate[]): Split[] {
  const rates = all.filter(({ runs }) => runs > 0);
  const rateOf = ({ failures, runs }: Sample): number => failures / runs;
  const levels = [...new Set(rates.map(rateOf))].sort((a, b) => a - b);
  return levels.slice(1).map((level) => {
    const [higher, lower] = [
      rates.filter((rate) => rateOf(rate) >= level),
      rates.filter((rate) => rateOf(rate) < level),
    ];
    const [failing, others] = [sideOf(higher), sideOf(lower)];
    const sideBySide = lower.some(({ line }) => higher.every((rate) => rate.line !== line));
    return { failing, others, sideBySide, ...fisher(failing, others) };
  });
}

function sideOf(rates: Rate[]): Side {
  return {
    groups: rates.map(({ group }) => group).sort(compareNames),
    failures: sum(rates, ({ failures }) => failures),
    runs: sum(rates, ({ runs }) => runs),
  };
}

function isWithin(run: RunSummary | undefined, { since, until }: Period, marginMs: number): boolean {
  const time = Date.parse(run?.startedAt ?? '');
  return time >= Date.parse(since) - marginMs && time <= Date.parse(until) + marginMs;
}

function meanGapMs(runs: RunSummary[]): number {
  const [first = '', last = ''] = [runs[0]?.startedAt, runs.at(-1)?.startedAt];
  return (Date.parse(last) - Date.parse(first)) / Math.max(1, runs.length - 1);
}
