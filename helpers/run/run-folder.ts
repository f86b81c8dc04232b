import { existsSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, messageOf } from '../history/exit.js';
import { readRecord, recordPath } from '../history/record-file.js';
import type { Beginning, ScenarioRecord } from '../history/record.js';
import type { Attempt } from '../history/results.js';
import type { Judge } from '../scenario/judge.js';
import type { Check } from '../scenario/scenario.js';

/** Where a run keeps its records, evidence and reports. */
export class RunFolder {
  constructor(readonly path: string) {}

  /** Makes it this run's. An earlier run's folder is never written over. */
  claim(): void {
    const taken = new Refusal(`${this.path} already holds a run. Give --out another folder, or remove that one.`);
    if (existsSync(join(this.path, 'results.json'))) throw taken;
    try {
      mkdirSync(this.path, { recursive: true });
      // Of two runs that start together, only one can make this.
      mkdirSync(join(this.path, 'records'));
    } catch (error) {
      throw existsSync(join(this.path, 'records'))
        ? taken
        : new Refusal(`Cannot make the run folder ${this.path}: ${messageOf(error)}`);
    }
  }

  /** After a set-up that failed, so that the folder can be used again. */
  release(): void {
    for (const folder of [join(this.path, 'records'), this.path])
      if (readdirSync(folder).length === 0) rmdirSync(folder);
  }

  recordFile(begin: Beginning): string {
    return join(this.path, recordPath(begin));
  }

  evidencePath(begin: Beginning): string {
    return recordPath(begin).replace(/^records(.*)\.jsonl$/, 'evidence$1');
  }

  recordFiles(): string[] {
    const folder = join(this.path, 'records');
    if (!existsSync(folder)) throw new Refusal(`${this.path} has no records folder, so it cannot be judged again.`);
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return names
      .filter((name) => name.endsWith('.jsonl'))
      .sort()
      .map((name) => join(folder, name));
  }

  /** Judges the record as it is on disk, so that a live run and a later `judge` cannot differ. */
  judge(judge: Judge, checks: Check[], record: ScenarioRecord): Attempt[] {
    const { begin } = record;
    let earlier: ScenarioRecord[] | undefined;
    // Repeats run side by side, so the first looks back over all of them. A later one has only its own churn to add.
    const history = (): ScenarioRecord[] =>
      (earlier ??=
        begin.repeat > 1
          ? [record]
          : this.recordFiles()
              .map(readRecord)
              .filter((other) => other.begin.at <= begin.at));
    const evidence = existsSync(join(this.path, this.evidencePath(begin))) ? this.evidencePath(begin) : undefined;
    return checks.map((check) => {
      const attempt = judge.attempt(check, record, history);
      return attempt.verdict === 'fail' || attempt.verdict === 'inconclusive' ? { ...attempt, evidence } : attempt;
    });
  }
}
