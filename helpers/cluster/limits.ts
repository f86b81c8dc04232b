import { readFile } from 'node:fs/promises';
import { Refusal } from '../history/exit.js';

const gibibyte = 1024 ** 3;

export const inotifyFiles = ['max_user_instances', 'max_user_watches'].map((name) => `/proc/sys/fs/inotify/${name}`);

export async function localInotifyLimits(): Promise<number[]> {
  return Promise.all(inotifyFiles.map(async (file) => Number(await readFile(file, 'utf8').catch(() => NaN))));
}

const leastMemory = (nodes: number): number => (0.75 + 0.25 * nodes) * gibibyte;
const isInotifyTight = ([instances = NaN, watches = NaN]: number[], nodes: number): boolean =>
  instances < 80 * nodes || watches < 16_384 * nodes;

/** Whether this many nodes would draw no warning. */
export function hasRoomFor(nodes: number, memoryBytes: number, inotifyLimits: number[]): boolean {
  return memoryBytes >= 2 * leastMemory(nodes) && !isInotifyTight(inotifyLimits, nodes);
}

/** Refuses an engine too small to boot the nodes, and warns of one on which timings may suffer. */
export function checkMemory(bytes: number, nodes: number): string[] {
  const size = (amount: number): string => `${(amount / gibibyte).toFixed(1)} GiB`;
  const least = leastMemory(nodes);
  const fix = 'Give it more (Docker Desktop: Settings, Resources; Podman: `podman machine set --memory`).';
  if (bytes < least) {
    throw new Refusal(`The engine has ${size(bytes)} of memory, and ${nodes} nodes need ${size(least)}. ${fix}`);
  }
  return bytes < 2 * least
    ? [`The engine has ${size(bytes)} of memory; under ${size(2 * least)} is tight. ${fix}`]
    : [];
}

/** All nodes draw on one user's allowance. A limit that could not be read (NaN) passes. */
export function checkInotify([instances = NaN, watches = NaN]: number[], nodes: number): string[] {
  const seen = `The engine's kernel allows ${instances} inotify instances and ${watches} watches`;
  const fix = 'Raise them there: sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=524288';
  if (instances < 20 * nodes || watches < 1024 * nodes)
    throw new Refusal(`${seen}, too few for ${nodes} nodes. ${fix}`);
  if (isInotifyTight([instances, watches], nodes)) {
    return [`${seen}; pods may fail with "too many open files". ${fix}`];
  }
  return [];
}
