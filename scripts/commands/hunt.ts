import { Command, Option } from 'commander';
import { Refusal } from '../../helpers/support/exit.js';
import { runsFolder, timeStamp } from '../../helpers/support/run-name.js';
import {
  type Flags,
  minutesFrom,
  withConfig,
  withContext,
  withCsiImage,
  withDisruption,
  withWitnessImage,
  withNewCluster,
} from './flags.js';

type HuntFlags = Flags & {
  minutes?: number;
  shrinkMinutes?: number;
  keepRecords?: boolean;
  replay?: string;
  fault?: string;
  merge?: string[];
  out?: string;
};

const defaults = { minutes: 15, shrinkMinutes: 3 };

const examples = `
Examples:
  podlife hunt --minutes 30                       on a new kind cluster
  podlife hunt --kubernetes-version 1.22.4        a kubelet with bugs to find
  podlife hunt --context staging                  your own cluster, harmlessly
  podlife hunt --replay FOLDER/findings/SIGNATURE/replay.json
  podlife hunt --merge first second --out both

Exit code: 1 for a finding that is new, or fixed in a later release, else 3 if a round went wrong or nothing
was exercised, 2 for wrong usage or a failed set-up, 130 if interrupted, else 0.`;

export function huntCommand(): Command {
  const searchOnly = ['minutes', 'shrinkMinutes', 'seed'];
  const command = new Command('hunt')
    .description('Search for lifecycle bugs with random pods and operations')
    .optionsGroup('The search:')
    .option('--minutes <n>', `how long new rounds are begun for (default: ${defaults.minutes})`, minutesFrom(0.1))
    .option(
      '--shrink-minutes <n>',
      `for replaying and shrinking each new finding (default: ${defaults.shrinkMinutes})`,
      minutesFrom(0),
    )
    .option('--seed <n>', 'what the rounds are drawn from (default: a new one)')
    .addOption(
      new Option('--replay <file>', "play a finding's replay file, in place of a search").conflicts(searchOnly),
    )
    .addOption(new Option('--fault <name>', "inject one of prove's faults, to see a hunt find it").conflicts('context'))
    .addOption(
      new Option('--merge <folders...>', 'merge finished hunts by signature, with no cluster').conflicts([
        ...searchOnly,
        'replay',
        'fault',
        'context',
      ]),
    );
  withNewCluster(command).option('--keep', 'leave it running');
  withDisruption(withContext(command));
  return withConfig(withCsiImage(withWitnessImage(command)))
    .option('--out <folder>', 'for the findings (default: a new one in podlife-runs)')
    .option('--keep-records', "keep every round's record, and not only a finding's")
    .option('--concurrency <n>', 'the most rounds at once, each on a node of its own (default: 3)')
    .addHelpText('after', examples)
    .action(async (flags: HuntFlags) => {
      process.exitCode = await (flags.merge ? merge(flags.merge, flags.out) : run(flags));
    });
}

async function merge(folders: string[], out = `${runsFolder}/hunt-${timeStamp()}-merged`): Promise<number> {
  const [{ mergeHunts }, { formatHunt }, { exitCodeOfHunt }] = await Promise.all([
    import('../../helpers/hunt/merge.js'),
    import('../../helpers/report/hunt.js'),
    import('../../helpers/search/findings.js'),
  ]);
  const merged = mergeHunts(folders, out);
  console.log(formatHunt(merged, out));
  return exitCodeOfHunt(merged);
}

async function run(flags: HuntFlags): Promise<number> {
  const [{ loadCatalogue }, { refuseStrangers }, { loadSettings }, { faultNamed }, { readReplay }, { budgetsUnder }] =
    await Promise.all([
      import('../../suites/catalogue.js'),
      import('../../suites/request.js'),
      import('../../helpers/config/settings.js'),
      import('../../helpers/run/fault.js'),
      import('../../helpers/search/replay-file.js'),
      import('../../helpers/commands/prove/trial-settings.js'),
    ]);
  const given = loadSettings(flags);
  if (given.dryRun) throw new Refusal('A hunt has no dry run. Remove dryRun from the configuration file.');
  const scenarios = await loadCatalogue();
  // A user's own suite is not loaded here, so its known issues cannot be told from mistakes.
  refuseStrangers(
    { ...given, knownIssues: given.knownIssues.filter(({ check }) => check.startsWith('hunt.')) },
    scenarios,
  );
  const replay = flags.replay === undefined ? undefined : readReplay(flags.replay);
  const fault = faultNamed(flags.fault, given);
  const settings = {
    ...given,
    suite: [],
    repeat: 1,
    strict: false,
    budgets: fault ? budgetsUnder(fault, given) : given.budgets,
  };

  const [{ withProgress }, { hunt }, { formatHunt }, { exitCodeOfHunt }] = await Promise.all([
    import('../../helpers/run/interruption.js'),
    import('../../helpers/hunt/hunt.js'),
    import('../../helpers/report/hunt.js'),
    import('../../helpers/search/findings.js'),
  ]);
  const { minutes = defaults.minutes, shrinkMinutes = defaults.shrinkMinutes, keepRecords, config: configFile } = flags;
  const hunted = await withProgress((job) =>
    hunt({ settings, scenarios, minutes, shrinkMinutes, keepRecords, replay, fault, configFile, ...job }),
  );
  console.log(`\n${formatHunt(hunted.findings, hunted.folder, hunted.flags)}`);
  return exitCodeOfHunt(hunted.findings);
}
