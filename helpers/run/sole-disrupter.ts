/** Lets one run at a time disrupt a cluster's nodes. */
import type { Kube } from '../kube/client.js';
import { type KubeObject, ref, runLabel } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { Refusal } from '../support/exit.js';
import { runIsAlive } from './ownership.js';

const limitMs = 30_000;

/**
 * The run's namespace already says that it is asking. It goes on only once it has seen no rival, so two never do. Of
 * those that ask together, the later names withdraw and the first waits for that, so one always does.
 */
export async function becomeSoleDisrupter(kube: Kube, namespace: string, signal: AbortSignal): Promise<void> {
  const what = "the other runs that want to disrupt this cluster's nodes to give way";
  const { winner } = await waitFor({ what, limitMs, everyMs: 250, signal }, async () => {
    const others = await kube.list('Namespace', { labelSelector: runLabel });
    const rivals = others.filter(
      (each) => each.metadata.name !== namespace && says(each, 'disrupts') && runIsAlive(each),
    );
    const ahead = rivals.find((rival) => !says(rival, 'asking') || rival.metadata.name < namespace);
    if (ahead) return { winner: ahead.metadata.name };
    return rivals.length === 0 ? { winner: namespace } : notYet(rivals.map(({ metadata }) => metadata.name).join(', '));
  });
  const annotations = { 'podlife/asking': null, 'podlife/disrupts': String(winner === namespace) };
  await kube.patch(ref('Namespace', namespace), { metadata: { annotations } });
  if (winner !== namespace)
    throw new Refusal(`Another run, ${winner}, is disrupting this cluster's nodes. Wait for it to end.`);
}

function says({ metadata }: KubeObject, flag: 'disrupts' | 'asking'): boolean {
  return metadata.annotations?.[`podlife/${flag}`] === 'true';
}
