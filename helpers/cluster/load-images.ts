/** Brings images into the nodes of podlife's own cluster: those that --load names, and those that the checks need. */
import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Refusal } from '../support/exit.js';
import { type Job, tail } from './command.js';
import { type Engine, hasImage, pullImage, saveImage, usersEngine } from './engine.js';
import { fullName, isImageName, withoutDigest } from './image-name.js';
import type { NodeImages } from './node-images.js';

/** An archive, or an image and the engine that has it. */
export type ImageSource = { name: string; engine?: Engine };

/** An image that a selected check runs, and when Kubernetes would pull it. */
export interface NeededImage {
  name: string;
  pullPolicy: 'Always' | 'IfNotPresent' | 'Never';
}

/** What became of the needed images, by the names that they were asked for with. */
export interface SuppliedImages {
  onNodes: string[];
  /** Why podlife could not bring each of the others. The nodes may still be able to pull it. */
  failures: Map<string, string>;
}

/** Refuses what cannot be found, before a cluster is made. */
export async function findImages(names: string[], signal: AbortSignal): Promise<ImageSource[]> {
  const find = async (name: string): Promise<ImageSource> => {
    if (statSync(name, { throwIfNoEntry: false })?.isFile()) return { name };
    for (const engine of /^\w/.test(name) ? [usersEngine('docker'), usersEngine('podman')] : [])
      if (await hasImage(engine, name, signal)) return { name, engine };
    throw new Refusal(
      `--load ${name}: there is no such file, and neither Docker nor Podman runs here with such an image.`,
    );
  };
  return Promise.all(names.map(find));
}

export async function loadImage({ name, engine }: ImageSource, nodes: NodeImages, job: Job): Promise<void> {
  try {
    await (engine ? copyImage(engine, name, nodes, job) : nodes.load(resolve(name)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const advice = engine ? '' : '\nIt must be an archive as "docker save" writes it, of an image for that machine.';
    throw new Refusal(`Cannot load ${name}. ${error.message}${advice}`);
  }
}

async function copyImage(engine: Engine, name: string, nodes: NodeImages, job: Job): Promise<void> {
  const file = join(job.folder, 'image.tar');
  try {
    await saveImage(engine, name, file, job);
    await nodes.load(file, fullName(name));
  } finally {
    await rm(file, { force: true });
  }
}

/** Pulls with the user's engine what the nodes lack, so that its login, mirror and cache are used, and loads it. */
export async function supplyImages(
  needed: NeededImage[],
  engine: Engine,
  nodes: NodeImages,
  job: Job,
): Promise<SuppliedImages> {
  const present = new Set(await nodes.onEveryNode());
  const failures = new Map<string, string>();
  for (const { name, pullPolicy } of needed) {
    if (!isImageName(name) || present.has(fullName(name)) || failures.has(name)) continue;
    try {
      await bringToEngine({ name, pullPolicy }, engine, job);
      await job.progress.step(`Loading ${withoutDigest(name)}`, () => copyImage(engine, fullName(name), nodes, job));
      present.add(fullName(name));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      failures.set(name, error.message);
      job.progress.say(`${error.message}\nThe nodes are left to get ${name} themselves.`);
    }
  }
  return { onNodes: needed.map(({ name }) => name).filter((name) => present.has(fullName(name))), failures };
}

async function bringToEngine({ name, pullPolicy }: NeededImage, engine: Engine, job: Job): Promise<void> {
  const hasIt = await hasImage(engine, fullName(name), job.signal);
  if (hasIt && pullPolicy !== 'Always') return;
  if (pullPolicy === 'Never')
    throw new Refusal(`${engine.kind} does not have ${name}, whose imagePullPolicy is Never.`);
  try {
    await job.progress.step(`Pulling ${withoutDigest(name)}`, async () => {
      const failure = await pullImage(engine, fullName(name), job);
      if (failure !== undefined) throw new Refusal(`${engine.kind} cannot pull ${name}.${tail(failure, 2)}`);
    });
  } catch (error) {
    if (!hasIt || !(error instanceof Refusal)) throw error;
    job.progress.say(`${error.message}\nThe copy that ${engine.kind} already has is used.`);
  }
}
