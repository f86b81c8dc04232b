import type { Settings } from '../config/schema.js';
import { Refusal, messageOf } from '../history/exit.js';
import type { Progress } from '../history/progress.js';
import { cleanCluster } from './dead-runs.js';
import { Leftovers } from './leftovers.js';
import { checkDriverRights, checkReadiness, createRunNamespace, reachNodes } from './preflight.js';
import { type Site, openSite } from './site.js';

interface Job {
  signal: AbortSignal;
  progress: Progress;
}

/** From nothing to a cluster that is ready for scenarios. If it fails, it leaves nothing. */
export async function setUp(settings: Settings, runId: string, job: Job): Promise<Site> {
  const { signal, progress } = job;
  const site = await openSite(settings, runId, job);
  const { testbed, own } = site;
  try {
    const { workers, driver, storageClass } = testbed.target;
    if (!own)
      progress.say(
        `Testing ${site.context} (Kubernetes ${site.version}) on ${workers.join(', ')}, with the node driver ${driver?.name ?? 'none'}.`,
      );
    if (!storageClass)
      progress.say(
        `The cluster has no default StorageClass, so ${driver ? 'claims use local volumes' : 'checks with claims are skipped'}. --storage-class names one.`,
      );
    await checkDriverRights(testbed);
    // First, since it shows others that this run is alive.
    await createRunNamespace(testbed, signal);
    await reachNodes(testbed);
    if (!own) await clearDeadRuns(site, progress);
    await progress.step(own ? 'Checking that pods start and DNS works' : 'Checking that pods start', () =>
      checkReadiness(site, signal),
    );
    return site;
  } catch (error) {
    for (const failure of await tearDown(site, progress)) progress.say(failure);
    signal.throwIfAborted();
    throw error instanceof Refusal
      ? error
      : new Refusal(`The cluster is not ready for the checks. ${messageOf(error)}`);
  }
}

async function clearDeadRuns({ testbed }: Site, progress: Progress): Promise<void> {
  const { workers, driver } = testbed.target;
  const nodes = driver ? await Promise.all(workers.map(async (node) => (await testbed.inspect(node)).access)) : [];
  const { things, failures } = await cleanCluster(testbed.kube, nodes, {
    ownRun: testbed.runId,
    dryRun: false,
    limitMs: removalLimit(testbed.settings),
  });
  if (things.length > 0) progress.say(`Removed ${things.length} things that a killed run had left.`);
  for (const failure of failures) progress.say(failure);
}

/** Pods get their period, and then the namespace its turn. */
export function removalLimit({ budgets }: Settings): number {
  return 2 * budgets.removal * 1000;
}

/** Every step is tried, and the failures are returned. */
export async function tearDown({ testbed, own }: Site, progress: Progress): Promise<string[]> {
  const failures: string[] = [];
  const note = (error: unknown): void => void failures.push(messageOf(error));
  const { driver, throwaway } = testbed.target;
  if (!throwaway) {
    const leftovers = new Leftovers(
      testbed.kube,
      testbed.runId,
      testbed.openHosts.map(({ access }) => access),
    );
    const remove = (): Promise<string[]> =>
      leftovers.remove(removalLimit(testbed.settings), `${testbed.namespace}-nodes`);
    failures.push(...(await progress.step("Removing podlife's objects", remove)));
  }
  testbed.close();
  if (!throwaway) await driver?.close().catch(note);
  if (own && throwaway) await progress.step(`Deleting the cluster ${own.name}`, () => own.destroy()).catch(note);
  else if (own) progress.say(await own.keep());
  return failures;
}
