import { describeOwnCluster } from '../cluster/own-cluster.js';
import type { Settings } from '../config/schema.js';
import type { Progress } from '../history/progress.js';
import type { Selected } from '../scenario/select.js';
import { formatPlan, formatSkips, plan } from './plan.js';
import { checkDriverRights, reachNodes } from '../run/preflight.js';
import { setUp, tearDown } from '../run/set-up.js';
import { newRunId, openSite } from '../run/site.js';

interface Job {
  signal: AbortSignal;
  progress: Progress;
}

/** `run --dry-run`. It changes nothing. */
export async function dryRun(settings: Settings, selection: Selected[], job: Job): Promise<string[]> {
  if (settings.context === undefined) {
    return [
      ...(await describeOwnCluster(settings)),
      '',
      ...formatPlan(selection.map((selected) => ({ ...selected, nodes: [] }))),
    ];
  }
  const site = await openSite(settings, newRunId(), job);
  try {
    // The pod driver would have to create its pods to look.
    const inspectNodes = site.testbed.target.driver?.name !== 'pod';
    await checkDriverRights(site.testbed);
    if (inspectNodes) await reachNodes(site.testbed);
    const caveat = inspectNodes
      ? []
      : ['The nodes were not looked at, so a check that needs something of them may yet be skipped.'];
    return [...formatPlan(await plan(site, selection, inspectNodes), site), ...caveat];
  } finally {
    site.testbed.close();
  }
}

/** `doctor`. On an existing cluster it goes through a run's set-up, which starts one pod a worker, and removes them. */
export async function doctor(settings: Settings, selection: Selected[], job: Job): Promise<string[]> {
  if (settings.context === undefined) {
    return [
      ...(await describeOwnCluster(settings)),
      '"podlife run" can make its cluster here. Add --context NAME to examine an existing one.',
    ];
  }
  const site = await setUp(settings, newRunId(), job);
  try {
    const planned = await plan(site, selection, true);
    const can = planned.filter(({ lack }) => !lack).flatMap(({ checks }) => checks.map(({ id }) => `  ${id}`));
    const cannot = formatSkips(planned);
    return [
      '',
      `The credentials, the rights and the witness image work. ${can.length} checks can run:`,
      ...can,
      ...(cannot.length > 0 ? ['', 'These cannot:', ...cannot] : []),
    ];
  } finally {
    for (const failure of await tearDown(site, job.progress)) job.progress.say(failure);
  }
}
