import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { podlife, temporaryFolder } from '../../support/cli.js';
import { copyOf, sample, verdictsOf } from './samples.js';

const verdicts = (folder) => verdictsOf(readResults(folder));

/** Makes any import of the Kubernetes client fail. */
const hook = `export function resolve(name, context, next) { if (name.includes('client-node')) throw new Error('loaded the client'); return next(name, context); }`;
const register = `import { register } from 'node:module'; register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});`;
const noClient = { env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(register)}` } };

describe('podlife list', () => {
  it('gives every check with its proof, and loads no client', async () => {
    const checks = JSON.parse((await podlife(['list', '--json'], noClient)).stdout);
    expect(checks).to.have.length.of.at.least(102);
    for (const check of checks) expect(check).to.include.keys('id', 'guarantee', 'basis', 'proof');
    expect(checks.filter(({ proof }) => proof !== 'record').length).to.be.at.least(40);
  });
});

describe('podlife judge', () => {
  it('opens a run of format 1 whole, and gives its verdicts again with no client', async () => {
    const folder = copyOf('format-1');
    const { exitCode, all } = await podlife(['judge', folder], noClient);
    expect(exitCode, all).to.equal(0);
    expect(verdicts(folder)).to.deep.equal(verdicts(sample('format-1')));
    expect(readdirSync(folder)).to.include.members(['junit.xml', 'metrics.prom', 'report.html']);
  });

  it('makes known issues fail with --strict', async () => {
    const folder = copyOf('format-1');
    expect((await podlife(['judge', folder, '--strict'])).exitCode).to.equal(1);
    expect(verdicts(folder)).to.include({ 'namespace.conditions': 'fail' });
  });

  it('still catches the bugs of 1.22.4, and names their fixes', async () => {
    const folder = copyOf('v1.22.4');
    const { exitCode, stdout } = await podlife(['judge', folder]);
    expect(exitCode).to.equal(1);
    expect(verdicts(folder)).to.deep.equal(verdicts(sample('v1.22.4')));
    expect(verdicts(folder)).to.include({
      'static.replace-no-overlap': 'fail',
      'static.replace-grace': 'pass',
      'namespace.conditions': 'pass',
    });
    expect(stdout).to.match(
      /Fixed in 1.22.5 and 1.23.0: kubernetes\/kubernetes#104743[^]*Again: podlife run --only static.replace-no-overlap --kubernetes-version 1.22.4/,
    );
  });

  it('exits 1 when a pass of the baseline has become known', async () => {
    const { exitCode, stdout } = await podlife(['judge', copyOf('format-1'), '--baseline', sample('v1.22.4')]);
    expect(exitCode).to.equal(1);
    expect(stdout).to.match(/namespace\.conditions.*pass.*known/);
  });

  it('says in one line why it cannot write a report', async () => {
    const folder = copyOf('format-1');
    mkdirSync(join(folder, 'junit.xml'));
    const { exitCode, stderr } = await podlife(['judge', folder]);
    expect(stderr).to.match(/^podlife: Cannot write .*junit\.xml: .*directory.*$/);
    expect(exitCode).to.equal(2);
    expect(verdicts(folder)).to.deep.equal(verdicts(sample('format-1')));
  });

  it('refuses an interrupted run as its baseline, before it rewrites anything', async () => {
    const [folder, killed] = [copyOf('format-1'), temporaryFolder()];
    writeFileSync(join(killed, 'results.json'), JSON.stringify({ ...readResults(folder), interrupted: true }));
    const { exitCode, stderr } = await podlife(['judge', folder, '--baseline', killed]);
    expect([exitCode, stderr]).to.match(/^2,.*was interrupted/);
    expect(readdirSync(folder)).to.have.members(['records', 'results.json']);
  });

  it('leaves the results alone when a record is missing', async () => {
    const folder = copyOf('format-1');
    rmSync(join(folder, 'records/static'), { recursive: true });
    const { exitCode, stderr } = await podlife(['judge', folder]);
    expect([exitCode, stderr]).to.match(/^2,.*lacks records\/static/);
    expect(readFileSync(join(folder, 'results.json'), 'utf8')).to.equal(
      readFileSync(join(sample('format-1'), 'results.json'), 'utf8'),
    );
  });
});

describe('podlife run', () => {
  const suite = (text) => {
    const file = join(temporaryFolder(), 'suite.mjs');
    writeFileSync(file, text);
    return file;
  };
  const refusals = [
    [['--onyl', 'x'], /unknown option '--onyl'/],
    [['--only', 'nothing.*'], /matches no check/],
    [['--repeat', 'often'], /--repeat/],
    [['--kubernetes-version', 'latest'], /latest/],
    [['--baseline', 'no/such/run'], /no\/such\/run/],
    [['--summary', temporaryFolder()], /Cannot write/],
    [['--suite', suite('export const answer = 42;')], /exports no scenario/],
    [['--context', 'absent', '--kubeconfig', suite('{}')], /absent/],
  ];

  for (const [flags, message] of refusals) {
    it(`refuses ${flags[0]} ${message.source} before it makes anything`, async () => {
      const out = join(temporaryFolder(), 'run');
      const { exitCode, stderr } = await podlife(['run', '--out', out, ...flags]);
      expect(stderr).to.match(message).and.not.to.contain('    at ');
      expect([exitCode, existsSync(out)]).to.deep.equal([2, false]);
    });
  }

  it('never writes over an earlier run', async () => {
    const { exitCode, stderr } = await podlife(['run', '--out', copyOf('v1.22.4')]);
    expect([exitCode, stderr]).to.match(/^2,.*already holds a run/);
  });
});
