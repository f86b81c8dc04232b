import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { mergeHunts } from '../../../helpers/hunt/merge.js';
import { formatHunt } from '../../../helpers/report/hunt.js';
import { exitCodeOfHunt, merge, readFindings, writeFindings } from '../../../helpers/search/findings.js';
import { formatReplay, readReplay } from '../../../helpers/search/replay-file.js';
import { podlife, root, temporaryFolder } from '../../support/cli.js';

const plain = {
  name: 'p01',
  restartPolicy: 'Always',
  graceSeconds: 5,
  containers: [{ name: 'main', role: 'app' }],
  faults: [],
  steps: [{ do: 'force', at: { event: 'start', container: 'main' } }],
  restSeconds: 0,
};
const folder = temporaryFolder();

function saved(content) {
  writeFileSync(join(folder, 'replay.json'), content);
  return join(folder, 'replay.json');
}

describe('the files of a real hunt, in format 1', () => {
  it('open whole', () => {
    const folder = join(root, 'test/samples/hunt-1');
    const saved = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
    expect(readFindings(folder)).to.deep.equal(saved('findings.json'));
    expect(readReplay(join(folder, 'replay.json'))).to.deep.equal(saved('replay.json'));
  });
});

describe('a replay file', () => {
  const text = formatReplay({ pods: [plain], signature: 'a.b' });
  const withPod = (changes) => formatReplay({ pods: [{ ...plain, ...changes }] });

  it('reads the same however an editor saved it', () => {
    const windows = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    for (const content of [text, windows, Buffer.from(windows, 'utf16le')])
      expect(readReplay(saved(content)).pods).to.deep.equal([plain]);
  });

  for (const [what, content, cause] of [
    ['is empty', ' \n', 'it is empty'],
    ['is cut short', text.slice(0, 90), 'cut short'],
    ['is some other JSON', '[]', 'no formatVersion'],
    ['quotes its version', text.replace('"formatVersion": 1', '"formatVersion": "1"'), 'must be a number'],
    ['is from a later release', text.replace('"formatVersion": 1', '"formatVersion": 2'), 'upgrade podlife'],
    ['is huge', ' '.repeat(300_000), 'over the limit of 256 KiB'],
    ['names an unknown operation', text.replace('"force"', '"format-disk"'), 'pods[0].steps[0].do'],
    ['has an unknown key', withPod({ image: 'x' }), '"image"'],
    ['has a name that is a path', withPod({ name: '../x' }), 'pods[0].name: must be up to ten'],
    [
      'aims at no container',
      text.replace('"container": "main"', '"container": "other"'),
      'a moment that it does not have',
    ],
    ['deletes a static pod', withPod({ static: true }), 'is static, so it cannot take force'],
    ['has two pods of one name', formatReplay({ pods: [plain, plain] }), "none begins with another's"],
  ])
    it(`is refused with the cause if it ${what}`, () => {
      expect(() => readReplay(saved(content)))
        .to.throw(cause)
        .with.property('name', 'Refusal');
    });

  it('gives a plan or a refusal, wherever it is damaged', () => {
    const isOrderly = (at, length, filling) => {
      try {
        expect(readReplay(saved(text.slice(0, at) + filling + text.slice(at + length))).pods).to.have.length(1);
      } catch (error) {
        expect(error.name, error.stack).to.equal('Refusal');
      }
    };
    fc.assert(fc.property(fc.nat(text.length), fc.nat(12), fc.string({ maxLength: 4 }), isOrderly), { seed: 12 });
  });
});

function finding(signature, more = {}) {
  const files = { replay: `findings/${signature}/replay.json`, timeline: '', draft: '' };
  const words = { rule: 'a', message: 'It broke.', guarantee: '', source: '', foundOn: ['here'] };
  const size = { pods: 1, containers: 1, operations: 1 };
  return { signature, status: 'new', ...words, seen: 2, reproduced: [1, 5], size, ...files, ...more };
}

function hunted(seed, findings = [], more = {}) {
  const totals = { searchMs: 60_000, rounds: 2, pods: 30, interrupted: false, errors: [], peakMemoryMb: 200, ...more };
  return {
    formatVersion: 1,
    hunts: [{ startedAt: '2026-01-01T00:00:00.000Z', seed, foundOn: 'here', ...totals }],
    coverage: { 'delete running': 2, [`force ${seed}`]: 0 },
    rules: { 'no-late-kill': { held: 3, broken: 1, notExercised: 0 } },
    findings,
  };
}

function huntFolder(...args) {
  const [path, findings] = [temporaryFolder(), hunted(...args)];
  for (const { signature, replay } of findings.findings) {
    mkdirSync(join(path, 'findings', signature), { recursive: true });
    writeFileSync(join(path, replay), `of seed ${args[0]}`);
  }
  writeFindings(path, findings);
  return path;
}

