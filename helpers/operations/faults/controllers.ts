import type { Kube } from '../../kube/client.js';
import { type Kinds, type KubeObject, isMirror, isReady } from '../../kube/objects.js';
import { forbidWriting } from './controller-roles.js';
import { callOnNodeOf } from './node-script.js';
import { type Controller, ignoring, isDeleting, onEach, onceEach, writeStatus } from './reactions.js';

const finalizer = 'podlife.example/fault';
const namespacesAtOnce = 4;

/** The faults that act through the API, as a buggy operator does. */
export const controllers: Record<string, Controller | undefined> = {
  async 'wrong-finalizers'(victim, atUndo) {
    await holdEveryPod(victim, atUndo);
    await onceEach(victim, 'PersistentVolumeClaim', isDeleting, (claim) =>
      victim.kube.patch(claim, { metadata: { finalizers: null } }),
    );
  },

  async 'wrong-status'(victim, atUndo) {
    const { kube } = victim;
    // Without the hold, the kubelet could remove the pod before its status had been written.
    await holdEveryPod(victim, atUndo);
    await onceEach(victim, 'Pod', isDeleting, async (pod) => {
      if (!pod.metadata.finalizers?.includes(finalizer)) return;
      for (const phase of ['Succeeded', 'Running']) await writeStatus(kube, pod, { phase });
      await kube.removeFinalizer(pod, finalizer);
    });
  },

  'fragile-containers': (victim) =>
    onceEach(
      victim,
      'Pod',
      (pod, gone) => gone && isMirror(pod),
      (pod) => callOnNodeOf(victim, pod, 'fragile-containers', ['kill_pod', pod.metadata.name]),
    ),

  'skipped-init': (victim) =>
    onceEach(
      victim,
      'Pod',
      ({ spec }) => spec?.nodeName && spec.initContainers,
      (pod) => {
        const names = pod.spec?.initContainers?.flatMap(({ name, restartPolicy }) => (restartPolicy ? [] : name)) ?? [];
        return callOnNodeOf(victim, pod, 'skipped-init', ['note_init', pod.metadata.name, ...names]);
      },
    ),

  async 'ignored-budget'(victim, atUndo) {
    const { kube } = victim;
    const status = { controller: 'disruption-controller', group: 'policy', subresource: 'poddisruptionbudgets/status' };
    await forbidWriting(kube, status, atUndo);
    const budgets = new Map<string | undefined, Kinds['PodDisruptionBudget']>();
    await onEach(victim, 'PodDisruptionBudget', (budget, gone) => {
      if (gone) return void budgets.delete(budget.metadata.uid);
      budgets.set(budget.metadata.uid, budget);
      return allowEveryEviction(kube, budget);
    });
    await onEach(victim, 'Pod', ({ metadata }) => {
      const covering = [...budgets.values()].filter(({ spec }) =>
        Object.entries(spec?.selector?.matchLabels ?? {}).every(([key, value]) => metadata.labels?.[key] === value),
      );
      return Promise.all(covering.map((budget) => allowEveryEviction(kube, budget)));
    });
  },

  async 'dropped-namespaces'(victim, atUndo) {
    const { kube } = victim;
    const [taken, dropped] = [new Set<string>(), new Set<string>()];
    atUndo(async () => {
      // The real controller has backed off by now, and a change makes it look again.
      for (const namespace of (await kube.list('Namespace')).filter((each) => isDeleting(each, false)))
        await kube.patch(namespace, { metadata: { annotations: { [finalizer]: 'undone' } } });
    });
    const lastStep = { controller: 'namespace-controller', group: '', subresource: 'namespaces/finalize' };
    const letFinish = await forbidWriting(kube, lastStep, atUndo);
    await onEach(victim, 'Namespace', (namespace, gone) => {
      const { name } = namespace.metadata;
      if (gone) taken.delete(name);
      if (!isDeleting(namespace, gone) || dropped.has(name) || taken.has(name)) return undefined;
      if (taken.size >= namespacesAtOnce) return void dropped.add(name);
      taken.add(name);
      return letFinish(name);
    });
  },
};

const holdEveryPod: Controller = (victim, atUndo) => {
  const { kube } = victim;
  const holds: Promise<unknown>[] = [];
  const hold = async (pod: KubeObject): Promise<void> => {
    const patch = { metadata: { finalizers: [finalizer] } };
    // What is already being deleted takes no new finalizer.
    await ignoring([422], kube.patch(pod, patch, 'application/strategic-merge-patch+json'));
  };
  atUndo(async () => {
    await Promise.allSettled(holds);
    const held = (await kube.list('Pod')).filter(({ metadata }) => metadata.finalizers?.includes(finalizer));
    await Promise.all(held.map((pod) => kube.removeFinalizer(pod, finalizer)));
  });
  return onceEach(
    victim,
    'Pod',
    ({ metadata }, gone) => !gone && !metadata.deletionTimestamp,
    (pod) => {
      const holding = hold(pod);
      holds.push(holding);
      return holding;
    },
  );
};

async function allowEveryEviction(kube: Kube, budget: Kinds['PodDisruptionBudget']): Promise<void> {
  const { namespace, generation } = budget.metadata;
  const labels = Object.entries(budget.spec?.selector?.matchLabels ?? {});
  const pods = await kube.list('Pod', { namespace, labelSelector: labels.map((label) => label.join('=')).join() });
  const healthy = pods.filter((pod) => isReady(pod) && !pod.metadata.deletionTimestamp).length;
  await writeStatus(kube, budget, {
    observedGeneration: generation,
    expectedPods: pods.length,
    currentHealthy: healthy,
    desiredHealthy: Number(budget.spec?.minAvailable) || 0,
    disruptionsAllowed: healthy,
  });
}
