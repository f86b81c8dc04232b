import { lines } from '../node/scratch.js';

const rejectFlag = 0x200;

/** From the output of `diagnose-routes.sh`: by UID, whether each pod has a default route in either address family. */
export function parseRoutes(output: string): Map<string, boolean> {
  const pods = new Map<string, boolean>();
  let uid = '';
  for (const fields of lines(output).map((line) => line.trim().split(/\s+/))) {
    if (fields[0] === 'pod' && fields.length === 2) pods.set((uid = fields[1] ?? ''), false);
    else if (isDefault(fields)) pods.set(uid, true);
  }
  return pods;
}

/** A line of /proc/net/ipv6_route has 10 fields, and one of /proc/net/route 11. Every IPv6 table has a default that rejects. */
function isDefault(fields: string[]): boolean {
  const [destination, mask, flags] =
    fields.length === 10 ? [fields[0], fields[1], fields[8]] : [fields[1], fields[7], fields[3]];
  return /^0+$/.test(destination ?? '') && /^0+$/.test(mask ?? '') && (parseInt(flags ?? '', 16) & rejectFlag) === 0;
}
