import { expect, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { expectStoppedInTime, unseen } from '../../helpers/scenario/raced.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

const graceSeconds = 3;

export default scenario(
  'delete a namespace while its pods are starting',
  { seconds: 35, pods: 5, creates: 'a namespace and a Secret' },
  async ({ witness, namespace, sweep, after, hasNodeAccess }) => {
    const doomed = await namespace();
    const spec = {
      namespace: doomed.name,
      secret: await doomed.add('secret'),
      token: true,
      onTerm: 'linger',
      graceSeconds,
    } as const;
    // The namespace controller waits 5 s before it deletes anything. Init containers spread the apps' starts around then.
    const swept = await Promise.all(
      sweep(5, 12_000).map((ms, index) =>
        witness.start({ ...spec, name: `swept-${index}`, init: [{ name: 'init', runSeconds: 4 + ms / 1000 }] }, 'init'),
      ),
    );
    await doomed.delete();
    const from = Date.now();
    const pods = await Promise.all(
      swept.map(async (pod) => {
        const gone = await pod.gone({ from });
        // A container that the kubelet has lost track of can start after its pod has gone.
        await after(4000);
        return { gone, lives: await pod.allLivesOnceDead() };
      }),
    );
    return { pods, seenFromNode: hasNodeAccess, gone: await doomed.gone(graceSeconds) };
  },
).check(
  'startup.namespace-race',
  'A pod whose namespace, Secret and token are deleted as it starts goes within its period, and no process outlives it.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'The namespace sticks Terminating behind a pod that can neither start nor stop.',
  },
  ({ pods, seenFromNode, gone }) => {
    for (const pod of pods) expectStoppedInTime(pod, seconds(graceSeconds));
    expect(gone).to.have.happened();
    const starting = pods.filter(
      ({ lives }) =>
        lives && !lives.some(({ container, start, stopAsked = 0 }) => container === 'main' && start < stopAsked),
    ).length;
    premise(starting > 0, 'Every app had started before the deletion reached its pod.');
    return `The deletion reached ${starting} of ${pods.length} pods before their apps had started.${seenFromNode ? '' : ` ${unseen}`}`;
  },
);
