import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { join } from 'node:path';
import { Refusal, exitCode, messageOf } from '../../helpers/history/exit.js';
import { listReleases, saveExitCode } from './nights.js';
import type { Options } from './options.js';

export type Program = [file: string, ...args: string[]];

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One Ctrl-C arrives twice, from the terminal and from npm. */
const sameSignalMs = 1000;

/** Runs each release in turn, whatever became of the last. Only a signal stops it. */
export async function runMatrix(
  podlife: Program,
  night: string,
  releases: string[],
  { history, repeat, runFlags }: Options,
): Promise<{ interrupted: boolean }> {
  const done = listReleases(history, night).find((release) => releases.includes(release));
  if (done) throw new Refusal(`The night ${night} already has a run of ${done}. Leave out --night to begin another.`);

  let child: ChildProcess | undefined;
  let signalledAt: number | undefined;
  const forward = (signal: NodeJS.Signals): void => {
    if (signalledAt !== undefined && Date.now() - signalledAt < sameSignalMs) return;
    signalledAt = Date.now();
    child?.kill(signal === 'SIGHUP' ? 'SIGTERM' : signal);
  };
  for (const signal of stopSignals) process.on(signal, forward);
  try {
    for (const [index, release] of releases.entries()) {
      if (signalledAt !== undefined) break;
      const out = join(history, night, release);
      console.log(`\nKubernetes ${release} (${index + 1} of ${releases.length}), into ${out}`);
      const [file, ...args] = podlife;
      const flags = ['--kubernetes-version', release, '--repeat', String(repeat), '--out', out, ...runFlags];
      // In its own process group, it hears a Ctrl-C once: a second would cut its cleanup short.
      child = spawn(file, [...args, 'run', ...flags], { stdio: ['ignore', 'inherit', 'inherit'], detached: true });
      saveExitCode(history, night, release, await exitCodeOf(child));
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
