import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { History } from '../../../helpers/history/history.js';
import { assert, notChecked, premise, scenario, skipUnless } from '../../../helpers/scenario/index.js';
import { Judge, combine } from '../../../helpers/scenario/judge.js';
import { appliesTo, describeFix, shippedKnownIssues } from '../../../helpers/scenario/known-issues.js';
import { exitCodeOf } from '../../../helpers/scenario/outcome.js';
import { costOf, idsOf, select, selectWhere, shardOf } from '../../../helpers/scenario/select.js';
import { loadCatalogue } from '../../../suites/catalogue.js';

const catalogue = await loadCatalogue();
const cluster = { kubernetesVersion: 'v1.30.3-eks-a18cd3a', runtime: 'containerd://1.7.24~ds1', nodes: [] };
const begin = { formatVersion: 2, scenario: 'a/b', repeat: 1, try: 1, node: 'old', at: 0 };

function judged(judge, { end = { outcome: 'completed', at: 5 }, nodes = [], ...judging } = {}) {
  const subject = scenario('b', {}, async () => undefined).check('a.b', 'It holds.', judge);
  const run = {
    cluster: { ...cluster, nodes },
    repeat: 1,
    startedAt: '2026-06-01T00:00:00Z',
    judging: { knownIssues: [], againFlags: ['--seed', '1'], ...judging },
  };
  const court = new Judge(run);
  const history = new History(begin, end ? [{ type: 'end', ...end }] : []);
  const result = court.result(subject, subject.checks[0], [court.attempt(subject.checks[0], history)]);
  return { ...result, notes: court.notes([result]) };
}

describe('a verdict', () => {
  const fails = () => assert.fail('It was late.');
  const issue = { check: 'a.b', symptom: 'late', reason: 'Open upstream.' };

  it('remarks on a known issue whose check passes, unless that is a race', () => {
    expect(judged(() => 'Fine.', { knownIssues: [issue] }).notes).to.have.length(1);
    expect(judged(() => 'Fine.', { knownIssues: [{ ...issue, intermittent: true }] }).notes).to.deep.equal([]);
  });

  it('follows from what the check does', () => {
    expect(judged(() => 'Fine.')).to.include({ verdict: 'pass', message: 'Fine.', again: undefined });
    expect(judged(fails)).to.include({ verdict: 'fail', again: 'podlife run --only a.b --seed 1' });
    expect(judged(() => premise(false, 'No hook.'))).to.include({ verdict: 'inconclusive', message: 'No hook.' });
    expect(judged(() => skipUnless(false, 'No FUSE.')).verdict).to.equal('skipped');
  });

  it('is inconclusive when the check or the scenario is at fault', () => {
    expect(judged((facts) => facts.missing).verdict).to.equal('inconclusive');
    expect(judged(async () => fails()).message).to.contain('async');
    expect(judged(() => 'Fine.', { end: { outcome: 'error', message: 'A bug.', at: 1 } })).to.include({
      verdict: 'inconclusive',
      message: 'A bug.',
    });
    expect(judged(() => 'Fine.', { end: null }).verdict).to.equal('inconclusive');
  });

  it('is known only for the symptom, release and runtime that the entry describes', () => {
    const verdict = (changes, more) => judged(fails, { knownIssues: [{ ...issue, ...changes }], ...more }).verdict;
    expect(verdict({ kubernetes: '1.30', runtime: 'containerd >=1.7.23' })).to.equal('known');
    expect([
      verdict({ symptom: 'early' }),
      verdict({ kubernetes: '<1.30' }),
      verdict({ runtime: 'cri-o' }),
      verdict({}, { strict: true }),
    ]).to.deep.equal(Array(4).fill('fail'));
  });

  it("is known by the kubelet of the attempt's node, where the bug is the kubelet's", () => {
    const nodes = [
      { name: 'new', kubeletVersion: 'v1.30.3' },
      { name: 'old', kubeletVersion: 'v1.28.9-eks-a18cd3a' },
    ];
    const verdict = (changes) => judged(fails, { nodes, knownIssues: [{ ...issue, ...changes }] }).verdict;
    expect([verdict({ kubelet: '<1.29' }), verdict({ kubelet: '1.30' })]).to.deep.equal(['known', 'fail']);
    expect([verdict({ kubernetes: '<1.29' }), verdict({ kubernetes: '1.30' })]).to.deep.equal(['fail', 'known']);
  });

  it('lists what a pass could not check, and nothing for another verdict', () => {
    const partly = (then) => judged(() => (notChecked('The leases.'), then()));
    expect(partly(() => 'Fine.')).to.deep.include({ verdict: 'pass', notChecked: ['The leases.'] });
    expect(partly(fails)).to.deep.include({ verdict: 'fail', notChecked: [] });
    expect(judged(() => 'Fine.').notChecked).to.deep.equal([]);
  });

  it('reports an entry that has expired, or whose check passes', () => {
    const expired = judged(fails, { knownIssues: [{ ...issue, expires: '2026-05-31' }] });
    expect([expired.verdict, expired.notes.join()]).to.match(/^fail,.*expired on 2026-05-31/);
    expect(judged(fails, { knownIssues: [{ ...issue, expires: '2026-06-01' }] }).verdict).to.equal('known');
    expect(judged(() => 'Fine.', { knownIssues: [issue] }).notes.join()).to.contain('a.b passed');
  });

  it('never lets other attempts outvote a failure, or an undecided repeat pass', () => {
    const attempt = fc.record({
      repeat: fc.integer({ min: 1, max: 3 }),
      verdict: fc.constantFrom('pass', 'fail', 'known', 'inconclusive'),
    });
    const holds = (attempts) => {
      const has = (verdict, repeat) =>
        attempts.some((each) => each.verdict === verdict && (!repeat || each.repeat === repeat));
      const { verdict } = combine(attempts, 3);
      if (has('fail')) expect(verdict).to.equal(has('pass') ? 'flaky' : 'fail');
      else expect(verdict === 'pass').to.equal(!has('known') && [1, 2, 3].every((repeat) => has('pass', repeat)));
    };
    fc.assert(fc.property(fc.array(attempt, { maxLength: 8 }), holds), { seed: 1, numRuns: 500 });
  });

  it('names the fix only on a release that lacks it', () => {
    const check = {
      fixed: { in: ['1.30.12', '1.31.8', '1.33.0'], link: 'https://github.com/kubernetes/kubernetes/issues/130335' },
    };
    expect(describeFix(check, 'v1.31.7')).to.equal('Fixed in 1.30.12, 1.31.8 and 1.33.0: kubernetes/kubernetes#130335');
    expect(['v1.30.12', 'v1.31.9', 'v1.34.0'].map((version) => describeFix(check, version))).to.deep.equal(
      Array(3).fill(undefined),
    );
  });
});

