/** podlife's cordon, taints and label on a Node object. */
import pRetry from 'p-retry';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import { type NodeMark, markLabels, ref } from '../kube/objects.js';
import type { Context, Kinds } from './kind.js';

const taints = {
  'out-of-service taint': { key: 'node.kubernetes.io/out-of-service', value: 'nodeshutdown', effect: 'NoExecute' },
  'NoSchedule taint': { key: markLabels['NoSchedule taint'], effect: 'NoSchedule' },
};

export const nodeMarkOperations: Kinds<'taint' | 'close-node' | 'label' | 'unlabel'> = {
  taint: { apply: ({ node }, context) => markUntilUndone(node, 'out-of-service taint', context) },
  'close-node': { apply: ({ node }, context) => markUntilUndone(node, 'NoSchedule taint', context) },
  label: { apply: ({ node }, context) => markUntilUndone(node, 'label', context) },
  unlabel: {
    async apply({ node }, { target: { kube, runId }, undoWith }) {
      undoWith('first', () => setMark(kube, node, 'label', runId));
      await setMark(kube, node, 'label', null);
      return {};
    },
  },
};

async function markUntilUndone(node: string, mark: NodeMark, { target, undoWith }: Context): Promise<object> {
  undoWith('first', () => setMark(target.kube, node, mark, null));
  await setMark(target.kube, node, mark, target.runId);
  return {};
}

/** With null for the run's id, it takes the mark away. */
export async function setMark(kube: Kube, name: string, mark: NodeMark, runId: string | null): Promise<void> {
  const labels = { [markLabels[mark]]: runId };
  if (mark === 'label' || mark === 'cordon') {
    const spec = mark === 'cordon' ? { unschedulable: runId === null ? null : true } : undefined;
    await kube.patch(ref('Node', name), { metadata: { labels }, spec });
    return;
  }
  const write = async (): Promise<void> => {
    const node = await kube.get('Node', name);
    if (!node) return;
    const others = node.spec?.taints?.filter(({ key }) => key !== taints[mark].key) ?? [];
    const { resourceVersion } = node.metadata;
    await kube.patch(node, {
      metadata: { resourceVersion, labels },
      spec: { taints: runId === null ? others : [...others, taints[mark]] },
    });
  };
  // The node controller writes the same list.
  await pRetry(write, { minTimeout: 50, shouldRetry: ({ error }) => hasStatus(error, 409) });
}
