import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';

const ids = z.array(z.string()).min(1);
const seconds = z.number().positive().optional();
const need = z.enum(['runc', 'host-local', 'systemd', 'logind', 'jq', 'kubelet-kubeconfig', 'controller-roles']);

const alteration = { name: z.string(), does: z.string(), needs: z.array(need).default([]) };
const catching = {
  /** By check, the symptom. */
  catches: z.record(
    z.string(),
    z.string().transform((pattern) => new RegExp(pattern)),
  ),
  /** By check, the others whose scenarios it needs in the same run. */
  with: z.record(z.string(), ids).default({}),
  /** By check, the runtime that has the bug, as in a known issue. */
  onRuntime: z.record(z.string(), z.string()).default({}),
};

function splitCatches<T extends { catches: Record<string, RegExp> }>({
  catches,
  ...rest
}: T): Omit<T, 'catches'> & { catches: string[]; symptoms: Record<string, RegExp> } {
  return { ...rest, catches: Object.keys(catches), symptoms: catches };
}

const fault = z.strictObject({
  ...alteration,
  ...catching,
  incident: z.string().optional(),
  /** Faults with the same value cannot cause each other's symptoms, and are injected together. */
  sharesRun: z.string().optional(),
  /** For the waits that it makes run out. */
  budgets: z.strictObject({ start: seconds, removal: seconds, recovery: seconds }).default({}),
});

export const proofsSchema = z.strictObject({
  faults: z.array(fault.transform(splitCatches)),
  releases: z.array(z.strictObject({ version: z.string(), ...catching }).transform(splitCatches)),
  remedies: z.array(z.strictObject({ ...alteration, mends: ids })).default([]),
  passOnRelease: z.record(z.string(), z.string()).default({}),
  passOnMadeUpHistory: z.array(z.string()).default([]),
});

/** What each check has been seen to fail under, and to pass under. `podlife prove` sees it again. */
export type Proofs = z.output<typeof proofsSchema>;
export type FaultNeed = z.output<typeof need>;
/** A fault or a remedy. */
export type Alteration = Pick<Proofs['faults'][number], 'name' | 'needs'>;

export function readProofs(): Proofs {
  return proofsSchema.parse(parse(readFileSync(new URL(import.meta.resolve('#manifests/proofs.yaml')), 'utf8')));
}
