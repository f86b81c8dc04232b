import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../support/exit.js';

/** As a run names its own folder. One that was renamed is someone's to keep. */
const runName = /^\d{8}T\d{6}-[a-z\d]{5}$/;

/** Removes all but the latest run folders in this one, and gives a line for each. It goes first, so a full disk mends. */
export function pruneRuns(folder: string, kept: number): string[] {
  const runs = (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory() && runName.test(entry.name))
    .map(({ name }) => join(folder, name))
    .sort();
  return runs.slice(0, Math.max(0, runs.length - kept)).map((run) => {
    try {
      rmSync(run, { recursive: true });
      return `Removed ${run}, as --keep-runs asks.`;
    } catch (error) {
      return `Could not remove ${run}: ${messageOf(error)}`;
    }
  });
}
