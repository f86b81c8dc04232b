// What the private engine needs of the machine itself.
import { existsSync, readFileSync, statfsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { Refusal } from '../../support/exit.js';
import { cachePath, withLock } from '../cache.js';
import { type Job, attempt, findProgram, pathWith, run } from '../command.js';

export interface Machine {
  /** The text of /etc/os-release. */
  osRelease: string;
  isRoot: boolean;
  /** CAP_SYS_ADMIN and CAP_NET_ADMIN, which root in an ordinary container lacks. */
  isPrivileged: boolean;
  hasMicromamba: boolean;
  cacheIsOnOverlay: boolean;
}

export const systemPath = (): string => [pathWith(), '/usr/sbin', '/sbin'].join(delimiter);

const readOrEmpty = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function inspectMachine(): Machine {
  const [overlayMagic, netAdmin, sysAdmin] = [0x794c7630, 1n << 12n, 1n << 21n];
  const capabilities = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readOrEmpty('/proc/self/status'))?.[1] ?? '0'}`);
  return {
    osRelease: readOrEmpty('/etc/os-release'),
    isRoot: process.getuid?.() === 0,
    isPrivileged: (capabilities & (netAdmin | sysAdmin)) === (netAdmin | sysAdmin),
    hasMicromamba: findProgram('micromamba') !== undefined,
    cacheIsOnOverlay: statfsSync(nearestExisting(cachePath())).type === overlayMagic,
  };
}

/** What the private engine needs and this machine lacks. */
export function obstacles(machine: Machine, mustDownload: boolean): string[] {
  const release = Number(/^VERSION_ID="?(\d+)/m.exec(machine.osRelease)?.[1] ?? Infinity);
  const isDebian = /^ID="?debian"?$/m.test(machine.osRelease) && release >= 12;
  return [
    !isDebian && 'Debian 12 or later',
    !machine.isRoot && 'root',
    machine.isRoot && !machine.isPrivileged && 'CAP_SYS_ADMIN and CAP_NET_ADMIN (in a container: --privileged)',
    mustDownload && !machine.hasMicromamba && 'micromamba on the PATH (see mamba.readthedocs.io)',
    machine.cacheIsOnOverlay && 'PODLIFE_CACHE set to a folder that is not on overlayfs',
  ].filter((obstacle) => obstacle !== false);
}

export function missingPackages(mustBootstrap: boolean): string[] {
  const packageOf = {
    runc: 'runc',
    iptables: 'iptables',
    ip: 'iproute2',
    ...(mustBootstrap && { mmdebstrap: 'mmdebstrap' }),
  };
  return Object.entries(packageOf).flatMap(([program, name]) => (findProgram(program, systemPath()) ? [] : [name]));
}

/** A failure is ignored, since it may be that of a source other than Debian's. */
async function updatePackageLists(job: Job): Promise<void> {
  await attempt('apt-get', ['update', '-qq'], { ...job, seconds: 300 });
}

export async function installPackages(packages: string[], job: Job): Promise<void> {
  const install = async (): Promise<void> => {
    await updatePackageLists(job);
    // Not ended by an abort: dpkg stopped halfway would leave the machine's packages broken.
    await run(
      'apt-get',
      ['install', '-qq', '-y', '--no-install-recommends', '-oDPkg::Lock::Timeout=120', ...packages],
      {
        seconds: 900,
        env: { DEBIAN_FRONTEND: 'noninteractive', PATH: systemPath() },
      },
    );
  };
  await withLock('apt', install, job.signal);
}

/** Whether this machine's apt refuses a package list that has expired. A mirror that is a snapshot needs that off. */
export async function aptExpirySetting(job: Job): Promise<string[]> {
  const setting = (await run('apt-config', ['dump', 'Acquire::Check-Valid-Until'], { ...job, seconds: 60 })).trim();
  return setting ? [setting] : [];
}

/** The mirror that this machine's apt uses. */
export function debianMirror(job: Job): Promise<string> {
  const args = ['indextargets', '--format', '$(REPO_URI)', 'Origin: Debian', 'Label: Debian'];
  const listed = async (): Promise<string | undefined> =>
    /\S+/.exec(await run('apt-get', args, { ...job, seconds: 60 }))?.[0];
  const find = async (): Promise<string> => {
    const mirror = (await listed()) ?? (await updatePackageLists(job).then(listed));
    if (!mirror)
      throw new Refusal("apt reaches no Debian mirror. Check that `apt-get update` works with Debian's source.");
    return mirror;
  };
  return withLock('apt', find, job.signal);
}
