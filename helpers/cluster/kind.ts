import { once } from 'node:events';
import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Refusal } from '../support/exit.js';
import { type Job, attempt, tail } from './command.js';
import type { Entry } from './ledger.js';
import type { Prepared } from './provider.js';

export const kubeconfigIn = (folder: string): string => join(folder, 'kubeconfig');
/** Not yet redacted. */
export const logsIn = (folder: string): string => join(folder, 'logs');

function kindEnvironment({ name, engine }: Entry, { env }: Prepared, { folder }: Job): Record<string, string> {
  return {
    ...env,
    KUBECONFIG: kubeconfigIn(folder),
    KIND_CLUSTER_NAME: name,
    KIND_EXPERIMENTAL_PROVIDER: engine.kind === 'podman' ? 'podman' : 'docker',
    // On a shared network, nodes of two clusters that reboot together swap addresses.
    KIND_EXPERIMENTAL_DOCKER_NETWORK: name,
    KIND_EXPERIMENTAL_PODMAN_NETWORK: name,
  };
}

/** kind's ERROR line and the end of what its failed command said, without kubeadm's stack trace. */
function kindFailure(output: string): string {
  const [headline = '', ...rest] = output.slice(Math.max(0, output.indexOf('ERROR: '))).split('\n');
  const telling = rest.filter((line) => !/^(I\d{4} |\t|k8s\.io\/|github\.com\/|runtime\.|main\.)/.test(line));
  const hint = headline.includes('could not find a log line')
    ? '\nA node did not boot in the 30 s that kind allows. The machine may be too busy, or out of inotify instances.'
    : '';
  return tail(headline) + tail(telling.join('\n')) + hint;
}

export async function createWithKind(entry: Entry, prepared: Prepared, job: Job): Promise<void> {
  const { signal, folder } = job;
  const file = join(folder, 'kind.yaml');
  // kind reads YAML 1.1, in which a bare `on` or `no` is not a string.
  await writeFile(file, stringify({ ...prepared.config, name: entry.name }, { compat: 'yaml-1.1' }));
  const args = ['create', 'cluster', '--retain', '--name', entry.name, '--config', file];
  const options = { seconds: entry.engine.kind === 'podman' ? 2400 : 600, folder };
  const env = kindEnvironment(entry, prepared, job);

  // On an abort kind is left to the removal of the cluster, which ends it without losing track of a node.
  signal.throwIfAborted();
  const outcome = await Promise.race([
    attempt(prepared.kind, [...args, '--kubeconfig', kubeconfigIn(folder)], { ...options, env }),
    once(signal, 'abort').then(() => Promise.reject(signal.reason as Error)),
  ]);
  await mkdir(logsIn(folder));
  await writeFile(join(logsIn(folder), 'kind-create.log'), outcome.output);
  if (outcome.problem) throw new Refusal(`\`kind create cluster\` ${outcome.problem}.${kindFailure(outcome.output)}`);
  await chmod(kubeconfigIn(folder), 0o600);
}

export async function runSetup(commandLine: string, entry: Entry, prepared: Prepared, job: Job): Promise<void> {
  // Into a file, not a pipe, which something that the command leaves in the background would hold open.
  const log = join(logsIn(job.folder), 'setup.log');
  const args = ['-c', 'exec /bin/sh -c "$1" >"$2" 2>&1', 'sh', commandLine, log];
  const { problem } = await attempt('/bin/sh', args, {
    ...job,
    seconds: 1800,
    env: kindEnvironment(entry, prepared, job),
  });
  if (problem) throw new Refusal(`The --setup command ${problem}.${tail(await readFile(log, 'utf8'))}`);
}

/** kind fails if one node is down, and still writes what the others gave. */
export async function exportWithKind(entry: Entry, prepared: Prepared, job: Job): Promise<void> {
  const logs = logsIn(job.folder);
  const options = { ...job, seconds: 120, env: kindEnvironment(entry, prepared, job) };
  const { problem, output } = await attempt(prepared.kind, ['export', 'logs', '--name', entry.name, logs], options);
  if (problem) await writeFile(join(logs, 'kind-export.log'), `\`kind export logs\` ${problem}.\n${output}`);
}
