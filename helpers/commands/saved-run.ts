import { Refusal } from '../history/exit.js';
import { readRecord } from '../history/record-file.js';
import type { CheckResult, Results } from '../history/results.js';
import { writeReports } from '../report/write-reports.js';
import type { Selected } from '../scenario/select.js';
import { RunFolder } from '../run/run-folder.js';
import type { Run } from '../run/run.js';
import { Tally } from '../run/tally.js';

/** Judges the records of an earlier run again. It loads nothing that talks to a cluster. */
export class SavedRun implements Run {
  private tally!: Tally;

  constructor(
    private readonly path: string,
    private readonly saved: Results,
  ) {}

  start(selection: Selected[]): Promise<void> {
    const folder = new RunFolder(this.path);
    this.tally = new Tally(this.saved, selection);
    const found = new Set<string | undefined>();
    for (const file of folder.recordFiles()) {
      const record = readRecord(file);
      const selected = selection.find(({ scenario }) => scenario.id === record.begin.scenario);
      const attempts = selected ? folder.judge(this.tally.judge, selected.checks, record) : [];
      if (selected) this.tally.add(selected, attempts);
      found.add(attempts[0]?.record);
    }
    const lost = this.saved.checks
      .flatMap(({ attempts }) => attempts)
      .find(({ record }) => record && !found.has(record));
    if (lost)
      throw new Refusal(
        `${this.path} lacks ${lost.record ?? ''}, or no scenario has that title now. Its reports are left as they are.`,
      );
    return Promise.resolve();
  }

  resultOf(id: string): Promise<CheckResult> {
    return Promise.resolve(this.tally.resultOf(id));
  }

  finish(): Promise<Results> {
    const { durationMs, interrupted, errors, cost } = this.saved;
    const results = this.tally.results({ durationMs, interrupted, errors, cost });
    writeReports(this.path, results);
    return Promise.resolve(results);
  }
}
