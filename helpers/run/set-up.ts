import type { Settings } from '../config/schema.js';
import { createRunPriority } from '../fixtures/priority.js';
import { announceScc } from '../fixtures/run-namespace.js';
import { Refusal, messageOf } from '../support/exit.js';
import { salvage } from './breakdown/salvage.js';
import type { BrokenDown } from './breakdown/watchdog.js';
import { cleanCluster, deadRuns } from './dead-runs.js';
import { Leftovers } from './leftovers.js';
import { type Job, type Tested, openCluster } from './open-cluster.js';
import { nodesOf } from './ownership.js';
import { checkDriverRights, checkReadiness, createRunNamespace, reachNodes, roomOnUsersKind } from './preflight.js';

/** From nothing to a cluster that is ready for scenarios. If it fails, it leaves nothing. */
export async function setUp(settings: Settings, runId: string, job: Job): Promise<Tested> {
  const { signal, progress } = job;
  const tested = await openCluster(settings, runId, job);
  const { testbed, own } = tested;
  try {
    const { version, workers, storageClass, noStorageClass = '' } = testbed.target;
    const { driver } = testbed.hosts;
    if (!own)
      progress.say(
        `Testing ${tested.context} (Kubernetes ${version}) on ${workers.join(', ')}, with the node driver ${driver?.name ?? 'none'}.`,
      );
    if (!storageClass)
      progress.say(
        `${noStorageClass}, so ${driver ? 'claims use local volumes' : 'checks with claims are skipped'}. --storage-class names one.`,
      );
    for (const line of await announceScc(testbed)) progress.say(line);
    await checkDriverRights(testbed);
    // First, since it shows others that this run is alive.
    await createRunNamespace(testbed, signal);
    await reachNodes(testbed);
    if (!own) {
      await clearDeadRuns(tested, job);
      testbed.target.mostPods = await roomOnUsersKind(tested, job);
      testbed.priorityClass = await createRunPriority(testbed);
    }
    await progress.step(own ? 'Checking that pods start and DNS works' : 'Checking that pods start', () =>
      checkReadiness(tested, signal),
    );
    return tested;
  } catch (error) {
    const unready = `The cluster is not ready for the checks. ${messageOf(error)}`;
    const refusal = error instanceof Refusal ? error : new Refusal((await own?.withLogs(unready)) ?? unready);
    for (const failure of await tearDown(tested, job)) progress.say(failure);
    signal.throwIfAborted();
    throw refusal;
  }
}

/** A node that a killed run left broken is not among this run's workers, so that run's own are looked at too. */
async function clearDeadRuns(
  { testbed: { target, hosts, settings } }: Tested,
  { progress, configFile }: Job,
): Promise<void> {
  const { workers, kube, runId } = target;
  const theirs = (await deadRuns(kube))
    .flatMap((namespace) => nodesOf(namespace) ?? [])
    .filter((node) => target.nodes.has(node));
  const nodes = hosts.driver ? [...new Set([...workers, ...theirs])].map((node) => hosts.access(node)) : [];
  const { things, notes, failures } = await cleanCluster(kube, nodes, {
    ownRun: runId,
    dryRun: false,
    limitMs: removalLimit(settings),
    invocation: { settings, configFile },
  });
  if (things.length > 0) progress.say(['Removed what a killed run had left:', ...things].join('\n  '));
  for (const line of [...notes, ...failures]) progress.say(line);
}

/** The namespace controller's longest back-off, and its pause before any try. */
const namespaceRetrySeconds = 65;

/** Time for the pods to go, and then for their namespace. */
export function removalLimit({ budgets: { removal } }: Settings): number {
  return (removal + Math.max(removal, namespaceRetrySeconds)) * 1000;
}

/** Every step is tried, and the failures are returned. */
export async function tearDown({ testbed, own }: Tested, job: Job, brokenDown?: BrokenDown): Promise<string[]> {
  const { progress, signal, cluster, configFile } = job;
  const failures: string[] = [];
  const note = (error: unknown): void => void failures.push(messageOf(error));
  const { hosts, settings } = testbed;
  const { kube, runId, namespace, throwaway } = testbed.target;
  const isUsedAgain = cluster ? !signal.aborted : !throwaway;
  if (isUsedAgain) {
    const leftovers = new Leftovers(
      kube,
      runId,
      hosts.opened.map(({ access }) => access),
    );
    const remove = (): Promise<string[]> =>
      brokenDown
        ? salvage(testbed, brokenDown.symptoms, configFile)
        : leftovers.remove(removalLimit(settings), `${namespace}-nodes`);
    failures.push(...(await progress.step("Removing podlife's objects", remove)));
  }
  testbed.close();
  // The pod driver's own pods go through the API.
  const isApiLost = brokenDown?.symptoms.some(({ lost }) => lost === 'api');
  if (isUsedAgain && !isApiLost) await hosts.driver?.close().catch(note);
  if (!own || cluster) return failures;
  if (throwaway) await progress.step(`Deleting the cluster ${own.name}`, () => own.destroy()).catch(note);
  else progress.say(own.keep());
  return failures;
}
