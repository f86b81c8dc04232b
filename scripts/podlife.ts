#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { printable } from '../helpers/report/terminal-text.js';
import { exitCode, messageOf } from '../helpers/support/exit.js';
import { redact } from '../helpers/support/redact.js';
import { cleanCommand } from './commands/clean.js';
import { doctorCommand } from './commands/doctor.js';
import { flakesCommand } from './commands/flakes.js';
import { huntCommand } from './commands/hunt.js';
import { judgeCommand } from './commands/judge.js';
import { listCommand } from './commands/list.js';
import { proveCommand } from './commands/prove.js';
import { runCommand } from './commands/run.js';
import { watchCommand } from './commands/watch.js';
import { whyCommand } from './commands/why.js';

// Each command loads its code only when it runs, so that help is quick and `list` loads no client.
const { version, description } = createRequire(import.meta.url)('podlife/package.json') as Record<string, string>;
const program = new Command('podlife')
  .description(`${description ?? ''}.`)
  .version(version ?? '')
  .exitOverride()
  .showHelpAfterError('Add --help for usage.')
  .addHelpText(
    'after',
    '\nExamples:\n  podlife run                    make a kind cluster, test it, delete it\n  podlife run --context staging  test an existing cluster, harmlessly\n  podlife help run               the flags of one command',
  );
for (const command of [
  runCommand,
  watchCommand,
  listCommand,
  judgeCommand,
  huntCommand,
  proveCommand,
  flakesCommand,
  doctorCommand,
  whyCommand,
  cleanCommand,
]) {
  program.addCommand(command().copyInheritedSettings(program));
}

// A reader that has had enough, such as `head`, must not stop a run before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? exitCode.ok : exitCode.refused;
  const expected =
    error instanceof Error &&
    ['Refusal', 'CannotConnect', 'ApiError', 'Unreachable', 'WaitRanOut'].includes(error.name);
  if (error instanceof Error && error.name === 'Interrupted') process.exitCode = exitCode.interrupted;
  else if (!(error instanceof CommanderError)) {
    const cause = expected ? messageOf(error) : ((error as Error).stack ?? messageOf(error));
    console.error(printable(redact(`podlife: ${cause}`)));
  }
}

// A user's scenario may have left a timer or a socket open.
process.stdout.write('', () => process.exit());
