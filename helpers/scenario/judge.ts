import { sum } from 'd3-array';
import { join } from 'shlex';
import { messageOf } from '../history/exit.js';
import { recordPath } from '../history/record-file.js';
import type { ScenarioRecord } from '../history/record.js';
import type { Attempt, CheckResult, KnownIssue, Measure, RunHeader } from '../history/results.js';
import { appliesTo, describeFix, hasExpired, shippedKnownIssues } from './known-issues.js';
import { collectMeasures, describeMeasures } from './measure.js';
import { isNamed } from './premise.js';
import type { Check, Scenario } from './scenario.js';

type Outcome = Pick<Attempt, 'verdict' | 'message'>;

/** What a check alone makes of a record, before known issues. */
export function applyCheck(
  check: Check,
  record: ScenarioRecord,
  history: () => ScenarioRecord[],
  measures: Measure[] = [],
): Outcome {
  const { end, facts } = record;
  if (!end) return { verdict: 'inconclusive', message: 'podlife was killed before the scenario ended.' };
  if (end.outcome !== 'completed')
    return { verdict: end.outcome === 'skipped' ? 'skipped' : 'inconclusive', message: end.message ?? '' };
  try {
    const said: unknown = collectMeasures(measures, () => check.judge(facts, history));
    if (said instanceof Promise) {
      said.catch(() => undefined);
      throw new Error('it is async, and a check must be a plain function of the record');
    }
    const message = [typeof said === 'string' ? said : '', describeMeasures(measures)].join(' ').trim();
    return { verdict: 'pass', message: message || 'The guarantee held.' };
  } catch (error) {
    if (isNamed(error, 'AssertionError')) return { verdict: 'fail', message: error.message };
    if (isNamed(error, 'Skipped')) return { verdict: 'skipped', message: error.message };
    if (isNamed(error, 'Inconclusive')) return { verdict: 'inconclusive', message: error.message };
    return { verdict: 'inconclusive', message: `The check itself broke: ${messageOf(error)}` };
  }
}

/** Turns the records of one run into verdicts. */
export class Judge {
  private readonly knownIssues: KnownIssue[];

  constructor(private readonly run: RunHeader) {
    this.knownIssues = [...shippedKnownIssues(), ...run.judging.knownIssues];
  }

  attempt(check: Check, record: ScenarioRecord, history: () => ScenarioRecord[]): Attempt {
    const { begin, end } = record;
    const measures: Measure[] = [];
    const { verdict, message } = applyCheck(check, record, history, measures);
    const known =
      verdict === 'fail' && !this.run.judging.strict && this.knownIssueFor(check, { message, node: begin.node });
    return {
      repeat: begin.repeat,
      try: begin.try,
      verdict: known ? 'known' : verdict,
      message,
      durationMs: Math.round((end?.at ?? begin.at) - begin.at),
      node: begin.node,
      measures,
      record: recordPath(begin),
    };
  }

  result(scenario: Scenario, check: Check, unordered: Attempt[]): CheckResult {
    const attempts = unordered.toSorted((a, b) => a.repeat - b.repeat || a.try - b.try);
    const { verdict, telling } = combine(attempts, this.run.repeat);
    const broken = verdict === 'fail' || verdict === 'flaky' || verdict === 'known';
    const knownIssue = broken && telling ? this.knownIssueFor(check, telling) : undefined;
    const again = ['podlife', 'run', '--only', check.id, ...this.run.judging.againFlags];
    return {
      id: check.id,
      guarantee: check.guarantee,
      scenario: scenario.title,
      verdict,
      message: telling?.message ?? 'The run ended before every attempt at its scenario had begun.',
      durationMs: sum(attempts, ({ durationMs }) => durationMs),
      attempts,
      consequence: broken ? check.consequence : undefined,
      fixedIn: broken ? describeFix(check, this.run.cluster.kubernetesVersion) : undefined,
      knownIssue: knownIssue && { reason: knownIssue.reason, link: knownIssue.link },
      again: verdict === 'pass' || verdict === 'skipped' ? undefined : join(again),
    };
  }

  /** Known issues that want attention: the check passed, or the entry has expired. */
  notes(checks: CheckResult[]): string[] {
    return this.knownIssues.flatMap((issue) => {
      const result = checks.find(({ id }) => id === issue.check);
      if (!result || !appliesTo(issue, this.versionsOn(result.attempts[0]?.node))) return [];
      if (hasExpired(issue, this.run.startedAt))
        return `The known issue for ${issue.check} expired on ${issue.expires ?? ''}, and no longer applies.`;
      return result.verdict === 'pass'
        ? `${issue.check} passed, so its known issue can be removed or narrowed: ${issue.link ?? issue.reason}`
        : [];
    });
  }

  private knownIssueFor(check: Check, { message, node }: Pick<Attempt, 'message' | 'node'>): KnownIssue | undefined {
    return this.knownIssues.find(
      (issue) =>
        issue.check === check.id &&
        appliesTo(issue, this.versionsOn(node)) &&
        !hasExpired(issue, this.run.startedAt) &&
        new RegExp(issue.symptom).test(message),
    );
  }

  /** Nodes of one cluster can run different runtimes. */
  private versionsOn(name: string | undefined): { kubernetesVersion: string; runtime: string } {
    const { cluster } = this.run;
    return {
      kubernetesVersion: cluster.kubernetesVersion,
      runtime: cluster.nodes.find((node) => node.name === name)?.runtime ?? cluster.runtime,
    };
  }
}

/** One verdict from every attempt, and the attempt that best explains it. A failure is never outvoted. */
export function combine(attempts: Attempt[], repeats: number): { verdict: CheckResult['verdict']; telling?: Attempt } {
  const first = (verdict: Attempt['verdict']): Attempt | undefined =>
    attempts.find((attempt) => attempt.verdict === verdict);
  const failed = first('fail');
  if (failed) return { verdict: repeats > 1 && first('pass') ? 'flaky' : 'fail', telling: failed };
  const byRepeat = Array.from({ length: repeats }, (_, index) => attempts.filter(({ repeat }) => repeat === index + 1));
  const undecided = byRepeat.find((tries) => tries.every(({ verdict }) => verdict === 'inconclusive'));
  if (undecided) return { verdict: 'inconclusive', telling: undecided.at(-1) };
  const telling = first('known') ?? first('pass') ?? first('skipped');
  return { verdict: telling?.verdict ?? 'inconclusive', telling };
}
