import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { root } from '../../support/cli.js';
import { useScratch } from '../cluster/fixture.js';

describe("a node's log, for an attempt's evidence", () => {
  const path = useScratch();
  const read = (journalctl) => {
    writeFileSync(path('journalctl'), `#!/bin/sh\n${journalctl}`, { mode: 0o755 });
    const args = [`${root}/manifests/node/log-for-attempt.sh`, 'kubelet', '0', '100', 'podlife-ab1cd-1-'];
    return spawnSync('bash', args, { env: { PATH: `${path()}:${process.env.PATH}` }, encoding: 'utf8' });
  };

  it("leaves out only the entries that name nothing but other attempts' pods", () => {
    const kept = [
      'pod="podlife-ab1cd/podlife-ab1cd-1-pod"',
      'pods=["podlife-ab1cd-12-pod","podlife-ab1cd-1-pod"]',
      'Node became not ready',
    ];
    const lines = [...kept, 'pod="podlife-ab1cd/podlife-ab1cd-12-pod"'];
    expect(
      read(`cat <<'END'\n${lines.join('\n')}\nEND`)
        .stdout.trim()
        .split('\n'),
    ).to.deep.equal(kept);
  });

  it('keeps or drops an entry of several lines whole', () => {
    const entryOf = (attempt) => [
      'TIME node kubelet[1]: E0101 "Unhandled Error" err=<',
      `TIME node kubelet[1]:         container &Container{Name:podlife-ab1cd-${attempt}-pod,Command:[sh -c`,
      'TIME node kubelet[1]:         login hunter2]}',
      '                       >',
    ];
    const { stdout } = read(`cat <<'END'\n${[...entryOf(12), ...entryOf(1)].join('\n')}\nEND`);
    expect(stdout.trim().split('\n')).to.deep.equal(entryOf(1));
  });

  it('fails if the journal cannot be read', () => {
    expect(read('exit 1').status).to.equal(1);
  });
});
