import type { Results, Verdict } from '../history/results.js';
import { exitCode } from '../support/exit.js';
import { matching } from './select.js';

/** The skipped checks that `--require` names. */
export function requiredButSkipped({ checks, judging }: Pick<Results, 'checks' | 'judging'>): string[] {
  const required = matching(judging.require);
  return checks.filter(({ id, verdict }) => verdict === 'skipped' && required(id)).map(({ id }) => id);
}

/** `regressed` says that a pass of the baseline became anything else. */
export function exitCodeOf(results: Results, regressed = false): number {
  const any = (...wanted: Verdict[]): boolean => results.checks.some(({ verdict }) => wanted.includes(verdict));
  if (results.interrupted) return exitCode.interrupted;
  if (regressed || any('fail', 'flaky')) return exitCode.failed;
  const undecided =
    // A watch takes what it is given, so one rule that it could not apply does not spoil the rest.
    (results.watch ? results.watch.command?.failure !== undefined : any('inconclusive')) ||
    results.breakdown !== undefined ||
    !any('pass', 'known') ||
    results.errors.length > 0 ||
    requiredButSkipped(results).length > 0;
  return undecided ? exitCode.undecided : exitCode.ok;
}
