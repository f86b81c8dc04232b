/** What a run says of a user's workloads, by workload and by flaw. The page, the terminal and the SARIF file share it. */
import { groups, least } from 'd3-array';
import type { SourceLine } from '../history/application.js';
import type { CheckResult, Flaw, Measure, Results } from '../history/results.js';
import { formatSeconds } from '../support/duration.js';
import { brokenVerdicts, representativeAttempt } from './wording.js';

/** The flaws of a check with more harm are listed first. */
const harmByCheck = new Map([
  ['stops-on-term', 2],
  ['finishes-requests', 3],
  ['rollout', 4],
  ['drain', 5],
  ['reboot', 6],
  ['crash', 7],
  ['keeps-data', 8],
  ['namespace', 1],
]);
/** In the order of the page's columns. */
export const workloadCheckNames = [...harmByCheck.keys()];

export interface WorkloadRow {
  id: string;
  /** `KIND/NAME`, or the id in an older run. */
  title: string;
  source?: SourceLine;
  /** By the last part of their ids. */
  checks: Map<string, CheckResult>;
}

/** A flaw, once, however many checks showed it. One that podlife has no advice for has neither cause nor change. */
export interface ShownFlaw extends Partial<Flaw> {
  seen: string;
  workload: WorkloadRow;
  checks: [CheckResult, ...CheckResult[]];
}

export function checkNameOf({ id }: CheckResult): string {
  return id.slice(id.lastIndexOf('.') + 1);
}

export function workloadRows({ checks, workloads = [] }: Pick<Results, 'checks' | 'workloads'>): WorkloadRow[] {
  const own = checks.filter((check) => /^workload\..+\./.test(check.id) && harmByCheck.has(checkNameOf(check)));
  return groups(own, ({ id }) => id.slice('workload.'.length, id.lastIndexOf('.'))).map(([id, alike]) => ({
    ...(workloads.find((workload) => workload.id === id) ?? { id, title: id }),
    checks: new Map(alike.map((check) => [checkNameOf(check), check])),
  }));
}

/** Worst first: what failed the run, then what a known issue accepts, then warnings. */
export function flawsOf(results: Pick<Results, 'checks' | 'workloads'>): ShownFlaw[] {
  const all = workloadRows(results).flatMap((workload) =>
    [...workload.checks.values()].flatMap((check) =>
      flawsIn(check).map((flaw): ShownFlaw => ({
        ...flaw,
        source: flaw.source ?? workload.source,
        workload,
        checks: [check],
      })),
    ),
  );
  const rank = ({ isWarning, checks: [{ verdict }] }: ShownFlaw): number =>
    isWarning ? 2 : Number(verdict === 'known');
  const harm = ({ checks: [check] }: ShownFlaw): number => harmByCheck.get(checkNameOf(check)) ?? 0;
  const sorted = all.sort((a, b) => rank(a) - rank(b) || harm(b) - harm(a));
  const keyOf = ({ workload, source, cause, seen }: ShownFlaw): string =>
    JSON.stringify([workload.id, source, cause ?? seen]);
  return groups(sorted, keyOf).flatMap(([, [first, ...others]]) => {
    const more = others.map(({ checks: [check] }) => check).filter((check) => check !== first?.checks[0]);
    return first ? { ...first, checks: [first.checks[0], ...new Set(more)] } : [];
  });
}

/** The lines that follow what was seen. */
export function adviceLines({ cause, change }: Partial<Flaw>, causeLabel: 'Likely cause' | 'Risk'): string[] {
  return [...(cause ? [`${causeLabel}: ${cause}`] : []), ...(change ? [`Change: ${change}`] : [])];
}

function flawsIn(check: CheckResult): (Partial<Flaw> & { seen: string })[] {
  const decided = check.attempts.filter(({ verdict }) => verdict !== 'inconclusive' && verdict !== 'skipped');
  const flaws = decided.flatMap((attempt) => attempt.flaws ?? []);
  const isUnexplained = brokenVerdicts.includes(check.verdict) && flaws.every(({ isWarning }) => isWarning);
  return isUnexplained ? [{ seen: check.message }, ...flaws] : flaws;
}

/** How far the time that came closest to its limit was from that, such as "9.8 s to spare". */
export function marginOf(check: CheckResult): { words: string; measure: Measure } | undefined {
  const attempts =
    check.verdict === 'pass'
      ? check.attempts.filter(({ verdict }) => verdict === 'pass')
      : [representativeAttempt(check)];
  const limited = attempts.flatMap((attempt) => attempt?.measures ?? []).filter(({ maxMs }) => maxMs !== undefined);
  const spareMs = ({ ms, maxMs = 0 }: Measure): number => maxMs - ms;
  const measure = least(check.verdict === 'pass' ? limited : limited.filter(({ broken }) => broken), spareMs);
  if (!measure) return undefined;
  const [spare, limit] = [spareMs(measure), formatSeconds(measure.maxMs ?? 0)];
  return {
    measure,
    words:
      spare > 0 ? `${formatSeconds(spare)} of ${limit} to spare` : `none: ${measure.name} took all of its ${limit}`,
  };
}
