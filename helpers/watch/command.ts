/** Runs the user's command as if podlife were not there. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Refusal, messageOf } from '../support/exit.js';

export interface RunningCommand {
  /** Resolves with why it failed, or with nothing. */
  ended: Promise<string | undefined>;
  child: ChildProcess;
}

/**
 * It has podlife's terminal and is in its process group, so Ctrl-C, Ctrl-Z and a hang-up reach it directly. It holds
 * no pipe of podlife's, so it outlives it. execa is not used, since it ends its children when their parent exits.
 */
export async function startCommand([program = '', ...args]: string[]): Promise<RunningCommand> {
  try {
    const child = spawn(program, args, { stdio: 'inherit' });
    const ended = new Promise<string | undefined>((resolve) =>
      child.once('exit', (code, signal) => resolve(failureOf(code, signal))),
    );
    await once(child, 'spawn');
    return { child, ended };
  } catch (error) {
    const reasons: Record<string, string | undefined> = { ENOENT: 'it was not found', EACCES: 'it is not executable' };
    const why = reasons[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Refusal(`Cannot run "${program}": ${why}. Give a program and its arguments, or use sh -c.`);
  }
}

function failureOf(code: number | null, signal: string | null): string | undefined {
  if (code === 0) return undefined;
  return code === null ? `was ended by ${signal ?? 'a signal'}` : `exited with code ${code}`;
}
