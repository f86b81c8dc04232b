// A private Docker engine with no route out, and a node image assembled from Debian and conda-forge packages.
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../support/exit.js';
import { cachePath, dropSuperseded, ensureCached, folderOf, isCached } from '../cache.js';
import { type Job, pathWith } from '../command.js';
import { checkInotify, localInotify, roomForPods } from '../inotify.js';
import {
  type KindConfig,
  allowingCgroupV1,
  countNodes,
  imagesOf,
  mergeConfigs,
  shippedConfig,
  withImage,
  withSpareWorkers,
} from '../kind-config.js';
import { readEntries, saveEntry } from '../ledger.js';
import { checkMemory, hasRoomFor } from '../limits.js';
import type { Provider, Request } from '../provider.js';
import { cannotServe, defaultRuntime, runtimes } from '../versions.js';
import { enterNetwork, privateEngine, startEngine } from './daemon.js';
import {
  type Part,
  checkCondaHas,
  enginePart,
  kindPart,
  kubernetesPart,
  nodeJsPart,
  runtimeParts,
  systemPart,
} from './downloads.js';
import { inspectMachine, installPackages, missingPackages, obstacles } from './machine.js';
import { dropSupersededImages, ensureNodeImage, privateCsiImage, privateWitnessImage } from './node-image.js';
import { startRelay } from './relay.js';

/** The node image routes pods by these, with no agent to tell it otherwise. */
const fixedNetworking = {
  ipFamily: 'ipv4',
  apiServerAddress: '127.0.0.1',
  podSubnet: '10.244.0.0/16',
  serviceSubnet: '10.96.0.0/16',
  disableDefaultCNI: true,
};
const maxNodes = 19;

export function privateConfig({ version, usersConfig, runtime = defaultRuntime }: Request): KindConfig {
  const shipped = shippedConfig('private');
  const cgroups = `kind: KubeletConfiguration\ncgroupDriver: ${runtimes[runtime].cgroupDriver}\n`;
  const own = { ...shipped, kubeadmConfigPatches: [...(shipped.kubeadmConfigPatches ?? []), cgroups] };
  return allowingCgroupV1(mergeConfigs(shippedConfig('base'), own, usersConfig ?? shippedConfig('default')), version);
}

/** What was asked for and cannot be had on the private engine. */
export function conflicts(request: Request): string[] {
  const { image, witnessImage = privateWitnessImage, csiImage = privateCsiImage, load = [] } = request;
  const canBringImages = Boolean(request.setup ?? load[0]);
  const config = privateConfig(request);
  const nodes = config.nodes ?? [];
  const networking = Object.entries(fixedNetworking)
    .filter(([key, value]) => (config.networking?.[key] ?? value) !== value)
    .map(([key, value]) => `--kind-config: networking.${key} can only be ${String(value)}`);
  return [
    image !== undefined && '--image: it builds its own node image, chosen with --kubernetes-version',
    imagesOf(config).length > 0 && '--kind-config: it builds its own node image, so no node may name one',
    witnessImage !== privateWitnessImage &&
      !canBringImages &&
      '--witness-image: its nodes cannot pull, so --load or --setup must bring it in',
    csiImage !== privateCsiImage &&
      !canBringImages &&
      '--csi-image: its nodes cannot pull, so --load or --setup must bring it in',
    nodes.filter(({ role }) => role !== 'worker').length > 1 && '--kind-config: it runs only one control plane',
    nodes.length > maxNodes && `--kind-config: it runs at most ${maxNodes} nodes`,
    ...networking,
  ].filter((conflict) => conflict !== false);
}

/** All at once. The first failure ends the others. */
async function fetchAll(parts: Part[], job: Job): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([job.signal, failure.signal]);
  await Promise.all(
    parts.map((part) => ensureCached(part, { ...job, signal }).catch((error: unknown) => failure.abort(error))),
  );
  failure.signal.throwIfAborted();
}

const bullets = (items: string[]): string => items.map((item) => `\n  - ${item}`).join('');

