import { ApiError } from '../kube/api-error.js';
import { type Pod, describeObject } from '../kube/objects.js';
import { type NotYet, notYet, waitFor } from '../kube/wait.js';
import { mustLeave } from '../kube/workloads.js';
import type { Context, Kinds, UndoOrder } from './kind.js';
import { setMark } from './node-marks.js';

/** Someone else's cordon stays, and so does that of an earlier drain. */
async function cordon(node: string, order: UndoOrder, { target: { kube, runId }, undoWith }: Context): Promise<void> {
  const object = await kube.get('Node', node);
  if (!object || object.spec?.unschedulable) return;
  undoWith(order, () => setMark(kube, node, 'cordon', null));
  await setMark(kube, node, 'cordon', runId);
}

export const drainOperations: Kinds<'cordon' | 'drain'> = {
  cordon: {
    async apply({ node }, context) {
      await cordon(node, 'first', context);
      return {};
    },
  },

  /** Cordons the node and evicts the pods that it is given, and no others, within their disruption budgets. */
  drain: {
    async apply({ node, evictions = [] }, context) {
      const { target, history, attemptSignal: signal, say } = context;
      const { kube } = target;
      await cordon(node, 'last', context);
      const isGoing = ({ metadata }: Pod): boolean =>
        metadata.deletionTimestamp !== undefined || evictions.some(({ uid }) => uid === metadata.uid);
      let shown = '';
      const evictSome = async (): Promise<true | NotYet> => {
        const pods = await kube.list('Pod', { fieldSelector: `spec.nodeName=${node}` });
        const left = pods.filter(mustLeave).filter(isGoing);
        if (left.length === 0) return true;
        await Promise.all(left.filter(({ metadata }) => !metadata.deletionTimestamp).map((pod) => kube.evict(pod)));
        const names = left.map(describeObject).join(', ');
        if (names !== shown) say(`Draining ${node}: waiting for ${names}`);
        shown = names;
        return notYet(`${names}; a disruption budget may forbid the eviction`);
      };
      const wait = { what: `${node} to drain`, limitMs: history.budgetMs('boot'), everyMs: 2000, signal };
      await waitFor(wait, evictSome).catch((cause: unknown) => {
        // The API's own error would be recorded as a refusal, which says that no pod was evicted.
        throw cause instanceof ApiError ? new Error(cause.message, { cause }) : cause;
      });
      return {};
    },
  },
};
