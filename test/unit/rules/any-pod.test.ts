import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { readRecord } from '../../../helpers/history/record-file.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { judgeRound } from '../../../helpers/hunt/rulings.js';
import { modelOf } from '../../../helpers/model/model.js';
import { causeOfStop } from '../../../helpers/model/stop-cause.js';
import { Judge } from '../../../helpers/scenario/judge.js';
import { Recogniser } from '../../../helpers/scenario/recognise.js';
import { root } from '../../support/cli.js';
import { deleted, did, gone, historyOf, life, ms, pod, rebooted, shown, spec, threw } from '../../support/history.js';
import { app, kubeletRestart, logged, made, manifest, node, sidecar } from './general-cases.js';
import { breachesOf, catalogue, generalChecks, headerOf, ruleNamed, rules } from './judging.js';

const verdictOf = (name, ...lines) => {
  const history = historyOf(lines);
  const check = generalChecks.find(({ id }) => id === `invariant.${name}`);
  return new Judge(headerOf(), catalogue).overRun(check, 1, [history], history);
};

describe("a StatefulSet's second pod of one name", () => {
  const name = 'db-0';
  const first = [
    pod(name),
    life(2, 7, { pod: name, term: 5, exit: 0 }),
    deleted(5, name),
    shown(5, { name, deleting: true }),
    gone(8, { name, phase: 'Succeeded' }),
  ];
  const next = (at, state = {}) => ({ ...shown(at, { name, ...state }), uid: 'second' });

  it('is seen to be stuck', () =>
    expect(
      ruleNamed('pod-goes')([historyOf(first, next(10), deleted(30, name), next(30, { deleting: true }))]).answer,
    ).to.equal('broken'));

  it('is seen to leave a terminal phase', () =>
    expect(
      ruleNamed('phase-order')([historyOf(first, next(10), next(20, { phase: 'Failed' }), next(25))]).answer,
    ).to.equal('broken'));

  it("has its own lives, and is not held to the first one's delete or end", () => {
    const lines = [first, next(10), life(12, 100, { pod: name, runsOn: true })];
    const pods = modelOf(historyOf(lines)).pods.map(({ uid, heard, stopAsked }) => [uid, heard.length, stopAsked?.at]);
    expect(pods).to.deep.equal([
      [`uid-of-${name}`, 1, 5000],
      ['second', 1, undefined],
    ]);
    expect(breachesOf(undefined, lines).map(({ message }) => message)).to.deep.equal([]);
  });
});

describe('an invariant of an ordinary run', () => {
  it('fails for a container that is killed without TERM, and keeps the breach as data', () => {
    const attempt = verdictOf(
      'term-first',
      pod(),
      life(2, 20),
      deleted(10),
      shown(10, { deleting: true }),
      gone(22, { phase: 'Failed' }),
      threw(60),
    );
    expect(attempt.verdict).to.equal('fail');
    expect(attempt.podBreaches.at(-1)).to.deep.include({
      signature: 'term-first.no-term',
      status: 'new',
      from: 20_000,
    });
    expect(attempt.podBreaches.at(-1).pod).to.include({ name: 'pod', uid: 'uid-of-pod' });
  });

  it('is known only if every breach is', () => {
    const noise =
      'UnmountVolume.NewUnmounter failed for volume uid-of-pod: failed to open volume data file vol_data.json';
    const real = 'failed to destroy network for sandbox of uid-of-pod: plugin crashed';
    const judged = (...errors) => verdictOf('no-teardown-errors', pod(), deleted(10), gone(12), logged(...errors));
    expect([judged(noise).verdict, judged(noise, real).verdict]).to.deep.equal(['known', 'fail']);
    expect(judged(noise, real).message).to.contain(real).and.not.contain(noise);
  });

  it('is skipped, and never passed, where no pod put it to the test', () =>
    expect(verdictOf('sidecar-order', pod(), life(2, 100, { runsOn: true })).verdict).to.equal('skipped'));
});

describe('a known bug', () => {
  const statuses = (...lines) => breachesOf(undefined, lines).map(({ status }) => status);
  const version = { node, path: '/m', pod: 'pod', version: 'a' };

  it("is not a static pod's early death long after a kubelet's restart", () => {
    const written = did(1, { op: 'write-manifest', ...version, spec: spec({ graceSeconds: 30 }) });
    const removed = did(20, { op: 'remove-manifest', ...version });
    expect(statuses(written, kubeletRestart(12), removed, life(2, 35, { who: 'main@a', term: 20.2 }))).to.deep.equal([
      'new',
    ]);
  });

  it('is not a pod that was stuck before it lost its sandbox', () =>
    expect(
      statuses(made([app()], { restartPolicy: 'Never' }), did(90, { op: 'kill-sandbox', node, pod: 'pod' })),
    ).to.deep.equal(['new']));
});

