import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { ciCommandsIn } from '../../support/ci-commands.js';
import { podlife } from '../../support/cli.js';
import { check, flakes, results, save, saveRun, useFolder } from './support.js';

describe('podlife flakes', () => {
  const at = useFolder();
  const clean = () => saveRun(at('clean'), results(0, [check('a', 'P'.repeat(40)), check('gone', 'P')]));
  const faulty = () => saveRun(at('faulty'), results(1, [check('a', 'PPPF'.repeat(10))]));

  it('prints the worst first, and exits 0 with no baseline', async () => {
    saveRun(at(), results(0, [check('a.steady', 'PPP'), check('b.flaky', 'PFPI'), check('c.broken', 'FF')]));
    const { code, stdout } = await flakes(at());
    expect(stdout.match(/\b[abc]\.\w+/g)).to.eql(['c.broken', 'b.flaky', 'a.steady']);
    expect(stdout).to.contain('33% (6.1%–79%)').and.contain('under 56%').and.contain('counted apart: 1 inconclusive');
    expect(code).to.equal(0);
  });

  it('exits 1 on a regression, even where a file was left out', async () => {
    const { code, stdout, stderr } = await flakes(
      faulty(),
      save(at('bad.xml'), '<a/>'),
      '--baseline',
      clean(),
      '--json',
    );
    const { tests, notes } = JSON.parse(stdout);
    expect(tests[0]).to.deep.include({
      id: 'a',
      runs: 40,
      failures: 10,
      change: 'regressed',
      baseline: { failures: 0, runs: 40 },
    });
    expect(tests[0].interval.map((bound) => bound.toFixed(3))).to.eql(['0.142', '0.402']);
    expect(notes.join()).to.contain('only in the baseline').and.contain('gone');
    expect(stderr).to.contain('bad.xml: it is not JUnit');
    expect(code).to.equal(1);
  });

  it('exits 0 on an improvement, and 3 when a baseline file was left out', async () => {
    const { code, stdout } = await flakes(clean(), '--baseline', faulty());
    expect(stdout).to.contain('improved (was 10/40)').and.contain('too-few-runs (was 0/0; needs about 34 more');
    expect(code).to.equal(0);
    expect((await flakes(clean(), '--baseline', faulty(), '--baseline', save(at('bad.xml'), ''))).code).to.equal(3);
  });

  it('compares with the attempts that an interrupted run finished, and says so', async () => {
    saveRun(at('cut'), results(0, [check('a', `${'P'.repeat(40)}II`)], { interrupted: true }));
    for (const baseline of [at('cut'), at('cut/junit.xml')]) {
      const { code, stdout } = await flakes(faulty(), '--baseline', baseline);
      expect(stdout).to.contain('regressed (was 0/40)');
      expect(stdout).to.contain(
        `Interrupted runs in the baseline, of which only the finished attempts count: 1 (${baseline})`,
      );
      expect(code).to.equal(1);
    }
  });

  it('refuses a baseline that was interrupted before any attempt finished, but reads it as history', async () => {
    const killed = saveRun(at('killed'), results(0, [check('a', 'I')], { interrupted: true }));
    const error = await flakes(faulty(), '--baseline', killed).catch((thrown) => thrown);
    expect(error.name).to.equal('Refusal');
    expect(error.message).to.contain(`${killed} was interrupted`);
    expect((await flakes(killed)).stdout).to.contain('Interrupted runs, of which');
  });

  it('refuses a missing path, nothing to read, and an output that it cannot write', async () => {
    const refusal = async (...args: string[]) => {
      const error = await flakes(...args).catch((thrown) => thrown);
      expect(error.name).to.equal('Refusal');
      return error.message;
    };
    expect(await refusal(at())).to.contain('Found no results.json');
    expect(await refusal(clean(), at('none'))).to.contain('none does not exist');
    expect(await refusal(clean(), '--baseline', save(at('bad.xml'), ''))).to.contain('bad.xml: it is empty');
    expect(await refusal(clean(), '--html', at())).to.contain('Cannot write');
  });

  it('names a file that it left out in words that no CI runner acts on', async () => {
    const { stderr } = await flakes(clean(), save(at('##[error].xml'), ''));
    expect(stderr).to.contain('[error].xml: it is empty');
    expect(ciCommandsIn(stderr)).to.eql([]);
  });

  for (const flag of ['--html', '--markdown']) {
    it(`gives one line when the disk has no room for ${flag}, and still prints the rates`, async function () {
      if (!existsSync('/dev/full')) this.skip();
      const { exitCode, stdout, stderr } = await podlife(['flakes', clean(), flag, '/dev/full']);
      expect(stderr).to.match(/^podlife: Cannot write \/dev\/full: .*no space left on device.*$/);
      expect(stdout).to.contain('0/40');
      expect(exitCode).to.equal(2);
    });
  }

  it('keeps names and messages as text in the terminal and in Markdown', async () => {
    saveRun(at('run'), results(0, [check('a|b\u001b[2J', 'F', { message: '<b>x</b>\n[y](z) `w`' })]));
    const { stdout } = await flakes(at('run'), '--markdown', at('new/summary.md'));
    expect(stdout).not.to.contain('\u001b[2J');
    expect(readFileSync(at('new/summary.md'), 'utf8'))
      .to.contain('| a\\|b | ')
      .and.contain('&lt;b&gt;x&lt;/b&gt; \\[y\\](z) \\`w\\` |');
  });
});
