/** The pairs of releases, runtimes or images that are compared, and what differs within each. */
import { bisectCenter, max, pairs } from 'd3-array';
import type { ClusterDifference } from './cluster-facts.js';
import type { TestName } from './history.js';
import { LineTimes, type MachineStep } from './line-times.js';
import { type Stage, leastGapMs, neighboursOf, timesOf } from './lineage.js';
import { canShowRise } from './steps.js';
import type { RunSummary } from './timeline.js';
import type { Step } from './timing.js';
import type { Track } from './track.js';
import { type Shift, shiftAtUpgrade, shiftBetween } from './verdict-shift.js';

export interface Upgrade {
  before: string;
  after: string;
  /** The first run after it. Absent where the two run side by side, and `after` is only the higher name. */
  since?: RunSummary;
  clusterDifferences: ClusterDifference[];
  /** False where the runs are too few for any time to be seen to rise. */
  timesCompared: boolean;
  /** Of two that run side by side: where most tests take longer on one. */
  pace?: Pick<MachineStep, 'factor' | 'moved' | 'durations'>;
}

/** How a test differs from what it is on the `before` of an upgrade. */
export interface Difference<Verdicts = Shift> {
  from: string;
  sideBySide: boolean;
  verdictChange?: Verdicts;
  times: { name: string; fromMs: number; toMs: number }[];
}

export interface Pair {
  upgrade: Upgrade;
  /** Absent where nothing differs. */
  differenceOf(before: Track, after: Track): Difference | undefined;
}

/** Those of which one replaced the other, latest first, and then those that run side by side. */
export function pairsOf(lines: LineTimes[], tests: TestName[], timeCount: number): Pair[] {
  const machineStepsOn = (stage: Stage): MachineStep[] =>
    lines.find(({ line }) => line.includes(stage))?.machineSteps ?? [];
  const successive = lines.flatMap(({ line }) => pairs(line, successivePair));
  const neighbours = neighboursOf(lines.map(({ line }) => line)).map((stages) => {
    const notBefore = latestOf(stages.flatMap(machineStepsOn));
    return sideBySidePair(stages, new LineTimes(stages, tests, { timeCount, notBefore }), notBefore);
  });
  const startOf = ({ upgrade }: Pair): string => upgrade.since?.startedAt ?? '';
  return [...successive.sort((a, b) => startOf(b).localeCompare(startOf(a))), ...neighbours.reverse()];
}

function successivePair(old: Stage, fresh: Stage): Pair {
  const upgrade = { ...upgradeOf(old, fresh), since: fresh.timeline.runs[fresh.trials] };
  return {
    upgrade,
    differenceOf: (before, after) =>
      differenceOf(
        upgrade,
        shiftAtUpgrade(before.finished.slice(old.trials), after.finished.slice(fresh.trials)),
        after.steps,
      ),
  };
}

/** Their times are compared as if one had followed the other, and only since the last step in either. */
function sideBySidePair([lower, higher]: [Stage, Stage], times: LineTimes, notBefore?: string): Pair {
  const step = times.machineSteps.find(({ across }) => across);
  const pace = step && { factor: step.factor, moved: step.moved, durations: step.durations };
  const upgrade = { ...upgradeOf(lower, higher), pace };
  const [ofLower, ofHigher] = [runsBeside(lower, higher), runsBeside(higher, lower)];
  return {
    upgrade,
    differenceOf(before, after) {
      const steps = [...after.steps].map(([measure, own]): [string | undefined, Step[]] => {
        const lastStep = latestOf([...own, ...(before.steps.get(measure) ?? [])]);
        const since = max([lastStep, notBefore], (time) => time);
        return [measure, times.stepsOf(after.tally, measure, since)];
      });
      const shift = shiftBetween(
        before.finished.filter((_, at) => ofLower[at]),
        after.finished.filter((_, at) => ofHigher[at]),
      );
      return differenceOf(upgrade, shift, new Map(steps));
    },
  };
}

/** For each run, whether the other ran that night too. A verdict of any other night may differ by its date alone. */
function runsBeside(stage: Stage, other: Stage): boolean[] {
  const [own, others] = [timesOf(stage), timesOf(other)];
  const shared = own.map((time) => Math.abs((others[bisectCenter(others, time)] ?? NaN) - time) < leastGapMs);
  if (shared.includes(true)) return shared;
  // They took turns, as around a rollback. The runs next to the other's first and last stand in.
  const [first = NaN, last = NaN] = [others[0], others.at(-1)];
  return own.map((time, at) => (own[at + 1] ?? time) > first && (own[at - 1] ?? time) < last);
}

function upgradeOf(before: Stage, after: Stage): Upgrade {
  const { history } = after;
  return {
    before: before.name ?? '',
    after: after.name ?? '',
    clusterDifferences: history.clustersOf(after.name).differencesFrom(history.clustersOf(before.name)),
    timesCompared: canShowRise(before.timeline.runs.length - before.trials, after.timeline.runs.length - after.trials),
  };
}

function differenceOf(
  upgrade: Upgrade,
  verdictChange: Shift | undefined,
  steps: Track['steps'],
): Difference | undefined {
  const times = [...steps].flatMap(([name = 'duration', own]) =>
    own.filter(({ across }) => across === 'upgrade').map(({ fromMs, toMs }) => ({ name, fromMs, toMs })),
  );
  if (!verdictChange && times.length === 0) return undefined;
  return { from: upgrade.before, sideBySide: !upgrade.since, verdictChange, times };
}

function latestOf(steps: Pick<Step, 'since'>[]): string | undefined {
  return max(steps, ({ since }) => since.startedAt);
}
