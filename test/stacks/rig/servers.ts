import { ensureCached } from '../../../helpers/cluster/cache.js';
import { imageArchive } from '../../support/image-archive.js';
import { serversRoot } from './parts.js';
import { job } from './workshop.js';

/** An archive for `--load`, of Debian's servers. Each image has the stop signal of the official one. */
export async function serverImages() {
  const Env = ['PATH=/usr/local/bin:/usr/sbin:/usr/bin:/opt/busybox'];
  return imageArchive(await ensureCached(serversRoot, job), {
    'servers/nginx:latest': { Env, StopSignal: 'SIGQUIT' },
    'servers/postgres:latest': { Env, StopSignal: 'SIGINT' },
    'servers/node:latest': { Env },
    'servers/plain:latest': { Env },
  });
}
