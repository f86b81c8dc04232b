// A throwaway kind cluster, on the user's engine or on a private one.
import { quote } from 'shlex';
import { Refusal, messageOf } from '../support/exit.js';
import type { Progress } from '../support/progress.js';
import { saveClusterLogs, withoutClusterSecrets } from './cluster-logs.js';
import type { Job } from './command.js';
import { type Engine, containersOf, probe, usersEngine } from './engine.js';
import { withZones } from './kind-config.js';
import { createWithKind, kubeconfigIn, runSetup } from './kind.js';
import { type Entry, folderOfCluster, openEntry, readEntry, saveEntry } from './ledger.js';
import { type SuppliedImages, findImages, loadImage, supplyImages } from './load-images.js';
import { NodeImages } from './node-images.js';
import { engineIsRunning, privateEngine, stopEngineIfUnused } from './private/daemon.js';
import { limitNodes } from './private/node-limits.js';
import { privateProvider } from './private/private-provider.js';
import {
  type OwnClusterOptions,
  type Prepared,
  type Provider,
  chooseEngine,
  readRequest,
  usualDemand,
} from './provider.js';
import { removeCluster, removeLeftovers } from './removal.js';
import { sharedFolderOnNodes, withSharedFolder } from './shared-folder.js';
import { usersProvider } from './users-provider.js';

export interface OwnCluster {
  name: string;
  context: string;
  /** A file that only its owner can read, outside any run folder. */
  kubeconfig: string;
  engine: Engine;
  nodeImage: string;
  witnessImage: string;
  csiImage: string;
  /** Absent on the private engine. */
  images?: SuppliedImages;
  /** How many of a run's pods the kernel's limits allow at once. */
  mostPods?: number;
  /** The path of a folder that is the same on every node. */
  sharedFolder?: string;
  /** For a cluster that turns out not to work: saves its logs in the run's folder, and adds where to the message. */
  withLogs(message: string): Promise<string>;
  /** May be called again, and after the signal has aborted. */
  destroy(): Promise<void>;
  /** Leaves the cluster running after podlife exits, and tells how to use it. */
  keep(): string;
}

async function chooseProvider(options: OwnClusterOptions, signal?: AbortSignal): Promise<Provider> {
  const request = await readRequest(options);
  const choice = await chooseEngine(options, (kind) => probe(kind, signal));
  return choice.engine ? usersProvider(request, choice, signal) : privateProvider(request, choice.why, signal);
}

/** Which provider would be used and why. Changes nothing. */
export async function describeOwnCluster(options: OwnClusterOptions): Promise<string[]> {
  const { description, pending } = await chooseProvider(options);
  return [...description, ...pending.map((item) => `The first run will fetch ${item}.`)];
}

function usage({ name, engine }: Entry, kubeconfig: string, { witnessImage, csiImage }: Provider): string {
  const docker = engine.kind === 'private' ? `DOCKER_HOST=${quote(engine.env.DOCKER_HOST ?? '')} ` : '';
  return [
    `The cluster ${name} is still running.`,
    `  export KUBECONFIG=${quote(kubeconfig)}`,
    `  podlife run --context kind-${name} --kubeconfig ${quote(kubeconfig)} --witness-image ${quote(witnessImage)} --csi-image ${quote(csiImage)}`,
    `  ${docker}${quote(engine.command)} exec -it ${name}-control-plane bash`,
    '`podlife clean` removes it.',
  ].join('\n');
}

/** The private engine cannot pull, and its node image has podlife's images. */
async function supply(
  options: OwnClusterOptions,
  provider: Provider,
  name: string,
  job: Job,
): Promise<SuppliedImages | undefined> {
  const { engine, witnessImage, csiImage } = provider;
  if (engine.kind === 'private') return undefined;
  const { needsCsiImage, workloadImages } = options.demand ?? usualDemand;
  const own = [witnessImage, ...(needsCsiImage ? [csiImage] : [])];
  const needed = [...own.map((image) => ({ name: image, pullPolicy: 'IfNotPresent' as const })), ...workloadImages];
  return supplyImages(needed, engine, await NodeImages.of(engine, name, job), job);
}

