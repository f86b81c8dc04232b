import { existsSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { beforeEach, describe, it } from 'mocha';
import { readBaseline } from '../../../helpers/flakes/changes.js';
import { readHistory } from '../../../helpers/flakes/read.js';
import { summarise } from '../../../helpers/flakes/summary.js';
import { readResults, writeResults } from '../../../helpers/history/results-file.js';
import { scenario, expect as suiteExpect } from '../../../helpers/scenario/index.js';
import { ciCommandsIn, commandText } from '../../support/ci-commands.js';
import { failureOf } from '../../support/failure.js';
import { copyOf, formatSamples, judge, sample, verdictsOf } from './samples.js';

const isEnd = (line) => line.startsWith('{"type":"end"');
const linesIn = (text) => text.trimEnd().split('\n');
const editLines = (edit) => (text) => `${edit(linesIn(text)).join('\n')}\n`;
const ofAnotherRun = (text) => text.replaceAll(/podlife-[a-z0-9]{5}-(?=\d)/g, 'podlife-other-');

/** Each spoils the part of a record that its checks judge. */
const damages = {
  'a torn last line': (text) => text.slice(0, text.indexOf('{"type":"end"') + 20),
  'a torn middle line': editLines((lines) => lines.with(2, lines[2].slice(0, 25))),
  'lines lost from its end': editLines((lines) => lines.slice(0, lines.findIndex(isEnd))),
  'nothing in it': () => '',
  'a line of the wrong shape': editLines((lines) => lines.toSpliced(2, 0, '{"type":"object","kind":"Pod","name":"x"}')),
  "another run's lines": ofAnotherRun,
};

for (const name of formatSamples) {
  describe(`judging the sample ${name} again`, () => {
    const saved = readResults(sample(name));
    const stored = verdictsOf(saved);
    const victim = saved.checks.find(
      ({ id, verdict, attempts }) => id.startsWith('termination.') && verdict === 'pass' && attempts.length === 1,
    );
    const { record } = victim.attempts[0];
    const whole = readFileSync(join(sample(name), record), 'utf8');
    const fed = saved.checks.filter((check) => check.scenario === victim.scenario).map(({ id }) => id);
    const withoutIt = { ...stored, ...Object.fromEntries(fed.map((id) => [id, 'inconclusive'])) };

    let folder;
    const put = (path, text) => writeFileSync(join(folder, path), text);
    const resultsText = () => readFileSync(join(folder, 'results.json'), 'utf8');
    /** Makes it a run in which these checks saw a breach in that record. */
    const storeBreach = (ids, more = {}) => {
      const breach = { verdict: 'fail', message: 'It broke.', ...more };
      const checks = saved.checks.map((check) =>
        ids.includes(check.id)
          ? { ...check, ...breach, attempts: [{ ...check.attempts[0], ...breach, record }] }
          : check,
      );
      writeResults(folder, { ...saved, checks });
    };
    beforeEach(() => (folder = copyOf(name)));

    it('gives its verdicts, and the same results.json a second time', async () => {
      const { verdicts, results } = await judge(folder);
      expect(verdicts).to.deep.equal(stored);
      expect(results.notes.join()).not.to.match(/damaged|left out/);
      const first = resultsText();
      await judge(folder);
      expect(resultsText()).to.equal(first);
    });

    for (const [what, damage] of Object.entries(damages)) {
      it(`loses only a record with ${what}, and names it`, async () => {
        put(record, damage(whole));
        const { verdicts, check, printed, code } = await judge(folder);
        expect(verdicts).to.deep.equal(withoutIt);
        expect(check(victim.id).message).to.contain(record);
        expect(printed).to.contain(`${record} is damaged`);
        expect(code).to.not.equal(0);
      });
    }

    it("loses no verdict to a line that is torn after the scenario's end", async () => {
      put(record, `${whole}{"type":"clo`);
      const { verdicts, printed } = await judge(folder);
      expect(verdicts).to.deep.equal(stored);
      expect(printed).to.contain(`${record} is damaged`);
    });

    it('leaves out and names each file that is not one of its records', async () => {
      const strays = {
        [record.replace('.jsonl', ' copy.jsonl')]: [whole, `it is a copy of ${record}`],
        [record.replace('.1.1.', '.1.2.')]: [whole, `it is a copy of ${record}`],
        [record.replace('.1.1.', '.1.3.')]: [
          ofAnotherRun(whole).replace('"try":1', '"try":3'),
          'it is from another run',
        ],
        [`${dirname(record)}/._x.1.1.jsonl`]: ['\0\x05\x16\x07', 'its first line is torn, or it is not JSON Lines'],
        'records/notes.jsonl': ['{"level":"info"}\n', 'it does not start with a "begin" line'],
        'records/.gitkeep': ['', 'it is empty'],
      };
      for (const [path, [text]] of Object.entries(strays)) put(path, text);
      const { verdicts, results } = await judge(folder);
      expect(verdicts).to.deep.equal(stored);
      expect(results.notes).to.include.members(
        Object.entries(strays).map(([path, [, why]]) => `${path} was left out: ${why}.`),
      );
    });

    it('says the same of damage twice, and gives all back when the file is put back', async () => {
      await judge(folder);
      const sound = resultsText();
      put(record, '');
      await judge(folder);
      const damaged = resultsText();
      await judge(folder);
      expect(resultsText()).to.equal(damaged);
      put(record, whole);
      await judge(folder);
      expect(JSON.parse(resultsText())).to.deep.equal(JSON.parse(sound));
    });

    it("never lets damage erase a failure, a scenario's or an invariant's", async () => {
      storeBreach([victim.id, 'invariant.phase-order']);
      put(record, '');
      const { check, code } = await judge(folder);
      for (const id of [victim.id, 'invariant.phase-order']) {
        expect(check(id).verdict).to.equal('fail');
        expect(check(id).message).to.match(/^It broke\..*As stored with the run/);
      }
      expect(code).to.equal(1);
    });

    it('never lets damage erase a known issue, which --strict still fails', async () => {
      const known = saved.checks.find(({ verdict }) => verdict === 'known');
      for (const attempt of known.attempts) put(attempt.record, '');
      expect((await judge(folder)).check(known.id).verdict).to.equal('known');
      expect((await judge(folder, { strict: true })).check(known.id).verdict).to.equal('fail');
      expect((await judge(folder)).check(known.id).verdict).to.equal('known');
    });

    it('keeps a failure whose record a full disk had no room for', async () => {
      storeBreach([victim.id, 'invariant.phase-order']);
      writeResults(folder, { ...readResults(folder), errors: [`Cannot write ${record}: the disk is full.`] });
      rmSync(join(folder, record));
      const { verdicts, printed } = await judge(folder);
      expect(verdicts).to.deep.equal({ ...withoutIt, [victim.id]: 'fail', 'invariant.phase-order': 'fail' });
      expect(printed).to.contain(`${record} is damaged: it is missing`);
    });

    it('makes results from the records of a run that was killed, the same each time', async () => {
      const checks = saved.checks.map((check) => ({ ...check, verdict: 'inconclusive', attempts: [] }));
      writeResults(folder, { ...saved, interrupted: true, checks });
      put(record, damages['a torn last line'](whole));
      const { verdicts, printed } = await judge(folder);
      expect(verdicts[victim.id]).to.equal('inconclusive');
      expect(Object.values(verdicts)).to.include('pass').and.not.include('fail');
      expect(printed).to.contain(`${record} is damaged`);
      expect((await judge(folder)).verdicts).to.deep.equal(verdicts);
    });

    it("prints no line that a CI runner would take for a command, whatever a record's message says", async () => {
      const end = (line) => JSON.stringify({ ...JSON.parse(line), outcome: 'error', message: commandText });
      put(record, editLines((lines) => lines.map((line) => (isEnd(line) ? end(line) : line)))(whole));
      const { printed } = await judge(folder, { baseline: [saved] });
      expect(printed).to.contain('::error::c');
      expect(ciCommandsIn(printed)).to.deep.equal([]);
    });

    it('names a full disk as the cause, and keeps the results that were there', async function () {
      if (!existsSync('/dev/full')) this.skip();
      const [before, files] = [resultsText(), readdirSync(folder)];
      symlinkSync('/dev/full', join(folder, `results.json.${process.pid}.tmp`));
      expect(await failureOf(judge(folder))).to.include({
        name: 'Refusal',
        message: `Cannot write ${join(folder, 'results.json')}: the disk is full.`,
      });
      expect([resultsText(), readdirSync(folder)]).to.deep.equal([before, files]);
    });
  });
}

describe('a run in format 1', () => {
  it('says which checks keep the verdict that was stored with it', async () => {
    const { results, check, printed } = await judge(copyOf('format-1'));
    const kept = results.checks.filter(({ attempts }) => attempts.some(({ keptFor }) => keptFor));
    for (const { message } of kept) expect(message).to.contain('As stored with the run: format 1 does not hold');
    expect(kept).to.include(check('invariant.phase-order'));
    expect(printed).to.contain(`lacks the evidence to judge ${kept.length} checks again`);
  });

  it("has a user's facts judged", async () => {
    const folder = copyOf('format-1');
    const theirs = 'records/startup/delete-a-pod-during-its-init-container.1.1.jsonl';
    const mine = scenario('mine', {}, async () => undefined)
      .check('startup.my-life', 'It holds.', ({ init }) => suiteExpect(init).to.have.exitedByItself())
      .check('startup.my-period', 'It holds.', ({ init }) => suiteExpect(init).to.have.livedAfterTerm(5000))
      .check('startup.my-wait', 'It holds.', ({ gone }) => suiteExpect(gone).to.have.happened())
      .check('startup.my-haste', 'It holds.', ({ gone }) => suiteExpect(gone).to.have.happened(1000));
    const text = readFileSync(join(folder, theirs), 'utf8').replace(/"scenario":"[^"]+"/, '"scenario":"startup/mine"');
    writeFileSync(join(folder, 'records/startup/mine.1.1.jsonl'), text);
    const checks = mine.checks.map(({ id }) => ({ id, verdict: 'inconclusive', message: '', attempts: [] }));
    writeResults(folder, { ...readResults(folder), checks });

    const { verdicts, results } = await judge(folder, { scenarios: [mine] });
    expect(verdicts, results.checks.map(({ message }) => message).join('\n')).to.deep.equal({
      'startup.my-life': 'pass',
      'startup.my-period': 'pass',
      'startup.my-wait': 'pass',
      'startup.my-haste': 'fail',
    });
  });
});

for (const name of [...formatSamples, 'format-2-csi', 'v1.22.4']) {
  describe(`the sample ${name}`, () => {
    const saved = readResults(sample(name));

    it('opens whole in flakes', () => {
      const { tests, leftOut } = summarise(readHistory([sample(name)]));
      expect(leftOut).to.deep.equal([]);
      expect(tests.map(({ id }) => id)).to.have.members(Object.keys(verdictsOf(saved)));
      for (const { id } of saved.checks.filter(({ verdict }) => verdict === 'pass' || verdict === 'fail'))
        expect(tests.find((test) => test.id === id).runs, id).to.be.above(0);
    });

    it('opens whole as a baseline', () =>
      expect(readBaseline(sample(name)).map(verdictsOf)).to.deep.equal([verdictsOf(saved)]));
  });
}

describe('judging the sample format-2-csi again', () => {
  it("gives its stored verdicts, but for the kubelet's double unmount, which is a known issue", async function () {
    this.timeout(60_000);
    const stored = verdictsOf(readResults(sample('format-2-csi')));
    const { verdicts, code } = await judge(copyOf('format-2-csi'));
    expect(verdicts).to.deep.equal({ ...stored, 'invariant.no-teardown-errors': 'known' });
    expect(code).to.equal(0);
  });
});

describe('judging a run by rules that are newer than it', () => {
  it('skips those whose evidence it never recorded, and stays green', async function () {
    this.timeout(60_000);
    const alsoChecks = ['invariant.node-agrees', 'invariant.node-released', 'invariant.restart-policy'];
    const { verdicts, code } = await judge(copyOf('format-2'), { alsoChecks });
    expect(alsoChecks.map((id) => verdicts[id])).to.deep.equal(['skipped', 'skipped', 'pass']);
    expect(code).to.equal(0);
  });
});

describe('judging a run that drained a node', () => {
  const saved = readResults(sample('format-2'));
  const eviction = { namespace: 'shop', name: 'db-0', workload: 'StatefulSet shop/db', boundData: [] };

  /** Its record ends in the middle of the drain. */
  function drained(ending) {
    const folder = copyOf('format-2');
    const record = join(folder, saved.checks.find(({ id }) => id.startsWith('termination.')).attempts[0].record);
    const sent = { type: 'sent', id: 1, at: 1, operation: { op: 'drain', node: 'w', evictions: [eviction] } };
    writeFileSync(record, editLines(([begin]) => [begin, JSON.stringify(sent)])(readFileSync(record, 'utf8')));
    writeResults(folder, { ...saved, interrupted: true, ...ending });
    return folder;
  }

  it('lists the evictions of a killed run from its records, and only once', async () => {
    const folder = drained({ cost: undefined });
    expect((await judge(folder)).printed).to.contain('may have evicted shop/db-0 from w');
    expect((await judge(folder)).results.evicted).to.deep.equal([{ ...eviction, node: 'w', unsure: true }]);
  });

  it('keeps what a run that ended saw of them afterwards', async () => {
    const evicted = [{ ...eviction, node: 'w', after: { pods: 1, ready: 1, readyOn: ['w'] } }];
    expect((await judge(drained({ evicted }))).results.evicted).to.deep.equal(evicted);
  });
});
