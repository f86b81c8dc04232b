// All that the private engine and its nodes are made of. Only this file needs the network.
import { rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { Refusal } from '../../support/exit.js';
import { type Download, withLock } from '../cache.js';
import { type Job, attempt, run, tail } from '../command.js';
import { kindForPrivateNode } from '../kind-release.js';
import { type Runtime, oldestKubernetesVersion } from '../versions.js';
import { aptExpirySetting, debianMirror, systemPath } from './machine.js';

export interface Part extends Download {
  source: 'Debian' | 'conda-forge';
  what: string;
}

// Debian 12's Docker asks for every capability on --privileged, and fails on a machine that withholds one.
// Debian 13's asks only for those that the machine has, and runs on Debian 12.
const suite = 'trixie';
const channel = ['--override-channels', '--channel', 'conda-forge'];

export async function bootstrap(
  flags: string[],
  target: string,
  scratch: string,
  job: Job,
  from = suite,
): Promise<void> {
  const source = `deb ${await debianMirror(job)} ${from} main`;
  const asOnMachine = (await aptExpirySetting(job)).map((setting) => `--aptopt=${setting}`);
  // In a mount namespace of its own, its mounts go when it does, however it ends.
  await run('unshare', ['--mount', 'mmdebstrap', ...asOnMachine, ...flags, from, target, source], {
    ...job,
    seconds: 1800,
    env: { TMPDIR: scratch, PATH: systemPath() },
  });
}

async function moveAll(from: string, files: string[], into: string): Promise<void> {
  for (const file of files) await rename(join(from, file), join(into, basename(file)));
}

/** `files` are under /usr. */
function debianPart(name: string, what: string, recipe: { suite: string; flags: string[]; files: string[] }): Part {
  return {
    name,
    source: 'Debian',
    what,
    recipe,
    async fetch(into, scratch, job) {
      await bootstrap(recipe.flags, join(scratch, 'root'), scratch, job, recipe.suite);
      await moveAll(join(scratch, 'root/usr'), recipe.files, into);
    },
  };
}

export const enginePart = debianPart('engine', 'Docker and containerd', {
  suite,
  flags: ['--variant=extract', '--include=docker.io,docker-cli'],
  files: ['sbin/dockerd', 'sbin/docker-proxy', 'bin/docker', 'bin/containerd', 'bin/containerd-shim-runc-v2'],
});

// No stable Debian has containerd 2. This suite moves, so only --runtime containerd-2 depends on it.
const containerd2Part = debianPart('containerd-2', 'containerd 2', {
  suite: 'forky',
  flags: ['--variant=extract', '--include=containerd'],
  files: ['bin/containerd', 'bin/containerd-shim-runc-v2', 'bin/ctr'],
});

/** What replaces the containerd of the nodes' system. */
export function runtimeParts(runtime: Runtime): Part[] {
  return runtime === 'containerd-2' ? [containerd2Part] : [];
}

const nodePackages = [
  'systemd,systemd-sysv,dbus,containerd,runc,containernetworking-plugins,iptables,iproute2,conntrack,kmod,procps',
  'mount,fuse3,fuse-overlayfs,curl,jq,openssh-server,etcd-server,busybox-static,catatonit',
];
const systemFlags = ['--variant=minbase', `--include=${nodePackages.join(',')}`];
export const systemPart: Part = {
  name: 'system',
  source: 'Debian',
  what: "the nodes' operating system",
  recipe: { suite, systemFlags },
  fetch: (into, scratch, job) => bootstrap(systemFlags, join(into, 'root.tar'), scratch, job),
};

/** Without `programs` it keeps the whole environment, as `env`. */
function condaPart(name: string, what: string, packages: string[], programs?: string[]): Part {
  return {
    name,
    source: 'conda-forge',
    what,
    recipe: { packages, programs },
    async fetch(into, scratch, job) {
      const prefix = join(scratch, 'env');
      const args = ['create', '--quiet', '--yes', '--prefix', prefix, ...channel, ...packages];
      await withLock('conda', () => run('micromamba', args, { ...job, seconds: 1800 }), job.signal);
      await (programs ? moveAll(join(prefix, 'bin'), programs, into) : rename(prefix, join(into, 'env')));
    },
  };
}

export const nodeJsPart = condaPart('nodejs', 'Node.js, for the CSI driver', ['nodejs=22']);

export function kindPart(release: string): Part {
  const version = kindForPrivateNode(release);
  return condaPart(`conda-kind-${version}`, `kind ${version}`, [`kubernetes-kind==${version}`], ['kind']);
}

export function kubernetesPart(version: string): Part {
  const servers = ['apiserver', 'controller-manager', 'scheduler', 'proxy'].map((name) => `kube-${name}`);
  return condaPart(
    `kubernetes-${version}`,
    `Kubernetes ${version} and CoreDNS`,
    [`kubernetes-server==${version}`, `kubernetes-client==${version}`, 'coredns'],
    ['kubeadm', 'kubelet', 'kubectl', 'coredns', ...servers],
  );
}

const searchSchema = z.object({ result: z.object({ pkgs: z.array(z.object({ version: z.string() })) }) });

async function versionsOf(name: string, signal?: AbortSignal): Promise<string[]> {
  const args = ['search', '--json', ...channel, name];
  const { problem, stdout, output } = await attempt('micromamba', args, { seconds: 300, signal });
  const found = problem ? undefined : searchSchema.safeParse(JSON.parse(stdout)).data?.result.pkgs;
  if (!found?.length)
    throw new Refusal(`Cannot list conda-forge's releases of ${name}. Is it reachable?${tail(output, 5)}`);
  return found.map(({ version }) => version);
}

export async function checkCondaHas(version: string, signal?: AbortSignal): Promise<void> {
  const servers = await versionsOf('kubernetes-server', signal);
  const clients = await versionsOf('kubernetes-client', signal);
  const usable = [...new Set(servers)].filter(
    (each) => clients.includes(each) && semver.satisfies(each, `>=${oldestKubernetesVersion}`),
  );
  if (usable.includes(version)) return;
  throw new Refusal(
    `conda-forge has no Kubernetes ${version}, so the private engine cannot build it. It has ${semver.sort(usable).join(', ')}.`,
  );
}
