import { Command, InvalidArgumentError } from 'commander';
import { Refusal } from '../../helpers/support/exit.js';
import { type Flags, collect, minutesFrom, withConfig, withOnlyAndSkip } from './flags.js';

type WatchFlags = Flags & { namespace?: string[]; selector?: string; probe?: string[]; minutes?: number };

const examples = `
Examples:
  podlife watch --context prod -- ./upgrade.sh
  podlife watch --context prod --namespace shop --probe https://shop.example.com/ --minutes 30
  podlife watch --context prod                     until Ctrl-C

Exit code: 1 if a guarantee was broken, else 3 if nothing could be judged or the command failed, 2 for wrong
usage or a failed set-up, else 0.`;

function collectNamespace(typed: string, earlier: string[] = []): string[] {
  if (/^[a-z\d][a-z\d-]*$/.test(typed.trim())) return [...earlier, typed.trim()];
  throw new InvalidArgumentError('Give the name of one namespace, and repeat the flag for more.');
}

export function watchCommand(): Command {
  const command = new Command('watch')
    .description('Judge the pods that are there, through an upgrade or any other operation. It only reads')
    .usage('[options] [-- command...]')
    .argument('[command...]', 'what to run; the watch ends when all that it began has settled')
    .optionsGroup('The cluster:')
    .option('--context <name>', 'its context; the current one is never used unasked')
    .option('--kubeconfig <file>', 'in place of KUBECONFIG and ~/.kube/config')
    .option('--in-cluster', "in place of --context: use the pod's service account")
    .option(
      '--node-driver <driver>',
      'also look at nodes: container, ssh, command or none (default: container for kind, else none)',
    )
    .optionsGroup('What to watch:')
    .option('-n, --namespace <name>', 'only its pods (repeatable; default: all)', collectNamespace)
    .option('-l, --selector <labels>', 'only the pods with these labels')
    .option('--probe <url>', 'send it five requests a second, and explain each drop (repeatable)', collect)
    .option('--minutes <n>', 'in place of a command: watch for this long', minutesFrom(0.01));
  withOnlyAndSkip(command).option(
    '--require <glob>',
    'exit 3 if a check whose id matches is skipped (repeatable)',
    collect,
  );
  return withConfig(command)
    .option('--out <folder>', 'the run folder (default: a new one in podlife-runs)')
    .option('--summary <file>', 'append a Markdown summary, as for $GITHUB_STEP_SUMMARY')
    .option('--baseline <folder>', 'an earlier watch; exit 1 if a pass became anything else')
    .option('--strict', 'count known issues as failures')
    .addHelpText('after', examples)
    .action(async (words: string[], flags: WatchFlags) => {
      process.exitCode = await watch(words, flags);
    });
}

async function watch(command: string[], flags: WatchFlags): Promise<number> {
  const { namespace: namespaces = [], selector, probe: probes = [], minutes } = flags;
  // Without it, a flag of the command's could be taken for one of podlife's.
  if (command.length > 0 && process.argv.at(-command.length - 1) !== '--')
    throw new Refusal(`Put -- before the command: podlife watch --context NAME -- ${command[0] ?? ''}`);
  if (command.length > 0 && minutes !== undefined)
    throw new Refusal('--minutes cannot go with a command, which decides when the watch ends. Drop one of them.');
  const { context, ...settings } = (await import('../../helpers/config/settings.js')).loadSettings(flags);
  if (context === undefined)
    throw new Refusal('Name the cluster with --context. podlife never uses the current context unasked.');
  const { loadCatalogue } = await import('../../suites/catalogue.js');
  const { selectIds } = await import('../../helpers/scenario/select.js');
  const { readBaseline } = await import('../../helpers/flakes/changes.js');
  const { conclude, prepareJobSummary } = await import('../../helpers/commands/conclude.js');
  const { watchCheckIds } = await import('../../helpers/watch/watch-judge.js');
  const { LiveWatch } = await import('../../helpers/watch/live-watch.js');

  const scenarios = await loadCatalogue();
  (await import('../../suites/request.js')).refuseStrangers({ ...settings, context }, scenarios);
  const all = watchCheckIds(scenarios);
  const ids = selectIds(all, settings, `A watch has: ${all.join(', ')}.`);
  const baseline = settings.baseline === undefined ? undefined : readBaseline(settings.baseline);
  prepareJobSummary(settings.summary);
  const live = new LiveWatch({
    settings: { ...settings, context },
    scenarios,
    ids,
    baseline,
    namespaces,
    selector,
    probes,
    minutes,
    command,
  });
  return conclude(await live.run(), live.folder.path, baseline, console.log, settings.summary);
}
