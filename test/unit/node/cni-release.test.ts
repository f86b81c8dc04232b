import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { useScratch } from '../cluster/fixture.js';

describe('lifting staged CNI failures', () => {
  const path = useScratch();

  function released(leases) {
    writeFileSync(path('leases'), `${leases}\n`);
    writeFileSync(path('plugin'), '#!/bin/sh\necho "$CNI_COMMAND $CNI_CONTAINERID" >>"$0.calls"\n', { mode: 0o700 });
    for (const sandbox of ['freed', 'held']) {
      writeFileSync(path(`${sandbox}.env`), 'declare -x CNI_NETNS=/none\n');
      writeFileSync(path(`${sandbox}.plugin`), '{}');
    }
    const scripts = ['release', 'del'].map((name) =>
      readFileSync(new URL(`../../../manifests/node/cni-${name}.sh`, import.meta.url), 'utf8'),
    );
    execFileSync('bash', ['-c', ...scripts, path(), path('plugin')]);
    return readFileSync(path('plugin.calls'), 'utf8');
  }

  it('sends a DEL only where a lease is held', () => {
    mkdirSync(path('store'));
    writeFileSync(path('store/10.0.0.5'), 'held\r\neth0');
    expect(released(path('store'))).to.equal('DEL held\n');
  });

  it('sends every DEL with another allocator', () => expect(released('')).to.equal('DEL freed\nDEL held\n'));

  it('sends every DEL if the leases are not where they should be', () =>
    expect(released(path('absent'))).to.equal('DEL freed\nDEL held\n'));
});
