import { quote } from 'shlex';
import { lines } from '../node/scratch.js';
import type { Finding } from './explanation.js';

export interface Mount {
  path: string;
  type: string;
  /** A process on the node that has it open. */
  user: string;
  /** `ok`, the error that its backend gave, or nothing if it gave no answer. */
  answer: string;
}

/** What a backend that is gone answers. Other errors, such as a FUSE mount's refusal of root, come from a live one. */
const deadAnswers = /not connected|stale file handle|input\/output error|host is down|connection abort/i;

/** Reads the output of `diagnose-mounts.sh`. */
export function parseMounts(output: string): Mount[] {
  return lines(output)
    .sort()
    .map((line) => {
      const [path = '', type = '', user = '', answer = ''] = line.split('\t');
      return { path, type, user, answer };
    });
}

/** The PersistentVolume's name, or the pod's own name for the volume. */
export function volumeOf({ path }: Mount): string {
  return /\/(?:volumes\/[^/]+|volume-subpaths)\/([^/]+)/.exec(path)?.[1] ?? path;
}

export function brokenMount(mount: Mount, node: string): Finding | undefined {
  const { path, type, user, answer } = mount;
  if (answer !== '' && !deadAnswers.test(answer)) return undefined;
  const state = answer === '' ? 'hangs: its backend gave no answer in 1 s' : `is dead: ${answer}`;
  const free = user ? `end process ${user}, which keeps the mount busy, or ` : '';
  return {
    says: `Its ${type} mount on ${node} ${state}. It is at ${path}`,
    because: user ? [{ says: `Process ${user} keeps it busy.` }] : [],
    cause: answer === '' ? 'hung-mount' : 'dead-mount',
    next: {
      advice: `Bring the volume's backend back. If that cannot be done, on ${node} ${free}detach it, which loses unwritten data: umount --lazy ${quote(path)}`,
    },
  };
}

export function lingeringMount({ path, type, user }: Mount, node: string): Finding {
  return {
    says: `Its ${type} mount on ${node} is still there, though the containers have stopped. It is at ${path}`,
    because: user ? [{ says: `Process ${user} keeps it busy.` }] : [],
    cause: 'still-mounted',
    next: {
      advice: user
        ? `On ${node}, end process ${user}; the kubelet will then unmount the volume.`
        : `On ${node}, look for UnmountVolume errors in the kubelet's log, and in that of the volume's driver.`,
    },
  };
}