/** On a failure or an abort it removes all that it made. An abort rejects with the signal's reason. */
export async function createOwnCluster(
  options: OwnClusterOptions,
  { signal, progress }: { signal: AbortSignal; progress: Progress },
): Promise<OwnCluster> {
  const provider = await chooseProvider(options, signal);
  const { engine, witnessImage, csiImage } = provider;
  const asked = await findImages(options.load ?? [], signal);
  for (const line of provider.description) progress.say(line);

  const entry = await openEntry(engine);
  const { name } = entry;
  const job = { signal, progress, folder: folderOfCluster(name) };
  const kubeconfig = kubeconfigIn(job.folder);
  const destroy = async (): Promise<void> => {
    try {
      await removeCluster(name);
      if (engine.kind === 'private') await stopEngineIfUnused();
    } catch (error) {
      throw new Refusal(`Could not remove the cluster ${name}; \`podlife clean\` will try again. ${messageOf(error)}`);
    }
  };
  const keep = (): string => {
    saveEntry({ ...entry, kept: true });
    return usage(entry, kubeconfig, provider);
  };

  let prepared: Prepared | undefined;
  const withLogs = async (message: string): Promise<string> => {
    const { out } = options;
    if (!prepared || out === undefined || signal.aborted) return message;
    return `${message}\n${await saveClusterLogs(out, entry, prepared, job)}`;
  };

  async function start(ready: Prepared): Promise<SuppliedImages | undefined> {
    await progress.step(`Creating the cluster ${name}`, () => createWithKind(entry, ready, job));
    if (engine.kind === 'private') await limitNodes(engine, name, job);
    for (const image of asked)
      await progress.step(`Loading ${image.name}`, async () =>
        loadImage(image, await NodeImages.of(engine, name, job), job),
      );
    const { setup } = options;
    if (setup) await progress.step('Running the --setup command', () => runSetup(setup, entry, ready, job));
    // Last, so that nothing is pulled that --load or --setup has brought.
    return supply(options, provider, name, job);
  }

  try {
    for (const line of await removeLeftovers({ kept: false, dryRun: false })) progress.say(line);
    prepared = await provider.prepare(entry, job);
    const { needsZones, needsSharedFolder } = options.demand ?? usualDemand;
    if (needsZones) prepared.config = withZones(prepared.config);
    if (needsSharedFolder) prepared.config = await withSharedFolder(prepared.config, name);
    const sharedFolder = needsSharedFolder ? sharedFolderOnNodes : undefined;
    const images = await start(prepared);
    const { nodeImage, mostPods } = prepared;
    const facts = { name, context: `kind-${name}`, kubeconfig, engine, nodeImage, witnessImage, csiImage };
    return { ...facts, images, mostPods, sharedFolder, withLogs, destroy, keep };
  } catch (error) {
    const cause = error instanceof Refusal ? error.message : `Cannot make a cluster: ${messageOf(error)}`;
    const message = await withLogs(withoutClusterSecrets(cause));
    await destroy().catch((failure: unknown) => progress.say(messageOf(failure)));
    signal.throwIfAborted();
    throw new Refusal(message, { cause: error });
  }
}

/** The engine that holds the kind cluster of this name, whoever made it. */
export async function findEngineOf(clusterName: string): Promise<Engine | undefined> {
  const candidates = [
    readEntry(clusterName)?.engine,
    engineIsRunning() ? privateEngine() : undefined,
    usersEngine('docker'),
    usersEngine('podman'),
  ];
  for (const engine of candidates) {
    if (engine && (await containersOf(engine, clusterName).catch(() => [])).length > 0) return engine;
  }
  return undefined;
}
