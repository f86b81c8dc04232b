import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from 'd3-array';
import pLimit from 'p-limit';
import type { Settings } from '../../config/schema.js';
import { injectFault } from '../../operations/faults/inject.js';
import type { Testbed } from '../../fixtures/testbed.js';
import { Refusal, messageOf } from '../../history/exit.js';
import type { RunProgress } from '../../report/progress.js';
import { type ProofRow, proofRow } from '../../report/proof-table.js';
import type { Scenario } from '../../scenario/scenario.js';
import { selectWhere } from '../../scenario/select.js';
import { LiveRun } from '../../run/live-run.js';
import { runUnderMocha } from '../mocha-suite.js';
import { type ProofPlan, type Trial, trialSettings } from './plan.js';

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

/** Runs each trial on a cluster of its own. One that cannot be set up does not stop the others. */
export async function prove({ trials, notRun, byRecord }: ProofPlan, options: ProveOptions): Promise<Proved> {
  const { scenarios, settings, out, parallel, signal, progress } = options;
  const folderOf = ({ under }: Trial): string => join(out, under);
  const used = trials.map(folderOf).find((folder) => existsSync(join(folder, 'records')));
  if (used) throw new Refusal(`${used} already holds a run. Give --out another folder, or remove that one.`);

  const errors: string[] = [];
  const progressOf = sharedProgress(progress);
  const untried = ({ proof, under, ids }: Trial, message: string): ProofRow[] =>
    ids.map((id) => ({ id, proof, under, outcome: 'not run', message }));

  const tried = await pLimit(parallel).map(trials, async (trial): Promise<ProofRow[]> => {
    const { proof, under, ids } = trial;
    const onError = (error: unknown): void => {
      errors.push(`${under}: ${messageOf(error)}`);
      progress.say(`${under}: ${messageOf(error)}`);
    };
    try {
      signal.throwIfAborted();
      const run = new LiveRun({
        settings: trialSettings(settings, trial, folderOf(trial)),
        signal,
        progress: progressOf(under),
        prepare: proof === 'fault' ? (testbed) => breakCluster(testbed, under, onError) : undefined,
      });
      const selection = selectWhere(scenarios, (id) => ids.includes(id));
      const { checks, interrupted, errors: ownErrors } = await runUnderMocha(selection, run);
      ownErrors.forEach(onError);
      return checks.flatMap((check) =>
        interrupted && check.verdict === 'inconclusive'
          ? untried({ ...trial, ids: [check.id] }, 'Interrupted.')
          : proofRow(trial, check),
      );
    } catch (error) {
      if (signal.aborted) return untried(trial, 'Interrupted.');
      onError(error);
      return untried(trial, 'Its cluster could not be set up.');
    }
  });

  const rows = [
    ...tried.flat(),
    ...notRun.flatMap((trial) => untried(trial, 'Release proofs are not run with --image.')),
    ...byRecord.map((id): ProofRow => ({ id, proof: 'record', outcome: 'unit tests', message: '' })),
  ];
  return { rows, errors };
}

async function breakCluster(testbed: Testbed, fault: string, onError: (error: unknown) => void): Promise<void> {
  const workers = await Promise.all(testbed.target.workers.map((node) => testbed.inspect(node)));
  await injectFault(fault, { kube: testbed.kube, workers, signal: testbed.signal, onError });
}

/** Gives each trial a view of one display, on which its lines bear its name. */
function sharedProgress(progress: RunProgress): (name: string) => RunProgress {
  const states = new Map<string, { labels: string[]; done: number; total: number }>();
  return (name) => ({
    ...progress,
    say: (line) => progress.say(`${name}: ${line}`),
    step: (label, work) => progress.step(`${name}: ${label}`, work),
    checked: (check) => progress.checked({ ...check, id: `${check.id} under ${name}` }),
    running(labels, done, total) {
      states.set(name, { labels: labels.map((label) => `${name}: ${label}`), done, total });
      const all = [...states.values()];
      progress.running(
        all.flatMap((state) => state.labels),
        sum(all, (state) => state.done),
        sum(all, (state) => state.total),
      );
    },
  });
}
