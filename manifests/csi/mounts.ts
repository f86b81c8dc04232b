/** A volume is a folder. Staging and publishing are bind mounts, and each step may be asked for twice. */
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** The path has been mounted already, in another way than is asked for. */
export class Incompatible extends Error {}

/** From the mount table, since `stat` fails on a mount whose backend is dead. */
async function mounts(): Promise<{ path: string; isReadOnly: boolean }[]> {
  const table = await readFile('/proc/self/mountinfo', 'utf8');
  return table.split('\n').flatMap((line) => {
    const [path, options = ''] = line.split(' ').slice(4);
    return path === undefined ? [] : { path, isReadOnly: options.split(',').includes('ro') };
  });
}

export async function mountPoints(): Promise<string[]> {
  return (await mounts()).map(({ path }) => path);
}

export async function bind(source: string, path: string, readOnly = false): Promise<void> {
  const existing = (await mounts()).findLast((mount) => mount.path === path);
  if (existing) {
    if (existing.isReadOnly === readOnly) return;
    throw new Incompatible(`${path} is already mounted ${existing.isReadOnly ? 'read-only' : 'for writing'}`);
  }
  await mkdir(path, { recursive: true });
  if (readOnly) await bindReadOnly(source, path);
  else await run('mount', ['-o', 'bind', source, path]);
}

/** A remount does not propagate from this container to the node. So what is bound there must be read-only already. */
async function bindReadOnly(source: string, path: string): Promise<void> {
  const between = await mkdtemp(join(tmpdir(), 'read-only-'));
  try {
    await run('mount', ['-o', 'bind', source, between]);
    await run('mount', ['-o', 'remount,bind,ro', source, between]);
    await run('mount', ['-o', 'bind', between, path]);
  } finally {
    await unbind(between);
    await rmdir(between);
  }
}

export async function unbind(path: string): Promise<void> {
  if ((await mountPoints()).includes(path)) await run('umount', [path]);
}

export async function removeIfThere(folder: string): Promise<void> {
  await rmdir(folder).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  });
}
