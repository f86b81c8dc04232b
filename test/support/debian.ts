import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { installPackages } from '../../helpers/cluster/private/machine.js';
import { createProgress } from '../../helpers/report/progress.js';

/** Takes podlife's own lock on apt, since `npm run check` runs two sets of tests at once. `otherwise` is the error. */
export async function installFromDebian(name: string, otherwise: string): Promise<void> {
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) throw new Error(otherwise);
  const job = { signal: new AbortController().signal, progress: createProgress(), folder: tmpdir() };
  await job.progress.step(`Installing Debian's ${name} with apt-get`, () => installPackages([name], job));
}
