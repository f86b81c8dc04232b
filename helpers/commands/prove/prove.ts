import { existsSync, lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../config/schema.js';
import type { RunProgress } from '../../report/progress.js';
import type { ProofRow } from '../../report/proof-table.js';
import type { Scenario } from '../../scenario/scenario.js';
import { selectWhere } from '../../scenario/select.js';
import { formatSeconds } from '../../support/duration.js';
import { Refusal, messageOf } from '../../support/exit.js';
import { type TrialResults, isWorthRunning, rowOf } from './outcome.js';
import type { Claim, ProofPlan, Trial } from './plan.js';
import { runTrial } from './run-trial.js';
import { SharedCluster, sharedProgress } from './shared-cluster.js';
import { trialSettings } from './trial-settings.js';

export interface ProveOptions {
  scenarios: Scenario[];
  settings: Settings;
  /** Gets a run folder for each trial. */
  out: string;
  parallel: number;
  signal: AbortSignal;
  progress: RunProgress;
}

export interface Proved {
  rows: ProofRow[];
  /** Why trials could not be set up, or went wrong in podlife itself. */
  errors: string[];
}

/** Runs the trials, on as few clusters as it can. One that cannot be set up does not stop the others. */
export async function prove({ trials, claims, notRun, byRecord }: ProofPlan, options: ProveOptions): Promise<Proved> {
  const { scenarios, out, parallel, signal } = options;
  const used = trials
    .flatMap(({ name, serves }) => [name, ...serves].map((folder) => join(out, folder)))
    .find((folder) => existsSync(join(folder, 'records')));
  if (used) throw new Refusal(`${used} already holds a run. Give --out another folder, or remove that one.`);

  const errors: string[] = [];
  const results: TrialResults = new Map();
  const progressOf = sharedProgress(options.progress);

  const carryOut = async (trial: Trial, shared: SharedCluster): Promise<void> => {
    const ids = idsWorthRunning(trial, claims, results);
    if (ids.length === 0) return;
    const began = performance.now();
    const progress = progressOf(trial.name);
    const onError = (error: unknown): void => {
      errors.push(`${trial.name}: ${messageOf(error)}`);
      progress.say(messageOf(error));
    };
    const selection = selectWhere(scenarios, (id) => ids.includes(id));
    const settings = trialSettings(options.settings, trial, join(out, trial.name));
    results.set(trial, await runTrial(trial, shared, { selection, settings, signal, progress, onError }));
    try {
      linkByName(trial, out);
    } catch (error) {
      onError(error);
    }
    progress.say(`Ended after ${formatSeconds(performance.now() - began)}.`);
  };

  const waiting = [...trials];
  const workThrough = async (): Promise<void> => {
    const shared = new SharedCluster();
    try {
      for (let trial = waiting.shift(); trial && !signal.aborted; trial = waiting.shift())
        await carryOut(trial, shared);
    } finally {
      await shared.discard(options.progress).catch((error: unknown) => errors.push(messageOf(error)));
    }
  };
  await Promise.all(Array.from({ length: Math.min(parallel, trials.length) }, workThrough));

  const rows = [
    ...claims.map((claim) => rowOf(claim, results)),
    ...notRun.map((claim): ProofRow => ({ ...claim, outcome: 'not run' })),
    ...byRecord.map((id): ProofRow => ({ id, proof: 'record', outcome: 'unit tests', message: '' })),
  ];
  return { rows, errors };
}

function idsWorthRunning(trial: Trial, claims: Claim[], results: TrialResults): string[] {
  return claims
    .filter((claim) => claim.passesIn === trial || (claim.failsIn === trial && isWorthRunning(claim, results)))
    .flatMap(({ id, companions }) => [id, ...companions]);
}

/** So that each fault's and release's run is found under its own name, whatever it shared that run with. */
function linkByName({ name, serves }: Trial, out: string): void {
  if (!existsSync(join(out, name))) return;
  for (const link of serves.map((served) => join(out, served)))
    if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(name, link, 'dir');
}
