import type { Kube } from '../kube/client.js';
import { type Pod, cordonLabel, describeObject, isMirror, ref, runLabel } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { isFinished } from '../kube/workloads.js';
import { type Kinds, Refused } from './kind.js';

export async function uncordon(kube: Kube, node: string): Promise<void> {
  await kube.patch(ref('Node', node), { metadata: { labels: { [cordonLabel]: null } }, spec: { unschedulable: null } });
}

export const drainOperations: Kinds<'drain'> = {
  /** Cordons the node and evicts other people's pods. */
  drain: {
    async apply({ node }, { target: { kube, runId }, history, attemptSignal: signal, undoWith }) {
      const object = await kube.get('Node', node);
      if (!object || object.metadata.labels?.[cordonLabel] === runId) return {};

      const toEvict = async (): Promise<Pod[]> =>
        (await kube.list('Pod', { fieldSelector: `spec.nodeName=${node}` })).filter(mustLeave);
      const unmanaged = (await toEvict()).filter(
        ({ metadata }) => !metadata.ownerReferences?.some(({ controller }) => controller),
      );
      if (unmanaged.length > 0)
        throw new Refused(`Cannot drain ${node}: nothing would recreate ${unmanaged.map(describeObject).join(', ')}.`);

      // Someone else's cordon stays.
      if (!object.spec?.unschedulable) {
        undoWith('last', () => uncordon(kube, node));
        await kube.patch(object, { metadata: { labels: { [cordonLabel]: runId } }, spec: { unschedulable: true } });
      }
      await waitFor(
        { what: `${node} to drain`, limitMs: history.budgetMs('boot'), everyMs: 2000, signal },
        async () => {
          const left = await toEvict();
          await Promise.all(left.filter(({ metadata }) => !metadata.deletionTimestamp).map((pod) => kube.evict(pod)));
          const names = left.map(describeObject).join(', ');
          return left.length === 0 || notYet(`${names}; a disruption budget may forbid the eviction`);
        },
      );
      return {};
    },
  },
};

function mustLeave(pod: Pod): boolean {
  const { labels, ownerReferences = [] } = pod.metadata;
  return (
    !isFinished(pod) &&
    !isMirror(pod) &&
    labels?.[runLabel] === undefined &&
    !ownerReferences.some(({ kind }) => kind === 'DaemonSet')
  );
}
