import { type Settings, settingsSchema } from '../../config/schema.js';
import type { Trial } from './plan.js';

const usersKeys = [
  'image',
  'kindConfig',
  'setup',
  'engine',
  'runtime',
  'witnessImage',
  'csiImage',
  'storageClass',
  'concurrency',
  'seed',
  'pods',
  'paths',
] as const;

/** The user says how a cluster is made. What a proof depends on is not theirs to set. */
export function trialSettings(given: Settings, trial: Pick<Trial, 'release' | 'budgets'>, out: string): Settings {
  return {
    ...settingsSchema.parse({}),
    ...Object.fromEntries(usersKeys.map((key) => [key, given[key]])),
    kubernetesVersion: trial.release ?? given.kubernetesVersion,
    budgets: budgetsUnder(trial, given),
    strict: true,
    out,
  };
}

/** A fault shortens the waits that it makes run out, unless the user has set them. */
export function budgetsUnder(fault: Pick<Trial, 'budgets'>, given: Settings): Settings['budgets'] {
  const [budgets, defaults] = [{ ...given.budgets }, settingsSchema.parse({}).budgets];
  for (const key of ['start', 'removal', 'recovery'] as const)
    if (budgets[key] === defaults[key]) budgets[key] = fault.budgets[key] ?? budgets[key];
  return budgets;
}
