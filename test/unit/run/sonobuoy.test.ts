import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { describe, it } from 'mocha';
import { withSonobuoy } from '../../../helpers/commands/sonobuoy.js';
import { podlife, temporaryFolder } from '../../support/cli.js';
import { copyOf, judge } from './samples.js';

/** What Sonobuoy's worker would send on, unpacked. */
async function received(results) {
  const folder = temporaryFolder();
  const { stdout } = await execa('tar', ['-xvzf', readFileSync(join(results, 'done'), 'utf8'), '-C', folder]);
  return { names: stdout.split('\n'), read: (name) => readFileSync(join(folder, name), 'utf8') };
}

describe('the hand-over to Sonobuoy', () => {
  for (const exitCode of [0, 3])
    it(`has the run folder, and a failed case only if the exit code is not 0: ${exitCode}`, async () => {
      const [folder, results] = [copyOf('format-2'), temporaryFolder()];
      await judge(folder);
      expect(await withSonobuoy(results, async () => ({ exitCode, folder }))).to.include({ exitCode });
      const { names } = await received(results);
      expect(names).to.include.members(['./junit.xml', './report.html', './results.json']);
      expect(names.includes('run/junit.xml')).to.equal(exitCode !== 0);
    });

  it('has a failed case with the cause, for a run that could not begin', async () => {
    const results = temporaryFolder();
    const env = { KUBERNETES_SERVICE_HOST: '' };
    const { exitCode } = await podlife(['run', '--in-cluster', '--sonobuoy', results, '--out', temporaryFolder()], {
      env,
    });
    expect(exitCode).to.equal(2);
    expect((await received(results)).read('run/junit.xml')).to.match(/<failure message="--in-cluster is for a pod/);
  });
});
