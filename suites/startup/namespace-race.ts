import { expect, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { expectStoppedInTime } from '../../helpers/scenario/raced.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

const graceSeconds = 3;

export default scenario(
  'delete a namespace while its pods are starting',
  { seconds: 30, pods: 5, creates: 'a namespace and a Secret' },
  async ({ witness, namespace, sweep, after }) => {
    const doomed = await namespace();
    const spec = {
      namespace: doomed.name,
      secret: await doomed.add('secret'),
      token: true,
      onTerm: 'linger',
      graceSeconds,
    } as const;
    // The namespace controller waits 5 s before it deletes anything. Init containers spread the starts around then.
    const pilot = await witness.start({ ...spec, name: 'in-init', init: [{ name: 'init', onTerm: 'linger' }] }, 'init');
    const swept = await Promise.all(
      sweep(4, 4000).map((ms, index) =>
        witness.create({ ...spec, name: `swept-${index}`, init: [{ name: 'init', runSeconds: ms / 1000 }] }),
      ),
    );
    await doomed.delete();
    const from = Date.now();
    const pods = await Promise.all(
      [pilot, ...swept].map(async (pod) => {
        const gone = await pod.gone({ from });
        await after(4000);
        return { gone, lives: await pod.allLivesOnceDead() };
      }),
    );
    return { pods, gone: await doomed.gone(graceSeconds) };
  },
).check(
  'startup.namespace-race',
  'A pod whose namespace, Secret and token are deleted as it starts goes within its period, and no process outlives it.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'The namespace sticks Terminating behind a pod that can neither start nor stop.',
  },
  ({ pods, gone }) => {
    for (const pod of pods) expectStoppedInTime(pod, seconds(graceSeconds));
    expect(gone).to.have.happened();
    const starting = pods.filter(({ lives }) => !lives.some(({ container }) => container === 'main')).length;
    premise(
      starting > 0 && pods.some(({ lives }) => lives.length > 0),
      'No pod was caught in the middle of its start.',
    );
    return `${starting} of ${pods.length} pods were still starting.`;
  },
);
