import { Command } from 'commander';
import { defuseJson, printable } from '../../helpers/report/terminal-text.js';
import { Refusal, exitCode } from '../../helpers/support/exit.js';
import { type Flags, withConfig, withContext, withWitnessImage } from './flags.js';

const examples = `
Examples:
  podlife why namespace/shop --context staging
  podlife why pod/db-0 -n shop --context staging --node-driver ssh     also looks at processes, mounts and routes
  podlife why deploy/web -n shop --context staging --json
  podlife why drain/worker-1 --context staging     what would block that drain, or be lost in it
  podlife why cluster --context staging            everything that is stuck, one entry a cause

Exit code: 0 if it is healthy, 1 if a cause is named, 2 if it does not exist or cannot be read.
A cluster or a drain that could be read only in part never exits 0.`;

/** Long enough for the pod driver to start its pod, and to list every pod of a large cluster. */
const limitsMs = { object: 60_000, drain: 180_000, cluster: 180_000 };

export function whyCommand(): Command {
  const command = new Command('why')
    .description('What keeps an object or a cluster stuck, or would block a drain')
    .argument('<what>', 'cluster, drain/NODE, or KIND/NAME of a ns, node, pod, pvc, pv, deploy, sts, ds or job');
  return withConfig(withWitnessImage(withContext(command)))
    .option('-n, --namespace <name>', 'of the pod, claim or workload (default: default)')
    .option('--json', 'print the explanation as JSON')
    .addHelpText('after', examples)
    .action(async (name: string, { json, ...flags }: Flags & { namespace?: string; json?: boolean }) => {
      const question = (await import('../../helpers/diagnose/target.js')).parseQuestion(name, flags.namespace);
      const { context, ...settings } = (await import('../../helpers/config/settings.js')).loadSettings(flags);
      if (context === undefined)
        throw new Refusal('Name the cluster with --context. podlife never uses the current context unasked.');
      const { answer, formatExplanation, toJson } = await import('../../helpers/diagnose/explain.js');
      const { discoverLayout } = await import('../../helpers/node/layout.js');
      const { withConnection } = await import('../../helpers/commands/connection.js');

      const explanation = await withConnection({ ...settings, context }, ({ kube, node }) =>
        answer(
          {
            kube,
            node: async (name) =>
              node && { access: node(name), layout: await discoverLayout(node(name), settings.paths) },
          },
          question,
          { limitMs: limitsMs[question.about] },
        ),
      );
      console.log(
        json ? defuseJson(JSON.stringify(toJson(explanation), null, 2)) : printable(formatExplanation(explanation)),
      );
      process.exitCode = explanation.found ? (explanation.healthy ? exitCode.ok : exitCode.failed) : exitCode.refused;
    });
}
