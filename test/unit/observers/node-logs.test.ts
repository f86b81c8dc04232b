import { EventEmitter } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { livesOf } from '../../../helpers/model/lives.js';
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
    'more NUL bytes than a pipe holds': '\0'.repeat(3_000_000),
    'half a line': line(2, 'beat 1 2').slice(0, -5),
    'NUL bytes and the end of a line': `\0\0\0${line(2, 'exit 7').slice(4)}`,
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

  describe('after a power cut', () => {
    const synced = line(0, 'start') + line(1, 'data-written one');
    const cached = line(2, 'network ok') + line(3, 'network route');
    const nul = (text) => '\0'.repeat(text.length);
    const later = (count) => Array.from({ length: count }, (_, index) => `data-found ${index}`);

    /** Each cut is given the log's text, and gives what the disk holds once the node is back. */
    async function cutting(...cuts) {
      const path = temporaryFolder();
      const file = join(path, 'witness/log');
      mkdirSync(join(path, 'witness'));
      writeFileSync(file, synced + cached);
      const { history, logs } = await following(access, path);
      await logs.catchUp('local');
      for (const cut of cuts) {
        (await access.connect()).end('power cut');
        // A new file, so that the old connection's tail, which a real cut would kill, is no part of this.
        writeFileSync(`${file}.new`, cut(readFileSync(file, 'latin1')), 'latin1');
        renameSync(`${file}.new`, file);
        await logs.catchUp('local');
      }
      const reports = history.all('report');
      return {
        heard: reports.map(({ event, detail }) => `${event} ${detail}`.trim()),
        spots: history.blindSpots('witness'),
        reports,
      };
    }
    const before = ['start', 'data-written one', 'network ok', 'network route'];

    const survivors = {
      'is empty': '',
      'ends at an earlier line': synced,
      'ends in mid-line': synced + cached.slice(0, 30),
      'ends in mid-time': synced + cached.slice(0, 4),
      'is shorter and ends in NUL bytes': `${synced}\0\0\0`,
      'is longer and ends in NUL bytes': synced + nul(cached.repeat(200)),
      'has a hole before lines that were heard': nul(synced) + cached,
      'has a hole that ends within a time': `${nul(synced)}\0\0\0${cached.slice(3)}`,
    };
    for (const [what, left] of Object.entries(survivors))
      for (const count of [1, 20])
        it(`gives each line once if it ${what}, and has gained ${count} by the time podlife is back`, async () => {
          const gained = later(count).map((report) => line(9, report));
          const { heard, spots, reports } = await cutting(() => left + gained.join(''));
          expect(heard).to.deep.equal([...before, ...later(count)]);
          expect(spots.map(({ to }) => to)).to.deep.equal([reports[before.length].at]);
        });

    it('gives each line once after a second cut', async () => {
      const first = `${synced}\0\0\0${line(9, 'term')}`;
      const { heard } = await cutting(
        () => first,
        () => first + line(12, 'exit 0'),
      );
      expect(heard).to.deep.equal([...before, 'term', 'exit 0']);
    });

    it('has no blind spot if nothing was lost', async () => {
      const { heard, spots } = await cutting((text) => text + line(9, 'exit 0'));
      expect([heard, spots]).to.deep.equal([[...before, 'exit 0'], []]);
    });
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
