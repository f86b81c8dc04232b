import { expect } from 'chai';
import { untilEnd } from '../../../helpers/history/history.js';
import * as rules from '../../../helpers/rules/index.js';
import { applyGeneralRule as apply } from '../../../helpers/scenario/apply.js';
import { Recogniser } from '../../../helpers/scenario/recognise.js';
import { headerOf, ruleNamed } from './judging.js';
import {
  blind,
  cni,
  deleted,
  did,
  ends,
  gone,
  historyOf,
  life,
  look,
  pod,
  rebooted,
  recorderSeen,
  recordsCni,
  shown,
  stalled,
  terminated,
  threw,
} from '../../support/history.js';
import { answers } from './answers.js';

const general = (name, common, rows) => answers(name, (history) => rules[name]([history]), common, rows);
const went = (name, at = 4) => [pod(name), deleted(3, name), gone(at, { name })];
const staged = { type: 'staged', pod: 'pod' };

general(
  'deletedPodsGo',
  [],
  [
    ['held', 'every deleted pod goes', [went('a'), went('b'), pod()], 'It held for 2 pods.'],
    [
      'held',
      'a finalizer holds the one that stays',
      [went('a'), pod(), shown(10, { deleting: true, finalizers: ['hold'] })],
    ],
    ['held', 'the scenario staged the one that stays', [went('a'), pod(), deleted(10), staged]],
    ['held', 'a short blind spot ends the attempt', [went('a'), pod(), deleted(95), blind('podlife', 98, 101)]],
    ['broken', 'a pod never went, and the scenario threw', [went('a'), pod(), deleted(10), threw(60)], 'Pod pod to go'],
    ['broken', "a namespace's pod never went", [pod(), shown(10, { deleting: true })]],
    ['not exercised', 'none was deleted', pod()],
    [
      'not exercised',
      'one may have gone late',
      [went('a'), went('b', 60), blind('podlife', 10, 62)],
      'Some pods may have broken it',
    ],
    [
      'not exercised',
      "one's delete may have been missed",
      [went('a'), pod(), blind('watch', 10)],
      'Some pods may have broken it',
    ],
  ],
);

const undone = [went('a'), cni(2, 'ADD', { pod: 'a', sandbox: 'a' }), cni(3.5, 'DEL', { pod: 'a', sandbox: 'a' })];
const recorded = [recordsCni(), undone, pod(), cni(2, 'ADD'), recorderSeen(55)];

general(
  'teardownTakesEffect',
  [],
  [
    ['held', 'every ADD of an ended pod is undone', [recorded, deleted(10), cni(12, 'DEL')], '2 pods'],
    ['held', 'a pod that still runs keeps its network', recorded],
    [
      'broken',
      'a DEL that the scenario refused is never sent again',
      [recorded, deleted(10), cni(12, 'DEL', { origin: 'staged', ok: false })],
    ],
    ['broken', 'a DEL never came, and the scenario threw', [recorded, deleted(10), threw(60)], 'every ADD of pod'],
    [
      'broken',
      'a finished pod keeps its network',
      [recorded, shown(10, { phase: 'Succeeded' }), life(3, 9, { exit: 0 })],
    ],
    ['not exercised', 'no pod was added', recordsCni()],
    ['not exercised', 'the log is torn', [recorded, blind('witness', 10, 12)], 'Some pods may have broken it'],
    ['skipped', 'no calls were recorded', went('a')],
  ],
);

const logs = (at, errors = [], read = ['worker'], unread = []) =>
  look(at, 'teardown-errors', { errors, read, unread }, '');
const unmount = 'kubelet on worker: UnmountVolume.TearDown failed for volume "data" pod "uid-of-pod": device is busy';

general('noTeardownErrors', went('pod'), [
  ['held', 'the log has none', logs(50)],
  ['held', 'podlife staged the error', logs(50, ['event on pod: failed to destroy network: staged by podlife'])],
  ['held', "the error is another pod's", logs(50, ['event on pod-2: failed to destroy network'])],
  ['broken', 'there is a real unmount error', logs(50, [unmount]), 'device is busy'],
  ['broken', 'there is one beside a staged error', logs(50, ['event on pod: staged by podlife', unmount])],
  ['broken', 'only a look before a reboot has it', [logs(20, [unmount]), logs(50)]],
  ['broken', 'an event has one, and no log was read', logs(50, ['event on pod: failed to destroy network'], [])],
  ['skipped', 'no log could be read', logs(50, [], [], ['worker']), "Needs a kubelet's log"],
  ['not exercised', 'nobody looked', []],
  ['not exercised', 'the log was read before the pod went', logs(2)],
  [
    'not exercised',
    'a blind spot may have kept it from being read again',
    [logs(5), went('b', 20), blind('api', 30)],
    'Some pods may have broken it',
  ],
]);

const phase = (at, name, more = {}) => shown(at, { phase: name, ...more });

