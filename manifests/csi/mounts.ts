/** A volume is a folder. Staging and publishing are bind mounts, and each step may be asked for twice. */
import { execFile } from 'node:child_process';
import { mkdir, readFile, rmdir } from 'node:fs/promises';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** From the mount table, since `stat` fails on a mount whose backend is dead. */
export async function mountPoints(): Promise<string[]> {
  const table = await readFile('/proc/self/mountinfo', 'utf8');
  return table.split('\n').flatMap((line) => line.split(' ')[4] ?? []);
}

export async function bind(source: string, path: string): Promise<void> {
  if ((await mountPoints()).includes(path)) return;
  await mkdir(path, { recursive: true });
  await run('mount', ['-o', 'bind', source, path]);
}

export async function unbind(path: string): Promise<void> {
  if ((await mountPoints()).includes(path)) await run('umount', [path]);
}

export async function removeIfThere(folder: string): Promise<void> {
  await rmdir(folder).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  });
}
