/** Which release, runtime or image replaced which, and which ran side by side. */
import { greatest, pairs } from 'd3-array';
import { type History, type Tally, type TestName, tallyKey, unknownGroup } from './history.js';
import { type Timeline, timelineOf } from './timeline.js';

/** The runs of one group, or of a whole history that is not split. */
export interface Stage {
  name?: string;
  history: History;
  timeline: Timeline;
}

/** Stages of which each replaced the one before. Their runs make one history, with an upgrade at each joint. */
export type Line = Stage[];

/** Two single runs closer than this belong to one night's job. */
const leastGapMs = 12 * 60 * 60 * 1000;
/** The old one may run on beside the new one for this share of the runs of either. */
const mostOverlap = 0.25;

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
  return { name, history, timeline };
}

export function tallyOn({ history, name }: Stage, test: TestName): Tally | undefined {
  return history.tallies.get(tallyKey({ ...test, group: name }));
}

export function linesOf(stages: Stage[]): Line[] {
  const lines: Line[] = [];
  const oldestFirst = stages.toSorted((a, b) => startOf(a) - startOf(b));
  for (const stage of oldestFirst) {
    const ends = lines.flatMap((line) => line.slice(-1)).filter((end) => couldReplace(stage, end));
    // Of several that were bumped on one night, each follows its own minor release.
    const heirs = (end: Stage): Stage[] =>
      oldestFirst.filter((other) => couldReplace(other, end) && (other === stage || areConcurrent(other, stage)));
    const unclaimed = ends.filter((end) => heirs(end).every((heir) => likeness(heir, end) <= likeness(stage, end)));
    const replaced = nearest(stage, unclaimed);
    const line = lines.find((each) => each.at(-1) === replaced);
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
  if (later.name === unknownGroup || earlier.name === unknownGroup) return false;
  const [old, fresh] = [earlier.timeline.runs, later.timeline.runs];
  if (old.length === 1 && fresh.length === 1) return startOf(later) - startOf(earlier) >= leastGapMs;
  const overlap = old.filter(({ startedAt }) => Date.parse(startedAt) >= startOf(later)).length;
  return endOf(earlier) < endOf(later) && overlap <= mostOverlap * Math.min(old.length, fresh.length);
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

function startOf({ timeline }: Stage): number {
  return Date.parse(timeline.runs[0]?.startedAt ?? '');
}

function endOf({ timeline }: Stage): number {
  return Date.parse(timeline.runs.at(-1)?.startedAt ?? '');
}
