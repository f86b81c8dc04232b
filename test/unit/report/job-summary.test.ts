import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { conclude, prepareJobSummary } from '../../../helpers/commands/conclude.js';
import { formatJobSummary } from '../../../helpers/report/job-summary.js';
import { outcomeOf } from '../../../helpers/report/outcome.js';
import { temporaryFolder } from '../../support/cli.js';
import { check, overlapFailure, results } from './builders.js';

const quietly = () => undefined;

describe('the job summary', () => {
  it('is appended, with the outcome, each failure and what known means', () => {
    const file = join(temporaryFolder(), 'new', 'summary.md');
    prepareJobSummary(file);
    writeFileSync(file, 'An earlier step');
    const known = check('a.old', { verdict: 'known', knownIssue: { reason: 'A bug.', link: 'https://example.com/1' } });
    expect(conclude(results([known, overlapFailure]), 'out', undefined, quietly, file)).to.equal(1);
    expect(readFileSync(file, 'utf8'))
      .to.match(/^An earlier step\n## ✗ Failed: podlife on Kubernetes 1\.22\.4\n/)
      .and.include(overlapFailure.message)
      .and.include('[kubernetes/kubernetes\\#104743](https://github.com/kubernetes/kubernetes/issues/104743)')
      .and.include(`\`\`\`sh\n${overlapFailure.again}\n\`\`\``)
      .and.match(/Known means .*\n\n- \*\*a\.old\*\*: A bug\. \[https/);
  });

  it('fails as the exit code does when a pass of the baseline is lost', () => {
    const file = join(temporaryFolder(), 'summary.md');
    const [before, after] = [results([check('a.b')]), results([check('a.b', { verdict: 'known' })])];
    expect(conclude(after, 'out', [before], quietly, file)).to.equal(1);
    expect(readFileSync(file, 'utf8')).to.match(/## ✗ Failed[^]*### Against the baseline[^]*a\.b +pass → known/);
  });

  it('refuses a file that cannot be written beforehand, and afterwards only says so', () => {
    const [folder, lines] = [temporaryFolder(), []];
    expect(() => prepareJobSummary(folder)).to.throw(/^Cannot write/);
    expect(conclude(results([check('a.b')]), 'out', undefined, (line) => lines.push(line), folder)).to.equal(0);
    expect(lines.at(-1)).to.include(`Cannot write ${folder}`);
  });

  it("keeps a cluster's text as text", () => {
    const text = '<img src=x>\n```\n# [a](b)';
    const knownIssue = { reason: text, link: 'https://example.com/) ![x](y' };
    const checks = [check('a.b', { verdict: 'fail', message: text }), check('a.c', { verdict: 'known', knownIssue })];
    const [before, inside, after] = formatJobSummary(results(checks, { notes: [text] }), text).split(/^````.*\n/m);
    expect(inside).to.equal(`${text}\n`);
    expect(before + after).not.to.match(/<|(?<!\\)[[`]|^# /m);
  });

  it("stays under GitHub's limit", () => {
    const long = '<'.repeat(20_000);
    const checks = Array.from({ length: 200 }, (_, index) =>
      check(`a.c${index}`, { verdict: 'fail', message: long, notChecked: [long] }),
    );
    const summary = formatJobSummary(results(checks, { notes: checks.map(() => long) }), 'out');
    expect(Buffer.byteLength(summary)).to.be.below(2 ** 20);
    expect(summary).to.include('- and 100 more');
  });
});

describe("a run's outcome", () => {
  it('says why a run that has no failure did not pass', () => {
    const [pass, skipped] = [check('a.b'), check('a.c', { verdict: 'skipped' })];
    const judging = { ...results([]).judging, require: ['a.*'] };
    const runs = [
      results([pass, check('a.c', { verdict: 'inconclusive' })]),
      results([skipped]),
      results([pass, skipped], { judging }),
      results([pass], { errors: ['A crash.'] }),
      results([pass], { interrupted: true }),
    ];
    expect(runs.map(outcomeOf).map(({ word, why }) => `${word}: ${why}`)).to.eql([
      'Undecided: 1 of 2 checks could not tell.',
      'Undecided: No check ran.',
      'Undecided: Required, but skipped: a.c.',
      'Undecided: podlife itself had 1 error.',
      'Interrupted: The run was interrupted, so these results are incomplete.',
    ]);
  });
});
