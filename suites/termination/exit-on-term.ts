import {
  assertAt,
  expect,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
  skipUnless,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes, podLifecycle } from '../sources.js';

const exitCodes = [0, 7];
const promptly = { limitMs: tolerances.prompt.ms };

export default scenario('delete pods that exit on TERM', { seconds: 10, pods: 2 }, async ({ witness }) => {
  const stop = async (exitCode: number): Promise<void> => {
    const pod = await witness.start({ name: `exit-${exitCode}`, exitCode, graceSeconds: 120 });
    await pod.ready();
    await pod.delete();
    await pod.gone(promptly);
    await pod.lifeAfter(0);
  };
  await Promise.all(exitCodes.map(stop));
})
  .check(
    'termination.prompt-exit',
    'A pod that exits on TERM is removed without waiting out its grace period, with its true exit code.',
    {
      basis: 'P',
      source: podLifecycle('pod-termination-flow'),
      consequence: 'Rollouts take the whole grace period for every pod, or report the wrong outcome.',
    },
    (_, history) => {
      for (const exitCode of exitCodes) {
        // With a shorter period, waiting it out would be prompt too.
        const pod = podOf(history, `exit-${exitCode}`).needsPeriod(2 * tolerances.prompt.ms);
        expect(pod.life()).to.have.receivedTerm();
        expect(pod.life()).to.have.exitedByItself();
        const containers = pod.states().at(-1)?.state.containers ?? [];
        const lingering = containers.find(({ name, is }) => pod.addedContainers.includes(name) && is === 'running');
        skipUnless(
          pod.gone ?? !lingering,
          `Admission added the container ${lingering?.name ?? ''}, which ran on after TERM.`,
        );
        expect(rules.podGoes(pod, promptly)).to.have.happened();
        const reported = containers.find(({ name }) => name === 'main')?.exitCode;
        assertAt(
          { lane: pod.lane, from: pod.gone?.at },
          reported === exitCode,
          `${pod.lane} exited with ${exitCode}, and the API last gave ${reported ?? 'no exit code'}.`,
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
    (_, history) => {
      const wrong = exitCodes.flatMap((exitCode) => {
        const pod = podOf(history, `exit-${exitCode}`);
        const last = pod.states().at(-1)?.state;
        premise(pod.life().exitCode === exitCode && pod.gone && last, `${pod.lane} did not exit by itself and go.`);
        const othersFailed = last.containers.some(({ name, init, exitCode: code }) => name !== 'main' && !init && code);
        const phase = exitCode === 0 && !othersFailed ? 'Succeeded' : 'Failed';
        if (othersFailed && exitCode === 0) notChecked('Succeeded, since a container that admission added failed.');
        return last.phase === phase ? [] : { lane: pod.lane, from: pod.gone.at, how: `as ${last.phase}, not ${phase}` };
      });
      expect(wrong.map(({ lane, how }) => `${lane} went ${how}`)).to.have.none(
        'Pods went without reaching their terminal phase',
        ...wrong,
      );
      return 'Each ended in the phase that its exit code calls for.';
    },
  );
