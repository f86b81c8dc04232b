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

/** Keeps only the user's settings for how a cluster is made, so that no other setting can spoil a proof. */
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
  const budgets = { ...given.budgets };
  const defaults = settingsSchema.parse({}).budgets;
  for (const key of ['start', 'removal', 'recovery'] as const)
    if (budgets[key] === defaults[key]) budgets[key] = fault.budgets[key] ?? budgets[key];
  return budgets;
}
