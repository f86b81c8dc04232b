import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { Testbed } from '../../../helpers/fixtures/testbed.js';
import { Vitals } from '../../../helpers/run/breakdown/vitals.js';
import { Watchdog } from '../../../helpers/run/breakdown/watchdog.js';
import { Repeats } from '../../../helpers/run/repeats.js';
import { RunFolder } from '../../../helpers/run/run-folder.js';
import { Tally } from '../../../helpers/run/tally.js';
import { assert, premise, scenario } from '../../../helpers/scenario/index.js';
import { selectWhere } from '../../../helpers/scenario/select.js';
import invariants from '../../../suites/invariant/whole-run.js';
import { temporaryFolder } from '../../support/cli.js';
import { mockApi } from '../../support/mock-api.js';
import { results } from '../report/builders.js';
import { verdictsOf } from './samples.js';

describe('the tries at a scenario', () => {
  let api, testbed;
  afterEach(async () => {
    testbed.close();
    await api.close();
  });

  /** Has the observers show a pod that was deleted an hour ago, and is still there. */
  function showStuckPod({ label }) {
    const name = label['podlife/group'].replace(/group$/, 'pod');
    const { append } = testbed.observers.feed.ownerOf(name);
    const state = { phase: 'Running', ready: false, containers: [], summary: 'Terminating' };
    append({ type: 'spec', pod: name, spec: { graceSeconds: 1, restartPolicy: 'Always', containers: [] } });
    append({ type: 'object', at: Date.now() - 3_600_000, kind: 'Pod', name, uid: name, deleting: true, state });
  }

  /** Only the scenario's own check is selected. Each of `tries` acts once, and gives what that check then does. */
  async function run(tries, judging = {}, invariant = undefined) {
    api = await mockApi(({ reply }) => reply(404));
    const target = { kube: api.kube, runId: 'abcde', namespace: 'podlife-abcde', throwaway: true, allowed: [] };
    testbed = new Testbed({ ...target, workers: ['w'], controlPlanes: [] }, {}, settingsSchema.parse({}));
    let count = 0;
    const subject = scenario('b', {}, async (fixtures) => tries[count++](fixtures)).check(
      'a.b',
      'It holds.',
      (does) => {
        premise(does !== 'doubt', 'The race was missed.');
        assert(does !== 'fail', 'It broke.');
      },
    );
    const [folder, selection] = [new RunFolder(temporaryFolder()), selectWhere([subject], () => true)];
    const general = selectWhere([invariants], (id) => id === invariant);
    const header = results([], { formatVersion: 2, runId: 'today-abcde' });
    Object.assign(header.judging, judging);
    const tally = new Tally(header, folder, [...selection, ...general], [subject, invariants]);
    const reporting = {
      progress: { running: () => undefined, say: () => undefined },
      errors: [],
      evicted: [],
      finished: () => undefined,
    };
    await new Repeats(
      {
        testbed,
        folder,
        tally,
        watchdog: new Watchdog(new Vitals(testbed), () => undefined),
        signal: new AbortController().signal,
      },
      reporting,
    ).run(selection);
    tally.add(tally.judgeRepeat(1, tally.histories(1)));
    expect(reporting.errors).to.deep.equal([]);
    return { count, tally, verdicts: verdictsOf(tally) };
  }

  const [passes, doubts, fails] = ['pass', 'doubt', 'fail'].map((does) => () => does);
  const throws = () => Promise.reject(new Error('The pod never went.'));
  const throwsOverStuckPod = (fixtures) => (showStuckPod(fixtures), throws());

  it('go on after one that could not tell, and are all kept', async () => {
    const { tally, verdicts } = await run([throws, passes]);
    expect(verdicts).to.deep.equal({ 'a.b': 'pass' });
    expect(tally.resultById('a.b').attempts.map(({ verdict }) => verdict)).to.deep.equal(['inconclusive', 'pass']);
  });

  /** Has the observers tell of a blind spot in the minute that has just passed, or in the one to come. */
  function tell({ label }, spot) {
    const name = label['podlife/group'].replace(/group$/, 'pod');
    const { append } = testbed.observers.feed.ownerOf(name);
    append({ type: 'blind', why: 'It was silent.', from: Date.now() - 1, to: Date.now() + 60_000, ...spot });
  }

  it('go on after a failure for a minute of which the node was away', async () => {
    const failsInPause = (fixtures) => (tell(fixtures, { source: 'node', subject: 'w' }), 'fail');
    const { tally } = await run([failsInPause, fails]);
    const [first, second] = tally.resultById('a.b').attempts;
    expect(first.message).to.match(/^w did not answer for 60\.0 s, so this is no verdict: It broke/);
    expect([first.verdict, second.verdict]).to.deep.equal(['inconclusive', 'fail']);
  });

  it('go on after one that lost what a selected invariant needs, and only then', async () => {
    const losesLog = (fixtures) => (tell(fixtures, { source: 'witness', subject: 'w' }), 'pass');
    expect((await run([losesLog, passes], {}, 'invariant.one-life')).count).to.equal(2);
    testbed.close();
    await api.close();
    expect((await run([losesLog, passes])).count).to.equal(1);
  });

  it('end at a failure', async () =>
    expect(await run([fails, passes])).to.deep.include({ count: 1, verdicts: { 'a.b': 'fail' } }));

  it('are three at most', async () =>
    expect(await run([doubts, doubts, doubts, passes])).to.deep.include({
      count: 3,
      verdicts: { 'a.b': 'inconclusive' },
    }));

  it('are two at most if the scenario throws', async () =>
    expect((await run([throws, throws, passes])).count).to.equal(2));

  it('end at one that broke a general rule, which is reported though it was not selected', async () => {
    const { count, tally, verdicts } = await run([throwsOverStuckPod, passes]);
    expect([count, verdicts]).to.deep.equal([1, { 'a.b': 'inconclusive', 'invariant.pod-goes': 'fail' }]);
    const { attempts, again } = tally.resultById('invariant.pod-goes');
    expect(attempts[0]).to.include({ record: 'records/a/b.1.1.jsonl', evidence: 'evidence/a/b.1.1' });
    expect(again).to.contain("--only 'a.*'");
  });

  it('end there too if --skip names the rule, which is then not reported', async () => {
    const { count, verdicts } = await run([throwsOverStuckPod, passes], { skip: ['invariant.*'] });
    expect([count, verdicts]).to.deep.equal([1, { 'a.b': 'inconclusive' }]);
  });
});
