import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { History } from '../history/history.js';
import type { Recorded } from '../history/record-file.js';
import type { Attempt, Breakdown, CheckResult, Results, RunHeader } from '../history/results.js';
import { describeEvicted } from '../report/evictions.js';
import { describeRequiredSkips } from '../report/outcome.js';
import { describeLeftOut } from '../report/wording.js';
import type { GeneralRule } from '../rules/general-rule.js';
import { applyGeneralRule, checkBroke, lostEvidence } from '../scenario/apply.js';
import { Judge } from '../scenario/judge.js';
import type { Check, GeneralCheck, Scenario } from '../scenario/scenario.js';
import { type Selected, matching } from '../scenario/select.js';
import { withoutSecrets } from '../support/redact.js';
import { recordsByRepeat } from './records.js';
import type { RunFolder } from './run-folder.js';

export interface Judged {
  check: Check;
  attempt: Attempt;
  /** When its scenario ended. */
  endedAt?: number;
}

export interface GeneralRuleBreach {
  scenario: Scenario;
  check: GeneralCheck;
  message: string;
  isKnown: boolean;
}

export function hasEvidence(verdict: Attempt['verdict']): boolean {
  return verdict !== 'pass' && verdict !== 'skipped';
}

/** The first check that could not tell, for a reason that another try may not meet. */
export function firstRetryable(judged: Judged[]): Judged | undefined {
  return judged.find(({ attempt }) => attempt.verdict === 'inconclusive' && !attempt.lasting);
}

/** Judges the records of a run, and keeps the attempts so far, by check. */
export class Tally {
  readonly judge: Judge;
  /** May be set after the attempts that the breakdown spoilt have been added. */
  breakdown?: Breakdown;
  private readonly attempts = new Map<string, Omit<Judged, 'check'>[]>();
  private readonly selection: Selected[];
  private readonly held: { rule: GeneralRule; repeat?: number }[] = [];

  /** `scenarios` may have general checks that are not selected. */
  constructor(
    readonly header: RunHeader,
    private readonly folder: RunFolder,
    selection: Selected[],
    private readonly scenarios: Scenario[] = [],
  ) {
    this.judge = new Judge(header, [...scenarios, ...selection.map(({ scenario }) => scenario)]);
    this.selection = [...selection];
  }

  /** What the scenario's own checks make of one attempt. */
  judgeAttempt({ checks }: Selected, { scenario }: Recorded): Judged[] {
    return checks.flatMap((check) =>
      check.general ? [] : { check, attempt: this.judge.attempt(check, scenario), endedAt: scenario.end?.at },
    );
  }

  /** What the general checks make of all the attempts of one repeat. */
  judgeRepeat(repeat: number, all: History[], newerThanRun: string[] = []): Judged[] {
    const histories = all.filter(({ now }) => !this.isAfterBreakdown(now));
    return this.selection.flatMap(({ scenario, checks }) => {
      const own = histories.filter(
        ({ begin, end }) => begin.scenario === scenario.id && end && end.outcome !== 'interrupted',
      );
      return checks.flatMap((check) =>
        check.general
          ? {
              check,
              attempt: this.judge.overRun(check, repeat, histories, own.at(-1), newerThanRun.includes(check.id)),
            }
          : [],
      );
    });
  }

  /** The general rules that these histories break, whether or not their checks are selected. */
  breachesIn(histories: History[]): GeneralRuleBreach[] {
    const scenarios = new Set([...this.scenarios, ...this.selection.map(({ scenario }) => scenario)]);
    return [...scenarios].flatMap((scenario) =>
      scenario.checks.flatMap((check) => {
        if (!check.general) return [];
        const {
          verdict,
          message,
          podBreaches = [],
        } = applyGeneralRule(check.general, histories, this.judge.recogniser);
        if (verdict === 'pass') this.held.push({ rule: check.general, repeat: histories[0]?.begin.repeat });
        const isKnown = podBreaches.every(({ status }) => status === 'known');
        return verdict === 'fail' ? { scenario, check, message, isKnown } : [];
      }),
    );
  }

  /** Why this attempt would leave a selected general check in doubt. */
  lostEvidenceIn(history: History): string | undefined {
    const rules = this.selection.flatMap(({ checks }) => checks.flatMap(({ general }) => general ?? []));
    return rules.flatMap((rule) => lostEvidence(rule, history) ?? [])[0];
  }

