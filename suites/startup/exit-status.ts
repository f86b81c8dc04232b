import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

export default scenario(
  'delete failing pods as they start',
  { seconds: 15, pods: 5 },
  async ({ witness, sweep, after }) => {
    const spec = { runSeconds: 0, exitCode: 1, restartPolicy: 'Never', graceSeconds: 2 } as const;
    const pilot = await witness.create({ ...spec, name: 'at-start' });
    const began = Date.now();
    const startMs = (await pilot.lifeOnceStarted()).start - began;
    const swept = sweep(4, 1.5 * startMs).map(async (ms, index) => {
      const pod = await witness.create({ ...spec, name: `swept-${index}` });
      await after(ms);
      return pod;
    });
    return Promise.all(
      [Promise.resolve(pilot), ...swept].map(async (moment) => {
        const pod = await moment;
        await pod.remove();
        return { lane: pod.lane, states: pod.states() };
      }),
    );
  },
).check(
  'startup.exit-status',
  'A failing pod that is deleted as it starts is never reported as succeeded.',
  { basis: 'P', source: kubernetes(88440), consequence: 'A Job counts work as done that was not.' },
  (pods) => {
    const succeeded = pods.filter(({ states }) =>
      states.some(({ phase, exitCodes }) => phase === 'Succeeded' || exitCodes.includes(0)),
    );
    expect(succeeded.map(({ lane }) => lane)).to.have.none('Pods that can only fail were reported as succeeded');
    const failed = pods.filter(({ states }) => states.some(({ exitCodes }) => exitCodes.includes(1))).length;
    premise(failed > 0, 'The API reported the exit of none of the pods.');
    return `${failed} of ${pods.length} pods were reported with their exit code, and none as succeeded.`;
  },
);
