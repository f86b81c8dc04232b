/** Brings a user's images into the nodes of podlife's own cluster. */
import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../history/exit.js';
import type { Job } from './command.js';
import { type Engine, ask, hasImage, usersEngine } from './engine.js';

/** An archive, or an image and the engine that has it. */
export type ImageSource = { name: string; engine?: Engine };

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

export async function loadImage(
  { name, engine }: ImageSource,
  job: Job,
  loadArchive: (file: string) => Promise<void>,
): Promise<void> {
  if (!engine) return loadArchive(name);
  const file = join(job.folder, 'image.tar');
  try {
    await ask(engine, ['save', '--output', file, name], { ...job, seconds: 1800 });
    await loadArchive(file);
  } finally {
    await rm(file, { force: true });
  }
}
