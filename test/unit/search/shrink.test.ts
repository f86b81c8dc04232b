import { expect } from 'chai';
import fc from 'fast-check';
import { PodHistory } from '../../../helpers/model/pod.js';
import { actions, faultKinds } from '../../../helpers/search/actions.js';
import { generate } from '../../../helpers/search/generate.js';
import { flawsOf, nodeActionsOf } from '../../../helpers/search/plan.js';
import { focusOn, shrink, sizeOf, weightOf } from '../../../helpers/search/shrink.js';
import { historyOf, life, pod, rebooted } from '../../support/history.js';

const abilities = [
  ...actions,
  ...faultKinds,
  'static',
  'sidecars',
  'sleep-action',
  'probe-period',
  'poststart',
  'csi',
  'local',
  'owners',
  'host-port',
  'restart-rules',
];
const drawn = (key) => ({ pods: generate({ key, pods: 8, abilities, counts: {} }).pods });
const mainOf = ({ containers }) => containers.find(({ name }) => name === 'main');

/** A cluster with a bug that `shows` says the round has met, and time for this many rounds. */
function trialsOf(shows, rounds = Infinity) {
  const played = [];
  const show = async (plans) => {
    played.push(plans);
    const round = { pods: plans.flatMap(({ pods }) => pods) };
    return plans.map((plan) => shows(plan, round));
  };
  return { played, show, hasTime: () => played.length < rounds };
}

describe('shrinking', () => {
  it('leaves only what the bug needs, and never plays a pod that could not be made', async () => {
    const isLeast = async (key, index) => {
      const whole = drawn(key);
      const culprit = whole.pods[index];
      Object.assign(mainOf(culprit), { onTerm: 'linger' });
      const trials = trialsOf(({ pods }) => pods.some((each) => mainOf(each).onTerm === 'linger'));
      const least = await shrink(whole, culprit, trials);
      expect(sizeOf(least)).to.deep.equal({ pods: 1, containers: 1, operations: 0 });
      expect(JSON.parse(JSON.stringify(mainOf(least.pods[0])))).to.deep.equal({
        name: 'main',
        role: 'app',
        onTerm: 'linger',
      });
      expect(trials.played.flat().flatMap(({ pods }) => pods.flatMap(flawsOf))).to.deep.equal([]);
    };
    await fc.assert(fc.asyncProperty(fc.string(), fc.nat(7), isLeast), {
      seed: 12,
      numRuns: 40,
      includeErrorInReport: true,
    });
  });

  it('gives only a plan that showed the bug, however little time there is', async () => {
    const hasShown = async (key, rounds, salt) => {
      const whole = drawn(key);
      const shows = (plan) => plan === whole || (JSON.stringify(plan).length + salt) % 3 > 0;
      const least = await shrink(whole, whole.pods[0], trialsOf(shows, rounds));
      expect(shows(least)).to.equal(true);
      expect(weightOf(least)).to.be.at.most(weightOf(whole));
    };
    await fc.assert(fc.asyncProperty(fc.string(), fc.nat(6), fc.nat(2), hasShown), {
      seed: 12,
      numRuns: 60,
      includeErrorInReport: true,
    });
  });

  it('keeps a disruption that the bug needs, which reaches every pod of its round', async () => {
    const [culprit] = drawn('a').pods;
    const at = { event: 'created' };
    culprit.steps.push({ do: 'reboot', at }, { do: 'cut-api', at });
    const least = await shrink(
      { pods: [culprit] },
      culprit,
      trialsOf((_, round) => nodeActionsOf(round).includes('reboot')),
    );
    expect(least.pods.flatMap(({ steps }) => steps.map((step) => step.do))).to.deep.equal(['reboot']);
  });

  it('drops pods by halves where the bug needs a neighbour', async () => {
    const whole = drawn('b');
    const needs = ['p01', 'p06'];
    const least = await shrink(
      whole,
      whole.pods[0],
      trialsOf(({ pods }) => needs.every((name) => pods.some((each) => each.name === name))),
    );
    expect(least.pods.map(({ name }) => name)).to.deep.equal(needs);
  });

  it("aims another pod's disruption at the culprit's own moment", () => {
    const [own, other] = drawn('c').pods;
    const plan = {
      pods: [
        { ...own, name: 'pod', steps: [] },
        { ...other, steps: [{ do: 'reboot', at: { event: 'created' } }] },
      ],
    };
    const history = historyOf(pod(), life(2, 3, { exit: 1 }), life(4, 5, { exit: 1 }), rebooted(5.4, 20));
    expect(focusOn(new PodHistory(history, 'pod'), plan).steps).to.deep.equal([
      { do: 'reboot', at: { event: 'exit', container: 'main', nth: 2 }, afterMs: 400, seconds: undefined },
    ]);
  });
});
