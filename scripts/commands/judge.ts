import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { printable } from '../../helpers/report/terminal-text.js';
import { Refusal } from '../../helpers/support/exit.js';
import { collect } from './flags.js';

interface Flags {
  baseline?: string;
  strict?: boolean;
  suite?: string[];
}

const examples = `
Examples:
  podlife judge podlife-runs/20261225T031500-k3x9a
  podlife judge after --baseline before     what changed over an upgrade`;

export function judgeCommand(): Command {
  return new Command('judge')
    .description('Judge a saved run, watch or hunt again and rewrite its reports, with no cluster')
    .argument('<folder>', 'the folder of a run, a watch or a hunt')
    .option('--baseline <folder>', 'an earlier run; exit 1 if a pass became anything else')
    .option('--strict', 'count known issues as failures')
    .option('--no-strict', 'do not, even if the run did')
    .option('--suite <file>', 'your own scenarios, if the run had any (repeatable)', collect)
    .addHelpText('after', examples)
    .action(async (folder: string, flags: Flags) => {
      const isHunt = existsSync(join(folder, 'findings.json')) && !existsSync(join(folder, 'results.json'));
      process.exitCode = await (isHunt ? judgeHunt(folder, flags) : judge(folder, flags));
    });
}

async function judgeHunt(folder: string, flags: Flags): Promise<number> {
  const [flag] = Object.keys(flags);
  if (flag !== undefined) throw new Refusal(`${folder} holds a hunt, and --${flag} is only for a run.`);
  const { loadCatalogue } = await import('../../suites/catalogue.js');
  const { judgeHuntAgain } = await import('../../helpers/hunt/judge-again.js');
  const { formatHunt } = await import('../../helpers/report/hunt.js');
  const { exitCodeOfHunt } = await import('../../helpers/search/findings.js');
  const { findings, notes } = judgeHuntAgain(folder, await loadCatalogue());
  console.log([formatHunt(findings, folder), ...notes.map(printable)].join('\n'));
  return exitCodeOfHunt(findings);
}

async function judge(folder: string, { baseline, strict, suite = [] }: Flags): Promise<number> {
  const { readResults } = await import('../../helpers/history/results-file.js');
  const { readBaseline } = await import('../../helpers/flakes/changes.js');
  const { loadCatalogue } = await import('../../suites/catalogue.js');
  const { withSuites } = await import('../../helpers/scenario/load.js');
  const { idsOf, selectWhere } = await import('../../helpers/scenario/select.js');
  const { SavedRun, laterGeneralRules } = await import('../../helpers/commands/saved-run.js');
  const { runUnderMocha } = await import('../../helpers/commands/mocha-suite.js');
  const { conclude } = await import('../../helpers/commands/conclude.js');

  const saved = readResults(folder);
  const earlier = baseline === undefined ? undefined : readBaseline(baseline);
  // A run folder may come from anyone, so the files that it names are never loaded unasked.
  const loaded = await withSuites(
    await loadCatalogue(),
    suite.map((file) => resolve(file)),
  );
  const judging = { ...saved.judging, strict: strict ?? saved.judging.strict };
  if (saved.watch) {
    const { judgeWatchAgain } = await import('../../helpers/watch/saved-watch.js');
    const { writeReports } = await import('../../helpers/report/write-reports.js');
    const results = await judgeWatchAgain(folder, { ...saved, judging }, loaded);
    writeReports(folder, results, earlier);
    return conclude(results, folder, earlier);
  }
  const ids = saved.checks.map(({ id }) => id);
  const { scenariosToJudge } = await import('../../suites/workloads.js');
  const scenarios = [...loaded, ...scenariosToJudge(ids.filter((id) => !idsOf(loaded).includes(id)))];
  const unknown = ids.filter((id) => !idsOf(scenarios).includes(id));
  if (unknown.length > 0) {
    const fix =
      saved.judging.suites.length > 0
        ? `Add --suite for ${saved.judging.suites.join(' and ')}.`
        : 'A later podlife made it.';
    throw new Refusal(`${folder} has checks that are not loaded: ${unknown.join(', ')}. ${fix}`);
  }
  const later = laterGeneralRules(saved, scenarios);
  const run = new SavedRun(folder, { ...saved, judging }, earlier);
  return conclude(
    await runUnderMocha(
      selectWhere(scenarios, (id) => ids.includes(id) || later.includes(id)),
      run,
    ),
    folder,
    earlier,
  );
}
