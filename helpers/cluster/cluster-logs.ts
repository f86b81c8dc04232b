/** Keeps the logs of a cluster that did not start, since the cluster itself is removed. */
import { createReadStream, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '../support/exit.js';
import { makeFolder } from '../support/make-folder.js';
import { withoutSecrets } from '../support/redact.js';
import type { Job } from './command.js';
import { exportWithKind, logsIn } from './kind.js';
import type { Entry } from './ledger.js';
import type { Prepared } from './provider.js';

const mostBytesPerFile = 2 ** 20;
/** The journal's binary files, and a second copy of each pod's log. */
const redundant = /^[^/]+\/(journal|containers)\//;

/** kubeadm prints these on lines that do not look like an assignment. */
const joinSecrets = /\b[a-z0-9]{6}\.[a-z0-9]{16}\b|(?<=certificate[- ]key:?\s+)[0-9a-f]{64}/gi;

export function withoutClusterSecrets(log: string): string {
  return withoutSecrets(log).replace(joinSecrets, '[redacted]');
}

/** Of a long file, the whole lines at its end. */
async function readEnd(file: string): Promise<string> {
  const start = Math.max(0, statSync(file).size - mostBytesPerFile);
  const end = await text(createReadStream(file, { start }));
  return start > 0 ? `[Earlier lines are left out.]${end.slice(end.indexOf('\n'))}` : end;
}

/** Gives the sentence that says where they are, or why they are not. */
export async function saveClusterLogs(runFolder: string, entry: Entry, prepared: Prepared, job: Job): Promise<string> {
  const [from, to] = [logsIn(job.folder), join(runFolder, `${entry.name}-logs`)];
  try {
    await job.progress.step("Saving the cluster's logs", async () => {
      await exportWithKind(entry, prepared, job);
      for (const name of existsSync(from) ? readdirSync(from, { recursive: true, encoding: 'utf8' }) : []) {
        if (redundant.test(name) || !statSync(join(from, name)).isFile()) continue;
        const log = await readEnd(join(from, name));
        makeFolder(dirname(join(to, name)));
        writeFileSync(join(to, name), withoutClusterSecrets(log.replaceAll('\0', '')));
      }
    });
    return `Its logs are in ${to}, with what kind and kubeadm said in kind-create.log.`;
  } catch (error) {
    return `Its logs could not be saved in ${to}: ${messageOf(error)}`;
  }
}
