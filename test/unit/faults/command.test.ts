import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';

const podlife = fileURLToPath(new URL('../../../scripts/podlife.ts', import.meta.url));

describe('podlife prove', () => {
  let folder: string;
  before(() => void (folder = mkdtempSync(join(tmpdir(), 'prove-'))));
  after(() => rmSync(folder, { recursive: true }));

  const prove = (...args: string[]) =>
    spawnSync(process.execPath, ['--import', 'tsx', podlife, 'prove', ...args], { encoding: 'utf8' });
  // The kind configuration does not exist, so that no mistake here can make a cluster.
  const unmakeable = (out: string) => ['--kind-config', join(folder, 'none.yaml'), '--out', join(folder, out)];

  it('refuses a context, as a flag or from a file', () => {
    writeFileSync(join(folder, 'podlife.yaml'), 'context: staging\n');
    for (const args of [
      ['--context', 'staging'],
      ['--config', join(folder, 'podlife.yaml')],
    ]) {
      const { status, stderr } = prove(...args, '--only', 'reboot.init-rerun');
      expect(stderr).to.include('only clusters that podlife made');
      expect(status).to.equal(2);
    }
  });

  it('goes on after a failed set-up, and exits 2', () => {
    const faults = ['--fault', 'early-kill', '--fault', 'second-del'];
    const { status, stdout } = prove(...faults, '--parallel', '2', ...unmakeable('new'));
    expect(stdout).to.match(/termination\.grace-period +fault +early-kill +\S+ +not run/);
    expect(stdout).to.match(/^early-kill: .*none\.yaml/m);
    expect(stdout).to.match(/^second-del: .*none\.yaml/m);
    expect(status).to.equal(2);
  });

  it('refuses a folder that holds an earlier proof before it begins any', () => {
    mkdirSync(join(folder, 'used/second-del/records'), { recursive: true });
    const { status, stdout, stderr } = prove(...unmakeable('used'));
    expect(stderr).to.include('second-del already holds a run');
    expect({ status, stdout }).to.deep.equal({ status: 2, stdout: '' });
  });
});
