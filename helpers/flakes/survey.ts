import { sum } from 'd3-array';
import { type Split, bestSplit } from './contrasts.js';
import type { History, TestName } from './history.js';
import { LineTimes } from './line-times.js';
import { type Stage, linesOf, nearest, stageOf, stagesOf, tallyOn } from './lineage.js';
import { Quotes } from './quotes.js';
import { finishedByRun, sampleOf, sumCounts } from './state.js';
import type { Sample } from './statistics.js';
import { type TestSummary, summariseTest } from './test-summary.js';
import { type Track, followLine } from './track.js';
import { type Pair, pairsOf } from './upgrades.js';
import { shiftFromBaseline } from './verdict-shift.js';

interface Entry {
  test: TestSummary;
  /** Its attempts in the baseline. */
  before: Sample;
}

/** Settles which runs are compared with which, and then takes each test through those comparisons. */
export class Survey {
  readonly stages: Stage[];
  readonly lines: LineTimes[];
  readonly pairs: Pair[];
  private readonly tests: TestName[];
  /** For each stage, the one of the baseline that it is compared with. */
  private readonly counterparts: Map<Stage | undefined, Stage | undefined>;
  private readonly quotes: Quotes;

  constructor(history: History, baseline?: History) {
    const timeCount = sum(history.tallies.values(), ({ measures }) => 1 + measures.size);
    const baselineStages = baseline ? stagesOf(baseline) : [];
    this.tests = history.testNames();
    this.stages = stagesOf(history);
    this.counterparts = new Map(this.stages.map((stage) => [stage, nearest(stage, baselineStages)]));
    this.lines = linesOf(this.stages).map((line) => {
      const counterpart = this.counterparts.get(line[0]);
      // A run that is on both sides has its place in the line.
      const before = counterpart && stageOf(counterpart.history, counterpart.name, history.keys);
      return new LineTimes(line, this.tests, {
        timeCount,
        baseline: before?.timeline.runs.length ? before : undefined,
      });
    });
    this.pairs = pairsOf(this.lines, this.tests, timeCount);
    this.quotes = new Quotes(history);
  }

  /** An entry for each test and stage. A split names its test by the index of one of its entries. */
  examineTests(): { entries: Entry[]; splits: { split: Split; entry: number }[] } {
    const entries: Entry[] = [];
    const splits = this.tests.flatMap((test) => {
      const { tracks, split } = this.follow(test);
      const entry = entries.length;
      for (const stage of this.stages) {
        const track = tracks.get(stage.name);
        if (track) entries.push(this.entryOf(track, tracks));
      }
      return split ? [{ split, entry }] : [];
    });
    this.quotes.fill();
    return { entries, splits };
  }

  private follow(test: TestName): { tracks: Map<string | undefined, Track>; split?: Split } {
    const courses = this.lines.map((times) => followLine(test, times));
    const groups = courses.flatMap(({ tracks }, line) =>
      tracks.map(({ stage, finished }) => ({
        group: stage.name ?? '',
        line,
        runs: stage.timeline.runs,
        counts: finished,
      })),
    );
    const spells = courses.flatMap((course) => course.spells);
    return {
      tracks: new Map(courses.flatMap(({ tracks }) => tracks).map((track) => [track.stage.name, track])),
      split: groups.length > 1 ? bestSplit(groups, spells) : undefined,
    };
  }

  private entryOf(track: Track, tracks: Map<string | undefined, Track>): Entry {
    const { stage, tally, finished } = track;
    const differences = this.pairs.flatMap((pair) => {
      const other = pair.upgrade.after === stage.name && tracks.get(pair.upgrade.before);
      return (other && pair.differenceOf(other, track)) || [];
    });
    const counterpart = this.counterparts.get(stage);
    const old = counterpart && tallyOn(counterpart, tally);
    const before = old ? finishedByRun(old.outcomes, counterpart.timeline) : [];
    const test = summariseTest(track, { fromBaseline: shiftFromBaseline(before, finished), differences }, this.quotes);
    return {
      test: { ...test, baselineGroup: counterpart?.name === stage.name ? undefined : counterpart?.name },
      before: sampleOf(sumCounts(before)),
    };
  }
}
