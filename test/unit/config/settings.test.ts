import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { after, afterEach, before, beforeEach, describe, it } from 'mocha';
import { stringify } from 'yaml';
import { maxConfigBytes } from '../../../helpers/config/config-file.js';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { loadSettings } from '../../../helpers/config/settings.js';
import { Refusal } from '../../../helpers/support/exit.js';

describe('loadSettings', () => {
  const outer = process.env.PODLIFE_CONFIG;
  let folder: string;
  let config: string;
  before(() => (config = join((folder = mkdtempSync(join(tmpdir(), 'podlife-config-'))), 'podlife.yaml')));
  after(() => rmSync(folder, { recursive: true }));
  beforeEach(() => delete process.env.PODLIFE_CONFIG);
  afterEach(() => (outer === undefined ? delete process.env.PODLIFE_CONFIG : (process.env.PODLIFE_CONFIG = outer)));

  function load(content: string | Buffer, flags = {}) {
    writeFileSync(config, content);
    return loadSettings({ config, ...flags });
  }

  function refusal(content: string | Buffer, flags = {}) {
    try {
      load(content, flags);
    } catch (error) {
      expect(error).to.be.instanceOf(Refusal);
      return (error as Error).message.replaceAll(config, 'FILE');
    }
    return expect.fail('It was accepted.');
  }

  it('types the flags, and ignores those that are not settings', () => {
    const settings = loadSettings({
      repeat: '3',
      seed: '0',
      allowDisruption: 'files, reboot',
      only: ['a', 'b'],
      json: true,
    });
    expect(settings).to.deep.include({ repeat: 3, seed: 0, allowDisruption: ['files', 'reboot'], only: ['a', 'b'] });
    expect(loadSettings({ allowDisruption: true }).allowDisruption).to.equal(true);
  });

  it('puts flags over the file, and --config over PODLIFE_CONFIG', () => {
    process.env.PODLIFE_CONFIG = join(folder, 'absent.yaml');
    expect(load('repeat: 2\nseed: 5\nonly: [a]', { repeat: '4', only: ['b'] })).to.deep.include({
      repeat: 4,
      seed: 5,
      only: ['b'],
    });
    process.env.PODLIFE_CONFIG = config;
    expect(loadSettings({}).repeat).to.equal(2);
  });

  it("resolves the file's paths against the file, and leaves those of flags alone", () => {
    expect(load('out: runs\nsuite: [~/a.ts, /b.ts]\nkindConfig: ~k.yaml', { baseline: 'old' })).to.deep.include({
      out: join(folder, 'runs'),
      suite: [join(homedir(), 'a.ts'), '/b.ts'],
      kindConfig: join(folder, '~k.yaml'),
      baseline: 'old',
    });
  });

  const clean = '# é\nonly:\n  - static.*\nrepeat: 3\nstrict: true\nkubernetesVersion: "1.30"\n';
  const forms = {
    'a byte-order mark': `\uFEFF${clean}`,
    CRLF: clean.replaceAll('\n', '\r\n'),
    CR: clean.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\uFEFF${clean}`, 'utf16le'),
    'no-break spaces': clean.replaceAll(' ', '\u00A0'),
    'tabs after colons': clean.replaceAll(': ', ':\t'),
    'a bare 1.30': clean.replace('"1.30"', '1.30'),
    'Yes for true': clean.replace('true', 'Yes'),
    'a quoted number': clean.replace('3', '"3"'),
    'one item for a list': clean.replace('\n  -', ''),
    'empty keys': `${clean}budgets:\nimage: ~\nskip: null\nssh:\n  user:\n`,
    'document markers': `---\n${clean}---\n`,
    JSON: '{\n\t"only": ["static.*"], "repeat": 3, "strict": true, "kubernetesVersion": "1.30"\n}',
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`reads a file with ${form}`, () => {
      expect(load(content)).to.deep.equal(
        settingsSchema.parse({ only: ['static.*'], repeat: 3, strict: true, kubernetesVersion: '1.30' }),
      );
    });
  }

  it('takes an empty file for the defaults', () => {
    for (const content of ['', '# nothing\n', '---\n']) expect(load(content)).to.deep.equal(settingsSchema.parse({}));
  });

  it('keeps labels as text, splits a command, and accepts merges and an expired issue', () => {
    const settings = load(
      'pods: {nodeSelector: {gpu: no, rack: 010}}\ncommand:\n  exec: run "a b" {node}\nknownIssues:\n' +
        '- &old {check: a, symptom: b, reason: c, expires: 2001-01-01}\n- {<<: *old, check: d}',
    );
    expect(settings.pods.nodeSelector).to.deep.equal({ gpu: 'no', rack: '010' });
    expect(settings.command?.exec).to.deep.equal(['run', 'a b', '{node}']);
    expect(settings.knownIssues[1]).to.include({ check: 'd', expires: '2001-01-01' });
  });

  it('reports every mistake at once', () => {
    const file =
      'node-driver: ssh\nrepeat: 0\nbudgets:\n  strat: 5\n  boot: 5m\nstrict: no\nstrict: yes\nknownIssues:\n- {check: a, symptom: b, reason: c}';
    expect(refusal(file, { repeat: '2', seed: 'x' }).split('\n  ')).to.deep.equal([
      'The settings have 7 mistakes:',
      'FILE:1: node-driver: no such key. Did you mean nodeDriver?',
      'FILE:2: repeat: must be at least 1, not 0.',
      'FILE:4: budgets.strat: no such key. Did you mean start?',
      'FILE:5: budgets.boot: must be a number, not "5m". Give seconds, with no unit.',
      'FILE:7: strict: already given on line 6. Keep one.',
      'FILE:9: knownIssues[0].expires: is missing.',
      '--seed: must be a number, not "x".',
    ]);
  });

  const bomb = Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`).join(
    '\n',
  );
  const refused: [what: string, file: string, says: string, flags?: object][] = [
    ['tab indentation', 'ssh:\n\tuser: core', 'FILE:2: This line is indented with a tab'],
    ['a second document', 'repeat: 2\n---\nseed: 1', 'FILE:2: A second document'],
    ['an alias bomb', bomb, 'Cannot expand the aliases'],
    ['an alias of itself', 'pods: &p {nodeSelector: {a: *p}}', 'an alias of itself'],
    ['a glob that reads as an alias', 'only: *.grace', 'in quotes'],
    ['a selector that reads as a tag', 'context: a\nnodes: !gpu', 'in quotes'],
    ['a template that reads as a mapping', 'ssh:\n  host: {node}', 'in quotes'],
    ['a list for a file', '- a', 'FILE:1: the file: must be keys with values'],
    ['a key at the wrong level', 'boot: 3', 'It belongs under budgets.'],
    ['a misspelt empty key', 'budgts:', 'Did you mean budgets?'],
    ['a key of every object', 'constructor: a\n__proto__: {keep: true}', 'FILE:1: constructor: no such key'],
    ['a file over the limit', '#'.repeat(maxConfigBytes + 1), 'over the limit of 256 KiB'],
    ['a missing file', '', 'Cannot read the configuration file /absent.yaml', { config: '/absent.yaml' }],
    ['a misspelt disruption', '', 'Did you mean reboot?', { allowDisruption: 'files,rebot' }],
    ['an empty number', '', '--repeat: must be a number, not ""', { repeat: '' }],
    ['an empty context', '', '--context: must hold something', { context: '' }],
    [
      'a new cluster with a context',
      'image: a',
      'FILE:1: image: is for a new cluster, but --context',
      { context: 'c' },
    ],
    ['--keep with a context', 'context: c', '--keep: is for a new cluster, but context (FILE:1)', { keep: true }],
    ['--drain with no context', '', '--drain: is for an existing cluster', { drain: true }],
    ['the command driver with no command', '', '--node-driver: the command driver needs', { nodeDriver: 'command' }],
  ];
  for (const [what, file, says, flags] of refused) {
    it(`refuses ${what}`, () => expect(refusal(file, flags)).to.include(says));
  }

  it('sees no contradiction in what is switched off', () => {
    expect(load('context: a\nkeep: no').keep).to.equal(false);
    expect(load('drain: no').drain).to.equal(false);
  });

  it("accepts the manual's example", () => {
    const manual = readFileSync(new URL('../../../docs/configuration.md', import.meta.url), 'utf8');
    expect(load(/```yaml\n(.*?)```/s.exec(manual)![1]).context).to.equal('staging');
  });

  it('reads back any text that is written as YAML', () => {
    const text = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom('1.30', 'no', 'null', '~', '0x10'));
    const property = fc.property(text, (image) => load(stringify({ image })).image === image);
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('gives settings or a refusal for any file', () => {
    const pieces = fc.constantFrom(
      ...Object.keys(settingsSchema.shape),
      ...'\n|\n  |: |: |- |[|]|{|}|&a |*a|<<|!!set |"|\t|---|? |1|~|\u001b'.split('|'),
    );
    const property = fc.property(fc.array(pieces, { maxLength: 14, size: 'max' }), (parts) => {
      try {
        return settingsSchema.safeParse(load(parts.join(''))).success;
      } catch (error) {
        return error instanceof Refusal && !error.message.includes('\u001b');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
