import type { Attempt, CheckResult, Evicted, Results } from '../history/results.js';
import { generalRulesOf, holdsWholeHistories } from '../history/upgrade/index.js';
import { evictedIn } from '../model/stop-cause.js';
import { plural } from '../report/wording.js';
import { writeReports } from '../report/write-reports.js';
import { type RecordFile, recordsByRepeat } from '../run/records.js';
import { RunFolder } from '../run/run-folder.js';
import type { Run } from '../run/run.js';
import { type Judged, Tally } from '../run/tally.js';
import { type Check, type Scenario, generalChecksOf } from '../scenario/scenario.js';
import { type Selected, matching } from '../scenario/select.js';
import { Refusal } from '../support/exit.js';

/** Judges the records of an earlier run again. It loads nothing that talks to a cluster. */
export class SavedRun implements Run {
  private readonly folder: RunFolder;
  private readonly notes: string[] = [];
  private readonly evicted: Evicted[] = [];
  private tally!: Tally;

  constructor(
    path: string,
    private readonly saved: Results,
    private readonly baseline?: Results[],
  ) {
    this.folder = new RunFolder(path);
  }

  start(selection: Selected[]): Promise<void> {
    this.refuseIfIncomplete(selection);
    this.tally = new Tally(this.saved, this.folder, selection);
    this.tally.breakdown = this.saved.breakdown;
    for (const [repeat, files] of recordsByRepeat(this.folder, this.saved))
      this.judgeRepeat(repeat, [...files, ...this.missing(repeat, files)], selection);
    return Promise.resolve();
  }

  resultOf(id: string): Promise<CheckResult> {
    return Promise.resolve(this.tally.resultById(id));
  }

  finish(): Promise<Results> {
    const { durationMs, interrupted, errors, cost, evicted: stored } = this.saved;
    // A killed run stored no evictions. A finished run's are better, since they also say how the pods came back.
    const evicted = this.evicted.length > (stored?.length ?? 0) ? this.evicted : stored;
    const kept = this.tally.checks.filter(({ attempts }) =>
      attempts.some(({ keptFor }) => keptFor?.includes('does not hold')),
    );
    const old = `The run is in format ${this.saved.formatVersion}, which lacks the evidence to judge ${plural(kept.length, 'check')} again. They keep the verdicts stored with it.`;
    const results = this.tally.results({ durationMs, interrupted, errors, cost, evicted }, [
      ...this.notes,
      ...(kept.length > 0 ? [old] : []),
    ]);
    writeReports(this.folder.path, results, this.baseline);
    return Promise.resolve(results);
  }

  /** Reports rewritten from a part of the records would lose the rest. */
  private refuseIfIncomplete(selection: Selected[]): void {
    const { folder, saved } = this;
    const paths = new Set(folder.recordPaths().map((path) => path.normalize()));
    const isKnown = (record: string): boolean =>
      selection.some(({ scenario }) => record.startsWith(`records/${scenario.id}.`));
    const lost = selection
      .flatMap(({ checks }) => checks.flatMap((check) => (check.general ? [] : this.stored(check))))
      .find(({ record }) => record && !(isKnown(record) && (paths.has(record) || saved.errors.length > 0)));
    if (lost)
      throw new Refusal(
        `${folder.path} lacks ${lost.record ?? ''}, or no scenario has that title now. Its reports are left as they are.`,
      );
  }

  /** Records that verdicts were stored for, and that are not there. A full disk leaves such. */
  private missing(repeat: number, files: RecordFile[]): RecordFile[] {
    const attempts = this.saved.checks.flatMap((check) => check.attempts.filter((each) => each.repeat === repeat));
    return [...new Set(attempts.flatMap(({ record }) => record ?? []))]
      .filter((record) => !files.some(({ path }) => path === record))
      .map((path) => ({ path, problem: 'it is missing' }));
  }

