import { Refusal } from '../support/exit.js';
import { type Inotify, type NewNodes, roomForPods } from './inotify.js';

const gibibyte = 1024 ** 3;

const leastMemory = (nodes: number): number => (0.75 + 0.25 * nodes) * gibibyte;

/** About as many pods as one worker runs. With room for fewer, another node would only use up inotify that pods need. */
const podsWorthANode = 40;

/** Whether these nodes have ample memory, and leave room for the pods of a run. */
export function hasRoomFor(nodes: NewNodes, pods: number, memoryBytes: number, inotify: Inotify | undefined): boolean {
  const podsFit = !inotify || roomForPods(inotify, nodes) >= Math.max(pods, podsWorthANode);
  return podsFit && memoryBytes >= 2 * leastMemory(nodes.controlPlanes + nodes.workers);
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
