import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { SaxesParser } from 'saxes';
import { verdicts } from '../../../helpers/history/results.js';
import { formatJUnit } from '../../../helpers/report/junit.js';
import { check, flakyCheck, overlapFailure, results } from './builders.js';

interface Tag {
  name: string;
  attributes: Record<string, string>;
  text: string;
}

/** Every element, in order. Throws unless the file, as saved, is well-formed. */
function written(...args: Parameters<typeof results>) {
  const tags: Tag[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => tags.push({ name, attributes: { ...attributes }, text: '' } as Tag));
  parser.on('text', (text) => tags.length > 0 && (tags.at(-1)!.text += text));
  parser.write(Buffer.from(formatJUnit(results(...args))).toString()).close();
  const all = (name: string) => tags.filter((tag) => tag.name === name);
  const property = (name: string) =>
    all('property').flatMap(({ attributes }) => (attributes.name === name ? attributes.value : []));
  return { all, property };
}

describe('junit.xml', () => {
  it('maps each verdict, and counts what it wrote', () => {
    const { all } = written(verdicts.map((verdict) => check(`a.${verdict}`, { verdict, message: 'Why.\nMore.' })));
    const attributes = (name: string) => all(name).map((tag) => tag.attributes);
    expect(attributes('failure')).to.eql([
      { type: 'fail', message: 'Why.' },
      { type: 'flaky', message: 'Why.' },
    ]);
    expect(attributes('error')).to.eql([{ type: 'inconclusive', message: 'Why.' }]);
    expect(attributes('skipped')).to.eql([{ message: 'known: Why.' }, { message: 'skipped: Why.' }]);
    expect(attributes('testsuites')[0]).to.include({ tests: '6', failures: '2', errors: '1', skipped: '2' });
  });

  it('gives each part that was not checked a property and a line of output', () => {
    const { all, property } = written([
      check('a.part', { notChecked: ['Routes & <rules>.', 'Leases.'] }),
      check('a.whole'),
    ]);
    expect(property('podlife.notChecked')).to.eql(['Routes & <rules>.', 'Leases.']);
    expect(all('system-out')[0].text).to.include('\nNot checked: Routes & <rules>.\nNot checked: Leases.\n');
    expect(all('system-out')[1].text).to.not.include('Not checked');
  });

  it('has a suite an area, each with the facts of the run', () => {
    const checks = [check('a.one'), overlapFailure, check('a.two')];
    const { all, property } = written(checks, { shard: { index: 1, total: 2, group: 'g' } });
    expect(all('testsuite').map(({ attributes }) => [attributes.name, attributes.tests, attributes.timestamp])).to.eql([
      ['a', '2', '2026-01-02T03:04:05.000Z'],
      ['static', '1', '2026-01-02T03:04:05.000Z'],
    ]);
    expect(all('testcase')[0].attributes).to.eql({ name: 'a.one', classname: 'podlife.a', time: '21.400' });
    expect(all('failure')[0].text).to.include(`Again: ${overlapFailure.again}`);
    for (const [name, value] of Object.entries({
      runId: 'run-1',
      kubernetesVersion: 'v1.22.4',
      runtime: 'containerd://1.7.24',
      nodeImage: 'kindest/node:v1.22.4',
      shardGroup: 'g',
    })) {
      expect(property(`podlife.${name}`)).to.eql([value, value]);
    }
    expect(written(checks).property('podlife.shardGroup')).to.eql([]);
  });

  it('keeps every attempt of a flaky check', () => {
    const flaky = flakyCheck('a.race', 1, 2);
    const { all, property } = written([flaky]);
    expect(property('podlife.attempt').map((value) => JSON.parse(value))).to.eql([
      { repeat: 1, try: 1, verdict: 'pass', message: '', durationMs: 21_400 },
      { repeat: 2, try: 1, verdict: 'fail', message: flaky.message, durationMs: 21_400 },
    ]);
    expect(all('failure')[0].attributes.message).to.equal('1 of 2 attempts failed.');
    expect(all('system-out')[0].text).to.include(`repeat 2, try 1: fail (21.4 s) ${flaky.message}`);
  });

  const markup = fc.constantFrom(
    '&',
    '&amp;',
    '&nbsp;',
    '&#0;',
    '&lt;',
    ';',
    '<',
    ']]>',
    '"',
    "'",
    '\\',
    '\n',
    'é',
    '😀',
  );

  it('gives back text that looks like markup unchanged', () => {
    const property = fc.property(fc.string({ unit: markup }), (text) => {
      const message = `(${text})`;
      const { all, property } = written([check('a.b', { verdict: 'fail', message })]);
      expect(JSON.parse(property('podlife.attempt')[0]).message).to.equal(message);
      expect(all('failure')[0].text.trim()).to.equal(message);
    });
    fc.assert(property, { seed: 1 });
  });

  it('is well-formed for any text', () => {
    const illegal = fc.constantFrom('\0', '\x1b[', '\x1b]', '\x07', '\x9b', '\x85', '\ud800', '\udfff', '\uffff', '\r');
    const text = fc.string({ unit: fc.oneof(markup, illegal, fc.string({ unit: 'binary', maxLength: 2 })) });
    const property = fc.property(text, fc.constantFrom(...verdicts), (any, verdict) => {
      const { property } = written([check(any, { verdict, message: any, again: any })], { runId: any });
      expect(JSON.parse(property('podlife.attempt')[0])).to.include({ repeat: 1, durationMs: 21_400 });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
