import { z } from 'zod';
import { Refusal } from '../support/exit.js';
import { withoutSecrets } from '../support/redact.js';
import { type CommandOptions, type Job, attempt, run, tail } from './command.js';

export const engineSchema = z.object({
  kind: z.enum(['docker', 'podman', 'private']),
  /** The docker or podman client. */
  command: z.string(),
  /** What the client needs on top of podlife's own environment. */
  env: z.record(z.string(), z.string()),
});
export type Engine = z.infer<typeof engineSchema>;

export interface EngineFacts {
  version: string;
  memoryBytes: number;
  kernel: string;
}

export type Probe = { engine: Engine; facts: EngineFacts } | { whyUnavailable: string };

const infoFormats = {
  docker: '{{.ServerVersion}} {{.MemTotal}} {{.KernelVersion}}',
  podman: '{{.Version.Version}} {{.Host.MemTotal}} {{.Host.Kernel}}',
};

/** The variables that select the engine are pinned, so that clean-up from another shell finds the same one. */
export function usersEngine(kind: 'docker' | 'podman'): Engine {
  const env: Record<string, string> = kind === 'docker' ? { DOCKER_HOST: '', DOCKER_CONTEXT: '' } : {};
  const names =
    kind === 'docker'
      ? ['DOCKER_HOST', 'DOCKER_CONTEXT', 'DOCKER_TLS_VERIFY', 'DOCKER_CERT_PATH']
      : ['CONTAINER_HOST', 'CONTAINER_CONNECTION'];
  for (const name of names) if (process.env[name]) env[name] = process.env[name];
  return { kind, command: kind, env };
}

export async function probe(kind: 'docker' | 'podman', signal?: AbortSignal): Promise<Probe> {
  const engine = usersEngine(kind);
  const { problem, stdout, output } = await attempt(kind, ['info', '--format', infoFormats[kind]], {
    seconds: 20,
    signal,
  });
  const [, version, memory, kernel] = /^(\S+) ([1-9]\d*) (\S+)$/m.exec(stdout) ?? [];
  if (!problem && version && kernel) return { engine, facts: { version, memoryBytes: Number(memory), kernel } };
  if (problem === 'is not installed') return { whyUnavailable: `${kind} is not installed` };
  const said = tail(output.replace(stdout, ''), 1).trim();
  return {
    whyUnavailable: `${kind} does not answer (${said === '' ? `\`${kind} info\` ${problem ?? 'was empty'}` : said})`,
  };
}

export function ask(engine: Engine, args: string[], options: Partial<CommandOptions> = {}): Promise<string> {
  return run(engine.command, args, { seconds: 120, ...options, env: engine.env });
}

export async function askLines(engine: Engine, args: string[], options?: Partial<CommandOptions>): Promise<string[]> {
  return (await ask(engine, args, options)).split('\n').filter(Boolean);
}

export async function hasImage(engine: Engine, image: string, signal: AbortSignal): Promise<boolean> {
  const args = ['image', 'inspect', '--format', '{{.Id}}', image];
  return !(await attempt(engine.command, args, { seconds: 60, env: engine.env, signal })).problem;
}

/** Gives what the engine said if it failed. */
export async function pullImage(engine: Engine, image: string, job: Job): Promise<string | undefined> {
  const options = { ...job, env: engine.env, seconds: 1800 };
  const { problem, output } = await attempt(engine.command, ['pull', '--quiet', image], options);
  return problem && withoutSecrets(output || `It ${problem}.`);
}

/** Through the standard output, since a confined client, such as Docker's snap, may not write to podlife's cache. */
export async function saveImage(engine: Engine, image: string, file: string, job: Job): Promise<void> {
  const args = ['-c', 'exec "$1" save "$2" >"$3"', 'sh', engine.command, image, file];
  const { problem, output } = await attempt('/bin/sh', args, { ...job, env: engine.env, seconds: 1800 });
  if (problem) throw new Refusal(`\`${engine.kind} save ${image}\` ${problem}.${tail(output, 3)}`);
}

export const clusterLabel = 'io.x-k8s.kind.cluster';
export const roleLabel = 'io.x-k8s.kind.role';

export function containersOf(engine: Engine, cluster: string): Promise<string[]> {
  return askLines(engine, ['ps', '--all', '--quiet', '--filter', `label=${clusterLabel}=${cluster}`], { seconds: 30 });
}