general('phaseOrder', pod(), [
  ['held', 'a terminal phase stays', [phase(10, 'Failed'), gone(20, { phase: 'Failed' })]],
  ['held', 'a new pod takes the name', [phase(10, 'Failed'), { ...phase(20, 'Pending'), uid: 'new' }]],
  [
    'held',
    'a mirror pod comes back',
    [phase(10, 'Failed'), ['Failed', 'Running'].map((each) => phase(20, each, { name: 'static', mirror: true }))],
  ],
  ['held', 'states only came late', [blind('podlife', 5, 40), phase(38, 'Failed')]],
  [
    'held',
    "the scenario's reboot lost another pod's events",
    [phase(5, 'Failed'), rebooted(10, 30), blind('watch', 10, 32), shown(32, { name: 'b', afterGap: true })],
  ],
  ['broken', 'a pod leaves it', [phase(10, 'Succeeded'), phase(12, 'Pending'), threw(20)], 'from Succeeded to Pending'],
  ['broken', 'that is seen in spite of lost events', [phase(10, 'Succeeded'), phase(20, 'Failed', { afterGap: true })]],
  ['not exercised', 'no pod ends', []],
  [
    'not exercised',
    'the watch lost events',
    [phase(10, 'Failed'), blind('watch', 12, 20), shown(20, { name: 'b', afterGap: true })],
    'lost events',
  ],
  ['not exercised', 'the watch stays lost', [phase(10, 'Failed'), blind('watch', 12)]],
]);

const agrees = [pod('a'), life(2, 3, { pod: 'a', exit: 0 }), gone(4, { name: 'a', ...terminated(3, 0) })];

general('trueStatus', pod(), [
  ['held', 'the exit codes agree', [life(2, 10, { exit: 7 }), shown(11, terminated(10, 7))]],
  ['held', 'a killed process reads 137', [life(2, 10), shown(11, terminated(10, 137))]],
  [
    'held',
    'a true status is seen late',
    [life(2, 10.5, { exit: 0 }), blind('podlife', 5, 32), shown(30, terminated(10.5, 0))],
  ],
  [
    'broken',
    'they differ',
    [life(2, 10, { exit: 7 }), shown(11, terminated(10, 2))],
    'exited with 7, and the API gave 2',
  ],
  ['broken', 'a killed process reads 0', [life(2, 10), shown(11, terminated(10, 0))], 'was killed'],
  ['broken', 'it runs on as terminated', [life(2, 20), shown(11, terminated(10, 137))], 'running 9.0 s after'],
  ['broken', 'it runs on in a failed pod', [life(2, 20), phase(11, 'Failed')], 'reported as Failed'],
  ['not exercised', 'nothing ends', life(2, 99, { runsOn: true })],
  [
    'not exercised',
    'KILL may have come as it exited',
    [deleted(5), life(2, 15, { exit: 0 }), shown(16, terminated(15, 137))],
    'may have been killed',
  ],
  [
    'not exercised',
    'a blind spot hides whether it ran on',
    [agrees, life(2, 20), blind('podlife', 5, 32), shown(30, terminated(10, 137))],
    'Some pods may have broken it',
  ],
  ['not exercised', 'the log is torn', [agrees, blind('witness', 20, 22)], 'Some pods may have broken it'],
]);

general(
  'oneLife',
  [],
  [
    ['held', 'each life follows the last', [life(2, 10), life(12, 20), life(3, 30, { who: 'other' })]],
    [
      'held',
      "the scenario's reboot tore the log",
      [life(2, 4), life(5, 8), rebooted(10, 30), blind('witness', 10, 32)],
    ],
    ['broken', 'two overlap', [life(2, 15), life(12, 20), threw(30)], 'started 3.0 s before'],
    [
      'broken',
      'two versions of a static pod overlap',
      [life(2, 15, { who: 'main@old' }), life(12, 20, { who: 'main@new' })],
    ],
    ['not exercised', 'nothing ran twice', life(2, 10)],
    ['not exercised', 'a life may be lost', [life(2, 10), life(12, 20), blind('witness', 30, 40)]],
  ],
);

const exits = [pod('a'), deleted(3, 'a'), life(2, 4, { pod: 'a', term: 3, exit: 0 })];
const killedAt = (at) => life(2, at, { term: 10 });
const shortened = (at) => shown(at, { deleting: true, graceSeconds: 2 });

general('noEarlyKill', pod(), [
  ['held', 'it gets its period', [deleted(10), killedAt(20)]],
  [
    'held',
    'it gets its period while podlife is suspended',
    [deleted(10), killedAt(20), blind('podlife', 11, 42), gone(40, { graceSeconds: 0 })],
  ],
  ['held', 'the delete asked for a short period', [deleted(10, 'pod', { graceSeconds: 3 }), killedAt(13)]],
  ['held', 'someone else shortened it', [deleted(10), shortened(11), killedAt(13)]],
  ['held', 'a reboot ended it', [exits, deleted(10), killedAt(12), rebooted(12, 30)]],
  ['held', 'it had crashed before the delete', [exits, life(2, 8), deleted(10)]],
  [
    'broken',
    'it is killed early',
    [deleted(10), killedAt(13), gone(14, { graceSeconds: 0 }), threw(15)],
    'killed early',
  ],
  [
    'broken',
    "the kubelet's restart cut it short",
    [deleted(10), did(12, { op: 'restart', node: 'worker', daemon: 'kubelet' }), killedAt(13)],
  ],
  ['not exercised', 'nothing was stopped', life(2, 99, { runsOn: true })],
  [
    'not exercised',
    'its period may have been shortened unseen',
    [exits, deleted(10), killedAt(13), blind('podlife', 11, 22), shortened(20)],
    'Some pods may have broken it',
  ],
  [
    'not exercised',
    'it may have crashed before the delete',
    [exits, life(2, 8), blind('podlife', 6, 12), shown(11, { deleting: true })],
    'Some pods may have broken it',
  ],
]);

