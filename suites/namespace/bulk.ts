import { expect, scenario } from '../../helpers/scenario/index.js';
import { docs } from '../../helpers/scenario/sources.js';

const [count, graceSeconds] = [8, 2];

export default scenario(
  'delete many namespaces at once',
  { seconds: 35, pods: 3, creates: `${count} namespaces, each with a ConfigMap` },
  async ({ witness, namespace }) => {
    const namespaces = await Promise.all(
      Array.from({ length: count }, async (_, index) => {
        const doomed = await namespace(`doomed-${index}`);
        const configMap = await doomed.add('config-map', `config-${index}`);
        if (index % 3 === 0)
          await witness.start({ name: `pod-${index}`, namespace: doomed.name, configMap, graceSeconds });
        return doomed;
      }),
    );
    await Promise.all(namespaces.map((doomed) => doomed.delete()));
    return Promise.all(namespaces.map((doomed) => doomed.gone(graceSeconds)));
  },
).check(
  'namespace.bulk',
  'Many namespaces deleted at once all go.',
  {
    basis: 'I',
    source: docs('tasks/administer-cluster/namespaces/#deleting-a-namespace'),
    consequence: 'Clusters that make a namespace for every job fill up with dead ones.',
  },
  (namespaces) => {
    for (const gone of namespaces) expect(gone).to.have.happened();
    return `All ${namespaces.length} went.`;
  },
);
