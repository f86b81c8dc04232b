/** How a test's verdict differs between two sets of runs. */
import { greatest } from 'd3-array';
import type { Verdict } from '../history/results.js';
import { type VerdictChange, kindOf } from './changes.js';
import type { AttemptVerdict } from './run.js';
import { type Counts, outcomeOf, stateOf, sumCounts, verdictOf } from './state.js';
import { type Sample, fisher } from './statistics.js';

export interface Shift extends Pick<VerdictChange, 'kind' | 'before' | 'after'> {
  attemptsBefore: Counts;
  attemptsAfter: Counts;
}

/** What a test was when it left a release is what it mostly was in this many last runs. */
const lastRuns = 5;
const level = 0.01;

/** The verdict of all the attempts of a baseline, against that of all the others. */
export function shiftFromBaseline(before: Counts[], after: Counts[]): Shift | undefined {
  const [attemptsBefore, attemptsAfter] = [sumCounts(before), sumCounts(after)];
  // A known race that struck now and then must not hide that it no longer passes at all.
  const lostItsPasses = attemptsBefore.pass > 0 && attemptsAfter.pass === 0;
  const was = isBroken(before) ? 'fail' : verdictOf(lostItsPasses ? { ...attemptsBefore, known: 0 } : attemptsBefore);
  return shiftOf(was, isBroken(after) ? 'fail' : verdictOf(attemptsAfter), before, after);
}

/** Only a change that came with the upgrade, and has mostly held since. One that came on another night has a date. */
export function shiftAtUpgrade(before: Counts[], after: Counts[]): Shift | undefined {
  const [old, fresh] = [before.filter(outcomeOf), after.filter(outcomeOf)];
  const [was, now] = [usualOutcome(old.slice(-lastRuns)), usualOutcome(fresh)];
  const nearest = (runs: Counts[]): AttemptVerdict | undefined =>
    runs.map(outcomeOf).find((outcome) => outcome === was || outcome === now);
  if (nearest(old.toReversed()) !== was || nearest(fresh) !== now) return undefined;
  return shiftBeyondLuck(old, fresh, was, now);
}

/** Of two that run side by side, as they are now. Failures are left to the contrast of their rates. */
export function shiftBetween(lower: Counts[], higher: Counts[]): Shift | undefined {
  const [one, other] = [lower.filter(outcomeOf), higher.filter(outcomeOf)];
  const [was, now] = [usualOutcome(one.slice(-lastRuns)), usualOutcome(other.slice(-lastRuns))];
  if (was === 'fail' || now === 'fail') return undefined;
  return (
    shiftBeyondLuck(one, other, was, now) ?? shiftBeyondLuck(one.slice(-lastRuns), other.slice(-lastRuns), was, now)
  );
}

/** Where each side has also had the other's outcome, the difference may be a race that fell one way for a while. */
function shiftBeyondLuck(
  before: Counts[],
  after: Counts[],
  was?: AttemptVerdict,
  now?: AttemptVerdict,
): Shift | undefined {
  if (!was || !now || was === now) return undefined;
  const having = (outcome: AttemptVerdict, runs: Counts[]): Counts[] =>
    runs.filter((run) => outcomeOf(run) === outcome);
  const share = (runs: Counts[]): Sample => ({ failures: having(now, runs).length, runs: runs.length });
  const apart = having(now, before).length + having(was, after).length === 0;
  const unlikely = [before, before.slice(-lastRuns)].some((runs) => fisher(share(runs), share(after)).p <= level);
  if (!apart && !unlikely) return undefined;
  const verdict = (outcome: AttemptVerdict, runs: Counts[]): Verdict | undefined =>
    commonest(having(outcome, runs).map(verdictOf));
  return shiftOf(verdict(was, before), verdict(now, after), before, after);
}

function shiftOf(
  before: Verdict | undefined,
  after: Verdict | undefined,
  ...sides: [Counts[], Counts[]]
): Shift | undefined {
  if (!before || !after || before === after) return undefined;
  const [attemptsBefore, attemptsAfter] = [sumCounts(sides[0]), sumCounts(sides[1])];
  return { kind: kindOf(before, after), before, after, attemptsBefore, attemptsAfter };
}

function isBroken(runs: Counts[]): boolean {
  return stateOf(runs).state === 'broken';
}

function usualOutcome(runs: Counts[]): AttemptVerdict | undefined {
  return commonest(runs.map(outcomeOf));
}

function commonest<T>(values: T[]): T | undefined {
  return greatest(new Set(values), (value) => values.filter((other) => other === value).length);
}
