import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach } from 'mocha';
import { readHistory } from '../../../helpers/flakes/read.js';
import type { Dimension } from '../../../helpers/flakes/run.js';
import { summarise } from '../../../helpers/flakes/summary.js';
import { writeResults } from '../../../helpers/history/results-file.js';
import type { Attempt, CheckResult, Results } from '../../../helpers/history/results.js';
import { formatJUnit } from '../../../helpers/report/junit.js';
import { flakesCommand } from '../../../scripts/commands/flakes.js';

const letters = { P: 'pass', F: 'fail', I: 'inconclusive', K: 'known', S: 'skipped' } as const;

/** `attempts` has a letter for each: Pass, Fail, Inconclusive, Known or Skipped. */
export function check(id: string, attempts: string, more: Partial<Attempt> = {}): CheckResult {
  const made = [...attempts].map((letter, index): Attempt => {
    const verdict = letters[letter as keyof typeof letters];
    return {
      repeat: index + 1,
      try: 1,
      verdict,
      message: `It was ${verdict}.`,
      durationMs: 1000,
      measures: [],
      ...more,
    };
  });
  const last = made.find(({ verdict }) => verdict === 'fail') ?? made.at(-1)!;
  const verdict = attempts.includes('F') && attempts.includes('P') ? 'flaky' : last.verdict;
  return {
    id,
    guarantee: 'It holds.',
    scenario: 'a scenario',
    verdict,
    message: last.message,
    durationMs: 1000,
    attempts: made,
  };
}

export function results(
  hour: number,
  checks: CheckResult[],
  more: Partial<Results> = {},
  release = 'v1.34.3',
): Results {
  return {
    formatVersion: 1,
    runId: `${release}-${hour}`,
    podlifeVersion: '0.1.0',
    startedAt: new Date(Date.UTC(2026, 0, 1) + hour * 3_600_000).toISOString(),
    seed: 1,
    repeat: 1,
    cluster: {
      kubernetesVersion: release,
      runtime: 'containerd://2.2.0',
      nodeImage: 'kindest/node',
      context: `kind-${hour}`,
      nodeDriver: 'container',
      witnessImage: 'busybox',
      nodes: [],
    },
    judging: { strict: false, require: [], knownIssues: [], suites: [], againFlags: [] },
    unhealthyBefore: [],
    durationMs: 1000,
    interrupted: false,
    errors: [],
    notes: [],
    checks,
    ...more,
  };
}

export function saveRun(folder: string, run: Results): string {
  save(join(folder, 'junit.xml'), formatJUnit(run));
  writeResults(folder, run);
  return folder;
}

export function save(file: string, content: string | Uint8Array): string {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

export function summaryOf(paths: string[], by?: Dimension) {
  return summarise(readHistory(paths, by));
}

/** Call inside a `describe`. Gives a function that names paths in a folder that is new for each test. */
export function useFolder(): (...names: string[]) => string {
  let folder = '';
  beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'podlife-flakes-'))));
  afterEach(() => rmSync(folder, { recursive: true }));
  return (...names) => join(folder, ...names);
}

/** Runs `action` with the console captured. */
export async function capture<T>(action: () => Promise<T>) {
  const { log, error } = console;
  const printed = { stdout: '', stderr: '' };
  console.log = (line) => (printed.stdout += `${line}\n`);
  console.error = (line) => (printed.stderr += `${line}\n`);
  try {
    return { code: await action(), ...printed };
  } finally {
    Object.assign(console, { log, error });
  }
}

/** The command, in this process. */
export function flakes(...args: string[]) {
  return capture(async () => {
    await flakesCommand().parseAsync(args, { from: 'user' });
    const code = process.exitCode;
    process.exitCode = undefined;
    return code;
  });
}
