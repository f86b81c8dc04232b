import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { parseRecord } from '../../../helpers/history/record-file.js';
import { Recorder } from '../../../helpers/history/recorder.js';
import { livesOf } from '../../../helpers/model/lives.js';
import { redact } from '../../../helpers/support/redact.js';

const begin = { formatVersion: 2, scenario: 'a/b', repeat: 1, try: 1, prefix: 'p-', node: 'n', at: 0 };
const end = { type: 'end', outcome: 'completed', at: 5 };
const textOf = (...entries) =>
  [{ type: 'begin', ...begin }, ...entries]
    .map((entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry)))
    .join('\r\n');

function recording(entries) {
  const lines = [];
  const recorder = new Recorder(begin, (line) => lines.push(line));
  entries.forEach(recorder.append);
  return { recorder, lines, read: () => parseRecord(lines.join('\n')) };
}

describe('a record', () => {
  it('reads back whatever a scenario returned', () => {
    const roundTrip = (facts) => {
      const { scenario, damage } = recording([{ type: 'facts', facts }]).read();
      expect([JSON.stringify(scenario.facts), damage]).to.deep.equal([JSON.stringify(facts), undefined]);
    };
    fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), roundTrip), { seed: 1, examples: [[undefined]] });
  });

  it('names the line that is damaged, and says whether that is within the scenario', () => {
    expect(parseRecord(textOf('', '{"type":"li', end))).to.include({ damage: 'line 3 is torn', scenarioDamaged: true });
    expect(parseRecord(textOf(end, '{"type":"li'))).to.include({ damage: 'line 3 is torn', scenarioDamaged: false });
  });

  it('takes JSON of the wrong shape for damage', () => {
    const misshapen = [
      'null',
      '7',
      [],
      { at: 1 },
      { type: 'object', kind: 'Pod', name: 'p', uid: 'u', at: 1 },
      { type: 'object', kind: 'Pod', name: 'p', uid: 'u', at: 1, state: { phase: 'Running' } },
      { type: 'sent', id: 1, at: 1 },
      { type: 'report', node: 'n', pod: 'p', life: '1', event: 'start', at: 1, detail: '' },
      { type: 'blind', source: 'api', why: '', from: 'noon' },
      { type: 'end', outcome: 'fine', at: 1 },
    ];
    for (const line of misshapen) {
      const { damage, whole } = parseRecord(textOf(line, end));
      expect(damage, JSON.stringify(line)).to.contain('line 2');
      expect(whole.entries).to.deep.equal([end]);
    }
  });

  it('passes over a type of line that a later podlife added', () =>
    expect(parseRecord(textOf({ type: 'novelty' }, end)).damage).to.equal(undefined));

  it('says why a file is not one', () => {
    expect(() => parseRecord(JSON.stringify({ type: 'begin', ...begin, formatVersion: 3 }))).to.throw(
      'upgrade podlife',
    );
    expect(() => parseRecord(JSON.stringify(end))).to.throw('"begin"');
    expect(() => parseRecord('{"type":"be')).to.throw('first line');
    expect(() => parseRecord('\n')).to.throw('empty');
  });

  it('is written without credentials', () => {
    const { lines } = recording([{ ...end, message: 'curl -H "Authorization: Bearer s3cr3t-s3cr3t" failed' }]);
    expect(lines.join()).to.contain('curl').and.not.to.contain('s3cr3t');
  });

  it("keeps the clean-up from a scenario's checks, but not later word of a blind spot", () => {
    const spot = { type: 'blind', source: 'podlife', why: 'Suspended.', from: 1, to: 9 };
    const { scenario, whole } = recording([end, { type: 'staged', pod: 'p' }, spot]).read();
    expect(scenario.entries).to.deep.equal([end, spot]);
    expect(whole.entries).to.have.length(3);
  });
});

describe('heartbeats in a record', () => {
  const processOf = (pod) => ({ node: 'n', pod, who: 'main', life: '1' });
  const beat = (pod, at) => ({ type: 'alive', ...processOf(pod), from: at, to: at });
  const start = (pod, at) => ({ type: 'report', ...processOf(pod), at, event: 'start', detail: '' });

  it('are joined, and read back as the lives that the live history had', () => {
    const step = fc.record({
      pod: fc.constantFrom('a', 'b'),
      // Around the longest gap that is no stall, and out of order.
      afterMs: fc.constantFrom(250, 250, 250, 749, 750, 751, 4000, 0, -300),
      what: fc.constantFrom(...Array(12).fill('beat'), 'overload', 'overload', 'running', 'gone', 'term'),
    });
    const holds = (steps) => {
      const clocks = { a: 1000, b: 500_000 };
      const entries = steps.map(({ pod, afterMs, what }) => {
        const at = (clocks[pod] += afterMs);
        if (what === 'beat') return beat(pod, at);
        if (what === 'overload') return { type: 'overload', node: 'n', from: at - 250, to: at };
        if (what === 'term') return { ...start(pod, at), event: 'term' };
        return { type: 'probe', at, pod, who: 'main', running: what === 'running' };
      });
      const { recorder, read } = recording([start('a', 1000), start('b', 500_000), ...entries, end]);
      const live = livesOf(recorder.history);
      expect(livesOf(read().scenario)).to.deep.equal(live);
      expect(livesOf(recorder.readBack().scenario)).to.deep.equal(live);
    };
    fc.assert(fc.property(fc.array(step, { maxLength: 200, size: 'max' }), holds), { seed: 1, numRuns: 200 });
  });

  it('take a line for ten seconds, which is all that a killed podlife loses', () => {
    const beats = Array.from({ length: 240 }, (_, index) => beat('a', index * 250));
    const { lines, read } = recording([start('a', 0), ...beats]);
    expect(lines).to.have.length.below(10);
    expect(livesOf(read().whole)[0].lastSeen).to.be.at.least(beats.at(-1).to - 10_000);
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
