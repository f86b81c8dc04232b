import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { parseRecord, readRecord, recordWriter } from '../../../helpers/history/record-file.js';
import { redact } from '../../../helpers/history/redact.js';
import { temporaryFolder } from '../../support/cli.js';

const begin = { type: 'begin', formatVersion: 1, scenario: 'a/b' };

describe('a record', () => {
  it('reads back whatever a scenario returned', () => {
    const folder = temporaryFolder();
    let count = 0;
    const roundTrip = (facts) => {
      const file = join(folder, `${count++}.jsonl`);
      [begin, { type: 'facts', facts }].forEach(recordWriter(file));
      expect(JSON.stringify(readRecord(file).facts)).to.equal(JSON.stringify(facts));
    };
    fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), roundTrip), { seed: 1 });
  });

  it('names the line that is damaged, and a format that is too new', () => {
    expect(() => parseRecord(`${JSON.stringify(begin)}\r\n\r\n{"type":"li`)).to.throw('line 3');
    expect(() => parseRecord(JSON.stringify({ ...begin, formatVersion: 2 }))).to.throw('upgrade podlife');
    expect(() => parseRecord('')).to.throw('"begin"');
  });

  it('is written without credentials', () => {
    const file = join(temporaryFolder(), 'a.jsonl');
    recordWriter(file)({ type: 'end', message: 'curl -H "Authorization: Bearer s3cr3t-s3cr3t" failed' });
    expect(readFileSync(file, 'utf8')).not.to.contain('s3cr3t');
  });
});

describe('redaction', () => {
  it('takes out tokens, keys and passwords as nodes print them', () => {
    const texts = [
      '{"policy": {"k8s_auth_token": "s3cr3t"}}',
      'kubelet --bootstrap-token=s3cr3t --v=4',
      'pull https://robot:s3cr3t@registry.example/x',
      'token eyJhbGciOiJSUzI1.eyJs3cr3ts3cr3t.c2lnbmF0dXJl',
      '-----BEGIN EC PRIVATE KEY-----\ns3cr3t\n-----END EC PRIVATE KEY-----',
    ];
    for (const text of texts) expect(redact(text)).to.contain('[redacted]').and.not.to.contain('s3cr3t');
  });

  it('leaves the rest as it is', () => {
    const text = 'MountVolume.SetUp failed for volume "kube-api-access" : failed to fetch token: pods "a" not found';
    expect(redact(text)).to.equal(text);
  });
});
