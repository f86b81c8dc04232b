import { z } from 'zod';
import { type Plan, planSchema } from './plan.js';
import { readVersioned } from './versioned-file.js';

const replaySchema = z.strictObject({
  formatVersion: z.literal(1),
  /** Of the finding that it showed. A file that a person wrote need not have one. */
  signature: z.string().optional(),
  /** The release, the runtime and any injected fault, in words. */
  foundOn: z.string().optional(),
  pods: planSchema.shape.pods,
});

export type Replay = Plan & { signature?: string; foundOn?: string };

const mostBytes = 256 * 1024;

export function readReplay(file: string): Replay {
  return readVersioned(file, 'replay file', mostBytes, replaySchema);
}

export function formatReplay({ signature, foundOn, pods }: Replay): string {
  return `${JSON.stringify({ formatVersion: 1, signature, foundOn, pods }, null, 1)}\n`;
}
