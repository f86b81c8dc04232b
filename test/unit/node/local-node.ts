// A "node" that is a bash on this machine. It can be connected to, and has no way to shut anything down.
import { readFileSync } from 'node:fs';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { NodeAccess } from '../../../helpers/node/node-access.js';
import { processChannel } from '../../../helpers/node/process-channel.js';

/** A node's tools are GNU's. */
export const onLinux = process.platform === 'linux';

export function localNode() {
  return new NodeAccess('local', { connect: async () => processChannel('bash', []) });
}

export function until(what, holds) {
  return waitFor({ what, limitMs: 10_000, everyMs: 20 }, async () => (await holds()) || notYet('not so'));
}

/** A file of a process under /proc, or nothing once the process has gone. */
export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
