// The spec that `.mocharc.yml` names. A bare `npx mocha` takes its settings from the file that PODLIFE_CONFIG names.
import { after, before, describe, it } from 'mocha';
import { conclude, prepareJobSummary } from '../helpers/commands/conclude.js';
import { mochaSelects } from '../helpers/commands/mocha-grep.js';
import { defineSuite } from '../helpers/commands/mocha-suite.js';
import { createProgress } from '../helpers/report/progress.js';
import { interruptSignal } from '../helpers/run/interruption.js';
import { LiveRun } from '../helpers/run/live-run.js';
import { exitCode } from '../helpers/support/exit.js';
import { prepareRun } from './request.js';

const { settings, scenarios, selection, baseline, application, leftOut } = await prepareRun({});
if (settings.dryRun) throw new Error('mocha cannot make a dry run. Use "podlife run --dry-run".');
prepareJobSummary(settings.summary);
// mocha's reporter has stdout, and would write over live lines.
const progress = createProgress(process.stderr, process.stdin, { ...process.env, CI: 'true' });
const signal = interruptSignal((line) => progress.say(line));
const configFile = process.env.PODLIFE_CONFIG;
const run = new LiveRun({ settings, scenarios, application, leftOut, baseline, signal, progress, configFile });

process.on('exit', () => {
  if (signal.aborted) process.exitCode = exitCode.interrupted;
});

defineSuite({ describe, it, before, after }, selection, run, {
  selects: mochaSelects,
  finished(results) {
    const code = conclude(results, run.folder.path, baseline, console.error, settings.summary);
    const testFailed = results.checks.some(({ verdict }) => ['fail', 'flaky', 'inconclusive'].includes(verdict));
    if (code !== exitCode.ok && !testFailed)
      throw new Error(`The run did not pass, and podlife would exit ${code}. The summary says why.`);
  },
});
