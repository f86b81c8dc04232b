import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';

/** Pids are reused, so a process is known by its pid and when it started. */
export const processId = z.object({ pid: z.number().int().min(1), started: z.string() });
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
  if (pid === undefined) return undefined;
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

/** Signals a process, or with a negative number a group. False when there is none. */
export function signalProcess(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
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
  signalProcess(-leader.pid, 'SIGTERM');
  await becomes(() => !isAlive(leader), graceMs);
  signalProcess(-leader.pid, 'SIGKILL');
  await becomes(() => !isAlive(leader), 5000);
}