  private judgeRepeat(repeat: number, files: RecordFile[], selection: Selected[]): void {
    const whole = [];
    const damaged: string[] = [];
    for (const file of files) {
      const { path, recorded } = file;
      if (recorded) this.evicted.push(...evictedIn(recorded.whole));
      const selected = selection.find(({ scenario }) => path.startsWith(`records/${scenario.id}.`));
      const stored = (selected?.checks ?? []).flatMap((check) =>
        this.stored(check)
          .filter(({ record }) => record === path && !check.general)
          .map((attempt) => ({ check, attempt: this.tally.judge.withKnownIssues(check, attempt) })),
      );
      const problem = file.problem ?? (selected ? this.cutShort(file) : 'no scenario of this run has its title');
      if (selected && recorded && !recorded.scenarioDamaged && (recorded.whole.end ?? !problem))
        this.tally.add(this.tally.judgeAttempt(selected, recorded).map((judged) => this.orStored(judged)));
      else this.tally.add(stored.map((judged) => withoutRecord(judged, `${path} cannot be read: ${problem ?? ''}.`)));

      if (problem === undefined) whole.push(...(recorded ? [recorded.whole] : []));
      else if (stored.length > 0 || (selected && recorded) || this.isNamed(path))
        damaged.push(`${path} is damaged: ${problem}.`);
      else this.notes.push(`${path} was left out: ${problem}.`);
    }
    this.notes.push(...damaged);
    const newer = this.saved.interrupted
      ? []
      : laterGeneralRules(
          this.saved,
          selection.map(({ scenario }) => scenario),
        );
    this.tally.add(this.tally.judgeRepeat(repeat, whole, newer).map((judged) => this.orStored(judged, damaged)));
  }

  private cutShort({ recorded }: RecordFile): string | undefined {
    const isWhole = recorded?.whole.all('closed')[0];
    return isWhole || this.saved.interrupted ? undefined : 'it is cut short';
  }

  /** The stored attempt stands where it was judged on evidence that is not there now. */
  private orStored({ check, attempt, endedAt }: Judged, damaged: string[] = []): Judged {
    const keptFor = attempt.keptFor ?? (damaged.length > 0 ? 'a record that it was judged on is damaged' : undefined);
    const stored = this.stored(check).find(
      (each) => each.repeat === attempt.repeat && (check.general ?? each.try === attempt.try),
    );
    if (keptFor !== undefined && stored)
      return { check, attempt: this.tally.judge.withKnownIssues(check, { ...stored, keptFor }) };
    return {
      check,
      endedAt,
      attempt: { ...attempt, keptFor: undefined, notChecked: [...(attempt.notChecked ?? []), ...damaged] },
    };
  }

  /** Newest first. */
  private stored({ id }: Check): Attempt[] {
    const attempts = this.saved.checks.find((check) => check.id === id)?.attempts ?? [];
    return attempts.map((attempt) => attempt.beforeDamage ?? attempt).reverse();
  }

  private isNamed(path: string): boolean {
    return this.saved.checks.some(({ attempts }) => attempts.some(({ record }) => record === path));
  }
}

/** What was seen broken stays broken. Anything else needs its evidence. */
function withoutRecord({ check, attempt }: Judged, message: string): Judged {
  if (attempt.verdict === 'fail' || attempt.verdict === 'known')
    return { check, attempt: { ...attempt, keptFor: 'its record is damaged' } };
  return {
    check,
    attempt: {
      ...attempt,
      verdict: 'inconclusive',
      message,
      measures: [],
      notChecked: [],
      keptFor: undefined,
      beforeDamage: attempt,
    },
  };
}

/** The general rules that are newer than the run. They judge it too, if it was judged by any, or is of an application. */
export function laterGeneralRules(saved: Results, scenarios: Scenario[]): string[] {
  const wasJudged = saved.checks.some(({ id }) => generalRulesOf(saved).includes(id) || id.startsWith('workload.'));
  if (!wasJudged || !holdsWholeHistories(saved)) return [];
  const isSkipped = matching(saved.judging.skip ?? []);
  return generalChecksOf(scenarios).flatMap(({ id }) =>
    isSkipped(id) || generalRulesOf(saved).includes(id) ? [] : id,
  );
}
