import {
  type PodHistory,
  assertAt,
  expect,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
} from '../../helpers/scenario/index.js';
import { cniSpec, kubernetes } from '../sources.js';

const kinds = [
  { name: 'deleted' },
  { name: 'completed', runSeconds: 1, restartPolicy: 'OnFailure' },
  { name: 'failed', runSeconds: 1, exitCode: 1, restartPolicy: 'Never' },
] as const;

/** Proves that all of the pod's calls were recorded, and that none of its DELs failed. Gives the calls. */
function expectCleanCalls({ history, name, lane, unheard, gone }: PodHistory): ReturnType<typeof rules.cniCalls> {
  const calls = rules.cniCalls(history, name);
  const failures = calls.filter(({ command, ok }) => command === 'DEL' && !ok);
  expect(failures.map(({ plugin, error }) => `${plugin}: ${error}`)).to.have.none(
    `A DEL of ${lane} failed`,
    ...failures.map(({ at }) => ({ lane, from: at })),
  );
  premise(
    calls.some(({ command, ok }) => command === 'ADD' && ok),
    `No ADD was recorded for ${lane}.`,
  );
  premise(
    !unheard && rules.recordedUntil(history, gone?.earliest ?? 0),
    `Some CNI calls for ${lane} may have been missed.`,
  );
  return calls;
}

export default scenario(
  'record the CNI calls of pods that finish or are deleted',
  { needs: ['cni'], disrupts: ['files'], seconds: 25, pods: 3 },
  async ({ witness, recordCni, after }) => {
    const cni = await recordCni();
    const follow = async (kind: (typeof kinds)[number]): Promise<void> => {
      const pod = await witness.start(kind);
      if ('runSeconds' in kind) {
        await pod.finished();
        await cni.tornDown(pod);
        // A second sandbox would come with one of the kubelet's next syncs.
        await after(5000);
      }
      await pod.delete();
      await pod.gone();
      await cni.tornDown(pod);
    };
    await Promise.all(kinds.map(follow));
  },
)
  .check(
    'teardown.single-effective',
    "Every CNI ADD is followed by a DEL that releases the pod's network, and no DEL fails.",
    {
      basis: 'P',
      source: cniSpec('lifecycle--ordering'),
      consequence: 'Addresses run out, or teardown errors bury the ones that matter.',
    },
    (_, history) => {
      const calls = kinds.flatMap(({ name }) => {
        const own = expectCleanCalls(podOf(history, name));
        expect(rules.tornDown(podOf(history, name))).to.have.happened();
        return own;
      });
      rules.hiddenByDelegation(history).forEach(notChecked);
      const succeeded = `All ${calls.filter(({ command }) => command === 'DEL').length} DEL calls succeeded`;
      if (calls.some(({ lease }) => lease === 'held')) return `${succeeded}, and every lease was freed.`;
      notChecked("That one of them frees the address, since this plugin's leases cannot be read.");
      return `${succeeded}.`;
    },
  )
  .check(
    'teardown.finished-pod',
    'A pod that completed or failed is torn down cleanly and gets no second sandbox.',
    { basis: 'I', source: kubernetes(92613), consequence: 'Every finished Job holds an address, or takes another.' },
    (_, history) => {
      for (const pod of ['completed', 'failed'].map((name) => podOf(history, name))) {
        const [calls, tornDown] = [expectCleanCalls(pod), rules.tornDown(pod)];
        const { start } = pod.life();
        const second = calls.find(({ command, at }) => command === 'ADD' && at > start);
        assertAt({ lane: pod.lane, from: second?.at }, !second, `${pod.lane} was given a second sandbox.`);
        expect(tornDown).to.have.happened();
        premise(
          (tornDown.at ?? Infinity) < (pod.stopAsked?.earliest ?? Infinity),
          `${pod.lane} was deleted before its teardown was due.`,
        );
        expect(rules.podGoes(pod)).to.have.happened();
      }
      rules.hiddenByDelegation(history).forEach(notChecked);
      return 'Each had one sandbox, torn down before the pod was deleted.';
    },
  );
