import Mocha from 'mocha';
import type { CheckResult, Results } from '../history/results.js';
import { printable } from '../report/terminal-text.js';
import type { Selected } from '../scenario/select.js';
import type { Run } from '../run/run.js';

type Interface = Pick<Mocha.MochaGlobals, 'describe' | 'it' | 'before' | 'after'>;

interface Hooks {
  /** Whether mocha will run the test with this full title. Its root hook sees the others too. */
  selects?: (title: string) => boolean;
  finished: (results: Results) => void | Promise<void>;
}

/**
 * A scenario is a `describe` and a check an `it`. The root hook starts every selected scenario at once, so each test
 * only awaits its verdict, and the scheduler owns deadlines, retries and clean-up.
 */
export function defineSuite(
  { describe, it, before, after }: Interface,
  selection: Selected[],
  run: Run,
  { selects = () => true, finished }: Hooks,
): void {
  let started = false;
  before('set up', async () => {
    const wanted = selection.map(({ scenario, checks }) => ({
      scenario,
      checks: checks.filter(({ id }) => selects(`${scenario.area} ${id}`)),
    }));
    await run.start(wanted.filter(({ checks }) => checks.length > 0));
    started = true;
  });
  after('clean up and report', async () => {
    if (started) await finished(await run.finish());
  });

  for (const { scenario, checks } of selection) {
    describe(scenario.area, () => {
      for (const { id } of checks) {
        it(id, async function () {
          const result = await run.resultOf(id);
          // mocha would report how long the test waited for its turn.
          Object.defineProperty(this.runnable(), 'duration', { get: () => result.durationMs, set: () => undefined });
          if (result.verdict === 'known' || result.verdict === 'skipped') this.skip();
          if (result.verdict !== 'pass') throw failure(result);
        });
      }
    });
  }
}

function failure({ verdict, message, consequence, fixedIn, again }: CheckResult): Error {
  const error = new Error(
    printable([`${verdict}: ${message}`, consequence, fixedIn, again && `Again: ${again}`].filter(Boolean).join('\n')),
  );
  return Object.assign(error, { stack: error.message });
}

/** The mocha run of the `podlife` command. Progress comes from the run itself, since mocha reports in file order. */
export function runUnderMocha(selection: Selected[], run: Run): Promise<Results> {
  return new Promise((resolve, reject) => {
    let results: Results | undefined;
    let problem = new Error('The run did not finish.');
    class HookFailures extends Mocha.reporters.Base {
      constructor(runner: Mocha.Runner) {
        super(runner);
        runner.on('fail', (failed: Mocha.Runnable, error: Error) => {
          if (failed instanceof Mocha.Hook) problem = error;
        });
      }
    }
    const mocha = new Mocha({ reporter: HookFailures, timeout: 0 });
    const functions = {} as Mocha.MochaGlobals;
    mocha.suite.emit('pre-require', functions, '', mocha);
    defineSuite(functions, selection, run, { finished: (finished) => void (results = finished) });
    mocha.run(() => (results ? resolve(results) : reject(problem)));
  });
}