describe('an outage of the node', () => {
  const late = [pod(), deleted(10), life(2, 42, { term: 41, exit: 0 }), gone(44, { phase: 'Succeeded' })];
  const seen = (at, more = {}) => ({
    type: 'node',
    at: ms(at),
    node,
    ready: 'True',
    bootId: 'a',
    kubelet: 'v1.34.0',
    runtime: 'r',
    ...more,
  });

  it('is all that excuses a late TERM', () => expect(breachesOf('term-first', [late, seen(0)])).to.have.length(1));

  for (const [how, outage] of Object.entries({
    "a scenario's own command": did(
      9,
      { op: 'change', node, what: 'upgrade the kubelet', command: [], undo: [] },
      {},
      40,
    ),
    'an upgrade that podlife only saw': [seen(0), seen(41, { kubelet: 'v1.34.3' })],
    'a time in which it was not Ready': [seen(0), seen(30, { ready: 'Unknown' }), seen(41)],
  }))
    it(`excuses it when it is ${how}`, () => expect(breachesOf(undefined, [late, outage])).to.deep.equal([]));
});

describe('the cause of a stop', () => {
  const stopped = life(2, 20, { term: 10 });
  for (const [cause, lines] of [
    ['delete', [made(), deleted(10), stopped]],
    ['eviction', [made(), did(10, { op: 'evict', kind: 'Pod', name: 'pod' }), stopped]],
    ['manifest change', [manifest(1, 'a'), manifest(10, 'b'), life(2, 20, { who: 'main@a', term: 10 })]],
    ['deadline', [made([app()], { deadlineSeconds: 8 }), shown(2, { startedAt: 1000 }), stopped]],
    ['probe', [made([app({ livenessProbe: { neverPasses: true } })]), stopped]],
    ['sandbox loss', [made(), did(9, { op: 'kill-sandbox', node, pod: 'pod' }), stopped]],
    [
      'end of the app containers',
      [
        made([sidecar, app()], { restartPolicy: 'Never' }),
        life(2, 11, { who: 'side', term: 10 }),
        life(3, 9, { exit: 0 }),
      ],
    ],
    ['node going down', [made(), life(2, 20), rebooted(20, 30)]],
    ['own exit', [made(), life(2, 20, { exit: 1 })]],
    [
      'own limit',
      [
        made(),
        shown(9, {
          containers: [
            {
              name: 'main',
              id: 'a',
              is: 'terminated',
              reason: 'OOMKilled',
              startedAt: 2000,
              finishedAt: 8000,
              exitCode: 137,
            },
          ],
        }),
      ],
    ],
    [undefined, [made(), stopped, deleted(50)]],
  ])
    it(`is ${cause ?? 'none, for a TERM that nobody asked for'}`, () => {
      const [subject] = modelOf(historyOf(lines)).pods;
      expect(causeOfStop(subject, subject.runs[0])).to.equal(cause);
    });
});

describe('every rule, on every real record', () => {
  const samples = join(root, 'test/samples');
  const runs = readdirSync(samples, { recursive: true })
    .filter((path) => path.endsWith('results.json'))
    .map((path) => join(samples, path, '..'));
  // A watch's record is judged a pod at a time, in test/unit/watch.
  for (const folder of runs.filter((each) => existsSync(join(each, 'records')) && !readResults(each).watch))
    it(`finds no new breach in ${folder.slice(samples.length + 1)}`, function () {
      this.timeout(60_000);
      const results = readResults(folder);
      const judging = { rules, recogniser: new Recogniser(catalogue, results) };
      const histories = readdirSync(join(folder, 'records'), { recursive: true })
        .filter((path) => path.endsWith('.jsonl'))
        .map((path) => readRecord(join(folder, 'records', path)).whole);
      const rounds = histories.map((history) => judgeRound(history, judging));
      const fresh = rounds.flatMap(({ breaches }) => breaches.filter(({ status }) => status === 'new'));
      // That release does overlap static pods, and its format lacks the specs by which the bug is told.
      const real = folder.endsWith('v1.22.4') ? ['one-life.two-versions'] : [];
      expect([...new Set(fresh.map(({ signature }) => signature))], fresh[0]?.message).to.deep.equal(real);
      expect(rounds.flatMap(({ answers }) => answers).some(({ answer }) => answer === 'held')).to.equal(true);
    });
});
