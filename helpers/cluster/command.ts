import { accessSync, constants, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { Refusal } from '../support/exit.js';
import type { Progress } from '../support/progress.js';
import { endGroup, identify } from './processes.js';

export interface CommandOptions {
  seconds: number;
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** Its standard input. */
  inputFile?: string;
  /** Where the command's pid file is kept while it runs, so that a later run can end it if this one is killed. */
  folder?: string;
}

/** What the steps of making one cluster share. `folder` is the cluster's own and is removed with it. */
export interface Job {
  signal: AbortSignal;
  progress: Progress;
  folder: string;
}

export interface CommandResult {
  /** Undefined on success, else such as "exited with code 1". */
  problem: string | undefined;
  stdout: string;
  output: string;
}

export const pidFileSuffix = '.command';

/** Runs a command in a process group of its own, out of reach of Ctrl-C. Throws only when `signal` aborts. */
export async function attempt(file: string, args: string[], options: CommandOptions): Promise<CommandResult> {
  const { seconds, env, signal, folder, inputFile } = options;
  signal?.throwIfAborted();
  const stdin = inputFile === undefined ? 'ignore' : { file: inputFile };
  const child = execa(file, args, { env, detached: true, stdin, all: true, reject: false });
  const leader = identify(child.pid);
  const pidFile = folder && leader && join(folder, `${leader.pid}${pidFileSuffix}`);
  if (pidFile) writeFileSync(pidFile, JSON.stringify(leader));

  const deadline = AbortSignal.timeout(seconds * 1000);
  const stop = (): void => {
    // A descendant that has left the group may still hold the pipes.
    void endGroup(leader).then(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    });
  };
  for (const source of [deadline, signal]) source?.addEventListener('abort', stop);
  const result = await child;
  for (const source of [deadline, signal]) source?.removeEventListener('abort', stop);
  if (pidFile) rmSync(pidFile, { force: true });
  signal?.throwIfAborted();

  let problem: string | undefined;
  if (deadline.aborted) problem = `did not finish within ${seconds} s`;
  else if (result.code === 'ENOENT') problem = 'is not installed';
  else if (result.signal) problem = `was ended by ${result.signal}`;
  else if (result.exitCode) problem = `exited with code ${result.exitCode}`;
  else if (result.failed) problem = `failed (${result.originalMessage ?? ''})`;
  const { stdout = '', all = '' } = result as { stdout?: string; all?: string };
  return { problem, stdout, output: all };
}

/** As `attempt`, but gives the standard output and turns a failure into a Refusal. */
export async function run(file: string, args: string[], options: CommandOptions): Promise<string> {
  const { problem, stdout, output } = await attempt(file, args, options);
  if (problem) throw new Refusal(`\`${[basename(file), ...args.slice(0, 2)].join(' ')}\` ${problem}.${tail(output)}`);
  return stdout;
}

/** The last lines of some output, indented and safe to print, to be appended to a message. */
export function tail(output: string, count = 15): string {
  return stripVTControlCharacters(output.slice(-100_000))
    .split(/[\r\n]+/)
    .map((line) => line.replace(/\p{Cc}/gu, ' ').trimEnd())
    .filter(Boolean)
    .slice(-count)
    .map((line) => `\n  ${line.slice(0, 400)}`)
    .join('');
}

export function pathWith(...folders: string[]): string {
  return [...folders, process.env.PATH].filter(Boolean).join(delimiter);
}

export function findProgram(name: string, path = pathWith()): string | undefined {
  return path
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
      } catch {
        return false;
      }
    });
}
