import { EventEmitter } from 'node:events';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { livesOf } from '../../../helpers/history/lives.js';
import { Clocks } from '../../../helpers/observers/clock.js';
import { NodeLogs } from '../../../helpers/observers/node-logs.js';
import { temporaryFolder } from '../../support/cli.js';
import { localNode, onLinux, until } from '../node/local-node.js';
import { listening, prefix } from './listening.js';

async function following(access, path) {
  const { feed, history } = listening();
  const clocks = new Clocks(() => undefined);
  const logs = new NodeLogs({ open: async () => ({ access, scratch: { path } }) }, feed, clocks);
  await logs.follow(access.name);
  return { history, logs, clock: clocks.of(access.name) };
}

(onLinux ? describe : describe.skip)("a node's witness log", () => {
  const began = Math.floor(Date.now() / 1000) - 60;
  const line = (second, report) => `${began + second}.000000 ${prefix}pod main ${began}.000000 ${report}\n`;
  let access;
  beforeEach(() => (access = localNode()));
  afterEach(() => access.close());

  async function hearing(text) {
    const path = temporaryFolder();
    mkdirSync(join(path, 'witness'));
    writeFileSync(join(path, 'witness/log'), '');
    const { history, logs } = await following(access, path);
    appendFileSync(join(path, 'witness/log'), text);
    await logs.catchUp('local');
    const [life] = livesOf(history);
    return { life, torn: history.blindSpots('witness').map(({ from, to }) => [from - life.start, to - life.start]) };
  }

  it('is heard whole once podlife has caught up', async () => {
    const { life, torn } = await hearing(line(0, 'start') + line(1, 'term') + line(2, 'exit 0'));
    expect([torn, life.unheard, life.exitCode]).to.deep.equal([[], undefined, 0]);
  });

  const tears = {
    'NUL bytes': '\0'.repeat(300),
    'half a line and NUL bytes': `${began + 2}.00\0\0\0`,
    noise: 'sh: \n',
  };
  for (const [what, tear] of Object.entries(tears)) {
    it(`has a blind spot between the lines around ${what}, and loses neither`, async () => {
      const { life, torn } = await hearing(line(0, 'start') + line(1, 'term') + tear + line(9, 'exit 0'));
      expect(torn).to.deep.equal([[1000, 9000]]);
      expect(life).to.include({ unheard: 'The witness log on local is torn.', term: life.start + 1000, exitCode: 0 });
    });
  }

  it('can be caught up with when it ends in NUL bytes', async () => {
    const { torn } = await hearing(`${line(0, 'start')}\0\0\0`);
    expect(torn).to.have.length(1);
    expect(torn[0][1]).to.be.below(Infinity);
  });
});

describe('a node that comes back', () => {
  async function rebooting(stepMs) {
    let aheadMs = 0;
    const run = async () => String((Date.now() + aheadMs) / 1000);
    const access = Object.assign(new EventEmitter(), { name: 'w', run, follow: async () => undefined });
    const { history, clock } = await following(access, '/scratch');
    access.emit('lost');
    expect(history.blindSpots('node')[0]).to.include({ subject: 'w', to: Infinity });
    aheadMs = stepMs;
    access.emit('reconnected');
    await new Promise(setImmediate);
    expect(history.blindSpots('node')[0].to).to.be.below(Infinity);
    return { history, clock };
  }

  it('has lost nothing that its witnesses said', async () =>
    expect((await rebooting(0)).history.blindSpots('witness')).to.deep.equal([]));

  it('has a blind spot over the time that it was away, if its clock stepped', async () => {
    const { history, clock } = await rebooting(3_600_000);
    await until('the step', () => history.blindSpots('witness').length > 0);
    const [{ why, from }] = history.blindSpots('witness');
    expect(why).to.match(/^The clock of w stepped by 3\d{3}\.\d s\.$/);
    expect(from).to.equal(history.blindSpots('node')[0].from);
    expect(clock.offset).to.be.below(-3_000_000);
  });
});
