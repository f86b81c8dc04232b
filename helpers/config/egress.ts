import { isIPv6 } from 'node:net';
import { type Settings, isAddressRange } from './schema.js';

/** What `--allow-egress` opens. With `all`, a copy is not confined. */
export interface Egress {
  all: boolean;
  namespaces: string[];
  /** In CIDR notation. */
  ranges: string[];
}

export function egressOf({ allowEgress: targets }: Pick<Settings, 'allowEgress'>): Egress {
  return {
    all: targets.includes('all'),
    namespaces: [...new Set(targets.filter((target) => target !== 'all' && !isAddressRange(target)))],
    ranges: targets.filter(isAddressRange).map(asRange),
  };
}

export function asRange(address: string): string {
  return address.includes('/') ? address : `${address}/${isIPv6(address) ? 128 : 32}`;
}

/** Completes "the copy reaches …". */
export function describeEgress({ all, namespaces, ranges }: Egress): string {
  if (all) return 'whatever the cluster does';
  const opened = [...namespaces.map((name) => `the namespace ${name}`), ...ranges];
  return `only ${new Intl.ListFormat('en-GB').format(['itself', 'DNS', 'the API', ...opened])}`;
}
