// What would block a drain. Other cases share the node, so only the entries about this case's pod are looked at.
import { expect } from 'chai';
import { answer, toJson } from '../../../helpers/diagnose/explain.js';
import { hasStatus } from '../../../helpers/kube/api-error.js';
import { ref } from '../../../helpers/kube/objects.js';
import type { Cases } from './asking.js';

export const drainCases: Cases = {
  async 'names the budget that the eviction API goes by, and what a drain would lose'({ fixtures, withoutNode }) {
    const namespace = await fixtures.namespace('drain');
    const pod = await fixtures.pod(namespace, 'kept', { spec: { volumes: [{ name: 'scratch', emptyDir: {} }] } });
    const budget = await fixtures.create({
      ...ref('PodDisruptionBudget', 'all', namespace),
      spec: { selector: {}, minAvailable: 1 },
    });
    await fixtures.until(budget, 'to count its pod', (now) => JSON.stringify(now).includes('"currentHealthy":1'));

    const { entries } = toJson(
      await answer(withoutNode, { about: 'drain', node: fixtures.node.name }, { limitMs: 30_000 }),
    );
    const own = entries.filter(({ objects }) => objects.some((each) => each.namespace === namespace));
    expect(own.map(({ cause }) => cause)).to.include.members(['disruption-budget', 'no-controller', 'local-data']);

    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: 'kept', namespace } };
    const refusal = await fixtures.kube
      .request(`${await fixtures.kube.pathOf(pod)}/eviction`, {
        method: 'POST',
        body: eviction,
        query: { dryRun: 'All' },
        retryMs: 0,
      })
      .catch((error: unknown) => error);
    expect(hasStatus(refusal, 429), String(refusal)).to.equal(true);
  },
};
