import { join } from 'node:path';
import { CommanderError } from 'commander';
import { printable } from '../../helpers/report/terminal-text.js';
import { Refusal, exitCode } from '../../helpers/support/exit.js';
import { type Accepted, readAccepted } from './accepted.js';
import { beginNight, listNights, listReleases, newHuntName, prune, readHunts, readReleaseRun } from './nights.js';
import { type Options, defaultReleases, parseOptions } from './options.js';
import { judgeHunt, judgeRun, worstOf } from './outcomes.js';
import { reportNight } from './report.js';
import { type Program, type Step, runSteps } from './steps.js';

/** The whole nightly job. `podlife` is the command that starts podlife. Gives the exit code. */
export async function nightly(args: string[], podlife: Program, bugs?: Accepted): Promise<number> {
  try {
    const options = parseOptions(args);
    const accepted = bugs ?? readAccepted();
    return await (options.reportOnly ? reportOnly(options, accepted) : runNight(options, podlife, accepted));
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? exitCode.ok : exitCode.refused;
    const diskRefused = error instanceof Error && 'syscall' in error;
    if (!(error instanceof Refusal) && !diskRefused) throw error;
    console.error(printable(error.message));
    return exitCode.refused;
  }
}

async function runNight(options: Options, podlife: Program, accepted: Accepted): Promise<number> {
  const { history, releases = defaultReleases, huntOnly } = options;
  const night = beginNight(history, options.night);
  const toRun = huntOnly ? [] : releases;
  const done = listReleases(history, night).find((release) => toRun.includes(release));
  if (done) throw new Refusal(`The night ${night} already has a run of ${done}. Leave out --night to begin another.`);

  const folder = join(history, night);
  const huntName = newHuntName();
  const { interrupted } = await runSteps(podlife, [
    ...toRun.map((release) => runStep(release, join(folder, release), options)),
    ...(options.huntMinutes > 0 ? [huntStep(releases[0] ?? '', join(folder, huntName), options)] : []),
  ]);
  const ownOutcomes = (): number[] => [
    ...toRun.map((release) => judgeRun(readReleaseRun(history, night, release), accepted).outcome),
    ...readHunts(history, night).flatMap((hunt) => (hunt.name === huntName ? judgeHunt(hunt, accepted).outcome : [])),
  ];
  const code = options.runOnly || huntOnly ? worstOf(ownOutcomes()) : await pruneAndReport(options, night, accepted);
  return interrupted ? exitCode.interrupted : code;
}

function runStep(release: string, out: string, { repeat, runFlags }: Options): Step {
  const args = ['run', '--kubernetes-version', release, '--repeat', String(repeat), '--out', out, ...runFlags];
  return { title: `Kubernetes ${release}`, args, out };
}

function huntStep(release: string, out: string, { huntMinutes, huntFlags }: Options): Step {
  const args = ['hunt', '--kubernetes-version', release, '--minutes', String(huntMinutes), '--out', out, ...huntFlags];
  return { title: `A hunt on Kubernetes ${release}`, args, out };
}

function reportOnly(options: Options, accepted: Accepted): Promise<number> {
  const { history, releases } = options;
  const night = options.night ?? listNights(history).at(-1);
  const isEmpty = (name: string): boolean => listReleases(history, name).length + readHunts(history, name).length === 0;
  if (night === undefined || (!releases && isEmpty(night))) {
    throw new Refusal(`${history} has no run${night ? ` of the night ${night}` : ''} to report on. Check --history.`);
  }
  // Where every job died before it left a file, the report has to say so.
  return pruneAndReport(options, beginNight(history, night), accepted);
}

function pruneAndReport(options: Options, night: string, accepted: Accepted): Promise<number> {
  const { history, keepDays, releases, reportOnly } = options;
  const removed = prune(history, keepDays, night);
  if (removed > 0) console.log(`Runs and hunts removed for being more than ${keepDays} days old: ${removed}.`);
  const expected = releases ?? (reportOnly ? [] : defaultReleases);
  return reportNight(history, night, [...new Set([...expected, ...listReleases(history, night)])], accepted);
}