  /** Whether the rule held in this repeat, in any history that `breachesIn` was given. */
  hasHeld(rule: GeneralRule, repeat: number): boolean {
    return this.held.some((each) => each.rule === rule && each.repeat === repeat);
  }

  /** A breach that kept a selected check from its verdict is reported, unless `--skip` names its check. */
  include({ scenario, check }: GeneralRuleBreach): void {
    const isSelected = this.selection.some(({ checks }) => checks.includes(check));
    if (!isSelected && !matching(this.header.judging.skip ?? [])(check.id))
      this.selection.push({ scenario, checks: [check] });
  }

  add(judged: Judged[]): void {
    for (const { check, attempt, endedAt } of judged) {
      const { verdict, record } = attempt;
      const ifThere = (path: string): string | undefined =>
        existsSync(join(this.folder.path, path)) ? path : undefined;
      const evidence =
        record !== undefined && hasEvidence(verdict) ? ifThere(this.folder.evidencePath(record)) : undefined;
      const draft = evidence && ifThere(`${evidence}/${check.id}.md`);
      const earlier = this.attempts.get(check.id) ?? [];
      this.attempts.set(check.id, [...earlier, { attempt: { ...attempt, evidence, draft }, endedAt }]);
    }
  }

  /** The whole histories in the run folder, of one repeat. */
  histories(repeat: number): History[] {
    const histories: History[] = [];
    for (const [, files] of recordsByRepeat(this.folder, this.header, repeat))
      histories.push(...files.flatMap(({ recorded, problem }) => (problem ? [] : (recorded?.whole ?? []))));
    return histories;
  }

  get isOfApplication(): boolean {
    return this.selection.some(({ scenario }) => scenario.traits.needs.includes('manifests'));
  }

  get hasGeneralChecks(): boolean {
    return this.selection.some(({ checks }) => checks.some(({ general }) => general));
  }

  get checks(): CheckResult[] {
    return this.selection.flatMap(({ scenario, checks }) => checks.map((check) => this.resultOf(scenario, check)));
  }

  resultOf(scenario: Scenario, check: Check): CheckResult {
    const judged = this.attempts.get(check.id) ?? [];
    const attempts = judged.map(({ attempt, endedAt }) =>
      this.isAfterBreakdown(endedAt) ? withoutBlame(attempt) : attempt,
    );
    const result = this.judge.result(scenario, check, attempts);
    if (!this.breakdown || result.verdict !== 'inconclusive') return result;
    const hadGivenUp = judged.some(({ attempt, endedAt }) => attempt.lasting && !this.isAfterBreakdown(endedAt));
    if (hadGivenUp) return result;
    return { ...result, message: `Not judged. ${this.breakdown.cause}`, lostToBreakdown: true, again: undefined };
  }

  resultById(id: string): CheckResult {
    const result = this.checks.find((candidate) => candidate.id === id);
    if (!result) throw new Error(`${id} is not among the checks of this run.`);
    return result;
  }

  results(
    ending: Pick<Results, 'durationMs' | 'interrupted' | 'errors' | 'cost' | 'evicted'>,
    notes: string[] = [],
  ): Results {
    const { checks } = this;
    const thrown = checks.flatMap(({ id, attempts }) =>
      attempts.flatMap(({ threw, message }) => (threw ? `${id}: ${message}` : [])),
    );
    // Stored errors of checks that threw are dropped, since the checks have just been judged again.
    const others = ending.errors.filter((error) => !error.includes(`: ${checkBroke}`)).map(withoutSecrets);
    return {
      ...this.header,
      ...ending,
      breakdown: this.breakdown,
      errors: [...others, ...new Set(thrown)],
      notes: [
        ...notes,
        ...describeLeftOut(this.header.leftOut),
        ...(this.header.copyNotes ?? []),
        ...(ending.evicted ?? []).map(describeEvicted),
        ...this.judge.notes(checks),
        ...describeRequiredSkips({ checks, judging: this.header.judging }),
      ],
      checks,
    };
  }

  private isAfterBreakdown(at: number | undefined): boolean {
    return this.breakdown !== undefined && at !== undefined && at > this.breakdown.since;
  }
}

/** A pod that does not go from a node that has gone breaks no promise. */
function withoutBlame(attempt: Attempt): Attempt {
  if (attempt.verdict !== 'fail' && attempt.verdict !== 'known') return attempt;
  const message = `This was seen as the cluster broke down, so it is no verdict: ${attempt.message}`;
  return { ...attempt, verdict: 'inconclusive', message, measures: [], breaches: undefined, draft: undefined };
}
