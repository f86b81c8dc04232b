import { assert, expect, premise, scenario } from '../../helpers/scenario/index.js';
import { cniSpec, kubernetes } from '../../helpers/scenario/sources.js';

const kinds = [
  { name: 'deleted' },
  { name: 'completed', runSeconds: 1, restartPolicy: 'OnFailure' },
  { name: 'failed', runSeconds: 1, exitCode: 1, restartPolicy: 'Never' },
] as const;

export default scenario(
  'record the CNI calls of pods that finish or are deleted',
  { needs: ['cni'], disrupts: ['files'], seconds: 25, pods: 3 },
  async ({ witness, recordCni, after }) => {
    const cni = await recordCni();
    return Promise.all(
      kinds.map(async (kind) => {
        const pod = await witness.start(kind);
        const { start } = await pod.lifeOnceStarted();
        const finishes = 'runSeconds' in kind;
        if (finishes)
          await pod.shows('finished', ({ status }) => status?.phase === 'Succeeded' || status?.phase === 'Failed');
        const beforeDelete = finishes ? await cni.tornDown(pod) : undefined;
        // A second sandbox would come with one of the kubelet's next syncs.
        if (finishes) await after(5000);
        await pod.delete();
        const [gone, tornDown] = await Promise.all([pod.gone(), cni.tornDown(pod)]);
        return { lane: pod.lane, start, beforeDelete, gone, tornDown, calls: await cni.callsOf(pod) };
      }),
    );
  },
)
  .check(
    'teardown.single-effective',
    'Every ADD is followed by a DEL, one of them releases the resources, and all succeed.',
    {
      basis: 'P',
      source: cniSpec('lifecycle--ordering'),
      consequence: 'Addresses run out, or teardown errors bury the ones that matter.',
    },
    (pods) => {
      for (const { lane, tornDown, calls } of pods) {
        premise(
          calls.some(({ command, ok }) => command === 'ADD' && ok),
          `No ADD was recorded for ${lane}.`,
        );
        const failures = calls.filter(({ command, ok }) => command === 'DEL' && !ok);
        expect(failures.map(({ plugin, error }) => `${plugin}: ${error}`)).to.have.none(`A DEL of ${lane} failed`);
        expect(tornDown).to.have.happened();
      }
      const calls = pods.flatMap((pod) => pod.calls);
      const leases = calls.some(({ lease }) => lease === 'held')
        ? 'every lease was freed'
        : "this plugin's leases cannot be read";
      return `All ${calls.filter(({ command }) => command === 'DEL').length} DEL calls succeeded, and ${leases}.`;
    },
  )
  .check(
    'teardown.finished-pod',
    'A pod that completed or failed is torn down cleanly and gets no second sandbox.',
    { basis: 'I', source: kubernetes(92613), consequence: 'Every finished Job holds an address, or takes another.' },
    (pods) => {
      const finished = pods.filter(({ beforeDelete }) => beforeDelete);
      premise(finished.length > 0, 'No pod finished.');
      for (const { lane, start, beforeDelete, gone, calls } of finished) {
        premise(
          calls.some(({ command }) => command === 'ADD'),
          `No ADD was recorded for ${lane}.`,
        );
        expect(beforeDelete).to.have.happened();
        assert(
          !calls.some(({ command, at }) => command === 'ADD' && at > start),
          `${lane} was given a second sandbox.`,
        );
        expect(calls.filter(({ command, ok }) => command === 'DEL' && !ok).map(({ error }) => error)).to.have.none(
          `A DEL of ${lane} failed`,
        );
        expect(gone).to.have.happened();
      }
      return 'Each had one sandbox, torn down before the pod was deleted.';
    },
  );
