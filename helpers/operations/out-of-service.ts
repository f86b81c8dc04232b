/** The taint by which an operator declares a node dead. */
import pRetry from 'p-retry';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import { taintLabel } from '../kube/objects.js';
import type { Kinds } from './kind.js';

const key = 'node.kubernetes.io/out-of-service';

export const outOfServiceOperations: Kinds<'taint'> = {
  taint: {
    async apply({ node }, { target: { kube, runId }, undoWith }) {
      undoWith('first', () => setOutOfService(kube, node, null));
      await setOutOfService(kube, node, runId);
      return {};
    },
  },
};

/** The label names the run, so that `clean` can lift the taint. With null, both go. */
export async function setOutOfService(kube: Kube, name: string, runId: string | null): Promise<void> {
  const write = async (): Promise<void> => {
    const node = await kube.get('Node', name);
    if (!node) return;
    const others = node.spec?.taints?.filter((taint) => taint.key !== key) ?? [];
    const taints = runId === null ? others : [...others, { key, value: 'nodeshutdown', effect: 'NoExecute' }];
    const { resourceVersion } = node.metadata;
    await kube.patch(node, { metadata: { resourceVersion, labels: { [taintLabel]: runId } }, spec: { taints } });
  };
  // The node controller writes the same list.
  await pRetry(write, { minTimeout: 50, shouldRetry: ({ error }) => hasStatus(error, 409) });
}
