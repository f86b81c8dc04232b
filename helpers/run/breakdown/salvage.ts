/** Removes what can still be removed from a cluster that has broken down, within the time that a run has left. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Testbed } from '../../fixtures/testbed.js';
import { Scratch } from '../../node/scratch.js';
import { messageOf } from '../../support/exit.js';
import { repairCommand } from '../dead-runs.js';
import { Leftovers } from '../leftovers.js';
import type { Symptom } from './vitals.js';

const limitMs = 50_000;

/** Gives what is left, with the command that removes it. */
export async function salvage(testbed: Testbed, symptoms: Symptom[], configFile?: string): Promise<string[]> {
  const { target, hosts, settings } = testbed;
  const overdue = delay(limitMs, [`It took over ${limitMs / 1000} s.`], { ref: false });
  const failures = await Promise.race([removeWithinReach(testbed, symptoms), overdue]);
  if (failures.length === 0) return [];
  const repair = repairCommand({ settings, configFile }, hosts.driver?.name);
  return [
    `Not all of the run ${target.runId} could be removed. ${failures.join(' ')} Once the cluster has recovered: ${repair}`,
  ];
}

async function removeWithinReach({ target, hosts }: Testbed, symptoms: Symptom[]): Promise<string[]> {
  const { kube, runId, namespace } = target;
  const gone = symptoms.flatMap(({ node, isGone }) => (isGone && node) || []);
  const opened = hosts.opened.map(({ access }) => access).filter(({ name }) => !gone.includes(name));
  const reached = opened.filter(({ connected }) => connected);
  if (symptoms.some(({ lost }) => lost === 'api')) {
    const undone = reached.map((node) => new Scratch(node, runId).undoChanges().then(() => [], messageOf));
    return ['Its objects need the API server.', ...(await Promise.all(undone)).flat()];
  }
  const unreached = opened.filter(({ connected }) => !connected).map(({ name }) => name);
  const lost = symptoms.flatMap(({ node }) => node ?? []);
  const leftovers = new Leftovers(kube, runId, reached, unreached.length > 0, lost);
  return [
    ...unreached.map((node) => `Its changes to ${node} are out of reach.`),
    ...(await leftovers.remove(limitMs, `${namespace}-nodes`)),
  ];
}
