import { expect } from 'chai';
import fc from 'fast-check';
import { witnessSpecOf } from '../../../helpers/fixtures/round/witness-spec.js';
import { buildWitness } from '../../../helpers/fixtures/witness/build.js';
import { actions, apiActions, faultKinds } from '../../../helpers/search/actions.js';
import { keyOf, pairsMet, possiblePairs } from '../../../helpers/search/coverage.js';
import { generate } from '../../../helpers/search/generate.js';
import { abilitiesOf, planSchema } from '../../../helpers/search/plan.js';
import { deleted, did, gone, historyOf, life, pod, rebooted, shown, spec } from '../../support/history.js';

const groups = [
  ['sidecars'],
  ['sleep-action'],
  ['probe-period'],
  ['poststart', 'local', 'stop-sandbox', 'kill-sandbox'],
  ['static', 'edit-manifest', 'remove-manifest'],
  ['fail-cni', 'delay-cni'],
  ['csi', 'fail-csi', 'delay-csi'],
  ['restart-kubelet', 'pause-kubelet', 'restart-runtime', 'cut-api'],
  ['reboot', 'cut-power'],
  ['restart-rules'],
  ['resize', 'set-image', 'add-ephemeral'],
  ['owners', 'roll-out', 'roll-back'],
  ['exhaust-memory', 'fill-volume'],
  ['host-port', 'open-flow'],
  ['fail-cri', 'delay-cri', 'time-out-cri', 'delay-pull', 'pause-shim'],
  ['unlabel', 'taint'],
  ['reconfigure', 'evict-soft', 'evict-hard', 'shut-down', 'cancel-shutdown'],
];
const everything = [...apiActions, ...groups.flat()];
const round = (key, more = {}) => generate({ key, pods: 16, abilities: everything, counts: {}, ...more });

describe('the rounds of a hunt', () => {
  it('have only pods that can be made as witnesses', () => {
    const surroundings = { image: 'busybox', user: 1, logFolder: '/log' };
    const areMade = (key) => {
      for (const plan of round(key).pods) {
        const { containers, initContainers = [] } = buildWitness(
          plan.name,
          witnessSpecOf(plan, { runId: 'abcde' }),
          surroundings,
        ).spec;
        expect([...containers, ...initContainers].map(({ name }) => name)).to.have.members(
          plan.containers.map(({ name }) => name),
        );
      }
    };
    fc.assert(fc.property(fc.string(), areMade), { seed: 1, numRuns: 10 });
  });

  it('can always be saved as a replay file, and ask only for what the cluster can do', () => {
    const isSound = (key, allowed) => {
      const abilities = [...apiActions, ...allowed.flat()];
      const { pods } = round(key, { abilities });
      expect(planSchema.safeParse(JSON.parse(JSON.stringify({ pods }))).error?.issues).to.equal(undefined);
      expect(abilities).to.include.members(abilitiesOf({ pods }));
    };
    fc.assert(fc.property(fc.string(), fc.subarray(groups), isSound), {
      seed: 12,
      numRuns: 60,
      includeErrorInReport: true,
    });
  });

  it('depend on the seed, and on nothing but that and the coverage', () => {
    expect(round('1/1')).to.deep.equal(round('1/1'));
    expect(round('1/1').pods).not.to.deep.equal(round('2/1').pods);
  });

  it('come to use every operation and every kind of pod', () => {
    const pods = Array.from({ length: 200 }, (_, index) => round(`3/${index}`).pods).flat();
    expect(abilitiesOf({ pods })).to.have.members(everything);
    expect(everything).to.include.members([...actions, ...faultKinds]);
  });

  it('favour the pairs that have not met', () => {
    const counts = Object.fromEntries(possiblePairs(everything).map((pair) => [keyOf(pair), 100]));
    const aims = round('4/1', { counts: { ...counts, 'force init': 0 } }).aims.map(keyOf);
    expect(aims.filter((aim) => aim === 'force init').length).to.be.above(4);
  });
});

describe('coverage', () => {
  const met = (...lines) => pairsMet(historyOf(lines), { pods: [] }).map(keyOf);
  const withInit = pod('pod', {
    asked: spec({
      containers: [
        { name: 'init', role: 'init' },
        { name: 'main', role: 'app' },
      ],
    }),
  });

  it('counts the state that the pod was really in', () => {
    expect(met(pod(), deleted(2))).to.deep.equal(['delete unstarted']);
    expect(met(withInit, life(2, 9, { who: 'init' }), deleted(4))).to.deep.equal(['delete init']);
    expect(met(pod(), life(2, 3, { exit: 1 }), deleted(5))).to.deep.equal(['delete between-runs']);
    expect(met(pod(), life(2, 3, { exit: 1 }), shown(4, { phase: 'Failed' }), deleted(5))).to.deep.equal([
      'delete finished',
    ]);
    const stopping = life(2, 20, {
      term: 9,
      marks: [
        [2.5, 'poststart-start'],
        [4, 'poststart-end'],
        [6, 'prestop-start'],
      ],
    });
    const shorten = (at) => deleted(at, 'pod', { graceSeconds: 3 });
    expect(
      met(pod(), stopping, deleted(3), shorten(5), shorten(7), deleted(10, 'pod', { graceSeconds: 0 }), shorten(22)),
    ).to.deep.equal(['delete poststart', 'shorten running', 'shorten prestop', 'force draining', 'shorten stopped']);
  });

  it('counts a disruption once for each pod that it met', () => {
    const lines = [pod('a'), pod('b'), pod('c'), life(2, 9, { pod: 'a' }), gone(3, { name: 'c' }), rebooted(8, 20)];
    expect(met(lines)).to.deep.equal(['reboot running', 'reboot unstarted']);
  });

  it("counts a fault of the runtime, an excess and an owner's update by the pod's state", () => {
    const call = (at, more) => ({ type: 'cri', at: at * 1000, pod: 'pod', heldMs: 0, ...more });
    expect(met(pod(), call(2, { call: 'PullImage', does: 'delay' }))).to.deep.equal(['delay-pull unstarted']);
    expect(met(pod(), life(2, 9), call(4, { call: 'StopContainer', does: 'fail' }))).to.deep.equal([
      'fail-cri running',
    ]);
    expect(met(pod(), life(2, 4, { marks: [[3, 'exhaust', 'memory']] }))).to.deep.equal(['exhaust-memory running']);
    const updates = ['web', 'other'].map((name) => did(4, { op: 'break-template', kind: 'Deployment', name }));
    expect(met(pod('pod', { owner: 'web' }), life(2, 9), updates)).to.deep.equal(['roll-back running']);
  });

  it('counts nothing for an operation that was refused', () => {
    const [sent, answered] = did(4, { op: 'evict', kind: 'Pod', name: 'pod' });
    expect(met(pod(), life(2, 9), sent, { ...answered, outcome: 'refused' })).to.deep.equal([]);
  });
});
