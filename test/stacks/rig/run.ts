import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { stringify } from 'yaml';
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
  const entriesOf = (id) => {
    const { record } = checks.find((check) => check.id === id).attempts.at(-1);
    return readFileSync(join(out, record), 'utf8').trim().split('\n').map(JSON.parse);
  };
  return {
    exitCode,
    folder: out,
    output: all.slice(-6000),
    cluster,
    check: (id) => checks.find((check) => check.id === id),
    /** The entries of a check's last record. */
    entriesOf,
    /** What the record has of the logs of the pods whose names begin so. */
    logsOf(id, pod) {
      const logs = entriesOf(id).filter(({ of, shows }) => of === 'log' && shows.pod.startsWith(pod));
      expect(logs, id).to.have.length.above(0);
      return logs.map(({ shows }) => shows.text).join('\n');
    },
    idsWith: (verdict) => checks.filter((check) => check.verdict === verdict).map(({ id }) => id),
  };
}

/** `expected` has every check that fails, by the end of its id, with what its message says. */
export function expectFailures({ idsWith, check, output }, expected) {
  expect(idsWith('fail'), output).to.have.members(Object.keys(expected).map((id) => `workload.${id}`));
  for (const [id, says] of Object.entries(expected)) expect(check(`workload.${id}`).message, id).to.match(says);
}

/** `--workload` on these objects, a YAML document each, on a new cluster of the private engine. */
export function runObjects(name, objects, settings = {}) {
  const workload = join(runs, `${name}.manifests.yaml`);
  mkdirSync(runs, { recursive: true });
  writeFileSync(
    workload,
    objects.map((object) => stringify(object, { version: '1.1', aliasDuplicateObjects: false })).join('---\n'),
  );
  return runPodlife(name, {}, { engine: 'private', workload: [workload], ...settings });
}
