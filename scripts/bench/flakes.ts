import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { writeResults } from '../../helpers/history/results-file.js';
import type { Attempt, CheckResult, Results } from '../../helpers/history/results.js';

const checkCount = 62;
const areas = ['termination', 'static', 'teardown', 'namespace', 'startup', 'reboot', 'invariant'];
const measureNames = ['delete to TERM', 'TERM to death', 'death to removal'];

/** Loaded into the measured process, which alone knows its peak. */
const reportUsage = `import { writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync(process.env.PODLIFE_BENCH_USAGE, JSON.stringify(process.resourceUsage())));`;

/** Wall time, CPU time and peak memory of `podlife flakes --json --html` over histories of each size. */
export async function benchFlakes(sizes = [1000, 10_000]): Promise<string[]> {
  const built = fileURLToPath(new URL('../../dist/scripts/podlife.js', import.meta.url));
  const source = fileURLToPath(new URL('../podlife.ts', import.meta.url));
  const podlife = existsSync(built) ? [built] : ['--import', import.meta.resolve('tsx'), source];
  const folder = mkdtempSync(join(tmpdir(), 'podlife-bench-'));
  const [history, usageFile, page] = [join(folder, 'history'), join(folder, 'usage.json'), join(folder, 'flakes.html')];
  const lines = existsSync(built) ? [] : ['flakes: not built, so the figures include compiling TypeScript'];
  let [written, bytes] = [0, 0];
  try {
    for (const size of sizes) {
      for (; written < size; written++) bytes += writeRun(join(history, `run-${written}`), written);
      const { stdout, durationMs } = await execa(
        process.execPath,
        [
          '--import',
          `data:text/javascript,${encodeURIComponent(reportUsage)}`,
          ...podlife,
          'flakes',
          history,
          '--json',
          '--html',
          page,
        ],
        { env: { PODLIFE_BENCH_USAGE: usageFile } },
      );
      const { runCount } = JSON.parse(stdout) as { runCount: number };
      if (runCount !== size) throw new Error(`flakes read ${runCount} runs of ${size}.`);
      const usage = JSON.parse(readFileSync(usageFile, 'utf8')) as NodeJS.ResourceUsage;
      lines.push(
        `flakes, ${size} runs of ${checkCount} checks (${megabytes(bytes)}): ${(durationMs / 1000).toFixed(1)} s, ` +
          `${((usage.userCPUTime + usage.systemCPUTime) / 1e6).toFixed(1)} s of CPU, ` +
          `${megabytes(usage.maxRSS * 1024)} at peak, a dashboard of ${Math.round(statSync(page).size / 1000)} kB`,
      );
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return lines;
}

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6)} MB`;
}

/** A fraction that looks random, and is the same on every machine. */
function noise(run: number, check: number, salt: number): number {
  return Math.abs(Math.sin(run * 12.9898 + check * 78.233 + salt * 37.719) * 43758.5453) % 1;
}

function writeRun(folder: string, run: number): number {
  const release = run % 2 === 0 ? 'v1.34.3' : 'v1.33.4';
  const results: Results = {
    formatVersion: 1,
    runId: `bench-${run}`,
    podlifeVersion: '0.1.0',
    startedAt: new Date(Date.UTC(2025, 0, 1, run)).toISOString(),
    seed: run,
    repeat: 1,
    cluster: {
      kubernetesVersion: release,
      runtime: 'containerd://2.2.0',
      nodeImage: `kindest/node:${release}`,
      context: 'kind-podlife',
      nodeDriver: 'container',
      witnessImage: 'busybox:1.37.0',
      nodes: [],
    },
    judging: { strict: false, require: [], knownIssues: [], suites: [], againFlags: [] },
    unhealthyBefore: [],
    durationMs: 600_000,
    interrupted: false,
    errors: [],
    notes: [],
    checks: Array.from({ length: checkCount }, (_, check) => checkResult(run, check)),
  };
  mkdirSync(folder, { recursive: true });
  writeResults(folder, results);
  return statSync(join(folder, 'results.json')).size;
}

/** One check in ten is flaky, and one in twelve times twenty pods. */
function checkResult(run: number, check: number): CheckResult {
  const id = `${areas[check % areas.length]}.check-${check}`;
  const verdict = check % 10 === 3 && noise(run, check, 0) < 0.2 ? 'fail' : 'pass';
  const message =
    `The pod podlife-${run}-${check}/witness-0 on podlife-worker got TERM ${(noise(run, check, 1) * 9).toFixed(1)} s ` +
    `after its delete, and kept the address 10.244.1.${run % 250} until its grace period had run out.`;
  const durationMs = Math.round(20_000 + noise(run, check, 2) * 9000);
  const measures = Array.from({ length: check % 12 === 5 ? 20 : 3 }, (_, index) => ({
    name: measureNames[index % measureNames.length] ?? '',
    lane: `witness-${index}`,
    from: Date.UTC(2025, 0, 1, run, check),
    ms: Math.round(noise(run, check, 3 + index) * 5000),
    minMs: 0,
    maxMs: 5000,
  }));
  const record = `records/${id}.jsonl`;
  const attempt: Attempt = {
    repeat: 1,
    try: 1,
    verdict,
    message,
    durationMs,
    node: 'podlife-worker',
    measures,
    record,
  };
  const guarantee = 'A deleted pod gets TERM at once, and keeps its network for the whole of its grace period.';
  return { id, guarantee, scenario: 'delete a pod that lingers', verdict, message, durationMs, attempts: [attempt] };
}
