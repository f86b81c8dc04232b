import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readBaseline } from '../../../helpers/flakes/changes.js';
import { readRecord } from '../../../helpers/history/record-file.js';
import { readResults, writeResults } from '../../../helpers/history/results-file.js';
import { formatJobSummary } from '../../../helpers/report/job-summary.js';
import { Vitals } from '../../../helpers/run/breakdown/vitals.js';
import { Watchdog } from '../../../helpers/run/breakdown/watchdog.js';
import { copyOf, judge, sample } from './samples.js';

describe('the watchdog', () => {
  const api = { lost: 'api', what: 'The API server does not answer' };
  function watching() {
    let [now, symptoms] = [1_000_000, []];
    const watchdog = new Watchdog({ symptoms: () => symptoms }, () => undefined);
    const pass = (seconds, seen = [], stepMs = 1000) => {
      symptoms = seen;
      for (let ms = 0; ms < seconds * 1000; ms += stepMs) watchdog.look((now += stepMs));
      return watchdog.brokenDown?.breakdown;
    };
    const end = (scenarios, doubt) =>
      [...scenarios].forEach((scenario) => watchdog.starvation.noteEnding({ at: now, scenario, doubt }));
    const overload = (seconds) => watchdog.hear({ type: 'overload', from: now, to: now + seconds * 1000 });
    return { pass, end, overload, now: () => now };
  }

  it('sits out pauses of a minute, however many, and gives up on a longer one', () => {
    const { pass } = watching();
    for (let pauses = 0; pauses < 3; pauses++) expect(pass(70, [api]) ?? pass(5)).to.equal(undefined);
    expect(pass(115, [api]).cause).to.match(/^The API server does not answer\./);
  });

  it('does not hold its own suspension against the cluster', () =>
    expect(watching().pass(7200, [api], 3_600_000)).to.equal(undefined));

  it('names the first cause, and dates it before it could be seen', () => {
    const { pass, now } = watching();
    const [node, engine] = [
      { lost: 'node', node: 'w', what: 'w is down', unseenMs: 40_000 },
      { lost: 'engine', what: 'No engine' },
    ];
    const began = now();
    pass(60, [node]);
    const { cause, since } = pass(15, [engine, node]);
    expect(cause).to.match(/^No engine/);
    expect(since).to.be.below(began - 40_000);
  });

  it('leaves standing the verdict of the attempt that a node did not recover from', () => {
    const { pass, now } = watching();
    const notBefore = now() - 2000;
    expect(pass(120, [{ lost: 'node', node: 'w', what: '', notBefore }]).since).to.equal(notBefore);
  });

  for (const [what, isOnlyUnready, overloadedSeconds, cause] of [
    ['starvation for a node that is unready under it', true, 100, /^The machine is too starved.* 9\d% .*w is lost/],
    ['a node that stays unready once the machine is calm', true, 40, /^w is lost/],
    ['a node that is gone, however busy the machine', false, 120, /^w is lost/],
  ])
    it(`blames ${what}`, () => {
      const { pass, overload } = watching();
      overload(overloadedSeconds);
      expect(pass(120, [{ lost: 'node', node: 'w', what: 'w is lost', isOnlyUnready }]).cause).to.match(cause);
    });

  for (const [what, stepMs, undecided, decided, cause] of [
    ['strained, with nothing judged', 3000, 'abc', '', /too starved.* 100% .*\. 3 of 3 attempts/],
    ['strained, with most judged', 3000, 'abc', 'defg', undefined],
    ['strained, with one scenario undecided again and again', 3000, 'aaaaaaaa', '', undefined],
    ['strained, with a long scenario that has not ended', 3000, '', '', undefined],
    ['calm, with nothing judged', 1000, 'abcdef', '', /^Nothing can be judged.*said: No pod starts\.$/],
    ['calm, with one judged', 1000, 'abcdef', 'g', undefined],
  ])
    it(`${cause ? 'ends' : 'leaves'} a run that is ${what}`, () => {
      const { pass, end } = watching();
      pass(100, [], stepMs);
      end(undecided, 'No pod starts.\nMore.');
      end(decided);
      expect(pass(50, [], stepMs)?.cause ?? 'none').to.match(cause ?? /^none$/);
    });
});

