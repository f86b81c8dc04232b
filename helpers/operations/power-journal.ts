/** Which nodes a run has taken down. A node that is down cannot hold its own journal, so the run's namespace does. */
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Kube } from '../kube/client.js';
import { type KubeObject, ref } from '../kube/objects.js';

const prefix = 'podlife/down-';
const entrySchema = z.object({ node: z.string(), restartPolicy: z.string() });

/** `restartPolicy` is that of the node's container, from before podlife touched it. */
export type TakenDown = z.infer<typeof entrySchema>;

/** Call it before the shutdown. */
export async function journalTakenDown(kube: Kube, namespace: string, entry: TakenDown): Promise<void> {
  await annotate(kube, namespace, entry.node, JSON.stringify(entry));
}

export async function forgetTakenDown(kube: Kube, namespace: string, node: string): Promise<void> {
  await annotate(kube, namespace, node, null);
}

export function takenDown(namespace: KubeObject | undefined): TakenDown[] {
  return Object.entries(namespace?.metadata.annotations ?? {})
    .filter(([key]) => key.startsWith(prefix))
    .map(([, text]) => entrySchema.parse(JSON.parse(text)));
}

async function annotate(kube: Kube, namespace: string, node: string, value: string | null): Promise<void> {
  // A node's name can be longer than a key may be.
  const key = `${prefix}${createHash('sha256').update(node).digest('hex').slice(0, 12)}`;
  await kube.patch(ref('Namespace', namespace), { metadata: { annotations: { [key]: value } } });
}
