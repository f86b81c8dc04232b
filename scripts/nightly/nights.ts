// The history folder: NIGHT/RELEASE/ is a run folder, and NIGHT/RELEASE.exit holds the exit code of its run.
import { existsSync, readFileSync, readdirSync, rmSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { Refusal, exitCode, messageOf } from '../../helpers/history/exit.js';
import { readResults, replaceFile } from '../../helpers/history/results-file.js';
import type { Results } from '../../helpers/history/results.js';
import { makeFolder } from '../../helpers/history/make-folder.js';

export interface ReleaseRun {
  night: string;
  release: string;
  exitCode?: number;
  /** Absent when the set-up failed, or the file cannot be read. */
  results?: Results;
}

const dayMs = 24 * 60 * 60 * 1000;

/** A night is named for the second at which it began, without the colons that artifact stores refuse. */
export function nameOfNight(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19).replaceAll(':', '-')}Z`;
}

export function timeOfNight(name: string): number | undefined {
  const time = Date.parse(name.replace(/-(\d\d)-(\d\d)Z$/, ':$1:$2Z'));
  return !Number.isNaN(time) && nameOfNight(time) === name ? time : undefined;
}

/** Makes the night's folder. With no name given, it is one that no other night has. */
export function beginNight(history: string, name?: string): string {
  try {
    for (let time = Date.now(); ; time += 1000) {
      const night = name ?? nameOfNight(time);
      const made = makeFolder(join(history, night));
      if (made || name !== undefined) return night;
    }
  } catch (error) {
    throw new Refusal(`Cannot write to the history folder ${history}: ${messageOf(error)}`);
  }
}

/** Oldest first. */
export function listNights(history: string): string[] {
  return entriesOf(history)
    .filter((entry) => entry.isDirectory() && timeOfNight(entry.name) !== undefined)
    .map(({ name }) => name)
    .sort();
}

/** Newest first. */
export function listReleases(history: string, night: string): string[] {
  const names = entriesOf(join(history, night)).map(({ name }) => name.replace(/\.exit$/, ''));
  return semver.rsort([...new Set(names)].filter((name) => semver.valid(name) === name));
}

function entriesOf(folder: string): { name: string; isDirectory(): boolean }[] {
  try {
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch (error) {
    throw new Refusal(`Cannot read ${folder}: ${messageOf(error)}`);
  }
}

export function saveExitCode(history: string, night: string, release: string, code: number): void {
  replaceFile(join(history, night, `${release}.exit`), `${code}\n`);
}

export function readReleaseRun(history: string, night: string, release: string): ReleaseRun {
  const folder = join(history, night, release);
  const run: ReleaseRun = { night, release };
  if (existsSync(`${folder}.exit`)) run.exitCode = Number.parseInt(readFileSync(`${folder}.exit`, 'utf8'));
  try {
    run.results = readResults(folder);
  } catch (error) {
    // The flake report names a damaged file with its cause.
    if (!(error instanceof Refusal)) throw error;
  }
  return run;
}

export function failingChecks({ results }: ReleaseRun): Results['checks'] {
  return results?.checks.filter(({ verdict }) => verdict === 'fail' || verdict === 'flaky') ?? [];
}

/** As a `podlife` exit code. A run is green only when both its results and its process say so. */
export function outcomeOf(run: ReleaseRun): number {
  if (!run.results) return exitCode.refused;
  if (failingChecks(run).length > 0 || run.exitCode === exitCode.failed) return exitCode.failed;
  return run.exitCode === exitCode.ok && !run.results.interrupted ? exitCode.ok : exitCode.undecided;
}

/** Removes old runs, and only those that the nightly job wrote. Gives how many. */
export function prune(history: string, keepDays: number, tonight: string): number {
  const isOld = (night: string): boolean => (timeOfNight(night) ?? Infinity) < Date.now() - keepDays * dayMs;
  let removed = 0;
  for (const night of listNights(history).filter((name) => name < tonight && isOld(name))) {
    for (const release of listReleases(history, night)) {
      const run = readReleaseRun(history, night, release);
      if (run.exitCode === undefined && !run.results) continue;
      rmSync(join(history, night, release), { recursive: true, force: true });
      rmSync(join(history, night, `${release}.exit`), { force: true });
      removed++;
    }
    if (entriesOf(join(history, night)).length === 0) rmdirSync(join(history, night));
  }
  return removed;
}
