// The rules of --workload, on the records of real runs: of examples/shop, and of test/stacks/flawed.yaml.
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readRecord, recorded } from '../../../helpers/history/record-file.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { applyCheck } from '../../../helpers/scenario/apply.js';
import { scenariosToJudge } from '../../../suites/workloads.js';
import { Draft } from '../checks/draft.js';
import { copyOf, judge, sample, verdictsOf } from '../run/samples.js';

function altered(id, alter) {
  const folder = sample('workloads-sound');
  const { record } = readResults(folder).checks.find((check) => check.id === id).attempts[0];
  const { begin, whole } = readRecord(join(folder, record));
  const draft = new Draft(begin, whole);
  alter(draft);
  const check = scenariosToJudge([id])
    .flatMap(({ checks }) => checks)
    .find((each) => each.id === id);
  return applyCheck(check.judge, recorded(draft.begin, draft.entries).scenario);
}

describe("the checks of a user's workloads", () => {
  const judged = (name) => {
    const saved = readResults(sample(name));
    return judge(copyOf(name), { scenarios: scenariosToJudge(saved.checks.map(({ id }) => id)) });
  };

  it('pass the sound application again, from its records alone', async () => {
    expect(Object.values((await judged('workloads-sound')).verdicts)).to.deep.equal(Array(12).fill('pass'));
  });

  it('each fail for their own reason, and name the change to make', async () => {
    const { verdicts, check } = await judged('workloads-flawed');
    expect(verdicts).to.deep.equal(verdictsOf(readResults(sample('workloads-flawed'))));
    const changes = {
      'stops-on-term': 'handle TERM',
      rollout: 'add a readinessProbe',
      drain: 'give it maxUnavailable: 1',
      reboot: 'use a class that is meant to last',
      crash: 'hold the lock with flock',
      namespace: 'drop the finalizer',
    };
    for (const [name, change] of Object.entries(changes)) {
      const { verdict, message } = check(`workload.deployment-${name}.${name}`);
      expect(verdict, name).to.equal('fail');
      expect(message).to.contain(`Change: ${change}`);
    }
  });

  const during = (draft, op) => {
    const [{ at }] = draft.all({ type: 'sent', operation: { op } });
    return { type: 'requests', how: 'new', from: (from) => from > at + 1000 && from < at + 3000 };
  };
  const lostSeconds = (op) => (draft) => draft.remove(during(draft, op));
  const oneDrop = (op) => (draft) => {
    const [second] = draft.all(during(draft, op));
    second.dropped = [{ why: 'HTTP 502', count: 1, from: second.from, to: second.from }];
  };
  const cases = [
    ['deployment-front.rollout', 'fail', 'one request was dropped', oneDrop('roll-out')],
    ['deployment-front.drain', 'fail', 'one request was dropped', oneDrop('cordon')],
    ['deployment-front.rollout', 'inconclusive', 'the client went unheard', lostSeconds('roll-out')],
    ['deployment-front.drain', 'inconclusive', 'the client went unheard', lostSeconds('cordon')],
    ['deployment-front.reboot', 'inconclusive', 'no request was made', (draft) => draft.remove({ type: 'requests' })],
    [
      'statefulset-ledger.crash',
      'inconclusive',
      'its volume was not looked at',
      (draft) => draft.remove({ of: 'volume-mark' }),
    ],
  ];
  const exitsWith = (exitCode) => (draft) => {
    for (const { shows } of draft.all({ of: 'container-run' })) shows.exitCode = exitCode;
  };
  const installed = (draft) => draft.all({ type: 'application' })[0];
  const failHook = (draft) => (installed(draft).failedHook = { message: 'The pre-install hook Job/migrate failed.' });
  const neverReady = (gate) => (draft) => {
    const [{ at }] = draft.all({ type: 'sent', operation: { op: 'reboot' } });
    for (const { state } of draft.all({ kind: 'Pod', at: (seen) => seen > at })) {
      state.ready = false;
      state.containers.push({ name: 'podlife-gate', init: true, is: gate, restarts: 0, startedAt: at });
    }
    draft.end.at += 400_000;
  };
  cases.push(
    ['deployment-front.reboot', 'fail', 'it is never ready again', neverReady('terminated')],
    ['deployment-front.reboot', 'inconclusive', "that is because podlife's gate holds it", neverReady('running')],
    ...[1, 137, 139].map((code) => [
      'deployment-front.stops-on-term',
      'fail',
      `it exits with ${code}`,
      exitsWith(code),
    ]),
    ['deployment-front.stops-on-term', 'pass', 'it exits with 143', exitsWith(143)],
    ['deployment-front.stops-on-term', 'inconclusive', 'an install hook failed', failHook],
  );

  const completed = (alter) => (draft) => {
    for (const workload of installed(draft).workloads) workload.runsToCompletion = true;
    const [first] = draft.all({ kind: 'Pod', state: { owner: 'deployment-front' } });
    first.state.phase = 'Succeeded';
    alter(draft);
  };
  const neverDeleted = (draft) => draft.remove({ type: 'sent', operation: { op: 'delete' } });
  const neverSeenToExit = (draft) => {
    const [{ at }] = draft.all({ type: 'sent', operation: { op: 'delete' } });
    draft.remove({ of: 'container-run' });
    draft.remove({ kind: 'Pod', at: (seen) => seen > at });
    draft.add({ type: 'blind', source: 'watch', subject: 'Pod', why: 'The watch broke.', from: at, at });
  };
  cases.push(
    ['deployment-front.stops-on-term', 'skipped', 'it had completed, so no pod was deleted', completed(neverDeleted)],
    ['deployment-front.stops-on-term', 'inconclusive', 'no pod was deleted for another reason', neverDeleted],
    [
      'deployment-front.stops-on-term',
      'inconclusive',
      'it completed, and evidence is lost',
      completed(neverSeenToExit),
    ],
  );

  /** Every pod has the claim, on a stand-in or, given no `isForManyNodes`, on the user's own storage. */
  const sharing = (isForManyNodes, alter) => (draft) => {
    for (const { spec } of draft.all({ type: 'spec' })) spec.claims = ['files'];
    if (isForManyNodes !== undefined) installed(draft).standIns = [{ claim: 'files', isForManyNodes }];
    alter(draft);
  };
  const ofFront = { kind: 'Pod', state: { owner: 'deployment-front' } };
  const dropsOnOneNode = (draft) => {
    const [{ operation }] = draft.all({ type: 'sent', operation: { op: 'cordon' } });
    for (const seen of draft.all(ofFront).filter(({ state }) => state.node === operation.node))
      draft.entries.splice(draft.entries.indexOf(seen), 0, { ...seen, uid: `${seen.uid}-twin` });
    oneDrop('cordon')(draft);
  };
  const newPodHasNoNode = (op) => (draft) => {
    const [{ at }] = draft.all({ type: 'sent', operation: { op } });
    const old = draft.all({ ...ofFront, at: (seen) => seen < at }).map(({ uid }) => uid);
    draft.remove({ ...ofFront, at: (seen) => seen >= at, uid: (uid) => old.includes(uid) });
    draft.remove({ ...ofFront, state: { node: Boolean }, uid: (uid) => !old.includes(uid) });
    draft.lastsUntil(draft.end.at + 900_000);
  };
  for (const [storage, isForManyNodes, verdict] of [
    ['a stand-in for ReadWriteMany', true, 'skipped'],
    ['a stand-in for ReadWriteOnce', false, 'fail'],
    ["the user's own storage", undefined, 'fail'],
  ])
    cases.push(
      ...[
        ['drain', 'all its pods go at once', dropsOnOneNode],
        ['drain', 'a new pod finds no node', newPodHasNoNode('cordon')],
        ['rollout', 'a new pod finds no node', newPodHasNoNode('roll-out')],
      ].map(([check, when, alter]) => [
        `deployment-front.${check}`,
        verdict,
        `${when}, on ${storage}`,
        sharing(isForManyNodes, alter),
      ]),
    );
  cases.push([
    'deployment-front.rollout',
    'fail',
    'it drops a request on a stand-in',
    sharing(true, oneDrop('roll-out')),
  ]);

  const inZones = (alter) => (draft) => {
    installed(draft).workloads[0].isBoundToZones = true;
    alter(draft);
    for (const { state } of draft.all({ ...ofFront, state: { node: undefined } }))
      state.summary = "0/4 nodes are available: 2 node(s) didn't match pod topology spread constraints.";
  };
  cases.push([
    'deployment-front.drain',
    'skipped',
    "a new pod finds no node in podlife's zones",
    inZones(newPodHasNoNode('cordon')),
  ]);

  it('deployment-front.drain: a pass warns if no budget covers its replicas', () => {
    const warnings = (alter) => altered('workload.deployment-front.drain', alter).flaws?.map(({ seen }) => seen);
    expect(warnings(() => undefined)).to.equal(undefined);
    expect(warnings((draft) => (installed(draft).workloads[0].budgets = []))[0]).to.contain('no disruption budget');
  });

  const unchecked = [
    ['statefulset-ledger.reboot', "The application's own data in data-ledger-0", () => undefined],
    [
      'deployment-front.drain',
      'its emptyDir data, which the drain threw away',
      (draft) => (installed(draft).workloads[0].emptyDirs = ['data']),
    ],
    [
      'deployment-front.rollout',
      'It has no preStop delay',
      (draft) => draft.all({ type: 'spec' }).forEach(({ spec }) => delete spec.containers[0].preStop),
    ],
  ];
  for (const [id, part, alter] of unchecked)
    it(`${id}: a pass does not speak for "${part}"`, () => {
      const { verdict, message, notChecked } = altered(`workload.${id}`, alter);
      expect(verdict, message).to.equal('pass');
      expect(notChecked.join()).to.contain(part);
      expect(message).not.to.contain('kept its data');
    });

  for (const [id, verdict, when, alter] of cases)
    it(`${id}: ${verdict} if ${when}`, () => {
      const outcome = altered(`workload.${id}`, alter);
      expect(outcome.verdict, outcome.message).to.equal(verdict);
      expect(outcome.message).not.to.contain('The check itself broke');
    });
});
