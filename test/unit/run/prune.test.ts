import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { loadSettings } from '../../../helpers/config/settings.js';
import { pruneRuns } from '../../../helpers/run/run-folder.js';
import { temporaryFolder } from '../../support/cli.js';

describe('--keep-runs', () => {
  it('removes the oldest of the folders that runs named, and nothing else', () => {
    const folder = temporaryFolder();
    const others = ['20250101T000000-aaaaa-keep', 'before-upgrade', 'hunt-20250101T000000-aaaaa'];
    const runs = ['20251231T235959-zzzzz', '20260101T000000-bbbbb', '20260102T000000-aaaaa'];
    for (const name of [...others, ...runs]) mkdirSync(join(folder, name, 'records'), { recursive: true });
    symlinkSync(join(folder, 'before-upgrade'), join(folder, '20240101T000000-aaaaa'));
    expect(pruneRuns(folder, 5)).to.deep.equal([]);
    expect(pruneRuns(folder, 2)).to.have.length(1);
    expect(readdirSync(folder)).to.have.members([...others, '20240101T000000-aaaaa', ...runs.slice(1)]);
    expect(pruneRuns(join(folder, 'absent'), 0)).to.deep.equal([]);
  });

  it('is refused beside --out, where it would prune other runs than this one', () => {
    expect(loadSettings({ keepRuns: '30' }).keepRuns).to.equal(30);
    expect(() => loadSettings({ keepRuns: '30', out: 'here' })).to.throw(/--keep-runs: .*--out/);
  });
});
