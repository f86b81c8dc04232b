import { expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const exitCodes = { succeeds: 0, fails: 1 };
/** The kubelet writes a finished pod's status again once it has stopped the sandbox, and again when it has cleaned up. */
const watchedMs = 4000;

export default scenario('let pods finish', { seconds: 15, pods: 2 }, async ({ witness, after }) => {
  const finish = async ([name, exitCode]: [string, number]): Promise<void> => {
    const pod = await witness.start({ name, exitCode, runSeconds: 6, restartPolicy: 'Never' });
    await pod.finished();
    await after(watchedMs);
  };
  await Promise.all(Object.entries(exitCodes).map(finish));
}).check(
  'status.pod-ip',
  "A pod's address never vanishes from its status as it ends.",
  {
    basis: 'I',
    source: kubernetes(125370),
    consequence: 'Whatever tracks pods by address, such as a network policy, never learns which one to drop.',
    fixed: { in: ['1.28.13', '1.29.8', '1.30.4', '1.31.0'], link: kubernetes(125404) },
  },
  (_, history) => {
    const pods = Object.keys(exitCodes).map((name) => podOf(history, name));
    const blanks = pods.flatMap(({ seen, lane }) => {
      const first = seen.findIndex(({ state }) => state.address);
      const blank = first < 0 ? undefined : seen.slice(first).find(({ state }) => !state.address);
      return blank ? { lane, from: blank.at, phase: blank.state.phase } : [];
    });
    expect(blanks.map(({ lane, phase }) => `${lane}, as ${phase}`)).to.have.none(
      'Pods lost their address in a status update',
      ...blanks,
    );
    for (const pod of pods) {
      const states = pod.states().map(({ state }) => state);
      premise(
        states.some(({ phase, address }) => address && !rules.isTerminal(phase)),
        `${pod.lane} showed no address while it ran.`,
      );
      premise(
        states.some(({ phase }) => rules.isTerminal(phase)),
        `${pod.lane} did not finish.`,
      );
    }
    return `Both pods kept it through their terminal phase.`;
  },
);
