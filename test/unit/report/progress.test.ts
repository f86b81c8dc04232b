import { rejects } from 'node:assert/strict';
import { PassThrough, Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { createProgress } from '../../../helpers/report/progress.js';
import { check } from './builders.js';

function open({
  isTTY = false,
  inputIsTTY = isTTY,
  env = {},
}: {
  isTTY?: boolean;
  inputIsTTY?: boolean;
  env?: object;
}) {
  let text = '';
  const sink = new Writable({
    write(chunk, _encoding, done) {
      text += chunk;
      done();
    },
  });
  const input = Object.assign(new PassThrough(), { isTTY: inputIsTTY });
  const progress = createProgress(Object.assign(sink, { isTTY, columns: 80 }), input, { NO_COLOR: '1', ...env });
  return { progress, input, written: () => text, lines: () => text.replace(/\d+\.\d s$/gm, 'N s').split('\n') };
}

describe('progress in plain lines', () => {
  it('says when overlapping steps begin and end, and hands on their outcomes', async () => {
    const { progress, lines } = open({});
    const value = await progress.step('Outer', async () => {
      await rejects(
        progress.step('Inner', () => Promise.reject(new Error('no'))),
        /no/,
      );
      return 7;
    });
    expect(value).to.equal(7);
    expect(lines()).to.eql(['Outer…', 'Inner…', 'Inner: stopped after N s', 'Outer: done in N s', '']);
  });

  it('names each scenario once, as it starts, also on a terminal in CI', () => {
    const { progress, lines } = open({ isTTY: true, env: { CI: 'true' } });
    progress.running(['a'], 0, 2);
    progress.running(['a', 'b'], 0, 2);
    progress.running(['b'], 1, 2);
    expect(lines()).to.eql(['[0/2 done] started: a', '[0/2 done] started: b', '']);
  });

  it("says on a check's line what was not checked", () => {
    const { progress, written } = open({});
    progress.checked(check('a.b', { notChecked: ['Routes.', 'Leases.'] }));
    expect(written()).to.equal('✓ pass         a.b (21.4 s) Not checked: Routes. Not checked: Leases.\n');
  });

  it('gives a check one clean line', () => {
    const { progress, written } = open({});
    progress.checked(check('a.b', { verdict: 'fail', message: '\x1b[2JToo late.\nMore.' }));
    expect(written()).to.equal('✗ fail         a.b (21.4 s) Too late.\n');
  });
});

describe('progress on a terminal', () => {
  const eraseLine = '\x1b[2K';

  it('shows steps and scenarios below the lines that stay, until it is stopped', async () => {
    const { progress, written } = open({ isTTY: true });
    const lastFrame = () => stripVTControlCharacters(written().split(eraseLine).at(-1)!);
    await progress.step('Pull', async () => expect(lastFrame()).to.match(/Pull… \d+ s/));
    progress.running([...'abcdefghij'], 3, 20);
    progress.say('Stays.');
    expect(lastFrame()).to.match(/Stays\.\n3\/20 scenarios done. Running:\n {2}a\n[^]* {2}and 2 more\n$/);
    progress.stop();
    progress.say('After.');
    expect(lastFrame()).to.include('After.').and.not.include('Running');
  });
});

describe('a question', () => {
  for (const [name, keys, expected] of [
    ['y', 'y\r', true],
    ['Yes', ' Yes\r', true],
    ['n', 'n\r', false],
    ['Enter', '\r', false],
    ['Ctrl-C', 'y\x03', false],
    ['Ctrl-D', '\x04', false],
  ] as const) {
    it(`takes ${name} for ${expected ? 'yes' : 'no'}`, async () => {
      const { progress, input, written } = open({ isTTY: true });
      const answer = progress.confirm('Facts.', 'Go on?');
      progress.say('Meanwhile.');
      expect(written()).to.include('Facts.\n').and.include('Go on? [y/N]').and.not.include('Meanwhile.');
      input.write(keys);
      expect(await answer).to.equal(expected);
      expect(written()).to.include('Meanwhile.');
      progress.stop();
    });
  }

  it('is not asked unless both ends are terminals', async () => {
    for (const isTTY of [true, false]) {
      const { progress, written } = open({ isTTY, inputIsTTY: !isTTY });
      expect(await progress.confirm('Facts.', 'Go on?')).to.equal(true);
      expect(written()).to.include('Facts.').and.not.include('Go on?');
      progress.stop();
    }
  });
});
