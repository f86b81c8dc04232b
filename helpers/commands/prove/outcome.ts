import type { CheckResult } from '../../history/results.js';
import type { ProofRow } from '../../report/proof-table.js';
import { isRuntime } from '../../scenario/known-issues.js';
import type { Claim, Trial } from './plan.js';

/** What came of a trial. */
export interface TrialResult {
  checks: Pick<CheckResult, 'id' | 'verdict' | 'message'>[];
  /** Of its cluster, such as `containerd://1.7.24`. */
  runtime?: string;
  /** By fault or remedy, why this stack cannot take it. */
  unavailable: Map<string, string>;
  /** Why the checks that it lacks were not run. */
  cutShort?: string;
}

export type TrialResults = Map<Trial, TrialResult>;

type Proof = Pick<ProofRow, 'outcome' | 'message'>;

/** Caught means both: it passed in its control, and it failed with the symptom. */
export function rowOf(claim: Claim, results: TrialResults): ProofRow {
  const { id, proof, under, passesIn, remedy } = claim;
  const control = passesIn ? (remedy ?? passesIn.release ?? 'the image') : 'made-up history';
  const failing = failingOutcome(claim, results);
  const unavailable = results.get(claim.failsIn)?.unavailable.has(under);
  const failedControl = unavailable ? undefined : controlOutcome(claim, results);
  // A control that could not be run does not excuse a check that was seen to miss.
  const missStands = failing.outcome === 'missed' && failedControl?.outcome === 'not run';
  return { id, proof, under, control, ...(missStands ? failing : (failedControl ?? failing)) };
}

/** False once its control is known not to have passed, since no failure could then prove anything. */
export function isWorthRunning(claim: Claim, results: TrialResults): boolean {
  const { id, passesIn } = claim;
  const control = passesIn && results.get(passesIn)?.checks.find((check) => check.id === id);
  return !control || control.verdict === 'pass';
}

function controlOutcome({ id, passesIn, remedy }: Claim, results: TrialResults): Proof | undefined {
  if (!passesIn) return undefined;
  const seen = verdictIn(results.get(passesIn), id, remedy);
  if ('outcome' in seen) return seen;
  if (seen.verdict === 'pass') return undefined;
  return { outcome: 'missed', message: `Not proved, since its control gave ${seen.verdict}: ${seen.message}` };
}

function failingOutcome({ id, under, symptom, failsIn, runtime }: Claim, results: TrialResults): Proof {
  const actual = results.get(failsIn)?.runtime;
  if (runtime && actual && !isRuntime(actual, runtime))
    return { outcome: 'not run', message: `The bug is in ${runtime}, and this cluster has ${actual}.` };
  const seen = verdictIn(results.get(failsIn), id, under);
  if ('outcome' in seen) return seen;
  const { verdict, message } = seen;
  if (verdict !== 'fail') return { outcome: 'missed', message: `${verdict}: ${message}` };
  if (symptom.test(message)) return { outcome: 'caught', message };
  return { outcome: 'missed', message: `Another symptom than ${String(symptom)}: ${message}` };
}

function verdictIn(
  result: TrialResult | undefined,
  id: string,
  alteration = '',
): TrialResult['checks'][number] | Proof {
  const check = result?.checks.find((each) => each.id === id);
  const unavailable = result?.unavailable.get(alteration);
  if (unavailable) return { outcome: 'not run', message: unavailable };
  if (!check) return { outcome: 'not run', message: result?.cutShort ?? 'Interrupted.' };
  return check.verdict === 'skipped' ? { outcome: 'not run', message: `Skipped here: ${check.message}` } : check;
}
