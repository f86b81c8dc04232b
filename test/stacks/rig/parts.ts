// What the stacks need of Debian 13, beyond what the private engine has.
import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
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
