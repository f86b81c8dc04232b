import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Command, Option } from 'commander';
import type { History } from '../../helpers/flakes/history.js';
import { type Dimension, dimensions } from '../../helpers/flakes/run.js';
import { printable } from '../../helpers/report/terminal-text.js';
import { Refusal, exitCode, messageOf } from '../../helpers/support/exit.js';
import { makeFolder } from '../../helpers/support/make-folder.js';
import { collect } from './flags.js';

interface Flags {
  baseline?: string[];
  json?: boolean;
  markdown?: string;
  html?: string;
  by?: Dimension;
}

const examples = `
Examples:
  podlife flakes podlife-runs                        rates over every run in a folder
  podlife flakes podlife-history --by release        each release apart, and what each upgrade changed
  podlife flakes after --baseline before             did any rate, verdict or time move?
  podlife flakes artifacts/*.xml --html flakes.html  JUnit files from other tools, as a dashboard

Exit code: 1 on a regression, else 3 if a file or a case was left out, 2 if nothing could be read, else 0.`;

export function flakesCommand(): Command {
  return new Command('flakes')
    .description('Flake rates over run folders and JUnit files')
    .argument('<path...>', 'run folders, JUnit files, or folders to search for both')
    .option('--baseline <path>', 'earlier runs to compare with (repeatable)', collect)
    .addOption(new Option('--by <fact>', 'count each of these apart').choices(dimensions))
    .option('--json', 'print JSON in place of the table')
    .option('--markdown <file>', 'write a summary for a CI job')
    .option('--html <file>', 'write the dashboard, as one offline file')
    .addHelpText('after', examples)
    .action(async (paths: string[], flags: Flags) => {
      process.exitCode = await flakes(paths, flags);
    });
}

async function flakes(paths: string[], flags: Flags): Promise<number> {
  const { summarise } = await import('../../helpers/flakes/summary.js');
  const report = await import('../../helpers/report/flakes/index.js');
  const history = await read(paths, flags.by);
  const summary = summarise(history, flags.baseline && (await readBaselineRates(flags.baseline, flags.by)));

  console.log(flags.json ? report.formatJson(summary) : report.formatTable(summary));
  for (const line of report.leftOutLines(summary)) console.error(printable(line));
  // Last, so that a full disk does not cost the table.
  if (flags.markdown !== undefined) await write(flags.markdown, report.formatMarkdown(summary));
  if (flags.html !== undefined) await write(flags.html, report.formatDashboard(summary, undefined, flags.html));

  if (summary.tests.some(({ change }) => change === 'regressed')) return exitCode.failed;
  return summary.leftOut.length > 0 ? exitCode.undecided : exitCode.ok;
}

async function read(paths: string[], by: Dimension | undefined): Promise<History> {
  const { readHistory } = await import('../../helpers/flakes/read.js');
  const { leftOutLines } = await import('../../helpers/report/flakes/index.js');
  const history = readHistory(paths, by);
  if (history.runs.length > 0) return history;
  if (history.leftOut.length > 0) throw new Refusal(['No run could be read.', ...leftOutLines(history)].join('\n'));
  throw new Refusal(`Found no results.json and no .xml file in ${paths.join(', ')}. Give run folders or JUnit files.`);
}

/** The attempts that an interrupted run finished count like any others. With none, no regression could ever show. */
async function readBaselineRates(paths: string[], by: Dimension | undefined): Promise<History> {
  const { hasRates } = await import('../../helpers/flakes/summary.js');
  const baseline = await read(paths, by);
  const [interrupted] = baseline.interruptedPaths();
  if (interrupted === undefined || hasRates(baseline)) return baseline;
  throw new Refusal(
    `The baseline has no attempt that passed or failed: ${interrupted} was interrupted or is still running. ` +
      'Give a run that finished.',
  );
}

async function write(file: string, text: string): Promise<void> {
  try {
    makeFolder(dirname(file));
    await writeFile(file, text);
  } catch (error) {
    throw new Refusal(`Cannot write ${file}: ${messageOf(error)}`);
  }
}
