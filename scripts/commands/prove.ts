import { Command, Option } from 'commander';
import { runsFolder, timeStamp } from '../../helpers/support/run-name.js';
import {
  type Flags,
  collect,
  positiveInteger,
  withConfig,
  withCsiImage,
  withWitnessImage,
  withNewCluster,
  withOnlyAndSkip,
} from './flags.js';

type ProveFlags = Flags & { fault?: string[]; parallel?: number };

const examples = `
Examples:
  podlife prove                                  every proof, with its control
  podlife prove --only 'static.*' --parallel 2
  podlife prove --fault early-kill

Exit code: 1 if a check did not fail with its symptom or did not pass its control, else 2 for
wrong usage or a failed set-up, 130 if interrupted, else 0.`;

export function proveCommand(): Command {
  const command = new Command('prove').description(
    'Break new kind clusters on purpose, and confirm that the checks fail',
  );
  withOnlyAndSkip(command, 'Which proofs:')
    .option('--fault <name>', 'only this fault, in a run of its own, and no release (repeatable)', collect)
    // Taken only to be refused with the reason.
    .addOption(new Option('--context <name>').hideHelp());
  return withConfig(withCsiImage(withWitnessImage(withNewCluster(command))))
    .option('--parallel <n>', 'the most clusters at once (default: 1)', positiveInteger)
    .option(
      '--out <folder>',
      'gets a run folder for the control, each fault and each release (default: a new one in podlife-runs)',
    )
    .addHelpText('after', examples)
    .action(async (flags: ProveFlags) => {
      process.exitCode = await run(flags);
    });
}

async function run(flags: ProveFlags): Promise<number> {
  const [{ loadCatalogue }, { loadSettings }, { readProofs }, { idsOf, select }, { planProofs, refuseContext }] =
    await Promise.all([
      import('../../suites/catalogue.js'),
      import('../../helpers/config/settings.js'),
      import('../../helpers/config/proofs.js'),
      import('../../helpers/scenario/select.js'),
      import('../../helpers/commands/prove/plan.js'),
    ]);
  refuseContext(flags.context);
  const settings = loadSettings(flags);
  refuseContext(settings.context);
  const scenarios = await loadCatalogue();
  const ids = idsOf(select(scenarios, { ...settings, require: [] }));
  const plan = planProofs(readProofs(), ids, { ...settings, named: flags.fault ?? [] });

  const [{ withProgress }, { prove }, { formatProofTable, proofExitCode }] = await Promise.all([
    import('../../helpers/run/interruption.js'),
    import('../../helpers/commands/prove/prove.js'),
    import('../../helpers/report/proof-table.js'),
  ]);
  const out = settings.out ?? `${runsFolder}/prove-${timeStamp()}`;
  const { rows, errors, interrupted } = await withProgress(async (job) => ({
    ...(await prove(plan, { scenarios, settings, out, parallel: flags.parallel ?? 1, ...job })),
    interrupted: job.signal.aborted,
  }));
  console.log(`\n${formatProofTable(rows, errors)}`);
  if (rows.some(({ outcome }) => outcome === 'caught' || outcome === 'missed')) console.log(`The runs are in ${out}.`);
  return proofExitCode(rows, errors, interrupted);
}
