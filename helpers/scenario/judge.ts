import { sum } from 'd3-array';
import { join } from 'shlex';
import type { History } from '../history/history.js';
import { recordPath } from '../history/record-file.js';
import type { Attempt, CheckResult, KnownIssue, RunHeader } from '../history/results.js';
import { type Judgement, applyCheck, applyGeneralRule } from './apply.js';
import {
  type Versions,
  appliesTo,
  causeOf,
  describeFix,
  hasExpired,
  knownIssueAmong,
  shippedKnownIssues,
  versionsOn,
} from './known-issues.js';
import { Recogniser } from './recognise.js';
import type { GeneralCheck, CheckInfo, OwnCheck, Scenario } from './scenario.js';

/** Turns the histories of one run into verdicts. */
export class Judge {
  readonly recogniser: Recogniser;
  private readonly knownIssues: KnownIssue[];

  constructor(
    private readonly run: RunHeader,
    scenarios: Scenario[] = [],
  ) {
    this.recogniser = new Recogniser(scenarios, run);
    this.knownIssues = [...shippedKnownIssues(), ...run.judging.knownIssues];
  }

  /** `history` is as the scenario left it. */
  attempt(check: OwnCheck, history: History): Attempt {
    return this.withKnownIssues(check, attemptOf(history, applyCheck(check.judge, history)));
  }

  /** A general rule over all the histories of one repeat. `own` is the last of its own scenario's, if that has ended. */
  overRun(check: GeneralCheck, repeat: number, histories: History[], own?: History, isNewerThanRun = false): Attempt {
    const { brokenIn, ...outcome } = applyGeneralRule(check.general, histories, this.recogniser, isNewerThanRun);
    const shownBy = brokenIn ?? own;
    const attempt = { ...(shownBy ? attemptOf(shownBy, outcome) : { durationMs: 0, ...outcome }), repeat, try: 1 };
    if (brokenIn || own || outcome.keptFor || isNewerThanRun) return this.withKnownIssues(check, attempt);
    return {
      ...attempt,
      verdict: 'inconclusive',
      message: 'The run ended before its last scenario had.',
      notChecked: [],
    };
  }

  /** A breach is `known` or `fail` by today's known issues and this run's strictness. */
  withKnownIssues(check: CheckInfo, attempt: Attempt): Attempt {
    if (attempt.verdict !== 'fail' && attempt.verdict !== 'known') return attempt;
    return { ...attempt, verdict: !this.run.judging.strict && this.knownIssueFor(check, attempt) ? 'known' : 'fail' };
  }

  result(scenario: Pick<Scenario, 'title' | 'area'>, check: CheckInfo, unordered: Attempt[]): CheckResult {
    const attempts = unordered.toSorted((a, b) => a.repeat - b.repeat || a.try - b.try);
    const { verdict, telling } = combine(attempts, this.run.repeat);
    const broken = verdict === 'fail' || verdict === 'flaky' || verdict === 'known';
    const knownIssue = broken && telling ? this.knownIssueFor(check, telling) : undefined;
    const again = ['podlife', 'run', '--only', check.id, ...this.run.judging.againFlags];
    // A general rule is broken again only if the scenario that broke it runs too.
    const brokenIn = broken && check.general ? /^records\/([^/]+)\//.exec(telling?.record ?? '')?.[1] : undefined;
    if (brokenIn !== undefined && brokenIn !== scenario.area) again.splice(4, 0, '--only', `${brokenIn}.*`);
    const kept = telling?.keptFor ? ` (As stored with the run: ${telling.keptFor}.)` : '';
    const cause = broken && telling && causeOf(check, telling.message, this.versionsOn(telling.node));
    const passes = attempts.filter((attempt) => attempt.verdict === 'pass');
    return {
      id: check.id,
      guarantee: check.guarantee,
      scenario: scenario.title,
      verdict,
      message: telling
        ? `${telling.message}${cause ? ` ${cause}` : ''}${kept}`
        : 'The run ended before every attempt at its scenario had begun.',
      notChecked: verdict === 'pass' ? [...new Set(passes.flatMap(({ notChecked = [] }) => notChecked))] : [],
      durationMs: sum(attempts, ({ durationMs }) => durationMs),
      attempts,
      consequence: broken ? check.consequence : undefined,
      fixedIn: broken
        ? (describeFix(check, this.versionsOn(telling?.node).kubelet) ?? fixOfBreaches(telling))
        : undefined,
      knownIssue: knownIssue && {
        reason: knownIssue.reason,
        link: knownIssue.link,
        intermittent: knownIssue.intermittent,
      },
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
      return result.verdict === 'pass' && !issue.intermittent
        ? `${issue.check} passed, so its known issue can be removed or narrowed: ${issue.link ?? issue.reason}`
        : [];
    });
  }

  private knownIssueFor(check: CheckInfo, { message, node, podBreaches = [] }: Attempt): CheckResult['knownIssue'] {
    const upstream = podBreaches.every(({ status }) => status === 'known') ? podBreaches[0]?.upstream : undefined;
    // Whether a run's pods meet such a bug is a matter of timing.
    if (upstream) return { ...upstream, intermittent: true };
    return knownIssueAmong(this.knownIssues, { id: check.id, message }, this.versionsOn(node), this.run.startedAt);
  }

  private versionsOn(node: string | undefined): Versions {
    return versionsOn(this.run.cluster, node);
  }
}

/** Nothing if any breach is new. */
function fixOfBreaches({ podBreaches = [] }: Partial<Attempt> = {}): string | undefined {
  if (podBreaches.some(({ status }) => status === 'new')) return undefined;
  return podBreaches.find(({ status }) => status === 'fixed')?.upstream?.reason;
}

function attemptOf({ begin, end }: History, outcome: Judgement): Attempt {
  const durationMs = Math.round((end?.at ?? begin.at) - begin.at);
  return { repeat: begin.repeat, try: begin.try, ...outcome, durationMs, node: begin.node, record: recordPath(begin) };
}

/** One verdict from every attempt, and the attempt that best explains it. A failure is never outvoted, and nor is a throw. */
export function combine(attempts: Attempt[], repeats: number): { verdict: CheckResult['verdict']; telling?: Attempt } {
  const first = (verdict: Attempt['verdict']): Attempt | undefined =>
    attempts.find((attempt) => attempt.verdict === verdict);
  const failed = first('fail');
  if (failed) return { verdict: repeats > 1 && first('pass') ? 'flaky' : 'fail', telling: failed };
  const thrown = attempts.find(({ threw }) => threw);
  if (thrown) return { verdict: 'inconclusive', telling: thrown };
  const byRepeat = Array.from({ length: repeats }, (_, index) => attempts.filter(({ repeat }) => repeat === index + 1));
  const undecided = byRepeat.find((tries) => tries.every(({ verdict }) => verdict === 'inconclusive'));
  if (undecided) return { verdict: 'inconclusive', telling: undecided.at(-1) };
  const telling = first('known') ?? first('pass') ?? first('skipped');
  return { verdict: telling?.verdict ?? 'inconclusive', telling };
}
