import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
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

/** The kinds of time that the runs in test/samples hold, none of which changes. */
function steadyDashboard({ uniform, logNormal, stall }: Noise, nights: number): Float64Array[] {
  const loads = new Float64Array(nights).map(() => logNormal(0.15));
  return Array.from({ length: timeCount }, (_, index) => {
    const own = uniform();
    const duration = (load: number) => 60_000 * load * logNormal(0.05 + 0.35 * own) * stall();
    const timer = (load: number) => 15_000 + 200 * load * logNormal(0.8) * stall();
    const latency = (load: number) => 3000 * load * logNormal(0.3 + 0.7 * own) * stall();
    const missedPoll = (load: number) => (uniform() < 0.05 + 0.45 * own ? 10_000 : 0) + 80 * load * logNormal(0.5);
    return loads.map(index < 89 ? duration : index < 114 ? timer : index < 188 ? latency : missedPoll);
  });
}

/** The share of whole dashboards that show any step. */
export function falseAlarmRate(nights: number, dashboards: number, seed: number): number {
  const noise = noiseFrom(seed);
  const alarmed = Array.from({ length: dashboards }).filter(() =>
    steadyDashboard(noise, nights).some((times) => findSteps(times, timeCount).length > 0),
  );
  return alarmed.length / dashboards;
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
