/** What a night makes of its runs and hunts, once the accepted bugs are set aside. */
import type { CheckResult, Results } from '../../helpers/history/results.js';
import { exitCodeOf } from '../../helpers/scenario/outcome.js';
import { type Finding, exitCodeOfHunt } from '../../helpers/search/findings.js';
import { exitCode } from '../../helpers/support/exit.js';
import { type Accepted, acceptsFailure, acceptsFinding } from './accepted.js';
import type { NightsHunt, ReleaseRun } from './nights.js';

const worstFirst = [exitCode.failed, exitCode.refused, exitCode.undecided];

export function worstOf(codes: number[]): number {
  return worstFirst.find((code) => codes.includes(code)) ?? exitCode.ok;
}

export interface JudgedRun extends ReleaseRun {
  /** As a `podlife` exit code. */
  outcome: number;
  failing: CheckResult[];
  accepted: CheckResult[];
}

export interface JudgedHunt extends NightsHunt {
  outcome: number;
  failing: Finding[];
  accepted: Finding[];
}

/** A run is green only when both its results and its process say so. */
export function judgeRun(run: ReleaseRun, bugs: Accepted): JudgedRun {
  const { results } = run;
  if (!results) return { ...run, outcome: exitCode.refused, failing: [], accepted: [] };
  const failed = results.checks.filter(({ verdict }) => verdict === 'fail' || verdict === 'flaky');
  const accepted = failed.filter((check) => acceptsFailure(bugs, results, check));
  const failing = failed.filter((check) => !accepted.includes(check));
  const isExplained = accepted.length > 0 && run.exitCode === exitCode.failed;
  const code = isExplained ? exitCodeOf(asKnown(results, accepted)) : run.exitCode;
  const isGreen = code === exitCode.ok && !results.interrupted;
  const outcome =
    failing.length > 0 || code === exitCode.failed ? exitCode.failed : isGreen ? exitCode.ok : exitCode.undecided;
  return { ...run, outcome, failing, accepted };
}

export function judgeHunt(hunt: NightsHunt, bugs: Accepted): JudgedHunt {
  const { findings } = hunt;
  if (!findings) return { ...hunt, outcome: exitCode.refused, failing: [], accepted: [] };
  const unknown = findings.findings.filter(({ status }) => status !== 'known');
  const accepted = unknown.filter((finding) => acceptsFinding(bugs, finding));
  const failing = unknown.filter((finding) => !accepted.includes(finding));
  const hasEnded = hunt.exitCode === exitCode.ok || hunt.exitCode === exitCode.failed;
  const isGreen = hasEnded && exitCodeOfHunt({ ...findings, findings: [] }) === exitCode.ok;
  const outcome = failing.length > 0 ? exitCode.failed : isGreen ? exitCode.ok : exitCode.undecided;
  return { ...hunt, outcome, failing, accepted };
}

function asKnown(results: Results, accepted: CheckResult[]): Results {
  const checks = results.checks.map((check): CheckResult =>
    accepted.includes(check) ? { ...check, verdict: 'known' } : check,
  );
  return { ...results, checks };
}
