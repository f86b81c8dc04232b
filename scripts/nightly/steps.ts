import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { exitCode, messageOf } from '../../helpers/support/exit.js';
import { saveExitCode } from './nights.js';

export type Program = [file: string, ...args: string[]];

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One Ctrl-C arrives twice, from the terminal and from npm. */
const sameSignalMs = 1000;

/** One call of podlife. */
export interface Step {
  title: string;
  args: string[];
  out: string;
}

/** Takes each step in turn, whatever became of the last. Only a signal stops it. */
export async function runSteps(podlife: Program, steps: Step[]): Promise<{ interrupted: boolean }> {
  let child: ChildProcess | undefined;
  let signalledAt: number | undefined;
  const forward = (signal: NodeJS.Signals): void => {
    if (signalledAt !== undefined && Date.now() - signalledAt < sameSignalMs) return;
    signalledAt = Date.now();
    child?.kill(signal === 'SIGHUP' ? 'SIGTERM' : signal);
  };
  for (const signal of stopSignals) process.on(signal, forward);
  try {
    for (const [index, { title, args, out }] of steps.entries()) {
      if (signalledAt !== undefined) break;
      console.log(`\n${title} (${index + 1} of ${steps.length}), into ${out}`);
      const [file, ...leading] = podlife;
      // In its own process group, it hears a Ctrl-C once: a second would cut its cleanup short.
      child = spawn(file, [...leading, ...args], { stdio: ['ignore', 'inherit', 'inherit'], detached: true });
      saveExitCode(out, await exitCodeOf(child));
    }
  } finally {
    for (const signal of stopSignals) process.off(signal, forward);
  }
  return { interrupted: signalledAt !== undefined };
}

async function exitCodeOf(child: ChildProcess): Promise<number> {
  try {
    const [code, signal] = (await once(child, 'exit')) as [number, null] | [null, NodeJS.Signals];
    return signal === null ? code : 128 + constants.signals[signal];
  } catch (error) {
    console.error(`Cannot start podlife: ${messageOf(error)}`);
    return exitCode.refused;
  }
}
