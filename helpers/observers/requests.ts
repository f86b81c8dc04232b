import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import type { Requests } from '../history/application.js';
import type { Append } from '../history/entries.js';
import type { Kube } from '../kube/client.js';
import type { KubeObject } from '../kube/objects.js';

const span = { from: z.number(), to: z.number() };
const lineSchema = z.object({
  ...span,
  now: z.number(),
  port: z.string(),
  how: z.enum(['new', 'kept-alive', 'connect']),
  served: z.number(),
  resent: z.number(),
  dropped: z.array(z.object({ ...span, why: z.string(), count: z.number() })),
});

/** Records what `manifests/traffic/client.ts` prints, until the signal aborts. A log that breaks off is read again from its start. */
export async function followRequests(kube: Kube, pod: KubeObject, append: Append, signal: AbortSignal): Promise<void> {
  const heardUntil = new Map<string, number>();
  // No line arrives before it is printed, so the smallest difference seen is the closest to the true one.
  let offset = Infinity;
  const hear = ({ now, ...requests }: Requests & { now: number }): void => {
    const key = `${requests.port} ${requests.how}`;
    if (requests.to <= (heardUntil.get(key) ?? 0)) return;
    heardUntil.set(key, requests.to);
    offset = Math.min(offset, Date.now() - now);
    const shifted = <S extends { from: number; to: number }>(each: S): S => ({
      ...each,
      from: each.from + offset,
      to: each.to + offset,
    });
    append({ type: 'requests', ...shifted(requests), dropped: requests.dropped.map(shifted) });
  };
  while (!signal.aborted) {
    try {
      const log = await kube.transport.open(`${await kube.pathOf(pod)}/log`, { query: { follow: true }, signal });
      for await (const text of createInterface({ input: log }))
        if (text.startsWith('{')) hear(lineSchema.parse(JSON.parse(text)));
    } catch {
      // The rules find the seconds that are missing.
    }
    await delay(500, undefined, { signal }).catch(() => undefined);
  }
}
