import { assertAt, expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

export default scenario(
  'delete a namespace whose pod is held by a finalizer',
  { seconds: 50, creates: 'a namespace' },
  async ({ witness, namespace }) => {
    const doomed = await namespace();
    const pod = await witness.start({ namespace: doomed.name, held: true, graceSeconds: 2 });
    await doomed.delete();
    await doomed.refusal();
    await pod.shows('deleted', ({ metadata }) => metadata.deletionTimestamp);
    await doomed.namesHold();
  },
).check(
  'namespace.conditions',
  'A namespace whose deletion is blocked refuses new content, and its conditions name what blocks it.',
  {
    basis: 'I',
    source: kubernetes(138208),
    consequence: 'The one place that should say why a namespace is stuck says that all is well.',
  },
  (_, history) => {
    const pod = podOf(history);
    const last = pod.states().at(-1);
    const late = history.operations('create').find(({ name }) => name === history.name('late'));
    premise(late && late.outcome !== 'unknown', 'No new content was tried.');
    assertAt(
      { lane: 'namespace/doomed', from: late.sentAt },
      late.outcome === 'refused',
      'The namespace did not refuse new content as terminating.',
    );
    premise(
      late.causes?.includes('NamespaceTerminating'),
      `Something else refused the new content: ${late.message ?? ''}`,
    );
    premise(last?.deleting && !last.gone, 'The finalizer did not hold the pod.');
    expect(rules.namesBlocker(history, history.name('doomed'))).to.have.happened();
  },
);
