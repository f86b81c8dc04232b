import { type WitnessPod, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { type Raced, expectStoppedInTime, unseen } from '../../helpers/scenario/raced.js';

const graceSeconds = 3;

export default scenario(
  'delete pods at every moment of their start',
  { seconds: 30, pods: 9 },
  async ({ witness, sweep, after, hasNodeAccess }) => {
    const spec = { onTerm: 'linger', graceSeconds } as const;
    const deleteNow = async (pod: WitnessPod): Promise<Raced> => {
      await pod.delete();
      const gone = await pod.gone();
      // A container that the kubelet has lost track of can start after its pod has gone.
      await after(4000);
      return { gone, lives: await pod.allLivesOnceDead() };
    };
    const deleteWhen = async (name: string, moment: (pod: WitnessPod) => unknown): Promise<Raced> => {
      const pod = await witness.create({ ...spec, name });
      await moment(pod);
      return deleteNow(pod);
    };

    // The first pod is deleted at its first sign of life. The time that took sets the range of the sweep.
    const pilot = await witness.create({ ...spec, name: 'at-start' });
    const began = Date.now();
    const startMs = (await pilot.lifeOnceStarted()).start - began;
    const pods = await Promise.all([
      deleteNow(pilot),
      deleteWhen('at-once', () => undefined),
      deleteWhen('scheduled', (pod) => pod.shows('scheduled', (object) => object.spec?.nodeName)),
      ...sweep(6, 1.5 * startMs).map((ms, index) => deleteWhen(`swept-${index}`, () => after(ms))),
    ]);
    return { pods, seenFromNode: hasNodeAccess };
  },
).check(
  'startup.delete-race',
  'A pod deleted at any moment of its start goes within its period, and no process outlives it.',
  {
    basis: 'P',
    source: 'https://github.com/openshift/origin/issues/22755',
    consequence: 'A process that nobody wants holds its ports and volumes for minutes.',
  },
  ({ pods, seenFromNode }) => {
    for (const pod of pods) expectStoppedInTime(pod, seconds(graceSeconds));
    const [ran = 0, neverRan = 0] = [true, false].map(
      (did) => pods.filter(({ lives }) => lives && lives.length > 0 === did).length,
    );
    premise(ran > 0 && neverRan > 0, 'The deletes did not fall on both sides of the start.');
    return `${ran} of ${pods.length} pods had started a process.${seenFromNode ? '' : ` ${unseen}`}`;
  },
);
