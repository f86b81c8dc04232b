import type { Attempt, CheckResult, Results, RunHeader } from '../history/results.js';
import { Judge } from '../scenario/judge.js';
import { requiredButSkipped } from '../scenario/outcome.js';
import type { Selected } from '../scenario/select.js';

/** The attempts of a run so far, by check. */
export class Tally {
  readonly judge: Judge;
  private readonly attempts = new Map<string, Attempt[]>();

  constructor(
    private readonly header: RunHeader,
    private readonly selection: Selected[],
  ) {
    this.judge = new Judge(header);
  }

  /** `attempts` has one for each of the selected checks, in their order. */
  add({ checks }: Selected, attempts: Attempt[]): void {
    checks.forEach(({ id }, index) =>
      this.attempts.set(id, [...(this.attempts.get(id) ?? []), ...attempts.slice(index, index + 1)]),
    );
  }

  resultsOf({ scenario, checks }: Selected): CheckResult[] {
    return checks.map((check) => this.judge.result(scenario, check, this.attempts.get(check.id) ?? []));
  }

  resultOf(id: string): CheckResult {
    const selected = this.selection.find(({ checks }) => checks.some((check) => check.id === id));
    const result = selected && this.resultsOf(selected).find((candidate) => candidate.id === id);
    if (!result) throw new Error(`${id} is not among the checks of this run.`);
    return result;
  }

  results(ending: Pick<Results, 'durationMs' | 'interrupted' | 'errors' | 'cost'>): Results {
    const checks = this.selection.flatMap((selected) => this.resultsOf(selected));
    const required = requiredButSkipped({ checks, judging: this.header.judging }).map(
      (id) => `${id} was skipped, and --require names it.`,
    );
    return { ...this.header, ...ending, notes: [...this.judge.notes(checks), ...required], checks };
  }
}
