import { CommanderError } from 'commander';
import { Refusal, exitCode } from '../../helpers/history/exit.js';
import { printable } from '../../helpers/report/terminal-text.js';
import { type Program, runMatrix } from './matrix.js';
import { beginNight, listNights, listReleases, outcomeOf, prune, readReleaseRun } from './nights.js';
import { type Options, defaultReleases, parseOptions } from './options.js';
import { reportNight, worstOf } from './report.js';

/** The whole nightly job. `podlife` is the command that starts podlife. Gives the exit code. */
export async function nightly(args: string[], podlife: Program): Promise<number> {
  try {
    const options = parseOptions(args);
    return options.reportOnly ? reportOnly(options) : await runNight(options, podlife);
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? exitCode.ok : exitCode.refused;
    const diskRefused = error instanceof Error && 'syscall' in error;
    if (!(error instanceof Refusal) && !diskRefused) throw error;
    console.error(printable(error.message));
    return exitCode.refused;
  }
}

async function runNight(options: Options, podlife: Program): Promise<number> {
  const { history, releases = defaultReleases } = options;
  const night = beginNight(history, options.night);
  const { interrupted } = await runMatrix(podlife, night, releases, options);
  const code = options.runOnly
    ? worstOf(releases.map((release) => outcomeOf(readReleaseRun(history, night, release))))
    : pruneAndReport(options, night);
  return interrupted ? exitCode.interrupted : code;
}

function reportOnly(options: Options): number {
  const { history, releases } = options;
  const night = options.night ?? listNights(history).at(-1);
  if (night === undefined || (!releases && listReleases(history, night).length === 0)) {
    throw new Refusal(`${history} has no run${night ? ` of the night ${night}` : ''} to report on. Check --history.`);
  }
  // Where every job died before it left a file, the report has to say so.
  return pruneAndReport(options, beginNight(history, night));
}

function pruneAndReport({ history, keepDays, releases, reportOnly }: Options, night: string): number {
  const removed = prune(history, keepDays, night);
  if (removed > 0) console.log(`Runs removed for being more than ${keepDays} days old: ${removed}.`);
  const expected = releases ?? (reportOnly ? [] : defaultReleases);
  return reportNight(history, night, [...new Set([...expected, ...listReleases(history, night)])]);
}
