// A staging mount outlives its pods. It keeps no pod, but it keeps the volume attached to the node.
import { failingDriver, isFromDriver } from './csi.js';
import type { Link } from './explanation.js';
import type { Inquiry } from './inquiry.js';
import { kubeletErrors } from './kubelet-log.js';
import { unmountErrors } from './unmount-errors.js';
import { dated } from './wording.js';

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
