import { assert, expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes, podLifecycle } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

const graceSeconds = 120;

export default scenario('delete pods that exit on TERM', { seconds: 10, pods: 2 }, ({ witness }) =>
  Promise.all(
    [0, 7].map(async (exitCode) => {
      const pod = await witness.start({ name: `exit-${exitCode}`, exitCode, graceSeconds });
      await pod.ready();
      await pod.delete();
      const gone = await pod.gone({ limitMs: tolerances.prompt.ms });
      return { exitCode, gone, life: await pod.lifeAfter(0), last: pod.states().at(-1) };
    }),
  ),
)
  .check(
    'termination.prompt-exit',
    'A pod that exits on TERM is removed without waiting out its period, with its true exit code.',
    {
      basis: 'P',
      source: podLifecycle('pod-termination-flow'),
      consequence: 'Rollouts take the whole period for every pod, or report the wrong outcome.',
    },
    (pods) => {
      for (const { exitCode, gone, life, last } of pods) {
        expect(life).to.have.receivedTerm();
        expect(life).to.have.exitedByItself();
        expect(gone).to.have.happened();
        const reported = last?.exitCodes[0];
        assert(
          reported === exitCode,
          `${life.lane} exited with ${exitCode}, and the API last gave ${reported ?? 'no exit code'}.`,
        );
      }
      return 'The API gave exit codes 0 and 7.';
    },
  )
  .check(
    'termination.terminal-phase',
    'A deleted pod reaches Succeeded or Failed before it goes.',
    {
      basis: 'P',
      source: kubernetes(115331),
      consequence: 'Controllers that wait for a terminal phase, as Jobs do, never learn how the pod ended.',
    },
    (pods) => {
      const wrong = pods.flatMap(({ exitCode, gone, life, last }) => {
        premise(life.exitCode === exitCode && gone.at !== undefined, `${life.lane} did not exit by itself and go.`);
        const phase = exitCode === 0 ? 'Succeeded' : 'Failed';
        return last?.phase === phase ? [] : `${life.lane} went as ${last?.phase ?? 'nothing'}, not ${phase}`;
      });
      expect(wrong).to.have.none('Pods went without reaching their terminal phase');
      return 'Exit code 0 ended as Succeeded, and 7 as Failed.';
    },
  );