const address = '10.0.0.1';

general('uniqueAddresses', life(2, 10, { address }), [
  ['held', 'an address is used again later', life(12, 20, { pod: 'b', address })],
  [
    'held',
    "one pod's containers share it",
    [life(3, 9, { who: 'other', address }), life(3, 9, { pod: 'b', address: '10.0.0.2' })],
  ],
  ['broken', 'two live pods have it', life(8, 20, { pod: 'b', address }), 'pod and b both had 10.0.0.1'],
  ['not exercised', 'the other pod is on the host network', life(8, 20, { pod: 'b' })],
  ['not exercised', 'the log is torn', [life(12, 20, { pod: 'b', address }), blind('witness', 10, 12)]],
]);

describe('a general rule over a run', () => {
  const applyGeneralRule = (rule, histories) => apply(rule, histories, new Recogniser([], headerOf()));

  it('fails for a first try that threw, though the second passed', () => {
    const first = historyOf(pod(), deleted(10), threw(60));
    const { verdict, brokenIn } = applyGeneralRule(rules.deletedPodsGo, [first, historyOf(went('pod'))]);
    expect(verdict).to.equal('fail');
    expect(brokenIn).to.equal(first);
  });

  it('sees an address that two attempts share', () => {
    const histories = ['a', 'b'].map((name) => historyOf(life(2, 10, { pod: name, address })));
    expect(rules.uniqueAddresses(histories).answer).to.equal('broken');
  });

  it('judges the clean-up, which the checks do not see', () => {
    const whole = historyOf(pod(), threw(5), deleted(10), { type: 'closed', at: 60_000 });
    expect(rules.deletedPodsGo([whole]).answer).to.equal('broken');
    expect(untilEnd(whole.begin, whole.entries).operations('delete')).to.deep.equal([]);
  });

  it('lists a pod that a stall kept from being judged', () => {
    const outcome = applyGeneralRule(rules.noEarlyKill, [
      historyOf(exits, pod(), deleted(10), killedAt(17), stalled(17, 21)),
    ]);
    expect(outcome.verdict).to.equal('pass');
    expect(outcome.notChecked.join()).to.include('The machine stalled');
  });

  it('lists a node whose journal lost lines', () => {
    const shows = { errors: [], read: ['worker'], unread: [], lost: ['worker'] };
    const history = historyOf(went('pod'), look(50, 'teardown-errors', shows, ''));
    const outcome = applyGeneralRule(rules.noTeardownErrors, [history]);
    expect(outcome.verdict).to.equal('pass');
    expect(outcome.notChecked.join()).to.include("Part of the kubelet's log on worker");
  });

  describe('with a pod that was made during its clean-up, and a blind spot that ends after the last read', () => {
    const earlier = historyOf(went('a'), ends(10), shown(11, { name: 'replacement' }), { type: 'closed', at: 12_000 });
    const verdictIfReadAt = (at) =>
      applyGeneralRule(rules.noTeardownErrors, [earlier, historyOf(blind('api', 8, 51), logs(at), ends(50))]).verdict;

    it('passes if the logs were read after that clean-up', () => expect(verdictIfReadAt(50)).to.equal('pass'));
    it('is inconclusive if they were not', () => expect(verdictIfReadAt(9)).to.equal('inconclusive'));
  });

  it('lists a node whose log could not be read', () => {
    const outcome = applyGeneralRule(rules.noTeardownErrors, [
      historyOf(went('pod'), logs(50, [], ['worker'], ['other'])),
    ]);
    expect(outcome).to.deep.include({ verdict: 'pass', notChecked: ["The kubelet's log on other could not be read."] });
  });
});

describe("a node on which podlife finds no pod's cgroup", () => {
  for (const [name, part] of Object.entries({
    'node-agrees': 'Memory limits',
    'node-released': 'Cgroups that were left behind',
  }))
    it(`has ${name} say what that left unchecked`, () => {
      const shows = (hasCgroup) => ({
        running: [{ name: 'main', id: 'a', hasCgroup }],
        holds: [],
        kept: [],
        haltedShims: [],
      });
      const unchecked = (hasCgroup) =>
        ruleNamed(name)([historyOf(pod(), look(5, 'pod-on-node', shows(hasCgroup), 'other'))]).notChecked.join();
      expect(unchecked(false)).to.contain(part);
      expect(unchecked(true)).not.to.contain(part);
    });
});
