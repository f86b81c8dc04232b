// The shell is a bash on this machine, which is only asked where it is.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { commandDriver } from '../../../helpers/node/command-driver.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';
import { useScratch } from '../cluster/fixture.js';
import { onLinux } from './local-node.js';

(onLinux ? describe : describe.skip)("the command driver's first use of a node", function () {
  this.timeout(20_000);
  const path = useScratch();
  const node = (name, machineID) => ({ metadata: { name }, status: { nodeInfo: { machineID } } });
  let api, items, driver;

  beforeEach(async () => {
    api = await mockApi(({ reply }) => reply(200, { metadata: {}, items }));
    const cat = `#!/bin/sh\ncase $1 in */machine-id) echo m ;; */hostname) echo here.lan ;; *) exec /bin/cat "$@" ;; esac\n`;
    writeFileSync(path('cat'), cat, { mode: 0o700 });
    const script = 'echo >>"$0/opened"; PATH=$0:$PATH exec "$1"';
    driver = commandDriver(api.kube, { exec: ['sh', '-c', script, path()] });
  });
  afterEach(() => api.close());

  async function use(name) {
    const channel = await driver.connect(name);
    channel.close();
    await channel.ended;
  }

  it('takes its host name, asks only once, and needs no API for that', async () => {
    await use('here');
    await use('here');
    expect([readFileSync(path('opened'), 'utf8').length, api.calls.length]).to.deep.equal([3, 0]);
  });

  it('takes its machine id', async () => {
    items = [node('worker', 'm')];
    await use('worker');
  });

  it('refuses another node, though it has the same machine id', async () => {
    items = [node('worker', 'm'), node('here', 'm')];
    expect((await failureOf(use('worker'))).message).to.contain('command.exec for worker leads to the node here.');
  });

  it('refuses a machine that is no node, each time', async () => {
    items = [node('worker', 'other')];
    await failureOf(use('worker'));
    expect((await failureOf(use('worker'))).message).to.contain('"here.lan", which has neither');
  });

  it('says why a command gave no shell', async () => {
    driver = commandDriver(api.kube, { exec: ['sh', '-c', 'echo log in first >&2'] });
    expect((await failureOf(use('worker'))).message).to.equal('No connection to worker: log in first');
  });
});
