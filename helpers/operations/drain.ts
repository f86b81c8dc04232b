import type { Kube } from '../kube/client.js';
import { type Pod, cordonLabel, describeObject, ref } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { mustLeave } from '../kube/workloads.js';
import type { Kinds } from './kind.js';

export async function uncordon(kube: Kube, node: string): Promise<void> {
  await kube.patch(ref('Node', node), { metadata: { labels: { [cordonLabel]: null } }, spec: { unschedulable: null } });
}

export const drainOperations: Kinds<'drain'> = {
  /** Cordons the node and evicts other people's pods, within their disruption budgets. */
  drain: {
    async apply({ node }, { target: { kube, runId }, history, attemptSignal: signal, undoWith, say }) {
      const object = await kube.get('Node', node);
      if (!object || object.metadata.labels?.[cordonLabel] === runId) return {};

      const toEvict = async (): Promise<Pod[]> =>
        (await kube.list('Pod', { fieldSelector: `spec.nodeName=${node}` })).filter(mustLeave);

      // Someone else's cordon stays.
      if (!object.spec?.unschedulable) {
        undoWith('last', () => uncordon(kube, node));
        await kube.patch(object, { metadata: { labels: { [cordonLabel]: runId } }, spec: { unschedulable: true } });
      }
      let shown: string | undefined;
      await waitFor(
        { what: `${node} to drain`, limitMs: history.budgetMs('boot'), everyMs: 2000, signal },
        async () => {
          const left = await toEvict();
          await Promise.all(left.filter(({ metadata }) => !metadata.deletionTimestamp).map((pod) => kube.evict(pod)));
          const names = left.map(describeObject).join(', ');
          if (names !== shown) say(left.length > 0 ? `Draining ${node}: waiting for ${names}` : `Drained ${node}.`);
          shown = names;
          return left.length === 0 || notYet(`${names}; a disruption budget may forbid the eviction`);
        },
      );
      return {};
    },
  },
};
