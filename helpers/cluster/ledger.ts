// A folder for each cluster that podlife has begun to make. It names the owner, and keeps the private engine running.
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, messageOf } from '../support/exit.js';
import { cachePath } from './cache.js';
import { type Engine, engineSchema } from './engine.js';
import { identify, isAlive, processId } from './processes.js';

const entrySchema = z.object({
  name: z.string().regex(/^podlife-[a-z0-9]+$/),
  engine: engineSchema,
  owner: processId,
  kept: z.boolean(),
  relay: processId.optional(),
});
export type Entry = z.infer<typeof entrySchema>;

export const folderOfCluster = (name: string): string => cachePath('clusters', name);
const fileOf = (name: string): string => join(folderOfCluster(name), 'cluster.json');

/** Undefined for a file that is gone or was cut short. */
export function readJson<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export function writeJson(file: string, value: unknown): void {
  writeFileSync(`${file}.new`, JSON.stringify(value));
  renameSync(`${file}.new`, file);
}

export function saveEntry(entry: Entry): void {
  writeJson(fileOf(entry.name), entry);
}

export function readEntry(name: string): Entry | undefined {
  const entry = readJson(fileOf(name), entrySchema);
  return entry?.name === name ? entry : undefined;
}

export function readEntries(): Entry[] {
  if (!existsSync(cachePath('clusters'))) return [];
  return readdirSync(cachePath('clusters')).flatMap((name) => readEntry(name) ?? []);
}

export function stateOf(entry: Entry): 'live' | 'kept' | 'abandoned' {
  if (!entry.kept) return isAlive(entry.owner) ? 'live' : 'abandoned';
  // Without its relay, as after a reboot of the machine, nobody can reach a cluster on the private engine.
  return entry.engine.kind === 'private' && !isAlive(entry.relay) ? 'abandoned' : 'kept';
}

function randomName(): string {
  const letters = 'bcdfghjkmnpqrstvwxz23456789';
  return `podlife-${Array.from({ length: 5 }, () => letters.charAt(randomInt(letters.length))).join('')}`;
}

export async function openEntry(engine: Engine): Promise<Entry> {
  const owner = identify(process.pid);
  if (!owner) throw new Refusal('Cannot tell when this process started: podlife needs /proc, or `ps` on a Mac.');
  const entry = { name: randomName(), engine, owner, kept: false };
  try {
    await mkdir(cachePath('clusters'), { recursive: true });
    await mkdir(folderOfCluster(entry.name), { mode: 0o700 });
    saveEntry(entry);
  } catch (error) {
    throw new Refusal(`Cannot write to podlife's cache: ${messageOf(error)}. Set PODLIFE_CACHE to a folder of yours.`);
  }
  return entry;
}

/** The entry itself goes last, so that a removal that is cut short is taken up again. */
export async function closeEntry(name: string): Promise<void> {
  const folder = folderOfCluster(name);
  const contents = readdirSync(folder).map((file) => join(folder, file));
  for (const path of [...contents.filter((file) => file !== fileOf(name)), folder]) {
    await rm(path, { recursive: true, force: true, maxRetries: 5 });
  }
}
