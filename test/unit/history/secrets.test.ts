import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { keepSecretsOf } from '../../../helpers/config/manifests/secrets.js';
import { excerptOf } from '../../../helpers/run/node-log-excerpt.js';
import { hideValuesAndCommands } from '../../../helpers/support/hide-values.js';
import { redact, redactingReplacer, withoutSecrets } from '../../../helpers/support/redact.js';
import { KnownSecrets } from '../../../helpers/support/secret-forms.js';
import { object, workload } from '../../support/manifests.js';

describe('a credential that podlife has never seen', () => {
  const texts = [
    'redis://:s3cr3t@cache:6379',
    'postgres://shop:p@s3cr3t/x@db/shop',
    'next=redis%3A%2F%2F%3As3cr3t%40cache',
    'https://ghp_s3cr3ts3cr3ts3cr3ts3cr3t@example.com',
    'shop:s3cr3t@tcp(db:3306)/shop',
    'GET /health?auth=s3cr3t&full=1',
    'GET /health?key=s3cr3t',
    'DB_PASS=s3cr3t MYSQL_PWD=s3cr3t SECRET_KEY_BASE=s3cr3t PGPASSWORD="a s3cr3t"',
    'config: DB_PASSWORD: s3cr3t',
    String.raw`msg="{\"apiKey\":\"s3cr3t\"}"`,
    'redis-server --requirepass s3cr3t',
    'Authorization: Basic s3cr3ts3cr3t',
    'authorization: Token s3cr3ts3cr3t',
    'Cookie: theme=dark; session=s3cr3t',
    'password = s3cr3t',
    '<password>s3cr3t</password>',
    'curl -s -u admin:s3cr3t localhost; mysql -h db -ps3cr3t; redis-cli -a s3cr3t ping',
    "CREATE USER shop WITH PASSWORD 's3cr3t'",
    'Readiness probe failed: command "redis-cli -a s3cr3t ping" timed out after 1s',
    `Exec lifecycle hook ([mysqladmin -ps3cr3t]) for Container "db" failed - error: command 'mysqladmin -ps3cr3t' exited with 1`,
    'container &Container{Name:db,Args:[-a\ns3cr3t],Ports:[]ContainerPort{},} start failed in pod db',
  ];
  for (const text of texts)
    it(`is known by its shape in ${JSON.stringify(text)}`, () =>
      expect(redact(text)).to.contain('[redacted]').and.not.to.contain('s3cr3t'));

  it('is not seen in what only speaks of one', () => {
    const text =
      'automountServiceAccountToken: false, secretName=login --token-file /run/token, https://registry:5000/v2/a@sha256:0';
    expect(redact(text)).to.equal(text);
  });

  it("is taken out of a record's commands and paths", () => {
    expect(
      JSON.stringify({ command: ['login', '--password', 's3cr3t'], path: '/up?t=s3cr3t' }, redactingReplacer),
    ).not.to.contain('s3cr3t');
  });
});

