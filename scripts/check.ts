// `npm run check`: every step runs, and the last line counts tests and checks together.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { readResults } from '../helpers/history/results-file.js';
import { runsFolder, timeStamp } from '../helpers/history/run-name.js';

interface Count {
  passed: number;
  failed: number;
}

const scratch = mkdtempSync(join(tmpdir(), 'podlife-check-'));
const total: Count = { passed: 0, failed: 0 };

/** A step that fails without a failed test of its own counts as one failure. */
async function runStep(title: string, npmArgs: string[], count?: () => Count): Promise<void> {
  console.log(`\n== ${title}`);
  const env = { PODLIFE_TEST_COUNTS: join(scratch, 'counts.json') };
  const { failed, exitCode } = await execa('npm', ['--silent', ...npmArgs], { stdio: 'inherit', reject: false, env });
  if (exitCode === 130) process.exit(exitCode);
  let counted: Count = { passed: 0, failed: 0 };
  try {
    counted = count?.() ?? counted;
  } catch {
    counted.failed = 1;
  }
  total.passed += counted.passed;
  total.failed += Math.max(counted.failed, failed ? 1 : 0);
}

function countTests(): Count {
  const file = join(scratch, 'counts.json');
  const count = JSON.parse(readFileSync(file, 'utf8')) as Count;
  rmSync(file);
  return count;
}

function countChecks(folder: string): Count {
  const verdicts = readResults(folder).checks.map(({ verdict }) => verdict);
  return {
    passed: verdicts.filter((verdict) => verdict === 'pass').length,
    failed: verdicts.filter((verdict) => ['fail', 'flaky', 'inconclusive'].includes(verdict)).length,
  };
}

const runFolder = `${runsFolder}/check-${timeStamp()}`;
// These print only their errors. The worked example imports the built package.
await Promise.all([
  runStep('Lint', ['run', 'lint']),
  runStep('Types', ['run', 'typecheck']),
  runStep('Build', ['run', 'build']),
]);
await runStep('Tests that need no cluster', ['run', 'test:unit'], countTests);
await runStep('The suite, on a new cluster', ['test', '--', '--out', runFolder], () => countChecks(runFolder));
await runStep('Tests that need a cluster', ['run', 'test:cluster'], countTests);
rmSync(scratch, { recursive: true });

console.log(`\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
