import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { quote } from 'shlex';
import { readResults } from '../../helpers/history/results-file.js';
import type { Results } from '../../helpers/history/results.js';
import { idsOf } from '../../helpers/scenario/select.js';
import { formatSeconds } from '../../helpers/support/duration.js';
import { runsFolder, timeStamp } from '../../helpers/support/run-name.js';
import { loadCatalogue } from '../../suites/catalogue.js';
import { type BenchRun, profileOf, scenarioTimeMs } from './profile.js';

export const thisCheckout = fileURLToPath(new URL('../..', import.meta.url));
export const podlifeIn = (checkout: string): string => join(checkout, 'dist/scripts/podlife.js');
export const benchFolder = `${runsFolder}/bench-${timeStamp()}`;

async function run(name: string, flags: string[], checkout = thisCheckout): Promise<BenchRun> {
  const folder = `${benchFolder}/${name}`;
  // In one cache, each would drop the other's node image.
  const env = checkout === thisCheckout ? {} : { PODLIFE_CACHE: join(checkout, 'node_modules/.cache/podlife') };
  await execa(process.execPath, [podlifeIn(checkout), 'run', '--out', folder, ...flags], {
    env,
    stdout: 2,
    stderr: 2,
    reject: false,
  });
  return { folder, results: readResults(folder) };
}

function only(ids: string[]): string[] {
  return ids.flatMap((id) => ['--only', id]);
}

function describeCost(results: Results): string {
  const { setUpMs = 0, tearDownMs = 0, cpuMs = 0, peakMemoryMb = 0, apiRequests = 0 } = results.cost ?? {};
  const parts = `set-up ${formatSeconds(setUpMs)}, scenarios ${formatSeconds(scenarioTimeMs(results))}, teardown ${formatSeconds(tearDownMs)}`;
  return `${formatSeconds(results.durationMs)} (${parts}); podlife itself ${formatSeconds(cpuMs)} of CPU, ${peakMemoryMb} MB, ${apiRequests} API requests`;
}

function compareVerdicts(one: Results, other: Results): string {
  const differing = one.checks.filter(
    ({ id, verdict }) => other.checks.find((check) => check.id === id)?.verdict !== verdict,
  );
  return differing.length === 0
    ? 'the same verdicts'
    : `DIFFERENT verdicts for ${differing.map(({ id }) => id).join(', ')}`;
}

export async function benchCommands(): Promise<string[]> {
  const lines: string[] = [];
  for (const argument of ['--help', 'list']) {
    const times: number[] = [];
    while (times.length < 9)
      times.push((await execa(process.execPath, [podlifeIn(thisCheckout), argument])).durationMs);
    lines.push(`podlife ${argument}: ${Math.round(times.sort((a, b) => a - b)[4] ?? 0)} ms, the median of 9`);
  }
  return lines;
}

/** PODLIFE_BENCH_AGAINST may name another built checkout, whose own catalogue is then run first. */
export async function benchRun(): Promise<string[]> {
  const checkouts = [...(process.env.PODLIFE_BENCH_AGAINST ? [process.env.PODLIFE_BENCH_AGAINST] : []), thisCheckout];
  const lines: string[] = [];
  for (const checkout of checkouts) {
    const name = checkout === thisCheckout ? 'whole' : 'against';
    if (checkout !== thisCheckout) await run('warm-up', only(['termination.prompt-exit']), checkout);
    const whole = await run(name, [], checkout);
    lines.push(
      `${name}, ${whole.results.checks.length} checks: ${describeCost(whole.results)}`,
      `  ${profileOf(whole, await loadCatalogue())}`,
    );
  }
  return lines;
}

export async function benchOverlap(): Promise<string[]> {
  const sharing = (await loadCatalogue()).filter(
    ({ area, traits }) => !traits.exclusive && ['termination', 'startup', 'namespace', 'static'].includes(area),
  );
  const together = await run('together', only(idsOf(sharing)));
  const serial = await run('serial', [...only(idsOf(sharing)), '--concurrency', '1']);
  const [oneByOneMs, togetherMs] = [scenarioTimeMs(serial.results), scenarioTimeMs(together.results)];
  return [
    `${sharing.length} termination, startup, namespace and static scenarios that can overlap: ${formatSeconds(oneByOneMs)} one by one, ${formatSeconds(togetherMs)} together, ${(oneByOneMs / togetherMs).toFixed(1)} times faster; ${compareVerdicts(together.results, serial.results)}`,
  ];
}

/** Checks that list pods or look at the whole cluster are the ones that its size could slow. */
export async function benchSize(): Promise<string[]> {
  const selection = only(['termination.grace-period', 'namespace.pvc-pod', 'reboot.runtime-restart', 'invariant.*']);
  const crowd = fileURLToPath(new URL('crowd.yaml', import.meta.url));
  const setup = `kubectl apply -f ${quote(crowd)} && kubectl wait --for=jsonpath={.status.replicas}=2000 --timeout=600s deployment/crowd`;
  const light = only(['termination.prompt-exit', 'startup.init-container', 'teardown.repeat-stop']);
  return [
    `a few checks on an empty cluster: ${describeCost((await run('empty', selection)).results)}`,
    `beside 2,000 other pods: ${describeCost((await run('crowded', [...selection, '--setup', setup])).results)}`,
    `three checks once: ${describeCost((await run('once', light)).results)}`,
    `with --repeat 10: ${describeCost((await run('repeated', [...light, '--repeat', '10'])).results)}`,
  ];
}
