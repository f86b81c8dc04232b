import type { Period } from './contrasts.js';
import { Course, type Standing } from './course.js';
import type { Tally, TestName } from './history.js';
import type { LineTimes } from './line-times.js';
import { type Stage, tallyOn } from './lineage.js';
import { type Counts, finishedByRun } from './state.js';
import type { Step } from './timing.js';

/** One test on one stage, as the whole line shows it. */
export interface Track {
  stage: Stage;
  tally: Tally;
  /** For each run, without the attempts that an interrupt cut short. */
  finished: Counts[];
  standing: Standing;
  /** By measure. Those of the duration are under `undefined`. */
  steps: Map<string | undefined, Step[]>;
}

/** A track for each stage of the line that ran the test, and the times of the failures that a date explains. */
export function followLine(test: TestName, times: LineTimes): { tracks: Track[]; spells: Period[] } {
  const parts = times.line.flatMap((stage) => {
    const tally = tallyOn(stage, test);
    return tally ? [{ stage, tally, finished: finishedByRun(tally.outcomes, stage.timeline) }] : [];
  });
  const course = new Course(parts);
  const measures = new Set(parts.flatMap(({ tally }) => [undefined, ...tally.measures.keys()]));
  const steps = [...measures].map((measure) => ({ measure, all: times.stepsOf(test, measure) }));
  const groupOf = ({ since, inBaseline }: Step): string | undefined => (inBaseline ? times.line[0]?.name : since.group);
  const tracks = parts.map((part) => ({
    ...part,
    standing: course.standingOn(part.stage),
    steps: new Map(steps.map(({ measure, all }) => [measure, all.filter((step) => groupOf(step) === part.stage.name)])),
  }));
  return { tracks, spells: course.datedSpells() };
}
