import { resolve } from 'node:path';
import { Command } from 'commander';
import { withSelection } from './flags.js';

interface Flags {
  json?: boolean;
  only?: string[];
  skip?: string[];
  suite?: string[];
}

const examples = `
Examples:
  podlife list --only 'reboot.*'
  podlife list --json | jq -r '.[] | select(.proof == "record") | .id'`;

export function listCommand(): Command {
  return withSelection(new Command('list').description('The checks and what each guarantees'))
    .optionsGroup('Options:')
    .option('--json', 'with basis, source, proof, needs and disruptions')
    .addHelpText('after', examples)
    .action(async ({ json, only = [], skip = [], suite = [] }: Flags) => {
      const [{ loadCatalogue }, { withSuites }, { idsOf, select }] = await Promise.all([
        import('../../suites/catalogue.js'),
        import('../../helpers/scenario/load.js'),
        import('../../helpers/scenario/select.js'),
      ]);
      const catalogue = await loadCatalogue();
      const scenarios = await withSuites(
        catalogue,
        suite.map((file) => resolve(file)),
      );
      const selection = select(scenarios, { only, skip, require: [] });
      if (json) {
        const { describeChecks } = await import('../../helpers/scenario/describe.js');
        console.log(
          JSON.stringify(
            describeChecks(selection, (id) => idsOf(catalogue).includes(id)),
            null,
            2,
          ),
        );
        return;
      }
      const checks = selection.flatMap((selected) => selected.checks);
      const width = Math.max(...checks.map(({ id }) => id.length));
      console.log(checks.map(({ id, guarantee }) => `${id.padEnd(width)}  ${guarantee}`).join('\n'));
    });
}
