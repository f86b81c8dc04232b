import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, messageOf } from '../support/exit.js';

export interface LeftOut {
  path: string;
  /** What was left out, where the rest of the file was read. */
  part?: string;
  reason: string;
}

export interface Source {
  path: string;
  /** The junit.xml beside a results.json. It holds less, so it is read only if that file cannot be. */
  spare?: string;
}

const junitName = /\.xml(\.gz)?$/i;
const resultsName = /^results\.json(\.gz)?$/;
const neverSearched = ['node_modules', '.git'];
const insideRunFolder = ['records', 'evidence'];

/** The files to read: each one that is named, and the results.json and XML files under each folder. */
export function discover(paths: string[]): { sources: Source[]; leftOut: LeftOut[] } {
  const sources: Source[] = [];
  const leftOut: LeftOut[] = [];
  const searched = new Set<string>();

  function search(folder: string): void {
    const real = realpathSync.native(folder);
    if (searched.has(real)) return;
    searched.add(real);
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const hasResults = entries.some(({ name }) => resultsName.test(name));
    const hasJunit = entries.some(({ name }) => name === 'junit.xml');
    for (const entry of entries) {
      const { name } = entry;
      const path = join(folder, name);
      // "._NAME" is the metadata that macOS adds to archives.
      if (neverSearched.includes(name) || name.startsWith('._')) continue;
      if ((hasResults || hasJunit) && insideRunFolder.includes(name)) continue;
      try {
        if (isFolder(entry, path)) search(path);
        else if (resultsName.test(name))
          sources.push({ path, spare: hasJunit ? join(folder, 'junit.xml') : undefined });
        else if (junitName.test(name) && !(hasResults && name === 'junit.xml')) sources.push({ path });
      } catch (error) {
        leftOut.push({ path, reason: messageOf(error) });
      }
    }
  }

  for (const path of paths) {
    try {
      if (statSync(path).isDirectory()) search(path);
      else sources.push({ path });
    } catch (error) {
      const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      throw new Refusal(missing ? `${path} does not exist.` : `Cannot read ${path}: ${messageOf(error)}`);
    }
  }
  return { sources, leftOut };
}

function isFolder(entry: Dirent, path: string): boolean {
  return (entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry)?.isDirectory() ?? false;
}
