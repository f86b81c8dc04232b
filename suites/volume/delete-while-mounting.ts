import { expect, podOf, premise, rules, scenario, tolerances } from '../../helpers/scenario/index.js';
import { csiSpec } from '../sources.js';
import { expectUndone } from '../volumes.js';

const cases = [
  { name: 'slow-stage', call: 'stage', does: 'hang' },
  { name: 'slow-publish', call: 'publish', does: 'hang' },
  { name: 'late-stage', call: 'stage', does: 'time-out' },
  { name: 'late-publish', call: 'publish', does: 'time-out' },
] as const;
/** For the kubelet to act on the deletes while the slow calls are still under way. */
const heardMs = 4000;

export default scenario(
  'delete pods while their volumes are being mounted',
  {
    needs: ['csi'],
    disrupts: ['files'],
    seconds: 35,
    pods: cases.length + 1,
    creates: 'a CSI driver, 4 claims and their volumes',
  },
  async ({ witness, csiDriver, after }) => {
    const csi = await csiDriver();
    const staged = await Promise.all(
      cases.map(async (each) => ({ ...each, claim: await csi.claim({ name: each.name }) })),
    );
    const stage = (some: typeof staged): Promise<void> =>
      csi.stage(some.map(({ claim, call, does }) => [claim, call, does]));
    await stage(staged);
    const pods = await Promise.all(
      staged.map(async ({ name, claim, call, does }) => {
        const pod = await witness.create({ name, claim: claim.name, graceSeconds: 2 });
        await csi.until(claim, call, does === 'hang' ? 'began' : 'timed-out');
        return pod;
      }),
    );
    await Promise.all(pods.map((pod) => pod.delete()));
    await after(heardMs);
    // The kubelet must never learn that the calls which timed out had worked.
    await stage(staged.filter(({ does }) => does === 'time-out'));
    await Promise.all([...pods.map((pod) => pod.gone()), ...staged.map(({ claim }) => csi.undone(claim))]);
  },
).check(
  'volume.delete-while-mounting',
  'A pod deleted during a slow or timed-out stage or publish of its CSI volume leaves nothing mounted.',
  {
    basis: 'P',
    source: csiSpec('timeouts'),
    consequence: 'The disk stays mounted with no pod, and is then detached while it still is.',
  },
  (_, history) => {
    for (const { name, call, does } of cases) {
      const pod = podOf(history, name);
      const calls = rules.csiCalls(history, history.name(name)).filter((each) => each.call === call);
      const [begun, worked] = [calls[0]?.at ?? Infinity, calls.find(({ step }) => step === 'done')?.at ?? Infinity];
      const deleted = pod.stopAsked?.at ?? NaN;
      premise(
        begun < deleted + tolerances.clocks.ms && (does === 'hang' ? deleted < worked : worked === Infinity),
        `${pod.lane} was not deleted during its ${call}.`,
      );
      expectUndone(history, name);
      expect(rules.podGoes(pod)).to.have.happened();
    }
  },
);
