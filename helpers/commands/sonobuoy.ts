/** Sonobuoy's worker waits for a file named `done` in its results folder, and sends on the file that this names. */
import { existsSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { formatFailedRun } from '../report/junit.js';
import { cannotWrite, messageOf } from '../support/exit.js';
import { makeFolder } from '../support/make-folder.js';
import { redact } from '../support/redact.js';

export interface Ended {
  exitCode: number;
  /** Absent after a dry run. */
  folder?: string;
}

/** Sonobuoy reads only JUnit, and never an exit code. So whatever ends a run badly becomes a failed case there. */
export async function withSonobuoy(resultsFolder: string, run: () => Promise<Ended>): Promise<Ended> {
  const results = resolve(resultsFolder);
  const scratch = makeScratch(results);
  const handOver = async (folder: string | undefined, failure?: string): Promise<void> => {
    const archive = join(results, 'podlife.tar.gz');
    if (failure !== undefined) {
      makeFolder(join(scratch, 'run'));
      writeFileSync(join(scratch, 'run', 'junit.xml'), formatFailedRun(failure));
    }
    const parts = [...(folder ? ['-C', resolve(folder), '.'] : []), ...(failure ? ['-C', scratch, 'run'] : [])];
    await execa('tar', ['-czf', archive, ...parts]);
    // The worker must never read half of the path.
    writeFileSync(join(scratch, 'done'), archive);
    renameSync(join(scratch, 'done'), join(results, 'done'));
  };
  const ended = await run().catch(async (error: unknown) => {
    await handOver(undefined, redact(messageOf(error)));
    throw error;
  });
  const { exitCode, folder } = ended;
  if (!folder || !existsSync(join(folder, 'junit.xml'))) await handOver(folder, 'podlife gave no verdicts.');
  else await handOver(folder, exitCode === 0 ? undefined : `podlife exited with ${exitCode}. See report.html.`);
  return ended;
}

function makeScratch(results: string): string {
  try {
    makeFolder(results);
    return mkdtempSync(join(results, '.podlife-'));
  } catch (error) {
    throw cannotWrite(results, error);
  }
}
