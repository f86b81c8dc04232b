import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { machineOf, ownSteps } from '../../../helpers/flakes/machine.js';
import { findSteps } from '../../../helpers/flakes/steps.js';

/** As in a real run of 89 checks: a duration each, and 109 measures. */
export const timeCount = 198;

export function noiseFrom(seed: number) {
  const generator = xoroshiro128plus(seed);
  // Its first numbers follow the seed closely.
  generator.jump();
  const uniform = () => uniformFloat64(generator);
  const logNormal = (spread: number) =>
    Math.exp(spread * Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()));
  /** One value in fifty takes two to five times as long. */
  const stall = () => (uniform() < 0.02 ? 2 + 3 * uniform() : 1);
  return { uniform, logNormal, stall };
}
type Noise = ReturnType<typeof noiseFrom>;

/** The kinds of time that the runs in test/samples hold, none of which changes but with the machine. The first 89 are durations. */
function steadyDashboard(
  { uniform, logNormal, stall }: Noise,
  nights: number,
  machine: (night: number) => number = () => 1,
) {
  const loads = new Float64Array(nights).map((_, index) => machine(index + 1) * logNormal(0.15));
  return Array.from({ length: timeCount }, (_, index) => {
    const own = uniform();
    const duration = (load: number) => 60_000 * load * logNormal(0.05 + 0.35 * own) * stall();
    const timer = (load: number) => 15_000 + 200 * load * logNormal(0.8) * stall();
    const latency = (load: number) => 3000 * load * logNormal(0.3 + 0.7 * own) * stall();
    const missedPoll = (load: number) => (uniform() < 0.05 + 0.45 * own ? 10_000 : 0) + 80 * load * logNormal(0.5);
    return loads.map(index < 89 ? duration : index < 114 ? timer : index < 188 ? latency : missedPoll);
  });
}

function stepsIn(dashboard: Float64Array[], joints: number[]) {
  const machine = machineOf(dashboard.slice(0, 89), dashboard[0].length, joints);
  return { shared: machine.cuts, own: dashboard.map((times) => ownSteps(times, machine, timeCount, joints)) };
}

/** The share of whole dashboards that show any step. `joints` are where an upgrade or a baseline parts the nights. */
export function falseAlarmRate(nights: number, dashboards: number, seed: number, joints: number[] = []): number {
  const noise = noiseFrom(seed);
  const alarmed = Array.from({ length: dashboards }).filter(() => {
    const { shared, own } = stepsIn(steadyDashboard(noise, nights), joints);
    return shared.length + own.flat().length > 0;
  });
  return alarmed.length / dashboards;
}

/**
 * Thirty nights, in which the machine changes by `factor` on night 12, and a duration with 10% of noise of its own
 * doubles on night 22. Gives the shares in which each is told once and dated to within a night, and in which any other time is named.
 */
export function machineRates(factor: number, dashboards: number, seed: number) {
  const noise = noiseFrom(seed);
  const trials = Array.from({ length: dashboards }, () => {
    const dashboard = steadyDashboard(noise, 30, (night) => (night < 12 ? 1 : factor));
    const { pace } = machineOf(dashboard.slice(0, 89), 30, []);
    dashboard[0] = pace.map((load, index) => (index + 1 < 22 ? 6e4 : 12e4) * load * noise.logNormal(0.1));
    const { shared, own } = stepsIn(dashboard, []);
    const isOn = (night: number, cuts: { at: number }[]) => cuts.length === 1 && Math.abs(cuts[0].at + 1 - night) <= 1;
    return { machine: isOn(12, shared), check: isOn(22, own[0]), others: own.slice(1).flat().length > 0 };
  });
  const share = (key: keyof (typeof trials)[0]) => trials.filter((trial) => trial[key]).length / dashboards;
  return { machine: share('machine'), check: share('check'), others: share('others') };
}

/** The share of doublings that are found at a joint, with this many runs before and after it. */
export function jointFindingRate(before: number, after: number, spread: number, trials: number, seed: number): number {
  const { logNormal } = noiseFrom(seed);
  const found = Array.from({ length: trials }).filter(() => {
    const times = new Float64Array(before + after).map((_, index) => (index < before ? 6e4 : 12e4) * logNormal(spread));
    return findSteps(times, timeCount, [before]).some(({ at }) => at === before);
  });
  return found.length / trials;
}

/** The shares of 30-night histories in which a doubling on this night is found, and dated to within a night. */
export function findingRates(
  night: number,
  { spread, stalls }: { spread: number; stalls: boolean },
  trials: number,
  seed: number,
) {
  const { logNormal, stall } = noiseFrom(seed);
  const misses = Array.from({ length: trials }).flatMap(() => {
    const times = new Float64Array(30).map(
      (_, index) => (index + 1 < night ? 6e4 : 12e4) * logNormal(spread) * (stalls ? stall() : 1),
    );
    const rises = findSteps(times, timeCount).filter(({ fromMs, toMs }) => toMs > fromMs);
    return rises.slice(0, 1).map(({ at }) => Math.abs(at + 1 - night));
  });
  const within = (nights: number) => misses.filter((miss) => miss <= nights).length / trials;
  return { found: misses.length / trials, withinANight: within(1), exact: within(0) };
}
