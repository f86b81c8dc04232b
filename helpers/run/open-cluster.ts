import { randomInt } from 'node:crypto';
import type { Engine } from '../cluster/engine.js';
import { type OwnCluster, createOwnCluster, findEngineOf } from '../cluster/own-cluster.js';
import type { Demand } from '../cluster/provider.js';
import type { Target } from '../cluster/target.js';
import { defaultCsiImage, defaultWitnessImage } from '../cluster/versions.js';
import { type Settings, disruptions } from '../config/schema.js';
import { Testbed } from '../fixtures/testbed.js';
import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import { connect, ownNode } from '../kube/connect.js';
import { type Kinds, isReady } from '../kube/objects.js';
import { notYet, pauseUntil, waitFor } from '../kube/wait.js';
import { createDriver } from '../node/choose-driver.js';
import type { DriverChoice } from '../node/hosts.js';
import { Refusal, messageOf } from '../support/exit.js';
import type { Progress } from '../support/progress.js';
import { repairOfNodes } from './dead-runs.js';
import {
  allowedDisruptions,
  chooseNodes,
  describePassedOver,
  isArriving,
  isKind,
  isTaintedUnready,
  withoutOwnNode,
} from './nodes.js';
import { checkRights } from './rights.js';
import { chooseStorageClass } from './storage-class.js';

/** A cluster that has been made or reached, and not yet touched. */
export interface Tested {
  testbed: Testbed;
  context: string;
  own?: OwnCluster;
}

export interface Job {
  signal: AbortSignal;
  progress: Progress;
  /** One of podlife's own that the caller has made, and deletes. The run leaves it as it found it. */
  cluster?: OwnCluster;
  /** For the commands that podlife suggests. */
  configFile?: string;
  /** Gets the logs of a cluster that does not start. */
  runFolder?: string;
  demand?: Demand;
}

/** Short, since it is part of every name. */
export function newRunId(): string {
  return randomInt(36 ** 4, 36 ** 5).toString(36);
}

export async function openCluster(settings: Settings, runId: string, job: Job): Promise<Tested> {
  const options = { ...settings, out: job.runFolder, demand: job.demand };
  const own = job.cluster ?? (settings.context === undefined ? await createOwnCluster(options, job) : undefined);
  try {
    const context = own?.context ?? settings.context ?? '';
    const { kube, version } = own
      ? await reachOwnCluster(own, settings, job)
      : await connect({ context, kubeconfig: settings.kubeconfig, isOwn: false, inCluster: settings.inCluster });
    if (!own) {
      await checkRights(kube, ['podlife']);
      await newNodesArrive(kube, settings, job);
    }
    const target = { ...(await describeTarget(kube, context, settings, runId, job, own)), version };
    const driver = await chooseDriver(kube, settings, {
      context,
      runId,
      witnessImage: target.witnessImage,
      engine: own?.engine,
    });
    return { testbed: new Testbed(target, driver, settings, (line) => job.progress.say(line)), context, own };
  } catch (error) {
    if (!job.cluster) await own?.destroy();
    throw error;
  }
}

async function reachOwnCluster(own: OwnCluster, settings: Settings, job: Job): ReturnType<typeof connect> {
  try {
    const connection = await connect({ context: own.context, kubeconfig: own.kubeconfig, isOwn: true });
    await job.progress.step('Waiting for the nodes', () => nodesReady(connection.kube, settings, job.signal));
    return connection;
  } catch (error) {
    job.signal.throwIfAborted();
    throw new Refusal(await own.withLogs(`The cluster did not start. ${messageOf(error)}`), { cause: error });
  }
}

