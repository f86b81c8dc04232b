// A throwaway kind cluster, on the user's engine or on a private one.
import { quote } from 'shlex';
import { Refusal, messageOf } from '../history/exit.js';
import type { Progress } from '../history/progress.js';
import { containersOf, probe, usersEngine, type Engine } from './engine.js';
import { createWithKind, kubeconfigIn, loadWithKind, runSetup } from './kind.js';
import { folderOfCluster, openEntry, readEntry, saveEntry, type Entry } from './ledger.js';
import { findImages, loadImage } from './load-images.js';
import { engineIsRunning, privateEngine, stopEngineIfUnused } from './private/daemon.js';
import { limitNodes } from './private/node-limits.js';
import { privateProvider } from './private/private-provider.js';
import { removeCluster, removeLeftovers } from './removal.js';
import { usersProvider } from './users-provider.js';
import { chooseEngine, readRequest, type OwnClusterOptions, type Provider } from './provider.js';

export type { Engine, OwnClusterOptions };
export { defaultCsiImage, defaultKubernetesVersion, defaultWitnessImage } from './versions.js';
export { removeLeftovers as removeOwnClusters };

export interface OwnCluster {
  name: string;
  context: string;
  /** A file that only its owner can read, outside any run folder. */
  kubeconfig: string;
  engine: Engine;
  nodeImage: string;
  witnessImage: string;
  csiImage: string;
  /** May be called again, and after the signal has aborted. */
  destroy(): Promise<void>;
  /** Leaves the cluster running after podlife exits, and tells how to use it. */
  keep(): Promise<string>;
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

/** On a failure or an abort it removes all that it made. An abort rejects with the signal's reason. */
export async function createOwnCluster(
  options: OwnClusterOptions,
  { signal, progress }: { signal: AbortSignal; progress: Progress },
): Promise<OwnCluster> {
  const provider = await chooseProvider(options, signal);
  const { engine, witnessImage, csiImage } = provider;
  const images = await findImages(options.load ?? [], signal);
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
  const keep = (): Promise<string> => {
    saveEntry({ ...entry, kept: true });
    return Promise.resolve(usage(entry, kubeconfig, provider));
  };

  try {
    for (const line of await removeLeftovers({ kept: false, dryRun: false })) progress.say(line);
    const prepared = await provider.prepare(entry, job);
    await progress.step(`Creating the cluster ${name}`, () => createWithKind(entry, prepared, job));
    if (engine.kind === 'private') await limitNodes(engine, name, job);
    const loadArchive = (file: string): Promise<void> => loadWithKind(file, entry, prepared, job);
    for (const image of images) await progress.step(`Loading ${image.name}`, () => loadImage(image, job, loadArchive));
    const { setup } = options;
    if (setup) await progress.step('Running the --setup command', () => runSetup(setup, entry, prepared, job));
    const { nodeImage } = prepared;
    return { name, context: `kind-${name}`, kubeconfig, engine, nodeImage, witnessImage, csiImage, destroy, keep };
  } catch (error) {
    await destroy().catch((failure: unknown) => progress.say(messageOf(failure)));
    signal.throwIfAborted();
    throw error instanceof Refusal
      ? error
      : new Refusal(`Cannot make a cluster: ${messageOf(error)}`, { cause: error });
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
