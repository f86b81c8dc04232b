import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { recordPath } from '../history/record-file.js';
import type { Beginning } from '../history/record.js';
import { Refusal, cannotWrite, messageOf } from '../support/exit.js';
import { makeFolder } from '../support/make-folder.js';

const written = ['results.json', 'records', 'evidence', 'junit.xml', 'report.html', 'metrics.prom', 'results.sarif'];

/** Where a run keeps its records, evidence and reports. */
export class RunFolder {
  private madeIt = false;

  /** `onFailure` is told when a record cannot be written. */
  constructor(
    readonly path: string,
    private readonly onFailure: (failure: Refusal) => void = () => undefined,
  ) {}

  /** Makes it this run's. Nothing that is already there is ever written over. */
  claim(): void {
    const has = (name: string): boolean => existsSync(join(this.path, name));
    const taken = new Refusal(`${this.path} already holds a run. Give --out another folder, or remove that one.`);
    if (has('records')) throw taken;
    const others = written.filter(has);
    if (others.length > 0)
      throw new Refusal(
        `${this.path} already holds ${others.join(' and ')}, which a run would write over. Give --out another folder.`,
      );
    try {
      this.madeIt = makeFolder(this.path);
      // Of two runs that start together, only one can make this.
      mkdirSync(join(this.path, 'records'));
    } catch (error) {
      throw has('records') ? taken : cannotWrite(this.path, error);
    }
  }

  /** After a set-up that failed, so that the folder can be used again. */
  release(): void {
    for (const folder of [join(this.path, 'records'), ...(this.madeIt ? [this.path] : [])])
      if (readdirSync(folder).length === 0) rmdirSync(folder);
  }

  /** Like `release`, once the set-up has begun to record. `claim` showed that nobody else's files have these names. */
  discard(): void {
    for (const name of ['results.json', 'records/watch'])
      rmSync(join(this.path, name), { recursive: true, force: true });
    this.release();
  }

  /** It writes nothing after a line that failed, so that a record has no hole in it. */
  recordWriter(begin: Beginning): (line: string) => void {
    const file = join(this.path, recordPath(begin));
    let state: 'new' | 'begun' | 'failed' = 'new';
    return (line) => {
      if (state === 'failed') return;
      try {
        if (state === 'new') makeFolder(dirname(file));
        // This throws if someone has removed the record. A new one would lack its beginning.
        else statSync(file);
        appendFileSync(file, `${line}\n`);
        state = 'begun';
      } catch (error) {
        state = 'failed';
        this.fail(file, error);
      }
    };
  }

  fail(path: string, error: unknown): void {
    this.onFailure(cannotWrite(path, error));
  }

  evidencePath(record: string): string {
    return record.replace(/^records(.*)\.jsonl$/, 'evidence$1');
  }

  /** Every file under `records`, as a path from the run folder with forward slashes. */
  recordPaths(): string[] {
    const folder = join(this.path, 'records');
    if (!existsSync(folder)) throw new Refusal(`${this.path} has no records folder, so it cannot be judged again.`);
    return readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => !statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory())
      .map((name) => `records/${name.replaceAll(sep, '/')}`)
      .sort();
  }
}

/** The name that a run gives its folder. A folder that the user renamed is never pruned. */
const runName = /^\d{8}T\d{6}-[a-z\d]{5}$/;

/** Removes all but the latest run folders in this one, and gives a line for each. It runs first, to free a full disk. */
export function pruneRuns(folder: string, kept: number): string[] {
  const runs = (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory() && runName.test(entry.name))
    .map(({ name }) => join(folder, name))
    .sort();
  return runs.slice(0, Math.max(0, runs.length - kept)).map((run) => {
    try {
      rmSync(run, { recursive: true });
      return `Removed ${run}, as --keep-runs asks.`;
    } catch (error) {
      return `Could not remove ${run}: ${messageOf(error)}`;
    }
  });
}
