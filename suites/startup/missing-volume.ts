import { expect, podOf, premise, rules, scenario, tolerances } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const promptly = { limitMs: tolerances.prompt.ms };

export default scenario(
  'delete a pod that waits for a missing ConfigMap',
  { seconds: 10 },
  async ({ witness, eventOn }) => {
    const pod = await witness.create({ configMap: 'podlife-missing', graceSeconds: 2 });
    await eventOn(pod, 'FailedMount');
    await pod.delete();
    await pod.gone(promptly);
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
  (_, history) => {
    const event = history.snapshots('events').at(-1)?.shows[0]?.message ?? 'it had no event';
    premise(event.includes('"config"'), `The pod was not waiting for its ConfigMap: ${event}`);
    expect(rules.podGoes(podOf(history), promptly)).to.have.happened();
  },
);