export async function privateProvider(request: Request, why: string, signal?: AbortSignal): Promise<Provider> {
  const { version, runtime = defaultRuntime } = request;
  const unserved = cannotServe(runtime, version);
  if (unserved) throw new Refusal(unserved);
  const parts = [
    enginePart,
    systemPart,
    nodeJsPart,
    kindPart(version),
    kubernetesPart(version),
    ...runtimeParts(runtime),
  ];
  const missing = parts.filter((part) => !isCached(part));
  const needs = (source: Part['source']): boolean => missing.some((part) => part.source === source);

  const refuse = (problem: string, items: string[]): never => {
    const context = (request.engine ?? request.runtime) ? '' : `${why}. `;
    throw new Refusal(
      `${context}podlife's private engine ${problem}:${bullets(items)}\nOr install and start Docker or Podman, and use that.`,
    );
  };
  const unwanted = conflicts(request);
  if (unwanted.length > 0) refuse('cannot do what was asked', unwanted);
  const lacking = obstacles(inspectMachine(), needs('conda-forge'));
  if (lacking.length > 0) refuse('needs', lacking);

  const inotify = await localInotify(signal);
  const { pods } = request.demand;
  const config = withSpareWorkers(
    privateConfig(request),
    request.demand.spareWorkers,
    (nodes) => !request.usersConfig && hasRoomFor(nodes, pods, totalmem(), inotify),
  );
  const warnings = [
    ...checkMemory(totalmem(), config.nodes?.length ?? 1),
    ...(inotify ? checkInotify(inotify, countNodes(config), pods) : []),
  ];
  if (!isCached(kubernetesPart(version))) await checkCondaHas(version, signal);

  const engine = privateEngine();
  const packages = missingPackages(needs('Debian'));
  const pending = [
    ...(packages.length > 0 ? [`${packages.join(', ')}, installed on this machine with apt-get`] : []),
    ...missing.map(({ what, source }) => `${what} from ${source}, into ${cachePath()}`),
  ];

  async function install(job: Job): Promise<void> {
    if (!(await job.progress.confirm(`The private engine needs:${bullets(pending)}`, 'Go ahead?'))) {
      throw new Refusal('Nothing was installed. Start Docker or Podman, or test an existing cluster with --context.');
    }
    if (packages.length > 0)
      await job.progress.step(`Installing ${packages.join(', ')}`, () => installPackages(packages, job));
    if (missing.length > 0) await job.progress.step('Downloading packages', () => fetchAll(missing, job));
  }

  return {
    engine,
    witnessImage: request.witnessImage ?? privateWitnessImage,
    csiImage: request.csiImage ?? privateCsiImage,
    description: [
      `Using a private Docker engine with no route out, Kubernetes ${version} and ${runtime}, because ${why}.`,
      ...warnings,
    ],
    pending,
    async prepare(entry, job) {
      if (pending.length > 0) await install(job);
      await job.progress.step('Starting the private engine', () => startEngine(job.signal));
      const nodeImage = await ensureNodeImage(engine, { version, runtime }, entry.name, job);
      // Another run may be of another version of podlife, and still use what this version has superseded.
      if (readEntries().every((other) => other.name === entry.name || other.engine.kind !== 'private')) {
        await dropSupersededImages(engine, job);
        for (const part of parts) await dropSuperseded(part, job);
      }

      const wantedPort = Math.max(0, config.networking?.apiServerPort ?? 0);
      const apiServerPort = await startRelay(['nsenter', enterNetwork()], wantedPort, (relay) => {
        entry.relay = relay;
        saveEntry(entry);
      });
      return {
        kind: join(folderOf(kindPart(version)), 'kind'),
        config: withImage({ ...config, networking: { ...config.networking, apiServerPort } }, nodeImage),
        nodeImage,
        mostPods: inotify && roomForPods(inotify, countNodes(config)),
        env: {
          ...engine.env,
          PATH: pathWith(...[enginePart, kindPart(version), kubernetesPart(version)].map(folderOf)),
        },
      };
    },
  };
}
