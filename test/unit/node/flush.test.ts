import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { useScratch } from '../cluster/fixture.js';

/** As in Docker Hub's busybox. It leaves a file where the real one would flush the machine. */
const bluntSync = '#!/bin/sh\n[ "$1" = --help ] && echo "Usage: sync" || : >"$0.ran"\n';

for (const file of ['witness/witness.sh', 'node/volume-mark.sh'])
  describe(`${file}, where sync takes no file`, () => {
    const path = useScratch();
    const script = readFileSync(new URL(`../../../manifests/${file}`, import.meta.url), 'utf8');

    function flushes(target) {
      mkdirSync(path('bin'), { recursive: true });
      writeFileSync(path('bin/sync'), bluntSync, { mode: 0o700 });
      const env = { PATH: `${path('bin')}:${process.env.PATH}`, TARGET: target };
      // Given no arguments, each script only defines its functions.
      const { status } = spawnSync('bash', ['-c', `${script}\nflush "$TARGET"`], { env });
      expect(existsSync(path('bin/sync.ran')), 'the whole machine was flushed').to.equal(false);
      return status === 0;
    }

    it('flushes a file and its folder, and leaves the data as it was', () => {
      writeFileSync(path('lives'), 'one\n');
      expect([flushes(path('lives')), flushes(path())]).to.deep.equal([true, true]);
      expect(readFileSync(path('lives'), 'utf8')).to.equal('one\n');
    });

    it('fails where the kernel refuses fsync, as on /proc', () => expect(flushes('/proc/version')).to.equal(false));
  });
