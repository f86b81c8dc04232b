import { assert, expect, premise, scenario, timeOf } from '../../helpers/scenario/index.js';
import { docs } from '../../helpers/scenario/sources.js';

const hookSeconds = 3;

export default scenario('delete pods with exec and HTTP preStop hooks', { seconds: 15, pods: 2 }, ({ witness }) =>
  Promise.all(
    [{ exec: hookSeconds }, { http: hookSeconds }].map(async (preStop) => {
      // It outlives TERM for a while, so that a hook still running then is seen to end late.
      const pod = await witness.start({ name: Object.keys(preStop).join(), preStop, exitSeconds: hookSeconds + 1 });
      await pod.ready();
      await pod.delete();
      return pod.lifeOnceDead();
    }),
  ),
).check(
  'termination.prestop-order',
  'Exec and HTTP preStop hooks finish before TERM.',
  {
    basis: 'P',
    source: docs('concepts/containers/container-lifecycle-hooks/#container-hooks'),
    consequence: 'An app that drains in its hook is stopped while it still has traffic.',
  },
  (lives) => {
    for (const life of lives) {
      premise(life.stopAsked !== undefined && life.death !== undefined, `${life.lane} was not seen to stop.`);
      assert(timeOf(life, 'prestop-start') !== undefined, `The hook of ${life.lane} never ran.`);
      expect(life).to.have.receivedTermAfter({ at: timeOf(life, 'prestop-end'), name: "hook's end" });
    }
  },
);
