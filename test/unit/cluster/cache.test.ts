import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { dropSuperseded, ensureCached, isCached } from '../../../helpers/cluster/cache.js';
import { kindFrom, pinnedKind } from '../../../helpers/cluster/kind-release.js';
import { nodeImageName } from '../../../helpers/cluster/private/node-image.js';
import { Refusal } from '../../../helpers/support/exit.js';
import { failureOf, jobIn, refusalOf, useScratch } from './fixture.js';

describe('the cache', () => {
  const path = useScratch();
  const writing = (file, recipe = 1, name = 'thing') => ({
    name,
    recipe,
    fetch: async (into) => writeFileSync(join(into, file), ''),
  });

  it('never uses what was half built', async () => {
    const broken = { ...writing('half') };
    broken.fetch = (into) =>
      writing('half')
        .fetch(into)
        .then(() => Promise.reject(new Error('cut short')));
    expect((await failureOf(ensureCached(broken, jobIn(path())))).message).to.equal('cut short');
    expect(isCached(broken)).to.equal(false);
    expect(readdirSync(await ensureCached(writing('whole'), jobIn(path())))).to.deep.equal(['whole']);
  });

  it('fetches once for two that ask together', async () => {
    let fetches = 0;
    const download = { name: 'thing', recipe: 1, fetch: async () => void fetches++ };
    await Promise.all([ensureCached(download, jobIn(path())), ensureCached(download, jobIn(path()))]);
    expect(fetches).to.equal(1);
  });

  it('fetches again when the recipe changes, and drops only what that supersedes', async () => {
    const all = [writing('old', 1), writing('new', 2), writing('other', 1, 'thing-2')];
    for (const download of all) await ensureCached(download, jobIn(path()));
    await dropSuperseded(all[1], jobIn(path()));
    expect(all.map(isCached)).to.deep.equal([false, true, true]);
  });

  it('names the node image by the content of its recipe', () => {
    cpSync(new URL('../../../manifests/node-image', import.meta.url), path('recipe'), { recursive: true });
    expect(nodeImageName({ version: '1.34.3', runtime: 'containerd-1' }, path('recipe'))).to.equal(
      nodeImageName({ version: '1.34.3', runtime: 'containerd-1' }),
    );
    appendFileSync(path('recipe/files/usr/local/bin/boot'), '\n');
    expect(nodeImageName({ version: '1.34.3', runtime: 'containerd-1' }, path('recipe'))).not.to.equal(
      nodeImageName({ version: '1.34.3', runtime: 'containerd-1' }),
    );
  });
});

describe('the pinned kind', () => {
  const path = useScratch();
  const sha256 = createHash('sha256').update('genuine').digest('hex');
  const server = createServer(({ url }, response) => response.writeHead(url === '/gone' ? 404 : 200).end(url.slice(1)));
  const served = (body) => kindFrom(`http://127.0.0.1:${server.address().port}/${body}`, sha256, '0.31.0');
  before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  after(() => server.close().closeAllConnections());

  it('is kept, executable, when its checksum is right', async () => {
    const file = join(await ensureCached(served('genuine'), jobIn(path())), 'kind');
    expect(readFileSync(file, 'utf8')).to.equal('genuine');
    expect(statSync(file).mode & 0o100).to.equal(0o100);
  });

  it('is refused and not kept when its checksum is wrong, or the server lacks it', async () => {
    expect(await refusalOf(ensureCached(served('altered'), jobIn(path())))).to.include(`not ${sha256}`);
    expect(await refusalOf(ensureCached(served('gone'), jobIn(path())))).to.include('HTTP 404');
    expect(isCached(served('genuine'))).to.equal(false);
  });

  it('differs by platform, and says what to install where there is none', () => {
    expect(pinnedKind('0.31.0', 'darwin', 'arm64').recipe).not.to.equal(pinnedKind('0.31.0', 'darwin', 'x64').recipe);
    expect(() => pinnedKind('0.32.0', 'win32', 'x64')).to.throw(Refusal, 'Install kind 0.32.0 or later');
  });
});
