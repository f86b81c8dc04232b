// The user's Docker or Podman, their kind or a pinned one, and kindest/node.
import { release } from 'node:os';
import { dirname, join } from 'node:path';
import { Refusal } from '../history/exit.js';
import { dropSuperseded, ensureCached, isCached } from './cache.js';
import { attempt, pathWith, tail, type Job } from './command.js';
import { clusterLabel, hasImage, type Engine, type EngineFacts } from './engine.js';
import {
  allowingCgroupV1,
  imagesOf,
  mergeConfigs,
  shippedConfig,
  withImage,
  withSpareWorker,
  type KindConfig,
} from './kind-config.js';
import { chooseKind, findUsersKind, pinnedKind } from './kind-release.js';
import { checkInotify, checkMemory, hasRoomFor, inotifyFiles, localInotifyLimits } from './limits.js';
import { defaultCsiImage, defaultWitnessImage, kindestNode, pinnedVersions, releasesOf } from './versions.js';
import type { Request, Provider } from './provider.js';

export function pullRefusal(engine: Engine, image: string, output: string): Refusal {
  const missing = image.startsWith('kindest/node:') && /manifest unknown|not found/i.test(output);
  return new Refusal(
    `${engine.kind} cannot pull the node image ${image}.${tail(output, 3)}\n` +
      (missing ? `kind publishes only some releases, among them ${pinnedVersions.join(', ')}.\n` : '') +
      'Name an image that it has or can pull with --image, or use --engine private, ' +
      'which builds one from Debian and conda-forge packages (as root, on Debian).',
  );
}

/** kind would try five times, and say less. */
async function pull(engine: Engine, image: string, job: Job): Promise<void> {
  if (await hasImage(engine, image, job.signal)) return;
  await job.progress.step(`Pulling ${image.replace(/@.*/, '')}`, async () => {
    const { problem, output } = await attempt(engine.command, ['pull', '--quiet', image], {
      ...job,
      env: engine.env,
      seconds: 1800,
    });
    if (problem) throw pullRefusal(engine, image, output || `It ${problem}.`);
  });
}

/** An engine in a virtual machine has limits of its own, which only a container can read. */
async function inotifyLimitsInside(engine: Engine, image: string, cluster: string, job: Job): Promise<number[]> {
  const container = ['--rm', '--network=none', `--label=${clusterLabel}=${cluster}`, '--entrypoint=cat', image];
  const options = { ...job, env: engine.env, seconds: 60 };
  const { problem, stdout } = await attempt(engine.command, ['run', ...container, ...inotifyFiles], options);
  return problem ? [] : stdout.split('\n').map(Number);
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
  const nodes = config.nodes?.length ?? 1;
  const [nodeImage = '', ...otherImages] = imagesOf(config);
  const sharesKernel = process.platform === 'linux' && facts.kernel === release();
  const warnings = [
    ...checkMemory(facts.memoryBytes, nodes),
    ...(sharesKernel ? checkInotify(await localInotifyLimits(), nodes) : []),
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
      let limits = sharesKernel ? await localInotifyLimits() : [];
      // Podman does not resolve short names as Docker does, so there kind pulls.
      if (engine.kind === 'docker') {
        for (const image of [nodeImage, ...otherImages]) await pull(engine, image, job);
        if (!sharesKernel) limits = await inotifyLimitsInside(engine, nodeImage, name, job);
        for (const warning of sharesKernel ? [] : checkInotify(limits, nodes)) job.progress.say(warning);
      }
      const kind = chosen.path ?? (await downloadKind(job));
      return {
        kind,
        config: withSpareWorker(
          config,
          (count) => !request.usersConfig && hasRoomFor(count, facts.memoryBytes, limits),
        ),
        nodeImage,
        env: { ...engine.env, PATH: chosen.path ? pathWith() : pathWith(dirname(kind)) },
      };
    },
  };
}
