// The history folder: NIGHT/RELEASE/ is a run folder and NIGHT/hunt-ID/ a hunt's. NAME.exit beside each holds its exit code.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, rmSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { readResults, replaceFile } from '../../helpers/history/results-file.js';
import type { Results } from '../../helpers/history/results.js';
import { type Findings, readFindings } from '../../helpers/search/findings.js';
import { Refusal, messageOf } from '../../helpers/support/exit.js';
import { makeFolder } from '../../helpers/support/make-folder.js';

export interface ReleaseRun {
  night: string;
  release: string;
  exitCode?: number;
  /** Absent when the set-up failed, or the file cannot be read. */
  results?: Results;
}

export interface NightsHunt {
  night: string;
  name: string;
  exitCode?: number;
  /** Absent when the set-up failed, or the file cannot be read. */
  findings?: Findings;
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
  return semver.rsort(namesIn(history, night).filter((name) => semver.valid(name) === name));
}

/** Jobs that share a night each hunt under a name of their own. */
export function newHuntName(): string {
  return `hunt-${randomBytes(3).toString('hex')}`;
}

export function readHunts(history: string, night: string): NightsHunt[] {
  return namesIn(history, night)
    .filter((name) => /^hunt-[\da-f]{6}$/.test(name))
    .map((name) => {
      const folder = join(history, night, name);
      return { night, name, exitCode: savedExitCode(folder), findings: unlessRefused(() => readFindings(folder)) };
    });
}

function namesIn(history: string, night: string): string[] {
  return [...new Set(entriesOf(join(history, night)).map(({ name }) => name.replace(/\.exit$/, '')))].sort();
}

function entriesOf(folder: string): { name: string; isDirectory(): boolean }[] {
  try {
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch (error) {
    throw new Refusal(`Cannot read ${folder}: ${messageOf(error)}`);
  }
}

export function saveExitCode(folder: string, code: number): void {
  replaceFile(`${folder}.exit`, `${code}\n`);
}

function savedExitCode(folder: string): number | undefined {
  return existsSync(`${folder}.exit`) ? Number.parseInt(readFileSync(`${folder}.exit`, 'utf8')) : undefined;
}

export function readReleaseRun(history: string, night: string, release: string): ReleaseRun {
  const folder = join(history, night, release);
  return { night, release, exitCode: savedExitCode(folder), results: unlessRefused(() => readResults(folder)) };
}

/** The reports say what is missing. */
function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Removes old runs and hunts, and only those that the nightly job wrote. Gives how many. */
export function prune(history: string, keepDays: number, tonight: string): number {
  const isOld = (night: string): boolean => (timeOfNight(night) ?? Infinity) < Date.now() - keepDays * dayMs;
  let removed = 0;
  for (const night of listNights(history).filter((name) => name < tonight && isOld(name))) {
    const runs = listReleases(history, night).map((release) => readReleaseRun(history, night, release));
    const written = [
      ...runs.filter((run) => run.exitCode !== undefined || run.results).map(({ release }) => release),
      ...readHunts(history, night)
        .filter((hunt) => hunt.exitCode !== undefined || hunt.findings)
        .map(({ name }) => name),
    ];
    for (const name of written) {
      rmSync(join(history, night, name), { recursive: true, force: true });
      rmSync(join(history, night, `${name}.exit`), { force: true });
      removed++;
    }
    if (entriesOf(join(history, night)).length === 0) rmdirSync(join(history, night));
  }
  return removed;
}
