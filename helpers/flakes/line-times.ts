import { cumsum } from 'd3-array';
import type { TestName } from './history.js';
import { type Line, type Stage, tallyOn } from './lineage.js';
import { type Machine, type PaceCut, machineOf, ownSteps } from './machine.js';
import { canShowRise } from './steps.js';
import type { RunSummary } from './timeline.js';
import { type Step, type StepTime, medianByRun } from './timing.js';

export interface MachineStep extends Omit<PaceCut, 'at'>, StepTime {}

export interface TimesSetting {
  /** How many durations and measures the whole report holds. */
  timeCount: number;
  /** Runs that stand before the line's own. */
  baseline?: Stage;
  /** Runs that started before this, in ISO 8601, are left out. */
  notBefore?: string;
}

/** The steps in the times of a line, across its upgrades. */
export class LineTimes {
  readonly machineSteps: MachineStep[];
  /** Those of the baseline too. Trials are left out, since they are not in the order of time. */
  readonly runs: RunSummary[];
  private readonly stages: Stage[];
  /** The position of the first run of each stage but the first. */
  private readonly joints: number[];
  private readonly machine: Machine;

  constructor(
    readonly line: Line,
    tests: TestName[],
    private readonly setting: TimesSetting,
  ) {
    this.stages = setting.baseline ? [setting.baseline, ...line] : line;
    this.runs = this.stages.flatMap(({ timeline, trials }) => timeline.runs.slice(trials));
    this.joints = [...cumsum(this.stages.slice(0, -1), ({ timeline, trials }) => timeline.runs.length - trials)];
    const durations = tests.map((test) => this.timesOf(test));
    this.machine = machineOf(durations, this.runs.length, this.joints);
    this.machineSteps = this.dated(this.machine.cuts, this.machine.pace);
  }

  /** Whether it has a baseline, with too few runs for any time to be seen to rise against it. */
  get lacksRuns(): boolean {
    const [before = 0, after = 0] = this.stages.map(({ timeline }) => timeline.runs.length);
    return this.setting.baseline !== undefined && !canShowRise(before, after);
  }

  /** Of a measure, or else of the test's duration. */
  stepsOf(test: TestName, measure?: string, notBefore?: string): Step[] {
    const times = this.timesOf(test, measure, notBefore);
    return this.dated(ownSteps(times, this.machine, this.setting.timeCount, this.joints), times);
  }

  private timesOf(test: TestName, measure?: string, notBefore = this.setting.notBefore): Float64Array {
    const times = new Float64Array(this.runs.length).fill(NaN);
    this.stages.forEach((stage, index) => {
      const tally = tallyOn(stage, test);
      const series = measure === undefined ? tally?.durations : tally?.measures.get(measure);
      if (series) times.set(medianByRun(series, stage.timeline).slice(stage.trials), this.joints[index - 1] ?? 0);
    });
    if (notBefore === undefined) return times;
    return times.map((ms, position) => ((this.runs[position]?.startedAt ?? '') < notBefore ? NaN : ms));
  }

  private dated<Found extends { at: number }>(cuts: Found[], times: Float64Array): (Omit<Found, 'at'> & StepTime)[] {
    const stageAt = (position: number): Stage | undefined =>
      this.stages[this.joints.filter((joint) => joint <= position).length];
    return cuts.flatMap(({ at, ...sizes }): (Omit<Found, 'at'> & StepTime)[] => {
      const [since, stage] = [this.runs[at], stageAt(at)];
      if (!since) return [];
      if (stage === this.setting.baseline)
        return at >= (this.joints[0] ?? 0) / 2 ? [{ ...sizes, since, inBaseline: true }] : [];
      const previous = stageAt(times.subarray(0, at).findLastIndex((ms) => !Number.isNaN(ms)));
      const joint = previous === this.setting.baseline ? 'baseline' : 'upgrade';
      return [{ ...sizes, since, across: previous === stage ? undefined : joint }];
    });
  }
}