describe('the known issues that ship', () => {
  it('each name a check and link upstream', () => {
    for (const { check, link } of shippedKnownIssues()) {
      expect(idsOf(catalogue)).to.include(check);
      expect(link).to.match(/^https:\/\/github\.com\/(kubernetes|containerd)\//);
    }
  });

  it('blame containerd only from the releases that brought the bug', () => {
    const issue = shippedKnownIssues().find(({ check }) => check === 'teardown.failed-add');
    const affected = (version) => appliesTo(issue, { ...cluster, runtime: `containerd://${version}` });
    expect(['1.6.36', '1.6.37', '1.7.22', '1.7.23', '2.2.0'].map(affected)).to.deep.equal([
      false,
      true,
      false,
      true,
      true,
    ]);
  });
});

describe('the exit code', () => {
  const code = (verdicts, more) =>
    exitCodeOf({
      checks: verdicts.map((verdict) => ({ id: `a.${verdict}`, verdict })),
      errors: [],
      judging: { require: [] },
      ...more,
    });

  it('is 0 only if something ran and all is well', () => {
    expect([code(['pass', 'known', 'skipped']), code(['skipped']), code(['pass', 'inconclusive'])]).to.deep.equal([
      0, 3, 3,
    ]);
    expect([
      code(['pass'], { errors: ['Unhandled error'] }),
      code(['pass', 'skipped'], { judging: { require: ['a.*'] } }),
    ]).to.deep.equal([3, 3]);
  });

  it('puts an interrupt before a failure, and a failure before doubt', () => {
    expect([code(['fail'], { interrupted: true }), code(['fail', 'inconclusive']), code(['flaky'])]).to.deep.equal([
      130, 1, 1,
    ]);
  });
});

describe('the selection', () => {
  const ids = (globs) => idsOf(select(catalogue, { only: [], skip: [], require: [], ...globs }));

  it('takes --only, less --skip', () => {
    expect(ids({ only: ['static.replace-*'], skip: ['*-starting'] })).to.deep.equal([
      'static.replace-grace',
      'static.replace-no-overlap',
    ]);
  });

  it('refuses whatever would silently test less', () => {
    expect(() => ids({ only: ['static.*', 'reboot'] })).to.throw('Did you mean "reboot.*"');
    expect(() => ids({ skip: ['*'] })).to.throw('no check');
    expect(() => ids({ only: ['static.*'], require: ['reboot.*'] })).to.throw('leaves out');
  });

  it('gives every shard the invariants, since each sees only its own pods', () => {
    const all = selectWhere(catalogue, () => true);
    const invariants = ids({ only: ['invariant.*'] });
    expect(invariants).to.include('invariant.pod-goes');
    for (const index of [1, 2, 3]) expect(idsOf(shardOf(all, index, 3))).to.include.members(invariants);
  });

  it('splits into shards that hold every other scenario once and take about as long', () => {
    const all = selectWhere(catalogue, (id) => !id.startsWith('invariant.'));
    const holds = (selection, total) => {
      const shards = Array.from({ length: total }, (_, index) => shardOf(selection, index + 1, total));
      const costs = shards.map((shard) => shard.reduce((sum, each) => sum + costOf(each.scenario), 0));
      expect(shards.flat()).to.have.members(selection);
      expect(Math.max(...costs) - Math.min(...costs)).to.be.at.most(
        Math.max(...selection.map((each) => costOf(each.scenario))),
      );
    };
    fc.assert(fc.property(fc.subarray(all, { minLength: 6 }), fc.integer({ min: 1, max: 6 }), holds), { seed: 1 });
  });
});
