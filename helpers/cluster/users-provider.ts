// The user's Docker or Podman, their kind or a pinned one, and kindest/node.
import { release } from 'node:os';
import { dirname, join } from 'node:path';
import { Refusal } from '../support/exit.js';
import { dropSuperseded, ensureCached, isCached } from './cache.js';
import { type Job, pathWith, tail } from './command.js';
import { type Engine, type EngineFacts, hasImage, pullImage } from './engine.js';
import { fullName, withoutDigest } from './image-name.js';
import { checkInotify, inotifyInside, localInotify, roomForPods } from './inotify.js';
import {
  type KindConfig,
  allowingCgroupV1,
  countNodes,
  imagesOf,
  mergeConfigs,
  shippedConfig,
  withImage,
  withSpareWorkers,
} from './kind-config.js';
import { chooseKind, findUsersKind, pinnedKind } from './kind-release.js';
import { checkMemory, hasRoomFor } from './limits.js';
import type { Provider, Request } from './provider.js';
import { defaultCsiImage, defaultWitnessImage, kindestNode, pinnedVersions, releasesOf } from './versions.js';

function pullRefusal(engine: Engine, image: string, output: string): Refusal {
  const missing = image.includes('kindest/node') && /manifest unknown|not found/i.test(output);
  return new Refusal(
    `${engine.kind} cannot pull the node image ${image}.${tail(output, 3)}\n` +
      (missing ? `kind publishes only some releases, among them ${pinnedVersions.join(', ')}.\n` : '') +
      'Name an image that it has or can pull with --image, or use --engine private, ' +
      'which builds one from Debian and conda-forge packages (as root, on Debian).',
  );
}

/** Podman does not resolve short names as Docker does, so kind spells them out for it. */
const nameIn = (engine: Engine, image: string): string => (engine.kind === 'podman' ? fullName(image) : image);

/** Not left to kind, which would try five times and give a less useful error. */
async function pull(engine: Engine, image: string, job: Job): Promise<void> {
  if (await hasImage(engine, nameIn(engine, image), job.signal)) return;
  await job.progress.step(`Pulling ${withoutDigest(image)}`, async () => {
    const failure = await pullImage(engine, nameIn(engine, image), job);
    if (failure !== undefined) throw pullRefusal(engine, image, failure);
  });
}

export function configFor({ image, version, usersConfig }: Request): KindConfig {
  const config = mergeConfigs(shippedConfig('base'), usersConfig ?? shippedConfig('default'));
  // As with kind's own --image, the flag wins over the file.
  const imaged = image
    ? { ...config, nodes: config.nodes?.map((node) => ({ ...node, image })) }
    : withImage(config, kindestNode(version));
  return allowingCgroupV1(imaged, releasesOf(imagesOf(imaged))[0]);
}

export async function usersProvider(
  request: Request,
  { engine, facts, why }: { engine: Engine; facts: EngineFacts; why: string },
  signal?: AbortSignal,
): Promise<Provider> {
  const config = configFor(request);
  const { pods } = request.demand;
  const [nodeImage = '', ...otherImages] = imagesOf(config);
  const sharesKernel = process.platform === 'linux' && facts.kernel === release();
  const seenFromHere = sharesKernel ? await localInotify(signal) : undefined;
  const warnings = [
    ...checkMemory(facts.memoryBytes, config.nodes?.length ?? 1),
    ...(seenFromHere ? checkInotify(seenFromHere, countNodes(config), pods) : []),
  ];
  const chosen = chooseKind(releasesOf(imagesOf(config)), await findUsersKind(signal));
  const kindName = `${chosen.path ? 'your' : 'a pinned'} kind ${chosen.version}`;

  async function downloadKind(job: Job): Promise<string> {
    const download = pinnedKind(chosen.version);
    if (!isCached(download)) {
      await job.progress.step(`Downloading kind ${chosen.version}`, () => ensureCached(download, job));
      await dropSuperseded(download, job);
    }
    return join(await ensureCached(download, job), 'kind');
  }

  return {
    engine,
    witnessImage: request.witnessImage ?? defaultWitnessImage,
    csiImage: request.csiImage ?? defaultCsiImage,
    description: [
      `Using ${engine.kind} ${facts.version}, because ${why}, with ${kindName} and ${nodeImage}.`,
      ...(chosen.passedOver ? [chosen.passedOver] : []),
      ...warnings,
    ],
    pending:
      chosen.path || isCached(pinnedKind(chosen.version)) ? [] : [`kind ${chosen.version}, into podlife's cache`],
    async prepare({ name }, job) {
      for (const image of [nodeImage, ...otherImages]) await pull(engine, image, job);
      const inside = await inotifyInside(engine, { image: nameIn(engine, nodeImage), cluster: name }, job);
      if (!inside) job.progress.say("A container could not read the engine's inotify use, so the run may exceed it.");
      const inotify = inside ?? seenFromHere;
      const sized = withSpareWorkers(
        config,
        request.demand.spareWorkers,
        (nodes) => !request.usersConfig && hasRoomFor(nodes, pods, facts.memoryBytes, inotify),
      );
      for (const line of inotify ? checkInotify(inotify, countNodes(sized), pods) : [])
        if (!warnings.includes(line)) job.progress.say(line);
      const kind = chosen.path ?? (await downloadKind(job));
      return {
        kind,
        config: sized,
        nodeImage,
        mostPods: inotify && roomForPods(inotify, countNodes(sized)),
        env: { ...engine.env, PATH: chosen.path ? pathWith() : pathWith(dirname(kind)) },
      };
    },
  };
}
