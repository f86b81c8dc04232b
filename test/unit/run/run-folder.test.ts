import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { beforeEach, describe, it } from 'mocha';
import { RunFolder } from '../../../helpers/run/run-folder.js';
import { Refusal, cannotWrite } from '../../../helpers/support/exit.js';
import { temporaryFolder } from '../../support/cli.js';

describe('a run folder', () => {
  let path;
  beforeEach(() => (path = temporaryFolder()));

  for (const name of ['junit.xml', 'report.html', 'results.json', 'evidence']) {
    it(`is refused, and left as it is, if it holds another tool's ${name}`, () => {
      writeFileSync(join(path, name), 'mine');
      expect(() => new RunFolder(path).claim()).to.throw(Refusal, `already holds ${name}`);
      expect([readdirSync(path), readFileSync(join(path, name), 'utf8')]).to.deep.equal([[name], 'mine']);
    });
  }

  it('may hold unrelated files, which outlast a set-up that failed', () => {
    writeFileSync(join(path, 'other.txt'), 'mine');
    const folder = new RunFolder(path);
    folder.claim();
    expect(readdirSync(path)).to.have.members(['other.txt', 'records']);
    folder.release();
    expect(readdirSync(path)).to.deep.equal(['other.txt']);
  });

  it('goes to only one of two runs', () => {
    new RunFolder(join(path, 'a/b')).claim();
    expect(() => new RunFolder(join(path, 'a/b')).claim()).to.throw(Refusal, 'already holds a run');
  });

  it('is refused in one line where it cannot be made', () => {
    writeFileSync(join(path, 'file'), '');
    expect(() => new RunFolder(join(path, 'file/run')).claim()).to.throw(Refusal, /^Cannot write .*not a directory.*$/);
  });

  it('has plain words for a disk that is read-only or not ours', () => {
    expect(['EROFS', 'EACCES'].map((code) => cannotWrite('run', { code }).message)).to.deep.equal([
      'Cannot write run: the file system is read-only.',
      'Cannot write run: permission is denied.',
    ]);
  });

  it('tells once of a full disk, and leaves no hole in the record when there is room again', function () {
    if (!existsSync('/dev/full')) this.skip();
    const [failures, file] = [[], join(path, 'records/a/b.1.1.jsonl')];
    mkdirSync(join(path, 'records/a'), { recursive: true });
    symlinkSync('/dev/full', file);
    const folder = new RunFolder(path, ({ message }) => failures.push(message));
    const write = folder.recordWriter({ scenario: 'a/b', repeat: 1, try: 1 });
    write('one');
    write('two');
    rmSync(file);
    write('three');
    expect(failures).to.deep.equal([`Cannot write ${file}: the disk is full.`]);
    expect(existsSync(file)).to.equal(false);
  });

  it('tells of a record that was removed, and does not go on in a new one', () => {
    const failures = [];
    const write = new RunFolder(path, ({ message }) => failures.push(message)).recordWriter({
      scenario: 'a/b',
      repeat: 1,
      try: 1,
    });
    write('one');
    rmSync(join(path, 'records/a/b.1.1.jsonl'));
    write('two');
    expect(failures).to.have.length(1);
    expect(failures[0]).to.match(/^Cannot write .*no such file/);
    expect(existsSync(join(path, 'records/a/b.1.1.jsonl'))).to.equal(false);
  });
});
