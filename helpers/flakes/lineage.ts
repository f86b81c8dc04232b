/** Which release, runtime or image replaced which, and which ran side by side. */
import { bisectLeft, greatest, least, max, median, pairs } from 'd3-array';
import { type History, type Tally, type TestName, tallyKey, unknownGroup } from './history.js';
import { type Timeline, timelineOf } from './timeline.js';

/** The runs of one group, or of a whole history that is not split. */
export interface Stage {
  name?: string;
  history: History;
  timeline: Timeline;
  /** How many of its first runs were trials, made before it replaced another. `linesOf` sets it. */
  trials: number;
}

/** Stages of which each replaced the one before. Their runs make one history, with an upgrade at each joint. */
export type Line = Stage[];

/** Two single runs closer than this belong to one night's job. */
export const leastGapMs = 12 * 60 * 60 * 1000;
/** The old one may run on beside the new one for this share of the runs of either. */
const mostOverlap = 0.25;
/** A trial ends with a pause, of this many times the usual gap between the old one's runs. */
const leastPause = 1.5;

export function compareNames(a = '', b = ''): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

/** Highest name first. */
export function stagesOf(history: History): Stage[] {
  return [...new Set(history.runs.map((run) => history.groupOf(run)))]
    .sort((a, b) => compareNames(b, a))
    .map((name) => stageOf(history, name));
}

/** `without` has the keys of runs to leave out. */
export function stageOf(history: History, name: string | undefined, without?: Set<string>): Stage {
  const timeline = timelineOf(history.runs, (run) => history.groupOf(run) === name && !without?.has(run.key), name);
  return { name, history, timeline, trials: 0 };
}

export function tallyOn({ history, name }: Stage, test: TestName): Tally | undefined {
  return history.tallies.get(tallyKey({ ...test, group: name }));
}

export function linesOf(stages: Stage[]): Line[] {
  const lines: Line[] = [];
  // An early trial must not put a stage ahead of the one that it went on to replace.
  const takeovers = new Map(
    stages.map((stage) => [stage, timesOf(stage)[max(stages, (other) => trialsBeforeReplacing(stage, other)) ?? 0]]),
  );
  const oldestFirst = stages.toSorted((a, b) => (takeovers.get(a) ?? 0) - (takeovers.get(b) ?? 0));
  for (const stage of oldestFirst) {
    const ends = lines.flatMap((line) => line.slice(-1)).filter((end) => couldReplace(stage, end));
    // Of several that were bumped on one night, each follows its own minor release.
    const heirs = (end: Stage): Stage[] =>
      oldestFirst.filter((other) => couldReplace(other, end) && (other === stage || areConcurrent(other, stage)));
    const unclaimed = ends.filter((end) => heirs(end).every((heir) => likeness(heir, end) <= likeness(stage, end)));
    const replaced = nearest(stage, unclaimed);
    const line = lines.find((each) => each.at(-1) === replaced);
    if (replaced) stage.trials = trialsBeforeReplacing(stage, replaced) ?? 0;
    if (line) line.push(stage);
    else lines.push([stage]);
  }
  return lines;
}

/** The last stage of each line, with the next higher of them by name. */
export function neighboursOf(lines: Line[]): [lower: Stage, higher: Stage][] {
  const ends = lines.flatMap((line) => line.slice(-1)).filter(({ name }) => name !== unknownGroup);
  return pairs(ends.sort((a, b) => compareNames(a.name, b.name)));
}

/** The one of the same name. Failing that, the most alike, and of those the highest below it, or else the lowest. */
export function nearest(stage: Stage, others: Stage[]): Stage | undefined {
  const same = others.find(({ name }) => name === stage.name);
  if (same) return same;
  const byName = others.toSorted((a, b) => compareNames(a.name, b.name));
  const lower = byName.filter(({ name }) => compareNames(name, stage.name) < 0);
  const preferred = [...lower.toReversed(), ...byName.slice(lower.length)];
  return greatest(preferred, (other) => (other.name === unknownGroup ? -1 : likeness(stage, other)));
}

function couldReplace(later: Stage, earlier: Stage): boolean {
  return trialsBeforeReplacing(later, earlier) !== undefined;
}

/** How many runs of `later` came before it took over from `earlier`. Absent where it did not take over. */
function trialsBeforeReplacing(later: Stage, earlier: Stage): number | undefined {
  if (later.name === unknownGroup || earlier.name === unknownGroup) return undefined;
  const [old, fresh] = [timesOf(earlier), timesOf(later)];
  const outlivedMs = (fresh.at(-1) ?? NaN) - (old.at(-1) ?? NaN);
  if (old.length === 1 && fresh.length === 1) return outlivedMs >= leastGapMs ? 0 : undefined;
  if (!(outlivedMs > 0)) return undefined;

  const pauseMs = leastPause * (median(pairs(old, (a, b) => b - a)) ?? 0);
  const joints = fresh.flatMap((time, trials) => {
    const previous = fresh[trials - 1];
    const since = fresh.length - trials;
    const areTrials =
      previous === undefined || (time - previous > pauseMs && trials < since && trials <= mostOverlap * old.length);
    if (!areTrials) return [];
    const overlap = old.length - bisectLeft(old, time);
    // Where the old one ran on after the pause too, the pause may be only a night that a side-by-side job missed.
    const isClean = overlap === 0 || trials + overlap <= mostOverlap * Math.min(old.length, since);
    return isClean ? [{ trials, overlap }] : [];
  });
  // The joint with the fewest runs on its wrong side, and of equals the latest.
  return least(joints.reverse(), ({ trials, overlap }) => trials + overlap)?.trials;
}

function areConcurrent(a: Stage, b: Stage): boolean {
  return !couldReplace(a, b) && !couldReplace(b, a);
}

/** How many words and numbers two names begin with alike. */
function likeness(a: Stage, b: Stage): number {
  const [partsA = [], partsB = []] = [a, b].map(({ name = '' }) => name.split(/\W+/));
  const firstDifference = partsA.findIndex((part, index) => part !== partsB[index]);
  return firstDifference < 0 ? partsA.length : firstDifference;
}

export function timesOf({ timeline }: Stage): number[] {
  return timeline.runs.map(({ startedAt }) => Date.parse(startedAt));
}
