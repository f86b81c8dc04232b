import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { stringify } from 'yaml';
import { CannotConnect } from '../../../helpers/kube/api-error.js';
import { connect } from '../../../helpers/kube/connect.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';
import { certificate } from './certificates.js';

const token = 'made-up-token-0123456789abcdefghij';
const [serving, client] = [certificate('server'), certificate('client')];
const base64 = (text) => Buffer.from(text).toString('base64');

describe('connect', () => {
  let folder, api, answer, saved;

  function asApiServer({ path, headers, socket, reply }) {
    const known = headers.authorization === `Bearer ${token}` || socket.authorized;
    if (!known && (headers.authorization || socket.getPeerX509Certificate()))
      reply(401, { message: `no ${headers.authorization}` });
    else if (path === '/version') reply(200, { gitVersion: 'v1.34.3' });
    else reply(known ? 200 : 403, { message: 'User "system:anonymous" cannot get path' });
  }

  beforeEach(async () => {
    folder = mkdtempSync(join(tmpdir(), 'podlife-connect-'));
    saved = { HOME: process.env.HOME, KUBECONFIG: process.env.KUBECONFIG };
    Object.assign(process.env, { HOME: folder, KUBECONFIG: '' });
    answer = asApiServer;
    api = await mockApi((call) => answer(call), {
      ...serving,
      ca: client.cert,
      requestCert: true,
      rejectUnauthorized: false,
    });
  });

  afterEach(async () => {
    for (const [name, value] of Object.entries(saved)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
    await api.close();
    rmSync(folder, { recursive: true });
  });

  function save(name, content, mode = 0o600) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  const config = (user = { token }, cluster = {}) =>
    stringify({
      'current-context': 'other',
      contexts: [
        { name: 'other', context: { cluster: 'nowhere' } },
        { name: 'test', context: { cluster: 'c', user: 'u' } },
      ],
      clusters: [
        { name: 'c', cluster: { server: api.url, 'certificate-authority-data': base64(serving.cert), ...cluster } },
      ],
      users: [{ name: 'u', user }],
    });
  const open = (content, more = {}) => connect({ context: 'test', kubeconfig: save('config', content), ...more });
  const plugin = (script, more = {}) => {
    save('plugin', `#!/bin/sh\n${script}`, 0o700);
    return { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin', ...more } };
  };
  const printToken = `echo '{"status":{"token":"${token}"}}'`;

  async function refusal(attempt) {
    const error = await failureOf(attempt);
    expect(error).to.be.instanceOf(CannotConnect);
    expect(inspect(error, { depth: 9 }))
      .not.to.contain(token)
      .and.not.contain('PRIVATE KEY');
    return error.message;
  }

  describe('reads a kubeconfig', () => {
    const windows = () => `\uFEFF${config().replaceAll('\n', '\r\n')}`;
    const savedAs = {
      plain: config,
      'with a BOM and CRLF': windows,
      'as UTF-16LE': () => Buffer.from(windows(), 'utf16le'),
      'as UTF-16BE': () => Buffer.from(windows(), 'utf16le').swap16(),
    };
    for (const [how, content] of Object.entries(savedAs)) {
      it(`${how}, and leaves it as it was`, async () => {
        expect((await open(content())).version).to.equal('v1.34.3');
        expect(readFileSync(join(folder, 'config'))).to.deep.equal(Buffer.from(content()));
      });
    }

    it('from the home folder', async () => {
      save('.kube/config', config());
      expect((await connect({ context: 'test' })).version).to.equal('v1.34.3');
    });

    it("from KUBECONFIG, where the first entry wins and paths are relative to the entry's file", async () => {
      save('first/token', `${token}\r\n`);
      const first = save(
        'first/config',
        stringify({ clusters: null, users: [{ name: 'u', user: { tokenFile: 'token' } }] }),
      );
      process.env.KUBECONFIG = [
        join(folder, 'missing'),
        '',
        save('empty', ''),
        first,
        save('second', config({ token: 'wrong' })),
      ].join(':');
      expect((await connect({ context: 'test' })).version).to.equal('v1.34.3');
    });
  });

  describe('logs in with', () => {
    it('a client certificate', async () => {
      save('key.pem', client.key);
      const user = { 'client-certificate-data': base64(client.cert), 'client-key': 'key.pem' };
      expect((await open(config(user))).version).to.equal('v1.34.3');
    });

    it('a token file, which it reads again once the token is rejected', async () => {
      save('token', token);
      const { kube } = await open(config({ tokenFile: 'token' }));
      save('token', 'rotated');
      answer = ({ headers, reply }) => reply(headers.authorization === 'Bearer rotated' ? 200 : 401, { fine: true });
      expect(await kube.request('/x')).to.deep.equal({ fine: true });
    });

    it('a plugin, which it tells about the cluster and starts once', async () => {
      const more = { provideClusterInfo: true, env: [{ name: 'LOG', value: join(folder, 'log') }] };
      const { kube } = await open(config(plugin(`echo "$KUBERNETES_EXEC_INFO" >>"$LOG"; ${printToken}`, more)));
      await kube.config.applyToHTTPSOptions({});
      const { kind, spec } = JSON.parse(readFileSync(join(folder, 'log'), 'utf8'));
      expect([kind, spec.interactive, spec.cluster.server]).to.deep.equal(['ExecCredential', false, api.url]);
    });

    it("a plugin's client certificate", async () => {
      const file = save(
        'answer',
        JSON.stringify({ status: { clientCertificateData: client.cert, clientKeyData: client.key } }),
      );
      expect((await open(config(plugin('cat "$1"', { args: [file] })))).version).to.equal('v1.34.3');
    });
  });

  describe('names the cause, and no secret, for', () => {
    const expired = certificate('client', '210101000000Z');
    const login = ({ cert }, { key }) =>
      config({ 'client-certificate-data': base64(cert), 'client-key-data': base64(key) });
    const answering = (how, more?) => {
      answer = how;
      return open(config(), more);
    };
    const cases = [
      ['a wrong context', () => open(config(), { context: 'tset' }), /no context "tset".*are "other", "test"/],
      ['an empty context', () => open(config(), { context: '' }), /no context ""/],
      ['a context without its cluster', () => open(config(), { context: 'other' }), /no cluster "nowhere"/],
      ['no kubeconfig', () => connect({ context: 'test' }), /no kubeconfig at .*\.kube\/config/],
      ['a missing kubeconfig', () => connect({ context: 'test', kubeconfig: join(folder, 'no') }), /does not exist/],
      ['a folder', () => connect({ context: 'test', kubeconfig: folder }), /is a folder/],
      ['content in place of a path', () => connect({ context: 'test', kubeconfig: config() }), /not its content/],
      ['broken YAML', () => open(`users:\n  - token: "${token}\n`), /not valid YAML at line \d/],
      ['an unknown alias', () => open(`users: *${token}`), /not valid YAML/],
      ['another kind of file', () => open(token), /not a kubeconfig/],
      ['a server that is no URL', () => open(config({ token }, { server: token })), /cluster "c".*server/],
      ['a missing token file', () => open(config({ tokenFile: 'gone' })), /gone: it does not exist/],
      ['a token of two lines', () => open(config({ token: `${token}\n${token}` })), /line break/],
      ['a key in place of its path', () => open(config({ 'client-key': client.key })), /content in place of a path/],
      ["another certificate's key", () => open(login(client, expired)), /do not match/],
      ['a closed port', () => api.close().then(() => open(config())), /refused the connection/],
      ['a silent server', () => answering(() => undefined, { limitMs: 300 }), /no answer in time/],
      ['an answer that stalls', () => answering(({ response }) => response.write('{'), { limitMs: 300 }), /broke off/],
      ['a web page', () => answering(({ reply }) => reply(200, `<p>${token}`)), /not as a Kubernetes API server/],
      ["a proxy's error", () => answering(({ reply }) => reply(502, token)), /answered 502/],
      [
        'an untrusted certificate',
        () => open(config({ token }, { 'certificate-authority-data': base64(client.cert) })),
        /does not vouch/,
      ],
      [
        'a certificate for another name',
        () => open(config({ token }, { 'tls-server-name': 'other.invalid' })),
        /another name/,
      ],
      ['a rejected token', () => open(config({ token: `${token}x` })), /rejected the credentials of the user "u"/],
      ['an expired certificate', () => open(login(expired, expired)), /expired at 2021-01-01/],
      ['no credentials', () => open(config({})), /anonymous/],
      [
        'a missing plugin',
        () => open(config(plugin('', { command: './gone', installHint: 'Get it.' }))),
        /not installed\. Get it/,
      ],
      [
        'a failing plugin',
        () => open(config(plugin(`echo SSO session over ${token} >&2; exit 3`))),
        /exited with 3\. SSO session over/,
      ],
      [
        'a plugin that prints a bare token',
        () => open(config(plugin(`echo ${token}`))),
        /did not print an ExecCredential/,
      ],
      [
        'a plugin whose child hangs',
        () => open(config(plugin('sleep 600; :')), { limitMs: 300 }),
        /plugin \.\/plugin gave no answer/,
      ],
    ];
    for (const [title, attempt, cause] of cases)
      it(title, async () => void expect(await refusal(attempt())).to.match(cause));
  });
});
