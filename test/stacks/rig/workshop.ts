// Root hooks that hold the private engine open, whose sealed network and node images every stack starts from.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { ensureCached } from '../../../helpers/cluster/cache.js';
import { findProgram } from '../../../helpers/cluster/command.js';
import { ask } from '../../../helpers/cluster/engine.js';
import { folderOfCluster, openEntry } from '../../../helpers/cluster/ledger.js';
import { privateEngine, stopEngineIfUnused } from '../../../helpers/cluster/private/daemon.js';
import { installPackages, systemPath } from '../../../helpers/cluster/private/machine.js';
import { privateConfig, privateProvider } from '../../../helpers/cluster/private/private-provider.js';
import { endGroup } from '../../../helpers/cluster/processes.js';
import { readRequest } from '../../../helpers/cluster/provider.js';
import { removeCluster } from '../../../helpers/cluster/removal.js';
import { createProgress } from '../../../helpers/report/progress.js';

let entry;

/** Its folder goes with the ledger's entry, so `podlife clean` removes what a killed test left. */
export const job = { signal: new AbortController().signal, progress: createProgress(), folder: '' };

export const shipped = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const docker = (...args) => ask(privateEngine(), args, { seconds: 600 });
export const system = async (file, ...args) => (await execa(file, args, { env: { PATH: systemPath() } })).stdout;

export function newFolder(name) {
  mkdirSync(join(job.folder, name), { recursive: true });
  return join(job.folder, name);
}

/** Builds a node image. Gives its name, the kind configuration that it needs, and the `env` of its engine and kind. */
export async function nodeImage(runtime) {
  const request = await readRequest({ runtime });
  const provider = await privateProvider(request, 'the stacks are built on it');
  const { nodeImage: image, kind, env } = await provider.prepare(entry, job);
  await endGroup(entry.relay);
  const { witnessImage, csiImage } = provider;
  return { image, kind, env, config: privateConfig(request), witnessImage, csiImage };
}

/** `packageOf` gives the Debian package of each program. */
export async function install(packageOf) {
  const missing = Object.keys(packageOf).filter((program) => !findProgram(program, systemPath()));
  const packages = missing.map((program) => packageOf[program]);
  if (packages.length > 0)
    await job.progress.step(`Installing ${packages.join(', ')}`, () => installPackages(packages, job));
}

export async function download(part) {
  await install({ mmdebstrap: 'mmdebstrap' });
  return job.progress.step(`Fetching ${part.name}`, () => ensureCached(part, job));
}

/** Gives a function that takes steps to run after the suite, last first. One that fails does not stop the others. */
export function undoSteps(after) {
  const steps = [];
  after(async () => {
    const failures = [];
    for (const step of steps.toReversed()) await step().catch((error) => failures.push(error));
    if (failures.length > 0) throw new AggregateError(failures, failures.join('\n'));
  });
  return (step) => steps.push(step);
}

export const mochaHooks = {
  async beforeAll() {
    entry = await openEntry(privateEngine());
    job.folder = folderOfCluster(entry.name);
  },

  async afterAll() {
    await removeCluster(entry.name);
    await stopEngineIfUnused();
  },
};