describe('a secret of the manifests', () => {
  const secret = (stringData) => object('Secret', 'a', { stringData });
  const inMain = (main) => workload('a', { main });
  const places = {
    'a Secret': (word) => secret({ any: word }),
    'a Secret, in base64': (word) => object('Secret', 'a', { data: { any: btoa(word) } }),
    'a file in a Secret': (word) => secret({ 'app.yaml': `user: shop\npass: ${word}\n` }),
    'a URL in a Secret': (word) => secret({ url: `amqp://cache.shop.svc/?ticket=${word}` }),
    'a ConfigMap': (word) => object('ConfigMap', 'a', { data: { DB_PASSWORD: word } }),
    'a file in a ConfigMap': (word) => object('ConfigMap', 'a', { data: { 'my.cnf': `[client]\npassword=${word}` } }),
    'a directive in a ConfigMap': (word) =>
      object('ConfigMap', 'a', { data: { 'redis.conf': `port 6379\nrequirepass ${word}\n` } }),
    'a probe': (word) => inMain({ readinessProbe: { exec: { command: ['redis-cli', '-a', word, 'ping'] } } }),
    'a variable': (word) => inMain({ env: [{ name: 'MYSQL_PWD', value: word }] }),
    'a URL in a variable': (word) => inMain({ env: [{ name: 'CACHE', value: `redis://:${word}@cache` }] }),
    'an argument': (word) => inMain({ args: ['--requirepass', word] }),
    'a header': (word) =>
      inMain({ readinessProbe: { httpGet: { httpHeaders: [{ name: 'X-Api-Key', value: word }] } } }),
    'an annotation': (word) => workload('a', { annotations: { checks: `[{"password": "${word}"}]` } }),
  };
  for (const [index, [place, holding]] of Object.entries(places).entries())
    it(`is taken out of a log, if it is in ${place}`, () => {
      const word = `plain-word-${index}-here`;
      keepSecretsOf(holding(word));
      expect(withoutSecrets(`using ${word} now`)).to.equal('using [redacted] now');
    });

  it('may look like a variable, a flag or a path', () => {
    for (const value of ['$Uper-s3cret!', '%xk39.fjq2', '<hunter.22>', '-hunter.23', '/k3j4h5g6f7']) {
      keepSecretsOf(inMain({ env: [{ name: 'DB_PASSWORD', value }] }));
      expect(withoutSecrets(`using ${value}`)).to.equal('using [redacted]');
    }
  });

  it("is neither a setting nor a word of a script's prose", () => {
    const env = Object.entries({ TOKEN_LIFE: '30', SECRET_STORE: 'file', DB_PASSWORD: '$(OTHER)' }).map(
      ([name, value]) => ({ name, value }),
    );
    keepSecretsOf(inMain({ env, command: ['sh', '-c', 'echo "password: not set"; login --password-stdin error'] }));
    const text = 'error: did not start within 30 s, no such file $(OTHER)';
    expect(withoutSecrets(text)).to.equal(text);
  });

  it('is known with no name, if it looks generated', () => {
    keepSecretsOf(inMain({ args: ['-pXk29dmQ7az', 'release-name-redis-0'] }));
    expect(withoutSecrets('Xk29dmQ7az of release-name-redis-0')).to.equal('[redacted] of release-name-redis-0');
  });

  it('is taken out as a word of its own, if it is short', () => {
    keepSecretsOf(secret({ password: 'zq7', region: 'zq8' }));
    expect(withoutSecrets('zq7, azq7, zq8')).to.equal('[redacted], azq7, zq8');
  });

  it('is found among thousands', () => {
    const known = new KnownSecrets();
    for (let n = 0; n < 2000; n++) known.add(`${n}thousand`);
    expect(known.replaceIn('a 1234thousand b', '*')).to.equal('a * b');
  });

  const json = (text) => JSON.stringify(text).slice(1, -1);
  const encodings = {
    JSON: json,
    'JSON in JSON': (text) => json(json(text)),
    "Go's JSON": (text) => json(text).replace(/[<>&]/g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`),
    'a URL': encodeURIComponent,
    'a form': (text) => new URLSearchParams({ a: text }).toString().slice(2),
    HTML: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll("'", '&#39;'),
    hex: (text) => Buffer.from(text).toString('hex'),
    base64: (text) => Buffer.from(text).toString('base64'),
    'the base64 of a longer text': (text) => Buffer.from(`${'u'.repeat(text.length)}:${text}!`).toString('base64'),
  };
  for (const [name, encode] of Object.entries(encodings))
    it(`is found in ${name}`, () => {
      const isFound = (text) => {
        const known = new KnownSecrets();
        known.add(text);
        return known.replaceIn(encode(text), '') !== encode(text);
      };
      const unit = fc.constantFrom(...'abXY09 "\\<>&@/%+\'\té😀');
      fc.assert(fc.property(fc.string({ unit, minLength: 8, maxLength: 30 }), isFound), { seed: 19 });
    });
});

describe('evidence', () => {
  it("has none of an object's arguments, commands, headers, annotations or values", () => {
    const exec = { command: ['canary'] };
    const main = {
      ...{ command: ['canary'], args: ['canary'], env: [{ name: 'A', value: 'canary' }] },
      ...{ lifecycle: { preStop: { exec } }, livenessProbe: { exec } },
      readinessProbe: { httpGet: { path: '/up?a=canary', httpHeaders: [{ name: 'A', value: 'canary' }] } },
    };
    const objects = [
      workload('web', { main, annotations: { a: 'canary' } }),
      object('ConfigMap', 'a', { data: { a: 'canary' } }),
    ];
    expect(JSON.stringify(objects, hideValuesAndCommands)).to.contain('podlife-witness').and.not.to.contain('canary');
  });

  it("has no line of a node's log about someone else's pod, and no command", () => {
    const [own, theirs] = ['a', 'b'].map((digit) => digit.repeat(64));
    const line = (text) => `2026-01-01T00:00:00.000000+00:00 worker kubelet[1]: ${text}`;
    const kept = [
      `I0101 "Killing container" pod="podlife-abcde-1-app/web" containerID="${own}"`,
      `StopContainer for ${own} returns`,
      'I0101 "Updating node status"',
    ];
    const log = [
      ...kept,
      'I0101 "Exec-Probe runProbe" pod="podlife-abcde-1-app/web" execCommand=["ping","-a","canary"]',
      'I0101 "Probe failed" pod="shop/db" output=<',
      '        canary',
      ' >',
      `ExecSync for ${theirs} with command [canary] failed`,
      'I0101 "HTTP-Probe" host="10.244.1.2" path="/up?a=canary"',
    ];
    expect(excerptOf(log.map(line).join('\n'), { namespace: 'podlife-abcde', podUids: new Set() })).to.equal(
      [...kept, 'I0101 "Exec-Probe runProbe" pod="podlife-abcde-1-app/web" execCommand=[left out]']
        .map(line)
        .join('\n'),
    );
  });
});
