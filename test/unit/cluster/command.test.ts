import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { attempt, run, tail } from '../../../helpers/cluster/command.js';
import { becomes, identify, isAlive } from '../../../helpers/cluster/processes.js';
import { failureOf, refusalOf, useScratch } from './fixture.js';

describe('commands', () => {
  const path = useScratch();

  it('names the command, its exit code and its last words', async () => {
    const message = await refusalOf(run('sh', ['-c', 'echo no space >&2; exit 3'], { seconds: 30 }));
    expect(message).to.match(/^`sh -c .*` exited with code 3\.\n {2}no space$/);
    expect((await attempt(path('none'), [], { seconds: 30 })).problem).to.equal('is not installed');
  });

  it('ends at its deadline, though a grandchild holds the output open', async () => {
    const { problem } = await attempt('sh', ['-c', 'sleep 600 & wait'], { seconds: 0.2 });
    expect(problem).to.equal('did not finish within 0.2 s');
  });

  it('ends the whole group on an abort', async () => {
    const abort = new AbortController();
    const script = 'sleep 600 & echo $! >"$0.new"; mv "$0.new" "$0"; wait';
    const running = failureOf(run('sh', ['-c', script, path('pid')], { seconds: 60, signal: abort.signal }));
    await becomes(() => existsSync(path('pid')), 30_000);
    const grandchild = identify(Number(readFileSync(path('pid'), 'utf8')));
    expect(isAlive(grandchild)).to.equal(true);
    abort.abort(new Error('interrupted'));
    expect((await running).message).to.equal('interrupted');
    expect(await becomes(() => !isAlive(grandchild), 30_000)).to.equal(true);
  });

  it('does not take a reused pid for the process that had it', () => {
    expect(isAlive(identify(process.pid))).to.equal(true);
    expect(isAlive({ pid: process.pid, started: 'earlier' })).to.equal(false);
  });

  it('keeps terminal controls out of a quoted output', () => {
    expect(tail('one\n\u001b[31mtwo \u0008\r\nthree\n', 2)).to.equal('\n  two\n  three');
  });
});
