import type { Proofs } from '../../config/proofs.js';
import { type Settings, settingsSchema } from '../../config/schema.js';
import { Refusal } from '../../history/exit.js';

/** One throwaway cluster, and the checks that must fail on it. */
export interface Trial {
  proof: 'fault' | 'release';
  /** The fault's name, or the release. */
  under: string;
  ids: string[];
}

export interface ProofPlan {
  trials: Trial[];
  /** Releases that `--image` rules out. */
  notRun: Trial[];
  /** The checks that no fault or release is known to break. */
  byRecord: string[];
}

/** Seconds. Many faults make a wait run out, and a healthy kind cluster needs well under these. */
const faultBudgets = { start: 75, removal: 45, recovery: 60 };

export function refuseContext(context: unknown): void {
  if (context !== undefined)
    throw new Refusal(
      'prove breaks only clusters that podlife made, and nothing undoes a fault. Drop --context, or "context" from the configuration file.',
    );
}

/** The trials that prove these checks. Naming faults leaves out every other proof. */
export function planProofs(
  { faults, releases }: Proofs,
  ids: string[],
  { named, image }: { named: string[]; image?: string },
): ProofPlan {
  const trialOf = (proof: Trial['proof'], under: string, catches: string[]): Trial[] => {
    const selected = ids.filter((id) => catches.includes(id));
    return selected.length > 0 ? [{ proof, under, ids: selected }] : [];
  };
  const byFault = faults.flatMap(({ name, catches }) => trialOf('fault', name, catches));
  const byRelease = releases.flatMap(({ version, catches }) => trialOf('release', version, catches));

  for (const name of named) {
    const fault = faults.find((each) => each.name === name);
    if (!fault)
      throw new Refusal(`--fault "${name}" names no fault. They are: ${faults.map((each) => each.name).join(', ')}.`);
    if (!byFault.some(({ under }) => under === name))
      throw new Refusal(`--fault "${name}" catches no selected check. It catches: ${fault.catches.join(', ')}.`);
  }
  if (named.length > 0)
    return { trials: byFault.filter(({ under }) => named.includes(under)), notRun: [], byRecord: [] };

  const byRecord = ids.filter((id) => ![...byFault, ...byRelease].some((trial) => trial.ids.includes(id)));
  if (image === undefined) return { trials: [...byFault, ...byRelease], notRun: [], byRecord };
  if (byFault.length === 0 && byRelease.length > 0)
    throw new Refusal('The selected checks are proved on other releases, and --image fixes the release. Drop --image.');
  return { trials: byFault, notRun: byRelease, byRecord };
}

/** The user says how a cluster is made. What a proof depends on is not theirs to set. */
export function trialSettings(given: Settings, { proof, under }: Trial, out: string): Settings {
  const defaults = settingsSchema.parse({});
  const { kubernetesVersion, image, kindConfig, setup, engine, witnessImage } = given;
  const { storageClass, concurrency, seed, pods, paths } = given;
  const budgets = { ...given.budgets };
  if (proof === 'fault')
    for (const key of ['start', 'removal', 'recovery'] as const)
      if (budgets[key] === defaults.budgets[key]) budgets[key] = faultBudgets[key];
  return {
    ...defaults,
    ...{ image, kindConfig, setup, engine, witnessImage, storageClass, concurrency, seed, pods, paths },
    kubernetesVersion: proof === 'release' ? under : kubernetesVersion,
    budgets,
    strict: true,
    out,
  };
}
