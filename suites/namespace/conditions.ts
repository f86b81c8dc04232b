import { assert, expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

export default scenario(
  'delete a namespace whose pod is held by a finalizer',
  { seconds: 50, creates: 'a namespace' },
  async ({ witness, namespace }) => {
    const doomed = await namespace();
    const pod = await witness.start({ namespace: doomed.name, held: true, graceSeconds: 2 });
    await doomed.delete();
    const refusal = await doomed.refusal();
    await pod.shows('deleted', ({ metadata }) => metadata.deletionTimestamp);
    const named = await doomed.namesHold(tolerances.prompt.ms);
    return { refusal, named, stillHeld: await pod.exists() };
  },
).check(
  'namespace.conditions',
  'A blocked namespace refuses new content, and its conditions name what blocks it.',
  {
    basis: 'I',
    source: kubernetes(138208),
    consequence: 'The one place that should say why a namespace is stuck says that all is well.',
  },
  ({ refusal, named, stillHeld }) => {
    assert(refusal?.includes('NamespaceTerminating'), 'The namespace did not refuse new content as terminating.');
    premise(stillHeld, 'The finalizer did not hold the pod.');
    expect(named).to.have.happened();
  },
);
