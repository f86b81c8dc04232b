// The private engine's nodes share this machine, and together must leave it memory and process ids of its own.
import { readFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import type { Job } from '../command.js';
import { type Engine, ask, askLines, clusterLabel, roleLabel } from '../engine.js';

interface Resources {
  memoryBytes: number;
  /** Threads count too. */
  processes: number;
}

const nodesShare = 0.75;
/** With less than two of these a control plane does not run. */
const leastPortion = 768 * 2 ** 20;
const mostProcesses = 8192;

/** The control plane gets twice a worker's memory. */
export function limitsOf(role: string, nodes: number, machine: Resources): Resources {
  const portions = role === 'worker' ? 1 : 2;
  const portion = Math.max(leastPortion, (nodesShare * machine.memoryBytes) / (nodes + 1));
  return {
    memoryBytes: Math.floor(portions * portion),
    processes: Math.min(mostProcesses, Math.floor((nodesShare * machine.processes) / nodes)),
  };
}

/** kind has no setting for this. The engine keeps the limits when a node reboots. */
export async function limitNodes(engine: Engine, cluster: string, job: Job): Promise<void> {
  const kernelLimits = await Promise.all(
    ['pid_max', 'threads-max'].map(async (name) => Number(await readFile(`/proc/sys/kernel/${name}`, 'utf8'))),
  );
  const machine = { memoryBytes: totalmem(), processes: Math.min(...kernelLimits) };
  const listing = ['--filter', `label=${clusterLabel}=${cluster}`, '--format', `{{.ID}} {{.Label "${roleLabel}"}}`];
  const nodes = await askLines(engine, ['ps', ...listing], job);
  const limit = ([id = '', role = '']: string[]): Promise<string> => {
    const { memoryBytes, processes } = limitsOf(role, nodes.length, machine);
    const limits = [`--memory=${memoryBytes}`, `--memory-swap=${memoryBytes}`, `--pids-limit=${processes}`];
    return ask(engine, ['update', ...limits, id], job);
  };
  await Promise.all(nodes.map((line) => limit(line.split(' '))));
}