describe("a cluster's symptoms", () => {
  async function seen({ blind = [], states = {}, ready = 'True', operations = [], driver = 'container' }) {
    const conditions = [{ type: 'Ready', status: ready, message: 'It stopped posting.' }];
    const objects = new Map([['w', ready === 'deleted' ? ready : { status: { conditions } }]]);
    const vitals = new Vitals({
      target: { controlPlanes: ['cp'] },
      hosts: { opened: [{ access: { name: 'w' } }], driver: { name: driver, stateOf: async (node) => states[node] } },
      observers: { nodes: { objects }, feed: { isBlind: ({ source, subject }) => blind.includes(subject ?? source) } },
    });
    const ofKinds = (...kinds) => operations.filter(({ op }) => kinds.length === 0 || kinds.includes(op));
    vitals.allowFor({ begin: { node: 'w' }, operations: ofKinds });
    await vitals.askDriver();
    return vitals
      .symptoms()
      .map(({ what }) => what)
      .join('; ');
  }
  const [rebooting, rebooted] = [
    { op: 'reboot', node: 'w' },
    { op: 'reboot', node: 'w', answeredAt: 1 },
  ];

  for (const [what, state, symptoms] of [
    ['a healthy cluster', {}, /^$/],
    ['a silent API', { blind: ['api'], operations: [rebooting] }, /^The API server does not answer$/],
    ['an API that a scenario updates', { blind: ['api'], operations: [{ op: 'edit-api-server', node: 'cp' }] }, /^$/],
    ['a stopped control plane', { blind: ['api'], states: { cp: 'stopped' } }, /the container cp is stopped$/],
    ['a node that a scenario reboots', { blind: ['w'], states: { w: 'stopped' }, operations: [rebooting] }, /^$/],
    [
      'a node that is removed meanwhile',
      { blind: ['w'], states: { w: 'removed' }, operations: [rebooting] },
      /is gone/,
    ],
    [
      'a node that stops after its reboot',
      { blind: ['w'], states: { w: 'stopped' }, operations: [rebooted] },
      /is stopped/,
    ],
    ['a node whose recovery is being timed', { ready: 'False', operations: [rebooted] }, /^$/],
    ['a silent kubelet', { ready: 'Unknown' }, /w is not Ready \(It stopped posting\)$/],
    ['a deleted node', { ready: 'deleted' }, /w has been deleted/],
    ['a lost engine', { blind: ['w', 'api'], states: { w: 'engine lost' } }, /^The container engine/],
    ['a pod driver without its API', { blind: ['w', 'api'], driver: 'pod' }, /^The API server does not answer$/],
  ])
    it(`are right for ${what}`, async () => expect(await seen(state)).to.match(symptoms));

  it("do not hold the API's absence against a silent kubelet", () => {
    let isApiAway = false;
    const objects = new Map([['w', { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } }]]);
    const feed = { isBlind: ({ source }) => source === 'api' && isApiAway };
    const vitals = new Vitals({
      target: { controlPlanes: [] },
      hosts: { opened: [] },
      observers: { nodes: { objects }, feed },
    });
    vitals.allowFor({ begin: { node: 'w' }, operations: () => [] });
    expect(vitals.symptoms()[0].unseenMs).to.equal(40_000);
    isApiAway = true;
    vitals.symptoms();
    isApiAway = false;
    expect(vitals.symptoms()[0].unseenMs).to.be.below(20_000);
  });
});

describe('a real run that broke down half way', () => {
  const cause = 'The node w is gone.';
  async function brokenDown(options) {
    const folder = copyOf('format-2');
    const saved = readResults(folder);
    const known = saved.checks.filter(({ verdict, id }) => verdict === 'known' && !id.startsWith('invariant.'));
    const endOf = ({ attempts }) => readRecord(join(folder, attempts.at(-1).record)).scenario.end.at;
    const [first, ...later] = known.toSorted((a, b) => endOf(a) - endOf(b));
    writeResults(folder, { ...saved, breakdown: { cause, since: endOf(first) } });
    return { ...(await judge(folder, options)), folder, first, later };
  }

  it('keeps what was seen before, blames nobody for what came after, and tells the cause once', async () => {
    const baseline = [readResults(sample('format-2'))];
    const { code, printed, verdicts, results, folder, first, later } = await brokenDown({ baseline });
    expect([code, verdicts[first.id]]).to.deep.equal([3, 'known']);
    expect(new Set(later.map(({ id }) => verdicts[id]))).to.deep.equal(new Set(['inconclusive']));
    expect(printed).to.match(/^\n\? The run was ended early\. The node w is gone\.\n {2}That left \d+ of \d+ checks/);
    for (const text of [printed, formatJobSummary(results, folder)]) expect(text.split(cause)).to.have.length(2);
    expect(readFileSync(join(folder, 'report.html'), 'utf8')).to.contain(`Undecided. ${cause}`);
    expect(() => readBaseline(folder)).to.throw('lost its cluster');
  });

  it('still exits 1 for a failure that came before', async () =>
    expect((await brokenDown({ strict: true })).code).to.equal(1));
});
