import type { OwnCluster } from '../../cluster/own-cluster.js';
import type { Settings } from '../../config/schema.js';
import { inject, whyUnavailable } from '../../operations/faults/inject.js';
import type { Undo, Victim } from '../../operations/faults/victim.js';
import type { RunProgress } from '../../report/progress.js';
import { LiveRun } from '../../run/live-run.js';
import type { Selected } from '../../scenario/select.js';
import { messageOf } from '../../support/exit.js';
import { runUnderMocha } from '../mocha-suite.js';
import type { TrialResult } from './outcome.js';
import type { Trial } from './plan.js';
import type { SharedCluster } from './shared-cluster.js';

export interface TrialJob {
  selection: Selected[];
  settings: Settings;
  signal: AbortSignal;
  progress: RunProgress;
  onError: (error: unknown) => void;
}

/** After any error the cluster is discarded, since it may still be broken. */
export async function runTrial({ alterations }: Trial, shared: SharedCluster, job: TrialJob): Promise<TrialResult> {
  const { selection, settings, signal, progress, onError } = job;
  const unavailable = new Map<string, string>();
  const state = { wasReady: false, spoilt: false };
  const noneAvailable = (): boolean => unavailable.size > 0 && unavailable.size === alterations.length;
  const spoil = (error: unknown): void => {
    state.spoilt = true;
    onError(error);
  };

  const prepare = async (victim: Victim): Promise<Undo> => {
    state.wasReady = true;
    for (const alteration of alterations) {
      const reason = await whyUnavailable(alteration, victim);
      if (reason) unavailable.set(alteration.name, reason);
    }
    if (noneAvailable()) throw new Error('This stack can take none of them.');
    const names = alterations.map(({ name }) => name).filter((name) => !unavailable.has(name));
    return inject(names, { ...victim, onError: spoil });
  };

  const runOn = async (cluster: OwnCluster): Promise<TrialResult> => {
    const fault = alterations.map(({ name }) => name).join(', ') || undefined;
    const run = new LiveRun({ settings, signal, progress, cluster, prepare, fault });
    const { checks, interrupted, errors, breakdown, cluster: facts } = await runUnderMocha(selection, run);
    errors.forEach(spoil);
    if (breakdown) spoil(breakdown.cause);
    return {
      checks: checks.filter(({ verdict }) => !interrupted || verdict !== 'inconclusive'),
      unavailable,
      runtime: facts.runtime,
    };
  };

  try {
    const { cluster, used } = await shared.take(settings, job);
    try {
      return await runOn(cluster);
    } catch (error) {
      if (!used || state.wasReady || signal.aborted) throw error;
      progress.say(`The cluster has not recovered from the last run. ${messageOf(error)}`);
      await shared.discard(progress);
      return await runOn((await shared.take(settings, job)).cluster);
    }
  } catch (error) {
    if (signal.aborted || noneAvailable()) return { checks: [], unavailable };
    spoil(error);
    return { checks: [], unavailable, cutShort: 'Its cluster could not be set up.' };
  } finally {
    if (state.spoilt) await shared.discard(progress).catch(onError);
  }
}
