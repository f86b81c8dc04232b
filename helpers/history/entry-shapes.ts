/** What queries rely on in each line of a record, so that a misshapen one is found as it is read, and not by a rule. */
import { z } from 'zod';
import type { Entry } from './entries.js';

const text = z.string();
/** JSON writes a time that could not be worked out as null. */
const time = z.number().nullable();
const span = { from: time, to: time };
const container = { pod: text, who: text };
const numbered = { id: z.number(), at: time };
const withContainers = z.object({ containers: z.array(z.object({ name: text })) });

const shapes: Record<Exclude<Entry['type'], 'begin'>, z.ZodType> = {
  sent: z.object({ ...numbered, operation: z.object({ op: text }) }),
  answered: z.object({ ...numbered, outcome: z.enum(['done', 'refused', 'unknown']) }),
  undone: z.object(numbered),
  object: z
    .object({ at: time, kind: text, name: text, state: z.looseObject({}) })
    .refine(({ kind, state }) => kind !== 'Pod' || withContainers.safeParse(state).success),
  spec: z.object({ pod: text, spec: withContainers }),
  node: z.object({ at: time, node: text, ready: text }),
  event: z.object({ at: time, uid: text, reason: text }),
  report: z.object({ ...container, at: time, event: text, detail: text }),
  alive: z.object({ ...container, ...span }),
  probe: z.object({ ...container, at: time, running: z.boolean() }),
  'log-ended': z.object(container),
  cni: z.object({ at: time, pod: text, sandbox: text, command: text, ok: z.boolean() }),
  cri: z.object({ at: time, pod: text, call: text, does: text, heldMs: z.number() }),
  csi: z.object({ at: time, volume: text, id: text, call: text, step: text }),
  snapshot: z.object({ began: time, at: time, of: text, shows: z.custom((shows) => typeof shows === 'object') }),
  workload: z.object({ at: time, name: text, members: z.array(z.object({})) }),
  application: z.object({
    at: time,
    workloads: z.array(z.object({ id: text, name: text, replicas: z.number(), ports: z.array(z.object({})) })),
  }),
  requests: z.object({ ...span, port: text, served: z.number(), dropped: z.array(z.object({ why: text })) }),
  asked: z.object({ port: text, protocol: text, path: text }),
  blind: z.object({ source: text, why: text, from: time, to: time.optional() }),
  stall: z.object(span),
  overload: z.object(span),
  diagnosis: z.object({ name: text, text }),
  note: z.object({ lane: text, kind: text, at: time }),
  staged: z.object({ pod: text }),
  facts: z.object({}),
  end: z.object({ outcome: z.enum(['completed', 'skipped', 'error', 'interrupted']), at: time }),
  closed: z.object({ at: time }),
  listed: z.object({ at: time }),
  tick: z.object({ at: time }),
  clock: z.object({ node: text, offsetMs: z.number() }),
  owner: z.object({ at: time, name: text, wanted: z.number() }),
  endpoints: z.object({ at: time, service: text, ready: z.array(text), unready: z.array(text) }),
  unfollowed: z.object({ at: time, uid: text }),
  command: z.object({ at: time, program: text }),
  'command-ended': z.object({ at: time }),
};
const byType = new Map(Object.entries(shapes));

/** A type that is not known here may be a later podlife's. No query asks for it. */
export function isWellShaped(entry: Entry): boolean {
  return typeof entry.type === 'string' && (byType.get(entry.type)?.safeParse(entry).success ?? true);
}
