// The kubelet's errors about volumes, which its nestedpendingoperations writes to the log.
import { type Link, firstOfEach } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { type KubeletError, kubeletErrors } from '../node/kubelet-log.js';
import { dated } from '../wording.js';
import { failingDriver, isFromDriver } from './csi.js';

export interface UnmountError {
  /** The pod's name for the volume, or the PersistentVolume's: it differs by release. */
  volume: string;
  uniqueName: string;
  /** A driver is named here only for a volume that has a PersistentVolume. */
  driver?: string;
  /** Of the node's staging mount, not of a pod's. */
  isUnstage: boolean;
  error: string;
  ageMs: number;
  /** The next try was due a while ago and has not failed: it has worked, or is still going. */
  isOverdue: boolean;
}

const operation =
  /(UnmountVolume\.\w+|UnmapVolume\.\w+|UnmountDevice\S*|UnmapDevice\S*|error cleaning subPath mounts) (?:failed )?for volume "([^"]*)" \(UniqueName: "([^"]*)"\)(?: pod "[^"]*" \(UID: "[^"]*"\)| on node "[^"]*")? ?: (.*)/s;
const retrySlackMs = 15_000;

/** The latest for each volume. */
export function unmountErrors(logged: KubeletError[]): UnmountError[] {
  const errors = logged.flatMap(({ message, ageMs }): UnmountError[] => {
    const [, step, volume = '', uniqueName = '', error = ''] = operation.exec(message) ?? [];
    if (!step) return [];
    const [, minutes = 0, seconds = 0] = /durationBeforeRetry (?:(\d+)m(?!s))?(?:([\d.]+)s)?/.exec(message) ?? [];
    const isOverdue = ageMs > (Number(minutes) * 60 + Number(seconds)) * 1000 + retrySlackMs;
    const driver = /^kubernetes\.io\/csi\/([^^]+)\^/.exec(uniqueName)?.[1];
    return [
      {
        volume,
        uniqueName,
        driver,
        isUnstage: step.includes('Device'),
        error: error.replace(/" (err|pod)=.*/s, ''),
        ageMs,
        isOverdue,
      },
    ];
  });
  return firstOfEach(errors, ({ uniqueName }) => uniqueName);
}

/** Of one volume, by the kubelet's unique name for it, or else of all. */
export async function failedUnstages(inquiry: Inquiry, node: string, uniqueName?: string): Promise<Link[]> {
  const logged = await kubeletErrors(inquiry, node, 'staged volumes', ['UnmountDevice', 'UnmapDevice']);
  const links = unmountErrors(logged)
    .filter((each) => each.isUnstage && !each.isOverdue && (uniqueName ?? each.uniqueName) === each.uniqueName)
    .slice(0, 3)
    .map(async ({ driver, volume, error, ageMs }): Promise<Link> => {
      const [call, words] = [`unstage the volume ${volume}`, dated(error, ageMs)];
      if (driver && isFromDriver(error)) return failingDriver(inquiry, node, driver, call, words);
      const next = { advice: `On ${node}, mend what that error names. The kubelet keeps trying.` };
      return { says: `The kubelet on ${node} fails to ${call}: ${words}`, cause: 'unmount', next };
    });
  return Promise.all(links);
}
