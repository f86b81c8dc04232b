// The proxy here takes every tunnel to 127.0.0.1, whatever host it is asked for.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect as dial } from 'node:net';
import { Watch } from '@kubernetes/client-node';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { fetchBytes } from '../../../helpers/cluster/fetch-bytes.js';
import { connect } from '../../../helpers/kube/connect.js';
import { proxyFor } from '../../../helpers/kube/proxy.js';
import { execChannel } from '../../../helpers/node/pod-driver.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';
import { useScratch } from '../cluster/fixture.js';
import { certificate } from './certificates.js';

describe('the choice of a proxy', () => {
  const HTTPS_PROXY = 'http://proxy.test:3128/';
  for (const [host, NO_PROXY, direct] of [
    ['a.test', '', false],
    ['localhost:6443', '', true],
    ['127.0.0.2', '', true],
    ['[::1]', '', true],
    ['a.test', '*', true],
    ['a.test', 'b.test, A.test', true],
    ['x.a.test', 'a.test', true],
    ['xa.test', 'a.test', false],
    ['a.test', '.a.test', false],
    ['x.a.test', '*.a.test', true],
    ['a.test', 'a.test:443', true],
    ['a.test:6443', 'a.test:443', false],
    ['10.1.2.3', '10.0.0.0/8', true],
    ['10.1.2.3', '10.2.0.0/16,10.0.0.0/99,/8,:443,', false],
    ['10.1.2.3:6443', '10.1.2.3:6443', true],
    ['[fd00::1]', 'fd00::/8', true],
    ['[fd00::1]', 'fd00:0::1', true],
    ['[fd00::1]', '[fd00::1]:80', false],
  ]) {
    it(`is ${direct ? 'none' : 'HTTPS_PROXY'} for ${host} with NO_PROXY=${NO_PROXY}`, () =>
      expect(proxyFor(`https://${host}`, { HTTPS_PROXY, NO_PROXY })).to.equal(direct ? undefined : HTTPS_PROXY));
  }

  it('goes by the scheme, prefers upper case, and assumes http', () => {
    expect(proxyFor('http://a.test', { HTTPS_PROXY })).to.equal(undefined);
    expect(proxyFor('https://a.test', { HTTP_PROXY: HTTPS_PROXY })).to.equal(undefined);
    expect(proxyFor('https://a.test', { HTTPS_PROXY, https_proxy: 'other.test' })).to.equal(HTTPS_PROXY);
    expect(proxyFor('http://a.test', { http_proxy: 'proxy.test:3128' })).to.equal(HTTPS_PROXY);
  });

  it('refuses what is no proxy, without repeating it', () =>
    expect(() => proxyFor('https://a.test', { HTTPS_PROXY: 'ftp://me:secret@p' })).to.throw(/^HTTPS_PROXY is [^@]*$/));
});

describe('through a proxy', () => {
  const path = useScratch();
  const serving = certificate('api.localhost');
  const variables = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
  let api, proxy, proxyUrl, tunnels, sockets, answer, saved;

  beforeEach(async () => {
    api = await mockApi(({ reply }) => reply(200, { gitVersion: 'v1.34.3', type: 'ADDED' }), serving);
    [tunnels, sockets, answer] = [[], [], 200];
    proxy = createServer().on('connect', ({ url, headers }, socket) => {
      tunnels.push(`${url.split(':')[0]} ${atob(headers['proxy-authorization']?.slice('Basic '.length) ?? '')}`);
      sockets.push(socket.on('error', () => undefined));
      if (answer) socket.write(`HTTP/1.1 ${answer} So\r\n\r\n`);
      if (answer !== 200) return;
      const onward = dial(Number(url.split(':')[1]), '127.0.0.1').on('error', () => undefined);
      sockets.push(onward);
      socket.pipe(onward).pipe(socket);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    proxyUrl = `http://me:secret@127.0.0.1:${proxy.address().port}`;
    saved = Object.entries(process.env).filter(([name]) => variables.includes(name));
    for (const name of variables) delete process.env[name];
    Object.assign(process.env, { HTTPS_PROXY: proxyUrl, HTTP_PROXY: proxyUrl });
  });

  afterEach(async () => {
    for (const name of variables) delete process.env[name];
    Object.assign(process.env, Object.fromEntries(saved));
    for (const socket of sockets) socket.destroy();
    proxy.close();
    await api.close();
  });

  const named = (url) => url.replace('127.0.0.1', 'api.localhost');
  function open(cluster, more = {}) {
    const config = {
      contexts: [{ name: 't', context: { cluster: 'c' } }],
      clusters: [{ name: 'c', cluster: { 'certificate-authority-data': btoa(serving.cert), ...cluster } }],
    };
    writeFileSync(path('config'), JSON.stringify(config));
    return connect({ context: 't', kubeconfig: path('config'), ...more });
  }

  it('go requests, watches and exec', async () => {
    const { kube } = await open({ server: named(api.url) });
    const stop = new AbortController();
    const watch = new Watch(kube.transport.configUntil(stop.signal));
    expect(await new Promise((resolve) => watch.watch('/api/v1/pods', {}, resolve, resolve))).to.equal('ADDED');
    stop.abort();
    api.server.on('upgrade', (_request, socket) => socket.end('HTTP/1.1 418 Reached\r\n\r\n'));
    expect(await execChannel(kube, { metadata: { name: 'p', namespace: 'n' } }, ['true']).ended).to.contain('418');
    expect(tunnels).to.deep.equal(Array(4).fill('api.localhost me:secret'));
  });

  it('goes nothing for loopback', async () => {
    await open({ server: api.url });
    expect(tunnels).to.deep.equal([]);
  });

  it("the kubeconfig's own wins", async () => {
    process.env.NO_PROXY = '*';
    await open({ server: named(api.url), 'proxy-url': proxyUrl.replace('me:', 'other:') });
    expect(tunnels[0]).to.equal('api.localhost other:secret');
  });

  it('a refusal and a silence are explained, without the password', async () => {
    answer = 407;
    const { message } = await failureOf(open({ server: named(api.url) }));
    expect(message).to.contain('The proxy answered 407').and.not.contain('secret');
    answer = undefined;
    const silent = await failureOf(open({ server: named(api.url) }, { limitMs: 300 }));
    expect(silent.message).to.contain('or the proxy before it, gave no answer in time');
  });

  it('goes a download, from the redirect that leaves loopback', async () => {
    const files = await mockApi(({ path, response, reply }) =>
      path === '/kind' ? reply(200, 'bytes') : response.writeHead(302, { location: `${named(files.url)}/kind` }).end(),
    );
    try {
      expect(Buffer.from(await fetchBytes(files.url, AbortSignal.timeout(9000))).toString()).to.equal('bytes');
      expect(tunnels).to.deep.equal(['api.localhost me:secret']);
      answer = 407;
      expect((await failureOf(fetchBytes(files.url, AbortSignal.timeout(9000)))).message).to.contain('407');
    } finally {
      await files.close();
    }
  }).timeout(20_000);
});
