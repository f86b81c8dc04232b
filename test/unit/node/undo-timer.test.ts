import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { describe, it } from 'mocha';
import { manifestText } from '../../../helpers/kube/manifest.js';
import { temporaryFolder } from '../../support/cli.js';
import { onLinux } from './local-node.js';

(onLinux ? describe : describe.skip)('a disruption that podlife does not end', () => {
  it("is undone by the node's timer, which leaves alone one that has been undone", async () => {
    const [entry, undone] = ['entry', 'undone'].map((name) => join(temporaryFolder(), name));
    const timer = () => execa('bash', ['-c', manifestText('node/undo-timer.sh'), 'timer', entry, '1']);
    await timer();
    expect(existsSync(undone)).to.equal(false);
    writeFileSync(entry, `touch ${undone}`);
    await timer();
    expect([existsSync(entry), existsSync(undone)]).to.deep.equal([false, true]);
  });

  it('has its container node started by the guard, unless podlife dismisses that', async () => {
    const folder = temporaryFolder();
    const [engine, calls] = ['engine', 'calls'].map((name) => join(folder, name));
    writeFileSync(engine, `#!/bin/sh\necho "$*" >>${calls}\necho false`, { mode: 0o755 });
    const guard = (input) =>
      execa('sh', ['-c', manifestText('driver/restart-unattended.sh'), 'sh', engine, 'n1', 'on-failure:1'], { input });
    await guard('\n');
    expect(existsSync(calls)).to.equal(false);
    await guard('');
    expect((await execa('tail', ['-n', '2', calls])).stdout).to.equal('update --restart=on-failure:1 n1\nstart n1');
  });
});
