import type { Course, Standing } from './course.js';
import { type Tally, type TestName, tallyKey } from './history.js';
import type { LineTimes } from './line-times.js';
import type { Stage } from './lineage.js';
import type { Counts } from './state.js';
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

/** A track for each stage of the line that ran the test. */
export function tracksOf(test: TestName, times: LineTimes, course: Course): Track[] {
  const tallies = times.line.flatMap((stage) => {
    const tally = stage.history.tallies.get(tallyKey({ ...test, group: stage.name }));
    return tally ? [{ stage, tally }] : [];
  });
  const measures = new Set(tallies.flatMap(({ tally }) => [undefined, ...tally.measures.keys()]));
  const steps = [...measures].map((measure) => ({ measure, all: times.stepsOf(test, measure) }));
  const groupOf = ({ since, inBaseline }: Step): string | undefined => (inBaseline ? times.line[0]?.name : since.group);
  return tallies.map(({ stage, tally }) => ({
    stage,
    tally,
    finished: course.countsOn(stage),
    standing: course.standingOn(stage),
    steps: new Map(steps.map(({ measure, all }) => [measure, all.filter((step) => groupOf(step) === stage.name)])),
  }));
}
