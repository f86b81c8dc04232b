/** Tells a change that most tests share, which is the machine's, from one that is a test's own. */
import { median, quantile, sum } from 'd3-array';
import { type Cut, findCuts, findSteps, isLarge, leastRunsASide, toScale } from './steps.js';

/** Each series has a value for every run of one history, oldest first, and NaN where a run has none. */
type Times = Float64Array;

export interface PaceCut {
  at: number;
  /** How many times as long the typical test took from then on. */
  factor: number;
  /** The furthest factor that is no outlier among those of the durations: some tests suffer more than others. */
  reach: number;
  /** How many durations went that way, of how many. */
  moved: number;
  durations: number;
}

export interface Machine {
  /** How long the typical test took in each run, as a multiple of its usual time. */
  pace: Times;
  cuts: PaceCut[];
  /** What is left of the pace without those steps: each run's own luck. It is 1 where the pace is not known. */
  load: Times;
}

/** Fewer could be the checks of one scenario. */
const leastDurations = 8;
/** A shorter test times its runner more than its machine. */
const leastUsualMs = 500;
const leastShareMoved = 2 / 3;
/** One series is searched here, and hundreds elsewhere, so it can have laxer levels than each of those. */
const paceLevels = { sides: 0.1, means: 0.01 };
/** The pace is searched as the time of a test that usually takes this long. */
const typicalMs = 60_000;
/** How many runs on each side of the machine's step show how far one time followed it. */
const nearRuns = 7;

/** `joints` are the positions at which a step is expected: the first run after an upgrade, or after a baseline. */
export function machineOf(durations: Times[], runCount: number, joints: number[]): Machine {
  const relative = durations.flatMap((times) => {
    const usual = median(times) ?? 0;
    return usual >= leastUsualMs ? [times.map((ms) => ms / usual)] : [];
  });
  const pace = new Float64Array(runCount).map((_, run) => {
    const own = relative.map((times) => times[run] ?? NaN).filter((ratio) => !Number.isNaN(ratio));
    return own.length >= leastDurations ? (median(own) ?? NaN) : NaN;
  });
  const found = findCuts(
    pace.map((ratio) => ratio * typicalMs),
    paceLevels,
    joints,
  );
  const cuts = found.flatMap(({ at, fromMs, toMs }, index): PaceCut[] => {
    const factor = toMs / fromMs;
    const ratios = relative
      .map((times) => ratioAt(times, found[index - 1]?.at, at, found[index + 1]?.at))
      .filter((ratio) => !Number.isNaN(ratio));
    const moved = ratios.filter((ratio) => Math.log(ratio) / Math.log(factor) >= 1 / 3).length;
    return moved >= leastShareMoved * ratios.length
      ? [{ at, factor, reach: reachOf(ratios, factor), moved, durations: ratios.length }]
      : [];
  });
  const level = pace.map((ratio, run) =>
    cuts.reduce((rest, { at, factor }) => (at <= run ? rest / factor : rest), ratio),
  );
  const usual = median(level) ?? 1;
  return { pace, cuts, load: level.map((ratio) => (ratio > 0 ? ratio / usual : 1)) };
}

/** The steps in one time that the machine does not explain, with the times as they were measured. */
export function ownSteps(times: Times, machine: Machine, timeCount: number, joints: number[]): Cut[] {
  const found = findSteps(withoutLoad(withoutSteps(times, machine.cuts), machine.load), timeCount, joints).map(
    ({ at }) => at,
  );
  return found.flatMap((at) => {
    const shared = machine.cuts.map((cut) => cut.at).filter((other) => Math.abs(other - at) >= leastRunsASide);
    const ends = [...found, ...shared].sort((a, b) => a - b);
    const [from, to] = [ends.findLast((end) => end < at), ends.find((end) => end > at)];
    const [fromMs, toMs] = [median(times.subarray(from, at)), median(times.subarray(at, to))];
    if (fromMs === undefined || toMs === undefined) return [];
    const ratio = toMs / fromMs;
    const together = machine.cuts.find((cut) => Math.abs(cut.at - at) < leastRunsASide);
    if (together && followed(ratio, together.reach) === ratio) return [];
    // Also where the machine's own change was too small or too gradual to be a step.
    const explainedMs = fromMs * followed(ratio, ratioAt(machine.pace, from, at, to));
    return isLarge(explainedMs, toMs) ? [{ at, fromMs: Math.round(fromMs), toMs: Math.round(toMs) }] : [];
  });
}

/** Tukey's fence, on the side to which the machine went. */
function reachOf(ratios: number[], factor: number): number {
  const [low = factor, high = factor] = [quantile(ratios, 0.25), quantile(ratios, 0.75)];
  const margin = (high / low) ** 1.5;
  return factor > 1 ? high * margin : low / margin;
}

/** A time follows each run's load if it is steadier without it. */
function withoutLoad(times: Times, load: Times): Times {
  const adjusted = times.map((ms, run) => ms / (load[run] ?? 1));
  return roughness(adjusted) < roughness(times) ? adjusted : times;
}

function roughness(times: Times): number {
  const scaled = times.filter((ms) => !Number.isNaN(ms)).map(toScale);
  return sum(scaled.subarray(1), (value, index) => Math.abs(value - (scaled[index] ?? 0)));
}

function withoutSteps(times: Times, cuts: PaceCut[]): Times {
  const adjusted = times.slice();
  cuts.forEach(({ at, factor }, index) => {
    const [from = 0, to = times.length] = [cuts[index - 1]?.at, cuts[index + 1]?.at];
    // Noise can hide how far it followed from the near runs, and a step of its own from all the runs.
    const near = ratioAt(times, Math.max(from, at - nearRuns), at, Math.min(to, at + nearRuns));
    const shares = [near, ratioAt(times, from, at, to)].map((ratio) => followed(ratio, factor));
    const share = factor > 1 ? Math.max(...shares) : Math.min(...shares);
    adjusted.set(
      adjusted.subarray(at).map((ms) => ms / share),
      at,
    );
  });
  return adjusted;
}

/** How much of a time's change can be the machine's: a timer does not follow it at all, and a busy test fully. */
function followed(ratio: number, factor: number): number {
  if (Number.isNaN(ratio) || Number.isNaN(factor)) return 1;
  return Math.min(Math.max(ratio, Math.min(1, factor)), Math.max(1, factor));
}

function ratioAt(times: Times, from: number | undefined, at: number, to: number | undefined): number {
  return (median(times.subarray(at, to)) ?? NaN) / (median(times.subarray(from, at)) ?? NaN);
}
