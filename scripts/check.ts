// `npm run check`: every step runs, and the last line counts tests and checks together.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { readResults } from '../helpers/history/results-file.js';
import { runsFolder, timeStamp } from '../helpers/support/run-name.js';

interface Count {
  passed: number;
  failed: number;
}

const scratch = mkdtempSync(join(tmpdir(), 'podlife-check-'));
const total: Count = { passed: 0, failed: 0 };

interface Step {
  title: string;
  npmArgs: string[];
  /** Given the file where mocha leaves its counts. */
  count?: (countsFile: string) => Count;
  /** Its output comes whole at its end, because another step has the terminal. */
  inBackground?: boolean;
}

/** A step that fails without a failed test of its own counts as one failure. */
async function runStep({ title, npmArgs, count, inBackground }: Step): Promise<void> {
  console.log(`\n== ${title}${inBackground ? ': started' : ''}`);
  const countsFile = join(scratch, `${title}.json`);
  const options = { reject: false, env: { PODLIFE_TEST_COUNTS: countsFile } };
  const { failed, exitCode, all } = await (inBackground
    ? execa('npm', ['--silent', ...npmArgs], { ...options, all: true, stdin: 'ignore' })
    : execa('npm', ['--silent', ...npmArgs], { ...options, stdio: 'inherit' }));
  if (exitCode === 130) process.exit(exitCode);
  if (all !== undefined) console.log(`\n== ${title}\n${all}`);
  let counted: Count = { passed: 0, failed: 0 };
  try {
    counted = count?.(countsFile) ?? counted;
  } catch {
    counted.failed = 1;
  }
  total.passed += counted.passed;
  total.failed += Math.max(counted.failed, failed ? 1 : 0);
}

function countTests(countsFile: string): Count {
  return JSON.parse(readFileSync(countsFile, 'utf8')) as Count;
}

function countChecks(folder: string): Count {
  const verdicts = readResults(folder).checks.map(({ verdict }) => verdict);
  return {
    passed: verdicts.filter((verdict) => verdict === 'pass').length,
    failed: verdicts.filter((verdict) => ['fail', 'flaky', 'inconclusive'].includes(verdict)).length,
  };
}

/** These print only their errors. */
async function checkSource(): Promise<void> {
  await runStep({ title: 'Types', npmArgs: ['run', 'typecheck'] });
  await runStep({ title: 'Lint', npmArgs: ['run', 'lint'] });
}

const runFolder = `${runsFolder}/check-${timeStamp()}`;
// The worked example imports the built package.
await runStep({ title: 'Build', npmArgs: ['run', 'build'] });
// The tests on a cluster mostly wait, for downloads and for pods. The suite measures time, so it runs alone.
await Promise.all([
  runStep({
    title: 'Tests that need a cluster',
    // Those whole runs take minutes, so they are the nightly job's.
    npmArgs: [
      'run',
      'test:cluster',
      '--',
      '--ignore',
      'test/cluster/{runs,harm}.test.ts',
      '--fgrep',
      '@nightly',
      '--invert',
    ],
    count: countTests,
    inBackground: true,
  }),
  checkSource(),
  runStep({ title: 'Tests that need no cluster', npmArgs: ['run', 'test:unit'], count: countTests }),
]);
await runStep({
  title: 'The suite, on a new cluster',
  npmArgs: ['test', '--', '--out', runFolder],
  count: () => countChecks(runFolder),
});
rmSync(scratch, { recursive: true });

console.log(`\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
