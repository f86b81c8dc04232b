import { readFileSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folderOf, shortHash, withLock } from '../cache.js';
import type { Job } from '../command.js';
import { type Engine, ask, askLines, clusterLabel, hasImage } from '../engine.js';
import { type Runtime, defaultRuntime } from '../versions.js';
import { kubernetesPart, nodeJsPart, runtimeParts, systemPart } from './downloads.js';

export const privateWitnessImage = 'localhost/podlife/busybox:1';
export const privateCsiImage = 'localhost/podlife/nodejs:22';

const shippedRecipe = dirname(fileURLToPath(import.meta.resolve('#manifests/node-image/assemble')));
const systemImage = `podlife/system:${shortHash(systemPart.recipe)}`;
const settings = ['ENV container=docker', 'STOPSIGNAL SIGRTMIN+3', 'ENTRYPOINT ["/usr/local/bin/boot"]', 'CMD []'];

export interface NodeSoftware {
  version: string;
  runtime: Runtime;
}

/** The tag holds a hash of all that goes into the image, so that any change builds another. */
export function nodeImageName({ version, runtime }: NodeSoftware, recipe = shippedRecipe): string {
  const files = readdirSync(recipe, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(join(recipe, file)).isFile())
    .sort()
    .map((file) => [file, readFileSync(join(recipe, file), 'base64')]);
  const downloads = [kubernetesPart(version), nodeJsPart, ...runtimeParts(runtime)].map((part) => part.recipe);
  const inputs = [files, systemImage, downloads, settings, privateWitnessImage, privateCsiImage];
  return `podlife/node:v${version}${runtime === defaultRuntime ? '' : `-${runtime}`}-${shortHash(inputs)}`;
}

async function build(engine: Engine, software: NodeSoftware, cluster: string, job: Job): Promise<void> {
  const { version, runtime } = software;
  const options = { ...job, seconds: 900 };
  if (!(await hasImage(engine, systemImage, job.signal))) {
    await ask(engine, ['import', join(folderOf(systemPart), 'root.tar'), systemImage], options);
  }
  const builder = `${cluster}-builder`;
  const container = [
    ...['--name', builder, '--privileged', '--network=none', '--volume=/in/work'],
    `--label=${clusterLabel}=${cluster}`, // so that it goes with the cluster, if this is cut short
    `--volume=${shippedRecipe}:/in/recipe:ro`,
    `--volume=${folderOf(kubernetesPart(version))}:/in/kubernetes:ro`,
    `--volume=${folderOf(nodeJsPart)}/env:/in/nodejs:ro`,
    ...runtimeParts(runtime).map((part) => `--volume=${folderOf(part)}:/in/runtime:ro`),
  ];
  await ask(
    engine,
    [
      'run',
      ...container,
      systemImage,
      'bash',
      '/in/recipe/assemble',
      version,
      runtime,
      privateWitnessImage,
      privateCsiImage,
    ],
    options,
  );
  // The image gets its name in this one step, so a half-built one is never used.
  const changes = [...settings, `LABEL ${clusterLabel}=""`].map((setting) => `--change=${setting}`);
  await ask(engine, ['commit', ...changes, builder, nodeImageName(software)], options);
  await ask(engine, ['rm', '--volumes', builder], options);
}

export async function ensureNodeImage(
  engine: Engine,
  software: NodeSoftware,
  cluster: string,
  job: Job,
): Promise<string> {
  const image = nodeImageName(software);
  const buildOnce = async (): Promise<void> => {
    if (!(await hasImage(engine, image, job.signal))) await build(engine, software, cluster, job);
  };
  if (!(await hasImage(engine, image, job.signal))) {
    const title = `Building the node image for ${software.version} with ${software.runtime}`;
    await job.progress.step(title, () => withLock('image', buildOnce, job.signal));
  }
  return image;
}

/** Drops the images that earlier recipes made. */
export async function dropSupersededImages(engine: Engine, job: Job): Promise<void> {
  const images = await askLines(engine, ['images', '--format', '{{.Repository}}:{{.Tag}}', 'podlife/*'], job);
  const superseded = images.filter((image) => {
    const [, version, runtime = defaultRuntime] = /^podlife\/node:v([\d.]+)-(?:(containerd-2)-)?/.exec(image) ?? [];
    if (!version) return image.startsWith('podlife/system:') && image !== systemImage;
    return image !== nodeImageName({ version, runtime: runtime as Runtime });
  });
  if (superseded.length > 0) await ask(engine, ['rmi', '--force', ...superseded], job);
}
