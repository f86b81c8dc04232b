// What the stacks need of Debian 13, beyond what the private engine has.
import { readFileSync } from 'node:fs';
import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { bootstrap } from '../../../helpers/cluster/private/downloads.js';

const podmanFlags = [
  '--variant=minbase',
  '--include=podman,runc,aardvark-dns,nftables,iptables,iproute2,mount,catatonit',
];
export const podmanRoot = {
  name: 'stacks-podman',
  recipe: podmanFlags,
  fetch: (into, scratch, job) => bootstrap(podmanFlags, into, scratch, job),
};

const kernelFlags = ['--variant=extract', '--include=linux-image-cloud-amd64'];
export const kernel = {
  name: 'stacks-kernel',
  recipe: kernelFlags,
  async fetch(into, scratch, job) {
    const root = join(scratch, 'root');
    await bootstrap(kernelFlags, root, scratch, job);
    const [release] = await readdir(join(root, 'usr/lib/modules'));
    await rename(join(root, `boot/vmlinuz-${release}`), join(into, 'vmlinuz'));
    await rename(join(root, 'usr/lib/modules'), join(into, 'modules'));
  },
};

const serverFlags = [
  '--variant=extract',
  '--include=nginx,postgresql-17,nodejs,redis-server,etcd-server,busybox-static',
];
const assembleServers = fileURLToPath(new URL('../servers/assemble', import.meta.url));
export const serversRoot = {
  name: 'stacks-servers',
  recipe: [serverFlags, readFileSync(assembleServers, 'utf8')],
  async fetch(into, scratch, job) {
    await bootstrap(serverFlags, into, scratch, job);
    await execa(assembleServers, [into]);
  },
};

/** One program, which has the name of its package. */
function debianProgram(name, program, folder) {
  const flags = ['--variant=extract', `--include=${program}`];
  return {
    name,
    recipe: flags,
    async fetch(into, scratch, job) {
      await bootstrap(flags, join(scratch, 'root'), scratch, job);
      await rename(join(scratch, 'root', folder, program), join(into, program));
    },
  };
}

export const registry = debianProgram('stacks-registry', 'docker-registry', 'usr/bin');
export const nginx = debianProgram('stacks-nginx', 'nginx', 'usr/sbin');
