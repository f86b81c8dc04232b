// What podlife leaves to the machine that it runs on.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { limitsOf } from '../../../helpers/cluster/private/node-limits.js';
import { identify, isAlive, processId, signalGroup, signalProcess } from '../../../helpers/cluster/processes.js';

describe('a signal', () => {
  // Signal 0 is never delivered, so this test could do no harm if it failed.
  it('goes to no pid of 1 or below', () => {
    for (const pid of [1, 0, -1]) {
      expect(identify(pid)).to.equal(undefined);
      expect(processId.safeParse({ pid, started: '' }).success).to.equal(false);
      expect([signalProcess({ pid, started: '' }, 0), signalGroup({ pid, started: '' }, 0)]).to.deep.equal([
        false,
        false,
      ]);
    }
  });

  it('does not go to a later process with the same pid, or to its group', async () => {
    const child = spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
    const now = identify(child.pid);
    const earlier = { ...now, started: 'long ago' };
    expect([signalProcess(earlier, 'SIGKILL'), signalGroup(earlier, 'SIGKILL'), isAlive(now)]).to.deep.equal([
      false,
      false,
      true,
    ]);
    expect(signalGroup(now, 'SIGKILL')).to.equal(true);
    await once(child, 'exit');
  });
});

describe("the private engine's nodes", () => {
  it('together leave the machine a quarter of its memory and of its process ids', () => {
    const machine = { memoryBytes: 16 * 2 ** 30, processes: 32_768 };
    const nodes = ['control-plane', 'worker', 'worker', 'worker'].map((role) => limitsOf(role, 4, machine));
    for (const what of ['memoryBytes', 'processes'])
      expect(nodes.reduce((total, node) => total + node[what], 0)).to.be.within(
        0.7 * machine[what],
        0.75 * machine[what],
      );
  });
});
