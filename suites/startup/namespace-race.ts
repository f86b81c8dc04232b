import { expect, notChecked, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

const sweptPods = 5;

export default scenario(
  'delete a namespace while its pods are starting',
  { seconds: 35, pods: 5, creates: 'a namespace and a Secret' },
  async ({ witness, namespace, sweep, after }) => {
    const doomed = await namespace();
    const spec = {
      namespace: doomed.name,
      secret: await doomed.add('secret'),
      token: true,
      onTerm: 'linger',
      graceSeconds: 3,
    } as const;
    // The namespace controller waits 5 s before it deletes anything. Init containers spread the apps' starts around then.
    const swept = await Promise.all(
      sweep(sweptPods, 12_000).map((ms, index) =>
        witness.start({ ...spec, name: `swept-${index}`, init: [{ name: 'init', runSeconds: 4 + ms / 1000 }] }, 'init'),
      ),
    );
    await doomed.delete();
    await doomed.gone();
    await Promise.all(swept.map((pod) => pod.gone()));
    // A container that the kubelet has lost track of can start after its pod has gone.
    await after(4000);
    await Promise.all(swept.map((pod) => pod.allLivesOnceDead()));
  },
).check(
  'startup.namespace-race',
  'A pod whose namespace, Secret and token are deleted as it starts goes within its grace period, and no process outlives it.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'The namespace sticks Terminating behind a pod that can neither start nor stop.',
  },
  (_, history) => {
    const pods = Array.from({ length: sweptPods }, (__, index) => podOf(history, `swept-${index}`));
    expect(rules.allOf(pods.map(rules.stoppedInTime))).to.have.held();
    expect(rules.namespaceGoes(history, history.name('doomed'))).to.have.happened();
    premise(
      pods.every((pod) => pod.lives('init').length > 0),
      'A pod never reported, so its processes could not be followed.',
    );
    const starting = pods.filter(
      (pod) => !pod.lives('main').some(({ start, stopAsked = Infinity }) => start < stopAsked),
    ).length;
    premise(starting > 0, 'Every app had started before the deletion reached its pod.');
    if (!history.begin.nodeAccess) notChecked('A process that the API never showed, which only node access can see.');
    return `The deletion reached ${starting} of ${pods.length} pods before their apps had started.`;
  },
);
