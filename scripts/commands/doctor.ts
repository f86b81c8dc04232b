import { Command } from 'commander';
import { printable } from '../../helpers/report/terminal-text.js';
import {
  type Flags,
  withConfig,
  withContext,
  withDisruption,
  withCsiImage,
  withWitnessImage,
  withNewCluster,
  withSelection,
} from './flags.js';

const examples = `
Examples:
  podlife doctor                                     can this machine make a kind cluster?
  podlife doctor --context staging --node-driver ssh

With --context it starts one pod on each worker that a run would use, and removes them.`;

export function doctorCommand(): Command {
  const command = new Command('doctor').description('What can run here, what cannot, and the fix for each');
  return withConfig(withCsiImage(withWitnessImage(withDisruption(withContext(withNewCluster(withSelection(command)))))))
    .option('--storage-class <name>', "for claims (default: the cluster's default)")
    .addHelpText('after', examples)
    .action(async (flags: Flags) => {
      const { settings, selection } = await (await import('../../suites/request.js')).prepareRun(flags);
      const { withProgress } = await import('../../helpers/run/interruption.js');
      const { doctor } = await import('../../helpers/commands/doctor.js');
      const lines = await withProgress((job) => doctor(settings, selection, { ...job, configFile: flags.config }));
      console.log(printable(lines.join('\n')));
    });
}
