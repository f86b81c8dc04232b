import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { readResults } from '../../../helpers/history/results-file.js';
import { runsFolder, timeStamp } from '../../../helpers/support/run-name.js';
import { root } from '../../support/cli.js';

const runs = join(root, runsFolder, `stacks-${timeStamp()}`);

/** Runs podlife in a stack's network, if that is given as a flag of `nsenter`. The run folder and its log are kept. */
export async function runPodlife(name, { network, env }, settings, flags = []) {
  const [config, log, out] = [`${name}.yaml`, `${name}.log`, name].map((file) => join(runs, file));
  mkdirSync(runs, { recursive: true });
  writeFileSync(config, JSON.stringify({ ...settings, out }));
  const command = [process.execPath, '--import', 'tsx', 'scripts/podlife.ts', 'run', '--config', config, ...flags];
  const output = ['pipe', { file: log, append: true }];
  const options = { cwd: root, env, reject: false, all: true, stdin: 'ignore', stdout: output, stderr: output };
  const [file, ...args] = network ? ['nsenter', network, ...command] : command;
  const { exitCode, all } = await execa(file, args, options);
  if (exitCode === 2) throw new Error(all);
  const { cluster, checks } = readResults(out);
  return {
    exitCode,
    folder: out,
    output: all.slice(-6000),
    cluster,
    check: (id) => checks.find((check) => check.id === id),
    idsWith: (verdict) => checks.filter((check) => check.verdict === verdict).map(({ id }) => id),
  };
}
