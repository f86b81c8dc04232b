import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';

const catches = z.array(z.string()).min(1);
const schema = z.strictObject({
  faults: z.array(z.strictObject({ name: z.string(), does: z.string(), incident: z.string().optional(), catches })),
  releases: z.array(z.strictObject({ version: z.string(), catches })),
});

/** What each check has been seen to fail under. `podlife prove` sees it again. */
export type Proofs = z.infer<typeof schema>;

export function readProofs(): Proofs {
  return schema.parse(parse(readFileSync(new URL(import.meta.resolve('#manifests/proofs.yaml')), 'utf8')));
}
