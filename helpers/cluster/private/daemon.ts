// One Docker daemon for all runs that share a cache, in a network namespace with no route out.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../support/exit.js';
import { unescapeMountPath } from '../../support/text.js';
import { cachePath, folderOf, isCached, shortHash, withLock } from '../cache.js';
import { attempt, run, tail } from '../command.js';
import { type Engine, ask, askLines } from '../engine.js';
import { readEntries, readJson, stateOf, writeJson } from '../ledger.js';
import { type ProcessId, becomes, endGroup, identify, isAlive, processId } from '../processes.js';
import { enginePart } from './downloads.js';
import { systemPath } from './machine.js';

const daemons = ['dockerd', 'containerd'] as const;
type Daemon = (typeof daemons)[number];

// Not in the cache, whose path may be too long for a socket.
const runPath = (...parts: string[]): string => join(`/run/podlife-${shortHash(cachePath())}`, ...parts);
const dataPath = (...parts: string[]): string => cachePath('engine', ...parts);
const idOf = (daemon: Daemon): ProcessId | undefined => readJson(runPath(`${daemon}.json`), processId);

/** The flag that takes `nsenter` into the engine's network. */
export const enterNetwork = (): string => `--net=${runPath('netns')}`;
export const engineIsRunning = (): boolean => daemons.every((daemon) => isAlive(idOf(daemon)));

export function privateEngine(): Engine {
  return {
    kind: 'private',
    command: join(folderOf(enginePart), 'docker'),
    // The user's contexts, certificates and proxies are for another engine.
    env: {
      DOCKER_HOST: `unix://${runPath('docker.sock')}`,
      DOCKER_CONFIG: runPath('client'),
      DOCKER_CONTEXT: '',
      DOCKER_TLS: '',
      DOCKER_TLS_VERIFY: '',
      DOCKER_API_VERSION: '',
    },
  };
}

/** Deepest first. */
function mounts(): string[] {
  return readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => unescapeMountPath(line.split(' ')[4] ?? ''))
    .filter((path) => [runPath(), dataPath()].some((root) => `${path}/`.startsWith(`${root}/`)))
    .reverse();
}

async function ensureNetwork(): Promise<void> {
  const options = { seconds: 30, env: { PATH: systemPath() } };
  if (!mounts().includes(runPath('netns'))) {
    await writeFile(runPath('netns'), '');
    await run('unshare', [enterNetwork(), 'true'], options);
  }
  await run('nsenter', [enterNetwork(), 'ip', 'link', 'set', 'lo', 'up'], options);
}

async function launch(
  daemon: Daemon,
  configuration: string,
  flag: string,
  ready: () => Promise<boolean>,
): Promise<void> {
  const [file, logFile] = [runPath(`${daemon}.conf`), runPath(`${daemon}.log`)];
  if (!isAlive(idOf(daemon))) {
    await writeFile(file, configuration);
    for (const stale of ['pid', 'sock']) await rm(runPath(`${daemon}.${stale}`), { force: true });
    const log = openSync(logFile, 'w');
    const env = { PATH: `${folderOf(enginePart)}:${systemPath()}` };
    const child = spawn('nsenter', [enterNetwork(), daemon, flag, file], {
      detached: true,
      cwd: '/',
      env,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    child.unref();
    writeJson(runPath(`${daemon}.json`), identify(child.pid) ?? null);
    await once(child, 'spawn');
  }
  const settled = await becomes(async () => !isAlive(idOf(daemon)) || (await ready()), 90_000);
  if (settled && isAlive(idOf(daemon))) return;
  throw new Refusal(`The private engine's ${daemon} did not start.${tail(readFileSync(logFile, 'utf8'), 8)}`);
}

async function start(): Promise<void> {
  await mkdir(runPath(), { recursive: true, mode: 0o700 });
  await mkdir(dataPath(), { recursive: true, mode: 0o711 });
  await ensureNetwork();

  // Left to itself, dockerd would use the machine's containerd if there is one.
  const socket = runPath('containerd.sock');
  const containerd = [
    'version = 2',
    `root = ${JSON.stringify(dataPath('containerd'))}`,
    `state = "${runPath('containerd')}"`,
    'disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]',
    `grpc.address = "${socket}"`,
  ];
  await launch('containerd', containerd.join('\n'), '--config', () => Promise.resolve(existsSync(socket)));

  const { command, env } = privateEngine();
  const dockerd = {
    hosts: [env.DOCKER_HOST],
    containerd: socket,
    pidfile: runPath('dockerd.pid'),
    group: 'root',
    dns: ['127.0.0.1'],
    'data-root': dataPath('docker'),
    'exec-root': runPath('exec'),
  };
  const answers = async (): Promise<boolean> => !(await attempt(command, ['version'], { seconds: 30, env })).problem;
  await launch('dockerd', JSON.stringify(dockerd), '--config-file', answers);
}

/** The caller's cluster must be in the ledger already, or another run could stop the engine as unused. */
export async function startEngine(signal: AbortSignal): Promise<void> {
  await mkdir('/lib/modules', { recursive: true }); // kind mounts it, even where the kernel has no modules.
  await withLock('daemon', start, signal);
}

/** Nodes outlive a daemon that was killed, and only a daemon can remove them. False if none runs afterwards. */
async function revive(hadNodes = false): Promise<boolean> {
  if (!isCached(enginePart) || !(hadNodes || existsSync(runPath('dockerd.json')))) return engineIsRunning();
  return start().then(() => true, engineIsRunning);
}

export const reviveEngine = (hadNodes: boolean): Promise<boolean> => withLock('daemon', () => revive(hadNodes));

async function removeStrays(engine: Engine): Promise<void> {
  const strays = await askLines(engine, ['ps', '--all', '--quiet']);
  if (strays.length > 0) await ask(engine, ['rm', '--force', '--volumes', ...strays]);
  await ask(engine, ['network', 'prune', '--force']);
}

export function engineLeftovers(): string[] {
  if (!existsSync(runPath())) return [];
  const running = daemons.filter((daemon) => isAlive(idOf(daemon)));
  return [...running, ...(mounts().length > 0 ? ['network namespace and mounts'] : []), `folder ${runPath()}`];
}

/** Stops the engine unless a live or kept cluster uses it. Gives what was removed. */
export async function stopEngineIfUnused(): Promise<string[]> {
  if (!existsSync(runPath())) return [];
  return withLock('daemon', async () => {
    if (readEntries().some((entry) => entry.engine.kind === 'private' && stateOf(entry) !== 'abandoned')) return [];
    const leftovers = engineLeftovers();
    // A daemon that has stopped answering must still be stopped.
    if (engineIsRunning() || (await revive())) await removeStrays(privateEngine()).catch(() => undefined);
    for (const daemon of daemons) await endGroup(idOf(daemon), 20_000);
    for (const path of mounts()) await run('umount', ['--lazy', path], { seconds: 30 });
    await rm(runPath(), { recursive: true, force: true });
    return leftovers;
  });
}
