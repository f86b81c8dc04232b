import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { Refusal } from '../support/exit.js';
import type { Job } from './command.js';

const lockWaitMinutes = 30;

export function cachePath(...parts: string[]): string {
  const { PODLIFE_CACHE, XDG_CACHE_HOME } = process.env;
  if (PODLIFE_CACHE) return resolve(PODLIFE_CACHE, ...parts);
  return resolve(XDG_CACHE_HOME ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'podlife', ...parts);
}

export function shortHash(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 10);
}

/** Keeps other podlife processes out while `work` runs. The lock of a killed process lapses after 15 s. */
export async function withLock<T>(name: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  await mkdir(cachePath('locks'), { recursive: true });
  const deadline = performance.now() + lockWaitMinutes * 60_000;
  // A process that lost its lock while suspended carries on: throwing from a timer would end the run with no clean-up.
  const options = { realpath: false, stale: 15_000, update: 2000, onCompromised: () => undefined };
  for (;;) {
    signal?.throwIfAborted();
    const release = await lockfile.lock(cachePath('locks', name), options).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    });
    if (release) return work().finally(() => release().catch(() => undefined));
    if (performance.now() > deadline) {
      throw new Refusal(`Another podlife has held ${cachePath('locks', name)}.lock for ${lockWaitMinutes} minutes.`);
    }
    await sleep(100);
  }
}

/** Something downloaded once and kept. */
export interface Download {
  name: string;
  /** All that decides its content. When this changes, it is fetched again and the old one is dropped. */
  recipe: unknown;
  /** Fills the empty folder `into`. `scratch` is thrown away. */
  fetch(into: string, scratch: string, job: Job): Promise<void>;
}

export function folderOf({ name, recipe }: Download): string {
  return cachePath('downloads', `${name}@${shortHash(recipe)}`);
}

export function isCached(download: Download): boolean {
  return existsSync(folderOf(download));
}

/** The folder gets its name only when it is whole, so a half-built one is never used. */
export async function ensureCached(download: Download, job: Job): Promise<string> {
  const folder = folderOf(download);
  const fetchOnce = async (): Promise<void> => {
    if (isCached(download)) return;
    const scratch = await mkdtemp(join(job.folder, 'download-'));
    const into = join(scratch, 'result');
    await mkdir(into);
    await download.fetch(into, scratch, job);
    await mkdir(cachePath('downloads'), { recursive: true });
    await rename(into, folder);
    await rm(scratch, { recursive: true });
  };
  if (!isCached(download)) await withLock(download.name, fetchOnce, job.signal);
  return folder;
}

/** Drops what earlier recipes made of this download. */
export async function dropSuperseded(download: Download, job: Job): Promise<void> {
  for (const entry of await readdir(cachePath('downloads'))) {
    const folder = cachePath('downloads', entry);
    if (!entry.startsWith(`${download.name}@`) || folder === folderOf(download)) continue;
    await rename(folder, join(job.folder, entry));
    await rm(join(job.folder, entry), { recursive: true });
  }
}
