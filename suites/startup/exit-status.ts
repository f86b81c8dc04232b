import { type PodHistory, expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const names = ['at-start', 'swept-0', 'swept-1', 'swept-2', 'swept-3'];

export default scenario(
  'delete failing pods as they start',
  { seconds: 15, pods: 5 },
  async ({ witness, sweep, after }) => {
    const spec = { runSeconds: 0, exitCode: 1, restartPolicy: 'Never', graceSeconds: 2 } as const;
    const pilot = await witness.create({ ...spec, name: 'at-start' });
    const began = Date.now();
    const startMs = (await pilot.lifeOnceStarted()).start - began;
    const swept = sweep(names.length - 1, 1.5 * startMs).map(async (ms, index) => {
      const pod = await witness.create({ ...spec, name: `swept-${index}` });
      await after(ms);
      await pod.remove();
    });
    await Promise.all([pilot.remove(), ...swept]);
  },
).check(
  'startup.exit-status',
  'A failing pod that is deleted as it starts is never reported as succeeded.',
  { basis: 'P', source: kubernetes(88440), consequence: 'A Job counts work as done that was not.' },
  (_, history) => {
    const pods = names.map((name) => podOf(history, name));
    const exitedWith = ({ seen }: PodHistory, code: number): boolean =>
      seen.some(({ state }) => state.containers.some(({ name, exitCode }) => name === 'main' && exitCode === code));
    const succeeded = pods.filter(
      (pod) => exitedWith(pod, 0) || pod.seen.some(({ state }) => state.phase === 'Succeeded'),
    );
    expect(succeeded.map(({ lane }) => lane)).to.have.none(
      'Pods that can only fail were reported as succeeded',
      ...succeeded.map(({ lane, gone }) => ({ lane, from: gone?.at })),
    );
    const failed = pods.filter((pod) => pod.states().length > 0 && exitedWith(pod, 1)).length;
    premise(failed > 0, 'The API reported the exit of none of the pods.');
    premise(
      pods.some(({ seen }) => seen.some(({ deleting, state }) => deleting && !rules.isTerminal(state.phase))),
      'Every pod had ended before it was deleted.',
    );
    return `${failed} of ${pods.length} pods were reported with their exit code, and none as succeeded.`;
  },
);
