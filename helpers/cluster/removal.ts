import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../support/exit.js';
import { withLock } from './cache.js';
import { pidFileSuffix } from './command.js';
import { ask, askLines, containersOf } from './engine.js';
import { type Entry, closeEntry, folderOfCluster, readEntries, readEntry, readJson, stateOf } from './ledger.js';
import { engineLeftovers, reviveEngine, stopEngineIfUnused } from './private/daemon.js';
import { becomes, endGroup, isAlive, processId, signalGroup, signalProcess } from './processes.js';
import { emptySharedFolder } from './shared-folder.js';

async function removeContainers({ engine, name }: Entry): Promise<void> {
  const containers = await containersOf(engine, name);
  const atOnce = engine.kind === 'podman' ? ['--time=0'] : [];
  if (containers.length > 0) await ask(engine, ['rm', '--force', '--volumes', ...atOnce, ...containers]);
}

/**
 * An engine finishes a `docker run` whose client was killed, and that node would appear after the others were removed.
 * So only the leaders are killed at first, and their clients get a moment, while removing the nodes ends every `exec`.
 */
async function endCommands(entry: Entry, engineIsUp: boolean): Promise<void> {
  const folder = folderOfCluster(entry.name);
  const pidFiles = (await readdir(folder)).filter((file) => file.endsWith(pidFileSuffix));
  const leaders = pidFiles.map((file) => readJson(join(folder, file), processId)).filter(isAlive);
  for (const leader of leaders) signalProcess(leader, 'SIGKILL');
  const allGone = (): boolean => leaders.every((leader) => !signalGroup(leader, 0));
  if (engineIsUp && !allGone()) {
    await becomes(() => removeContainers(entry).then(allGone, allGone), 10_000);
  }
  for (const leader of leaders) signalGroup(leader, 'SIGKILL');
}

const podmanVolumes = z.array(z.object({ Name: z.string(), Labels: z.record(z.string(), z.string()).nullish() }));

/** On Podman kind makes a node's volume first, labelled with the node's name, and it does not go with the container. */
async function removePodmanVolumes({ engine, name }: Entry): Promise<void> {
  const volumes = podmanVolumes
    .parse(JSON.parse(await ask(engine, ['volume', 'ls', '--format', 'json'])))
    .filter(({ Labels }) => Object.keys(Labels ?? {}).some((node) => node.startsWith(`${name}-`)));
  if (volumes.length > 0) await ask(engine, ['volume', 'rm', ...volumes.map(({ Name }) => Name)]);
}

async function removeFromEngine(entry: Entry): Promise<void> {
  const { engine, name } = entry;
  await emptySharedFolder(entry);
  await removeContainers(entry);
  if (engine.kind === 'podman') await removePodmanVolumes(entry);
  const networks = await askLines(engine, ['network', 'ls', '--format', '{{.Name}}', '--filter', `name=${name}`]);
  if (networks.includes(name)) await ask(engine, ['network', 'rm', name]);
}

/** Removes a cluster at any point in its making. Its entry goes last, so that a later run can finish the job. */
export async function removeCluster(name: string): Promise<void> {
  await withLock(name, async () => {
    const entry = readEntry(name);
    if (!entry) return;
    await endGroup(entry.relay);
    const engineIsUp = entry.engine.kind !== 'private' || (await reviveEngine(entry.relay !== undefined));
    await endCommands(entry, engineIsUp);
    if (engineIsUp) await removeFromEngine(entry);
    await closeEntry(name);
  });
}

/** Removes what dead runs left, and with `kept` what they kept. A line for each thing. */
export async function removeLeftovers({ kept, dryRun }: { kept: boolean; dryRun: boolean }): Promise<string[]> {
  const done = dryRun ? 'Would remove' : 'Removed';
  const isToRemove = (entry: Entry): boolean => {
    const state = stateOf(entry);
    return state === 'abandoned' || (kept && state === 'kept');
  };
  const entries = readEntries();
  const lines: string[] = [];
  for (const entry of entries.filter(isToRemove)) {
    const origin = entry.kept ? 'kept by an earlier run' : 'left by a run that died';
    const what = `the cluster ${entry.name} (${entry.engine.kind} engine), ${origin}`;
    try {
      if (!dryRun) await removeCluster(entry.name);
      lines.push(`${done} ${what}.`);
    } catch (error) {
      lines.push(`Could not remove ${what}: ${messageOf(error)}`);
    }
  }
  const stillUsed = entries.some((entry) => entry.engine.kind === 'private' && !isToRemove(entry));
  const parts = dryRun ? (stillUsed ? [] : engineLeftovers()) : await stopEngineIfUnused();
  return [...lines, ...parts.map((part) => `${done} the private engine's ${part}.`)];
}
