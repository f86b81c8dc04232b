import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';

/** Pids are reused, so a process is known by its pid and when it started. */
export const processId = z.object({ pid: z.number().int().min(2), started: z.string() });
export type ProcessId = z.infer<typeof processId>;

function startOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env, timeout: 10_000 }).trim();
  }
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z') return undefined;
  return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${fields[19] ?? ''}`;
}

/** Undefined when no such process runs. */
export function identify(pid: number | undefined): ProcessId | undefined {
  // To kill(2), 1 is init, 0 the caller's own group, and the group of 1 every process there is.
  if (pid === undefined || pid <= 1) return undefined;
  try {
    const started = startOf(pid);
    return started ? { pid, started } : undefined;
  } catch {
    return undefined;
  }
}

export function isAlive(id: ProcessId | undefined): id is ProcessId {
  return id !== undefined && identify(id.pid)?.started === id.started;
}

function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

/** False when it has ended. */
export function signalProcess(id: ProcessId, signal: NodeJS.Signals): boolean {
  return isAlive(id) && send(id.pid, signal);
}

/**
 * Signals the group that a process leads, or led. False when that is empty. A pid is not given out again while its
 * group has members, so another process with that pid shows that the group has gone.
 */
export function signalGroup({ pid, started }: ProcessId, signal: NodeJS.Signals | 0): boolean {
  const isReused = (identify(pid)?.started ?? started) !== started;
  return pid > 1 && !isReused && send(-pid, signal);
}

/** False when the time ran out first. */
export async function becomes(condition: () => boolean | Promise<boolean>, withinMs: number): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}

/** Ends a process and the group that it leads: politely, then by force. */
export async function endGroup(leader: ProcessId | undefined, graceMs = 3000): Promise<void> {
  if (!isAlive(leader)) return;
  signalGroup(leader, 'SIGTERM');
  await becomes(() => !isAlive(leader), graceMs);
  signalGroup(leader, 'SIGKILL');
  await becomes(() => !isAlive(leader), 5000);
}
