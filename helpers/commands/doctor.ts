import { describeOwnCluster } from '../cluster/own-cluster.js';
import type { Settings } from '../config/schema.js';
import { announceScc } from '../fixtures/run-namespace.js';
import { demandOf } from '../run/demand.js';
import { formatDrains, planDrains } from '../run/drains.js';
import { type Job, newRunId, openCluster } from '../run/open-cluster.js';
import { checkDriverRights, reachNodes } from '../run/preflight.js';
import { setUp, tearDown } from '../run/set-up.js';
import type { Selected } from '../scenario/select.js';
import { formatPlan, formatSkips, plan } from './plan.js';

/** `run --dry-run`. It changes nothing. */
export async function dryRun(settings: Settings, selection: Selected[], job: Job): Promise<string[]> {
  if (settings.context === undefined) {
    return [
      ...(await describeOwnCluster({ ...settings, demand: demandOf(selection) })),
      '',
      ...formatPlan(selection.map((selected) => ({ ...selected, nodes: [] }))),
    ];
  }
  const tested = await openCluster(settings, newRunId(), job);
  try {
    // The pod driver would have to create its pods to look.
    const inspectNodes = tested.testbed.hosts.driver?.name !== 'pod';
    await checkDriverRights(tested.testbed);
    if (inspectNodes) await reachNodes(tested.testbed);
    const caveat = inspectNodes
      ? []
      : ['The nodes were not looked at, so a check that needs something of them may yet be skipped.'];
    const drains = formatDrains(await planDrains(tested.testbed, selection, inspectNodes));
    const scc = await announceScc(tested.testbed);
    return [...formatPlan(await plan(tested, selection, inspectNodes), tested), ...caveat, ...scc, ...drains];
  } finally {
    tested.testbed.close();
  }
}

/** `doctor`. On an existing cluster it goes through a run's set-up, which starts one pod a worker, and removes them. */
export async function doctor(settings: Settings, selection: Selected[], job: Job): Promise<string[]> {
  if (settings.context === undefined) {
    return [
      ...(await describeOwnCluster({ ...settings, demand: demandOf(selection) })),
      '"podlife run" can make its cluster here. Add --context NAME to examine an existing one.',
    ];
  }
  const tested = await setUp(settings, newRunId(), { ...job, demand: demandOf(selection) });
  try {
    const planned = await plan(tested, selection, true);
    const can = planned.filter(({ lack }) => !lack).flatMap(({ checks }) => checks.map(({ id }) => `  ${id}`));
    const cannot = formatSkips(planned);
    return [
      '',
      `The credentials, the rights and the witness image work. ${can.length} checks can run:`,
      ...can,
      ...(cannot.length > 0 ? ['', 'These cannot:', ...cannot] : []),
      ...formatDrains(await planDrains(tested.testbed, selection)),
    ];
  } finally {
    for (const failure of await tearDown(tested, job)) job.progress.say(failure);
  }
}