describe("a hunt's exit code", () => {
  it('is 1 for a finding that is new or fixed, and 0 for a known one', () => {
    const codes = ['new', 'fixed', 'known'].map((status) => exitCodeOfHunt(hunted(1, [finding('a.b', { status })])));
    expect(codes).to.deep.equal([1, 1, 0]);
  });

  it('is never 0 if it exercised nothing, went wrong or was interrupted', () => {
    const idle = [
      { ...hunted(1), coverage: { 'delete running': 0 } },
      { ...hunted(1), rules: {} },
    ];
    expect(
      [...idle, hunted(1, [], { errors: ['x'] }), hunted(1, [], { interrupted: true })].map(exitCodeOfHunt),
    ).to.deep.equal([3, 3, 3, 130]);
    for (const each of idle) expect(formatHunt(each, 'out')).to.contain('vouches for nothing');
  });
});

describe('a hunt that found nothing', () => {
  const coverage = { 'delete running': 1, 'force running': 0, 'reboot running': 0 };
  const untested = { held: 0, broken: 0, notExercised: 9 };
  const rules = { ...hunted(1).rules, 'one-life': untested, progress: untested };

  it('is not green if under half of its operations met a pod, or under half of its rules judged one', () => {
    expect(
      [
        { ...hunted(1), coverage },
        { ...hunted(1), rules },
      ].map(exitCodeOfHunt),
    ).to.deep.equal([3, 3]);
    expect(formatHunt({ ...hunted(1), coverage }, 'out')).to.contain('Only 1 of 3 operations met a pod');
  });

  it('needs only a few rules if it is a replay', () => {
    expect(exitCodeOfHunt({ ...hunted(1, [], { isReplay: true }), rules })).to.equal(0);
  });

  it('is named if it was idle, however often it is merged with green ones', () => {
    const green = (seed) => ({ ...hunted(seed), coverage: { 'delete running': 2 } });
    expect(exitCodeOfHunt(merge([green(1), green(2)]))).to.equal(0);
    const merged = merge([merge([green(1), { ...hunted(7), coverage: { 'delete running': 0 } }]), green(2)]);
    expect(exitCodeOfHunt(merged)).to.equal(3);
    expect(formatHunt(merged, 'out').match(/seed \d+(?=, begun at .* was idle)/g)).to.deep.equal(['seed 7']);
  });
});

describe('merging hunts', () => {
  const out = () => join(temporaryFolder(), 'merged');

  it('keeps each signature once, with the smallest replay that recurred, and adds up the rest', () => {
    const large = { size: { pods: 9, containers: 9, operations: 9 } };
    const first = huntFolder(1, [finding('a.b', large), finding('a.c', large), finding('a.d', { status: 'known' })]);
    const second = huntFolder(2, [finding('a.b', { foundOn: ['there'] }), finding('a.c', { reproduced: [0, 5] })]);
    const merged = out();
    mergeHunts([first, second], merged);
    const { findings, coverage, rules, hunts } = readFindings(merged);
    expect(
      findings.map(({ signature, seen, foundOn, replay }) => [
        signature,
        seen,
        foundOn,
        readFileSync(join(merged, replay), 'utf8'),
      ]),
    ).to.deep.equal([
      ['a.b', 4, ['here', 'there'], 'of seed 2'],
      ['a.c', 4, ['here'], 'of seed 1'],
      ['a.d', 2, ['here'], 'of seed 1'],
    ]);
    expect([coverage, rules['no-late-kill'].held, hunts.length]).to.deep.equal([
      { 'delete running': 4, 'force 1': 0, 'force 2': 0 },
      6,
      2,
    ]);
  });

  it('keeps no emptied folder in place of a whole one', () => {
    const [hollow, whole] = [1, 2].map((seed) => huntFolder(seed, [finding('a.b')]));
    rmSync(join(hollow, 'findings/a.b/replay.json'));
    expect(() => mergeHunts([hollow, whole], out())).to.throw('replay.json is missing');
  });

  it('refuses a hunt given twice, a folder that holds none, a signature that is a path, and writing over a hunt', () => {
    const one = huntFolder(1);
    const sly = temporaryFolder();
    writeFindings(sly, hunted(3, [finding('../../x.y')]));
    expect(() => mergeHunts([one, one], out())).to.throw('the same hunt');
    expect(() => mergeHunts([one, temporaryFolder()], out())).to.throw('findings.json: ENOENT');
    expect(() => mergeHunts([sly], out())).to.throw('findings[0].signature');
    expect(() => mergeHunts([huntFolder(2)], one)).to.throw('already holds a hunt');
  });
});

describe('podlife hunt', () => {
  it('refuses wrong usage before it makes a cluster, and merges without one', async () => {
    const rows = [
      [['--minutes', 'soon'], 2, 'Give a number of minutes'],
      [['--replay', saved('{')], 2, 'it is not JSON'],
      [['--fault', 'early-kil'], 2, 'There is no fault "early-kil"'],
      [['--fault', 'early-kill', '--context', 'mine'], 2, 'cannot be used with'],
      [['--out', join(temporaryFolder(), 'm'), '--merge', huntFolder(1, [finding('a.b')])], 1, '1 finding: 1 new'],
    ];
    const check = async ([flags, code, said]) => {
      const { exitCode, all } = await podlife(['hunt', ...flags]);
      expect([exitCode, all.includes(said)], all).to.deep.equal([code, true]);
    };
    await Promise.all(rows.map(check));
  });
});
