import { Command, InvalidArgumentError, Option } from 'commander';
import semver from 'semver';
import { Refusal } from '../../helpers/support/exit.js';
import { collect, minutesFrom, positiveInteger } from '../commands/flags.js';
import { huntCommand } from '../commands/hunt.js';
import { timeOfNight } from './nights.js';

export interface Options {
  /** Absent when none was named. */
  releases?: string[];
  repeat: number;
  history: string;
  keepDays: number;
  night?: string;
  huntMinutes: number;
  runOnly?: boolean;
  huntOnly?: boolean;
  reportOnly?: boolean;
  /** Passed on to each `podlife run`. */
  runFlags: string[];
  /** Those of them that a hunt takes too. */
  huntFlags: string[];
}

/** Both exist as kindest/node images and on conda-forge, so they run with or without a container engine. */
export const defaultReleases = ['1.34.3', '1.33.4'];

const passedOn = ['only', 'skip', 'config', 'engine', 'runtime'] as const;
const reserved = ['--out', '--kubernetes-version', '--repeat', '--context', '--shard', '--dry-run'];

const examples = `
Examples:
  npm run nightly
  npm run nightly -- --release 1.34.3 --repeat 10 --only 'termination.*' --hunt-minutes 0
  npm run nightly -- --repeat 5 -- --concurrency 4 --strict
  npm run nightly -- --report-only`;

export function parseOptions(args: string[]): Options {
  const command = new Command('npm run nightly --')
    .description('Test each release on a cluster of its own, hunt, add to the history, and report on it')
    .argument('[run flags...]', 'after a further --, any other flags of "podlife run"')
    .option('--release <version>', `a release to test (repeatable; default: ${defaultReleases.join(', ')})`, addRelease)
    .option('--repeat <n>', 'attempts at each check', positiveInteger, 3)
    .option('--hunt-minutes <n>', 'how long to hunt on the first release; 0 for no hunt', minutesFrom(0), 15)
    .option('--history <dir>', 'where the nights and the reports are kept', 'podlife-history')
    .option('--keep-days <n>', 'remove the runs of nights older than this', positiveInteger, 30)
    .option('--night <name>', 'the night to add to or report on, where several jobs share one', nightName)
    .addOption(new Option('--run-only', 'neither prune nor report').conflicts('reportOnly'))
    .addOption(new Option('--hunt-only', 'only hunt').conflicts(['runOnly', 'reportOnly']))
    .option('--report-only', 'run nothing: prune, and report on the latest night')
    .option('--only <glob>', 'as for "podlife run" (repeatable)', collect)
    .option('--skip <glob>', 'as for "podlife run" (repeatable)', collect)
    .option('--config <file>', 'as for "podlife run"')
    .option('--engine <name>', 'as for "podlife run"')
    .option('--runtime <name>', 'as for "podlife run"')
    .addHelpText('after', examples)
    .exitOverride()
    .parse(args, { from: 'user' });

  const [first] = command.args;
  if (first?.startsWith('-') === false) throw new Refusal(`"${first}" is not a flag. Name a release with --release.`);
  const clash = reserved.find((flag) => command.args.some((arg) => arg === flag || arg.startsWith(`${flag}=`)));
  if (clash) {
    throw new Refusal(
      `${clash} cannot be passed on: the nightly job makes one whole run a release. See --release, --repeat and --history.`,
    );
  }
  const flags = command.opts<Options & { release?: string[] } & Partial<Record<string, string | string[]>>>();
  const named = passedOn.flatMap((name) => [flags[name] ?? []].flat().flatMap((value) => [`--${name}`, value]));
  if (flags.huntOnly && flags.huntMinutes === 0)
    throw new Refusal('--hunt-only with --hunt-minutes 0 would do nothing.');
  const runFlags = [...named, ...command.args];
  return { ...flags, releases: flags.release, runFlags, huntFlags: forHunt(runFlags) };
}

/** So that the hunt's cluster is made as those of the runs are. */
function forHunt(runFlags: string[]): string[] {
  const known = huntCommand().options.map(({ long }) => long);
  let isKnown = false;
  return runFlags.filter((word) => {
    if (word.startsWith('--')) isKnown = known.includes(word.split('=', 1).join(''));
    return isKnown;
  });
}

function addRelease(value: string, earlier: string[] = []): string[] {
  const release = semver.valid(value);
  if (!release) throw new InvalidArgumentError('Give a whole version, such as 1.34.3.');
  return [...new Set([...earlier, release])];
}

function nightName(value: string): string {
  if (timeOfNight(value) === undefined) throw new InvalidArgumentError('Give a UTC time, as 2026-03-01T02-17-00Z.');
  return value;
}
