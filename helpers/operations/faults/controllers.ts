import { hasStatus } from '../../kube/api-error.js';
import { type Kind, type Kinds, type KubeObject, isMirror } from '../../kube/objects.js';
import { follow } from '../../kube/watch.js';
import { installedScript } from './node-script.js';
import type { Victim } from './victim.js';

const finalizer = 'podlife.example/fault';
const mergePatch = 'application/merge-patch+json';

/** The faults that act through the API, as a buggy operator does. Each resolves once it is watching. */
export const controllers: Record<string, ((victim: Victim) => Promise<void>) | undefined> = {
  async 'wrong-finalizers'(victim) {
    await onceEach(victim, 'Pod', 'created', (pod) => hold(victim, pod));
    await onceEach(victim, 'PersistentVolumeClaim', 'deleting', (claim) =>
      victim.kube.patch(claim, { metadata: { finalizers: null } }),
    );
  },

  async 'wrong-status'(victim) {
    const { kube } = victim;
    // Without the hold, the kubelet could remove the pod before its status had been written.
    await onceEach(victim, 'Pod', 'created', (pod) => hold(victim, pod));
    await onceEach(victim, 'Pod', 'deleting', async (pod) => {
      if (!pod.metadata.finalizers?.includes(finalizer)) return;
      const path = `${await kube.pathOf(pod)}/status`;
      for (const phase of ['Succeeded', 'Running'])
        await kube.request(path, { method: 'PATCH', body: { status: { phase } }, contentType: mergePatch });
      await kube.removeFinalizer(pod, finalizer);
    });
  },

  'fragile-containers': (victim) =>
    onceEach(victim, 'Pod', 'gone', async (pod) => {
      const worker = victim.workers.find(({ access }) => access.name === pod.spec?.nodeName);
      if (isMirror(pod)) await worker?.access.run([installedScript, 'kill_pod', pod.metadata.name]);
    }),
};

async function hold({ kube }: Victim, object: KubeObject): Promise<void> {
  try {
    await kube.patch(object, { metadata: { finalizers: [finalizer] } }, 'application/strategic-merge-patch+json');
  } catch (error) {
    // What is already being deleted takes no new finalizer.
    if (!hasStatus(error, 422)) throw error;
  }
}

/** Acts on each object outside kube-system when it first reaches that stage. */
function onceEach<K extends Kind>(
  { kube, signal, onError }: Victim,
  kind: K,
  stage: 'created' | 'deleting' | 'gone',
  act: (object: Kinds[K]) => Promise<unknown>,
): Promise<void> {
  const done = new Set<string | undefined>();
  const reached = (object: Kinds[K], now: typeof stage): void => {
    if (now !== stage || done.has(object.metadata.uid)) return;
    done.add(object.metadata.uid);
    act(object).catch((error: unknown) => signal.aborted || onError(error));
  };
  return follow(
    kube,
    kind,
    { fieldSelector: 'metadata.namespace!=kube-system' },
    {
      changed: (object) => reached(object, object.metadata.deletionTimestamp ? 'deleting' : 'created'),
      deleted: (object) => reached(object, 'gone'),
      skipped: () => undefined,
    },
    signal,
  );
}
