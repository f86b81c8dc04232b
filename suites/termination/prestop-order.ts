import {
  assertAt,
  expect,
  podOf,
  premise,
  scenario,
  seconds,
  timeOf,
  tolerances,
} from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

const hookSeconds = 3;
const hooks = { exec: { exec: hookSeconds }, http: { http: hookSeconds } };

export default scenario(
  'delete pods with exec and HTTP preStop hooks',
  { seconds: 15, pods: 2 },
  async ({ witness }) => {
    const stop = async ([name, preStop]: [string, (typeof hooks)['exec' | 'http']]): Promise<void> => {
      // It outlives TERM for a while, so that a hook still running then is seen to end late.
      const pod = await witness.start({ name, preStop, exitSeconds: hookSeconds + 1 });
      await pod.ready();
      await pod.delete();
      await pod.lifeOnceDead();
    };
    await Promise.all(Object.entries(hooks).map(stop));
  },
).check(
  'termination.prestop-order',
  "A container's exec or HTTP preStop hook finishes before the container gets TERM.",
  {
    basis: 'P',
    source: docs('concepts/containers/container-lifecycle-hooks/#container-hooks'),
    consequence: 'An app that drains in its hook is stopped while it still has traffic.',
  },
  (_, history) => {
    for (const name of Object.keys(hooks)) {
      const life = podOf(history, name)
        .needsPeriod(seconds(hookSeconds) + tolerances.termDelay.ms)
        .life();
      premise(life.stopAsked !== undefined && life.death !== undefined, `${life.lane} was not seen to stop.`);
      assertAt(
        { lane: life.lane, from: life.term },
        timeOf(life, 'prestop-start') !== undefined,
        `The hook of ${life.lane} never ran.`,
      );
      expect(life).to.have.receivedTermAfter({ at: timeOf(life, 'prestop-end'), name: "hook's end" });
    }
  },
);