function nodesReady(kube: Kube, { budgets }: Settings, signal: AbortSignal): Promise<boolean> {
  return waitFor({ what: 'every node to be Ready', limitMs: budgets.boot * 1000, everyMs: 300, signal }, async () => {
    const unready = (await kube.list('Node')).filter((node) => !isReady(node) || isTaintedUnready(node));
    const why = ({ metadata, status }: Kinds['Node']): string =>
      `${metadata.name}: ${status?.conditions?.find(({ type }) => type === 'Ready')?.message ?? 'no status'}`;
    return unready.length === 0 || notYet(unready.map(why).join('; '));
  });
}

/** A node that has just joined or come back stays tainted for a few seconds. After that it is left to `chooseNodes`. */
export async function newNodesArrive(kube: Kube, settings: Settings, job: Job, limitMs = 30_000): Promise<void> {
  const haveArrived = async (): Promise<boolean> => !(await selectNodes(kube, settings)).some(isArriving);
  if (await haveArrived()) return;
  const wait = { limitMs, everyMs: 1000, signal: job.signal };
  await job.progress.step('Waiting for new nodes to become ready', () => pauseUntil(wait, haveArrived));
}

async function describeTarget(
  kube: Kube,
  context: string,
  settings: Settings,
  runId: string,
  { configFile, progress }: Job,
  own?: OwnCluster,
): Promise<Omit<Target, 'version'>> {
  const all = await kube.list('Node');
  const kind = isKind(context, all);
  const witnessImage = own?.witnessImage ?? settings.witnessImage ?? defaultWitnessImage;
  const repair = own ? undefined : await repairOfNodes(kube, { settings, configFile });
  const allowed = own ? [...disruptions] : allowedDisruptions(settings, kind);
  const matched = await selectNodes(kube, settings, all);
  const selected = settings.inCluster && allowed.length > 0 ? withoutOwnNode(matched, await ownNode(kube)) : matched;
  const chosen = chooseNodes(all, selected, settings, kind, repair);
  const passedOver = describePassedOver(selected, chosen, settings);
  if (passedOver) progress.say(passedOver);
  return {
    kube,
    runId,
    namespace: `podlife-${runId}`,
    witnessImage,
    csiImage: own?.csiImage ?? settings.csiImage ?? defaultCsiImage,
    images: own?.images,
    mostPods: own?.mostPods,
    sharedFolder: own?.sharedFolder,
    throwaway: own !== undefined && !settings.keep,
    allowed,
    nodes: new Map(all.map((node) => [node.metadata.name, node])),
    ...chosen,
    ...(await chooseStorageClass(kube, settings)),
  };
}

export async function selectNodes(kube: Kube, { nodes }: Settings, all?: Kinds['Node'][]): Promise<Kinds['Node'][]> {
  if (nodes === undefined) return all ?? kube.list('Node');
  return kube.list('Node', { labelSelector: nodes }).catch((error: unknown) => {
    throw hasStatus(error, 400) ? new Refusal(`--nodes "${nodes}" is not a label selector. ${error.message}`) : error;
  });
}

/** The container driver is the default for a kind context whose nodes are in an engine here. */
export async function chooseDriver(
  kube: Kube,
  { nodeDriver, ssh, command, pods }: Settings,
  given: { context: string; runId: string; witnessImage: string; engine?: Engine },
): Promise<DriverChoice> {
  const { context, runId, witnessImage: image } = given;
  const mayBeContainers = (nodeDriver ?? 'container') === 'container' && context.startsWith('kind-');
  const engine = given.engine ?? (mayBeContainers ? await findEngineOf(context.slice('kind-'.length)) : undefined);
  if (nodeDriver === 'container' && !engine) {
    throw new Refusal(
      `--node-driver container needs a kind cluster in Docker or Podman on this machine, and none matches the context "${context}".`,
    );
  }
  const kind = nodeDriver ?? (engine ? 'container' : 'none');
  if (kind === 'none') return { noDriver: 'Choose --node-driver container, ssh, pod or command.' };
  return { driver: createDriver({ kind, kube, runId, image, engine, pullSecrets: pods.pullSecrets, ssh, command }) };
}
