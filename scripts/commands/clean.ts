import { Command } from 'commander';
import { printable } from '../../helpers/report/terminal-text.js';
import { exitCode } from '../../helpers/support/exit.js';
import { type Flags, withConfig, withContext, withWitnessImage } from './flags.js';

const examples = `
Examples:
  podlife clean                                      podlife's own clusters: kept ones, and those of killed runs
  podlife clean --context staging --node-driver ssh --dry-run

A run that is still going is left alone. Exit code: 1 if something could not be removed.`;

export function cleanCommand(): Command {
  return withConfig(
    withWitnessImage(
      withContext(new Command('clean').description('Remove what an interrupted run left, and nothing else')),
    ),
  )
    .option('--dry-run', 'only list it')
    .addHelpText('after', examples)
    .action(async (flags: Flags) => {
      const settings = (await import('../../helpers/config/settings.js')).loadSettings(flags);
      const { clean } = await import('../../helpers/commands/clean.js');
      const { things, notes, failures } = await clean(settings, flags.config);
      const heading =
        things.length === 0 ? 'Nothing to remove.' : settings.dryRun ? 'Would remove:' : 'Found, to remove:';
      console.log(printable([heading, ...things.map((thing) => `  ${thing}`), ...notes, ...failures].join('\n')));
      if (things.length > 0 && !settings.dryRun && failures.length === 0) console.log('All of it is gone.');
      process.exitCode = failures.length > 0 ? exitCode.failed : exitCode.ok;
    });
}
