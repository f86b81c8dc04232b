/** Whether a run passed, in the words that lead the page and the job summary. */
import type { RunChanges } from '../flakes/changes.js';
import type { Results, Verdict } from '../history/results.js';
import { exitCodeOf, requiredButSkipped } from '../scenario/outcome.js';
import { exitCode } from '../support/exit.js';
import { having, interruptedNotice, plural } from './wording.js';

export interface RunOutcome {
  /** The verdict whose glyph and colour it takes. */
  tone: Verdict;
  word: 'Passed' | 'Failed' | 'Undecided' | 'Interrupted';
  /** A sentence or more. */
  why: string;
}

export function outcomeOf(results: Results, changes?: RunChanges): RunOutcome {
  const { checks, errors, breakdown, watch } = results;
  const count = (...wanted: Verdict[]): number => having(checks, ...wanted).length;
  const all = plural(checks.length, 'check');
  const code = exitCodeOf(results, changes?.regressed);
  if (code === exitCode.interrupted) return { tone: 'inconclusive', word: 'Interrupted', why: interruptedNotice };
  if (code === exitCode.failed) {
    const lost = changes?.verdicts.filter(({ kind }) => kind === 'broken').length ?? 0;
    const reasons = [
      count('fail', 'flaky') > 0 && `${count('fail', 'flaky')} of ${all} found a guarantee broken.`,
      lost > 0 && `${plural(lost, 'check')} that passed in the baseline no longer ${lost === 1 ? 'does' : 'do'}.`,
      breakdown && `Then the run was ended early. ${breakdown.cause}`,
    ];
    return { tone: 'fail', word: 'Failed', why: reasons.filter(Boolean).join(' ') };
  }
  if (breakdown) return { tone: 'inconclusive', word: 'Undecided', why: breakdown.cause };
  if (code === exitCode.ok) {
    const known = count('known') > 0 ? `, apart from ${plural(count('known'), 'known issue')}` : '';
    return { tone: 'pass', word: 'Passed', why: `No check failed${known}.` };
  }
  const required = requiredButSkipped(results);
  const reasons = [
    watch?.command?.failure && `The command ${watch.command.failure}.`,
    count('inconclusive') > 0 && `${count('inconclusive')} of ${all} could not tell.`,
    count('inconclusive', 'pass', 'known') === 0 &&
      (watch ? 'Nothing happened that a check could judge.' : 'No check ran.'),
    required.length > 0 && `Required, but skipped: ${required.join(', ')}.`,
    errors.length > 0 && `podlife itself had ${plural(errors.length, 'error')}.`,
  ];
  return { tone: 'inconclusive', word: 'Undecided', why: reasons.filter(Boolean).join(' ') };
}

export function describeRequiredSkips(results: Pick<Results, 'checks' | 'judging'>): string[] {
  return requiredButSkipped(results).map((id) => `${id} was skipped, and --require names it.`);
}
