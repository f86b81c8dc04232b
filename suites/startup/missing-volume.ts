import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

export default scenario(
  'delete a pod that waits for a missing ConfigMap',
  { seconds: 10 },
  async ({ witness, eventOn }) => {
    const pod = await witness.create({ configMap: 'podlife-missing', graceSeconds: 2 });
    const event = await eventOn(pod, 'FailedMount');
    await pod.delete();
    return { event, gone: await pod.gone({ limitMs: tolerances.prompt.ms }) };
  },
).check(
  'startup.missing-volume',
  'A pod that waits for a volume can be deleted promptly.',
  {
    basis: 'I',
    source: kubernetes(115459),
    consequence: 'Correcting a typing mistake in a volume takes two minutes a pod.',
    fixed: { in: ['1.28.0'], link: kubernetes(115459) },
  },
  ({ event, gone }) => {
    premise(event.includes('"config"'), `The pod was not waiting for its ConfigMap: ${event}`);
    expect(gone).to.have.happened();
  },
);
