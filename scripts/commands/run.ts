import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import type { Ended } from '../../helpers/commands/sonobuoy.js';
import { printable } from '../../helpers/report/terminal-text.js';
import {
  type Flags,
  collect,
  withConfig,
  withContext,
  withCsiImage,
  withDisruption,
  withWitnessImage,
  withNewCluster,
  withSelection,
  withWorkload,
} from './flags.js';

type RunFlags = Flags & { sonobuoy?: string; fault?: string };

const examples = `
Examples:
  podlife run                                               every check, on a new kind cluster
  podlife run --quick                                       a few of them, for a pull request
  podlife run --kubernetes-version 1.22.4 --only 'static.*'
  podlife run --only startup.delete-race --repeat 40        measure a flake rate
  podlife run --workload k8s/ --load shop:dev               your own application
  podlife run --context staging --dry-run                   what it would do there
  podlife run --context staging --node-driver ssh --allow-disruption --nodes pool=canary --drain

Exit code: 1 if a check failed, else 3 if one could not be decided, 2 for wrong usage or a failed set-up,
130 if interrupted, else 0.`;

export function runCommand(): Command {
  const command = new Command('run').description('Test a new kind cluster, or an existing one');
  withSelection(command)
    .option('--quick', 'a check for each of five real incidents, and the invariants; --only adds to them')
    .option('--require <glob>', 'exit 3 if a check whose id matches is skipped (repeatable)', collect)
    .option('--shard <i/n>', 'the i-th of n parts, split by expected time');
  withWorkload(command);
  withNewCluster(command)
    .option('--load <image>', 'bring in an image of your Docker or Podman, or an archive (repeatable)', collect)
    .option('--fault <name>', "break it with one of prove's faults, to see a pipeline turn red")
    .option('--keep', 'leave it running');
  withDisruption(withContext(command).option('--in-cluster', "in place of --context: use the pod's service account"));
  return withConfig(withCsiImage(withWitnessImage(command)))
    .option('--storage-class <name>', "for claims (default: the cluster's default)")
    .option('--out <folder>', 'the run folder (default: a new one in podlife-runs)')
    .option('--keep-runs <n>', 'first remove the oldest run folders in podlife-runs, so that n stay with this one')
    .option('--summary <file>', 'append a Markdown summary, as for $GITHUB_STEP_SUMMARY')
    .option('--sonobuoy <folder>', "hand the results over in Sonobuoy's results folder")
    .option('--baseline <folder>', 'an earlier run; exit 1 if a pass became anything else')
    .option('--repeat <n>', 'run each scenario n times, and keep every attempt')
    .option('--concurrency <n>', 'the most scenarios at once (default: 64)')
    .option('--seed <n>', 'repeats the moments that races are swept at')
    .option('--strict', 'count known issues as failures')
    .option('--dry-run', 'list what would run, and change nothing')
    .addHelpText('after', examples)
    .action(async (flags: RunFlags) => {
      const { sonobuoy } = flags;
      const { exitCode } = await (sonobuoy === undefined
        ? run(flags)
        : (await import('../../helpers/commands/sonobuoy.js')).withSonobuoy(sonobuoy, () => run(flags)));
      process.exitCode = exitCode;
    });
}

async function run(flags: RunFlags): Promise<Ended> {
  // Otherwise V8 sizes its heap by the machine's memory, and garbage doubles what a run takes.
  for (const flag of ['--heap-growing-percent=30', '--semi-space-growth-factor=1']) setFlagsFromString(flag);
  const { prepareRun } = await import('../../suites/request.js');
  const { settings, scenarios, selection, baseline, application, leftOut } = await prepareRun(flags);
  const { withProgress } = await import('../../helpers/run/interruption.js');
  const { faultNamed, injectFault } = await import('../../helpers/run/fault.js');
  const fault = faultNamed(flags.fault, settings);

  if (settings.dryRun) {
    const { dryRun } = await import('../../helpers/commands/doctor.js');
    const { describeCopy } = await import('../../helpers/commands/plan.js');
    const { describeLeftOut } = await import('../../helpers/report/wording.js');
    const lines = await withProgress((job) => dryRun(settings, selection, { ...job, configFile: flags.config }));
    console.log(printable([...describeCopy(application, settings), ...lines, ...describeLeftOut(leftOut)].join('\n')));
    return { exitCode: 0 };
  }
  for (const change of application?.notes ?? []) console.error(printable(change));
  const [{ LiveRun }, { runUnderMocha }, { conclude, prepareJobSummary }] = await Promise.all([
    import('../../helpers/run/live-run.js'),
    import('../../helpers/commands/mocha-suite.js'),
    import('../../helpers/commands/conclude.js'),
  ]);
  prepareJobSummary(settings.summary);
  const { results, folder } = await withProgress(async (job) => {
    const live = new LiveRun({
      settings,
      scenarios,
      application,
      leftOut,
      baseline,
      configFile: flags.config,
      fault: fault?.name,
      prepare: fault && ((victim) => injectFault(fault, victim)),
      ...job,
    });
    return { results: await runUnderMocha(selection, live), folder: live.folder.path };
  });
  return { exitCode: conclude(results, folder, baseline, console.log, settings.summary), folder };
}
