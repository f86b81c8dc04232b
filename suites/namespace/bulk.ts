import { expect, rules, scenario } from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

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
    await Promise.all(namespaces.map((doomed) => doomed.gone()));
  },
).check(
  'namespace.bulk',
  'Many namespaces deleted at once all go.',
  {
    basis: 'I',
    source: docs('tasks/administer-cluster/namespaces/#deleting-a-namespace'),
    consequence: 'Clusters that make a namespace for every job fill up with dead ones.',
  },
  (_, history) => {
    for (let index = 0; index < count; index++)
      expect(rules.namespaceGoes(history, history.name(`doomed-${index}`))).to.have.happened();
    return `All ${count} went.`;
  },
);
