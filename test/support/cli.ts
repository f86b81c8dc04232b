import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The real entry point. Gives the running process, which resolves to its exit code and output. */
export function podlife(args, options = {}) {
  return execa(process.execPath, ['--import', 'tsx', 'scripts/podlife.ts', ...args], {
    cwd: root,
    reject: false,
    all: true,
    ...options,
  });
}

const folders = [];
process.on('exit', () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'podlife-test-'));
  folders.push(folder);
  return folder;
}
