import { group } from 'd3-array';
import type { KubeObject } from '../kube/objects.js';
import type { Inquiry } from './inquiry.js';

/** `--json` prints these, so one may be added but none renamed. */
export const causes = [
  'webhook',
  'admission-policy',
  'conversion-webhook',
  'deletion-failed',
  'api-service',
  'finalizer',
  'probe',
  'evicted',
  'deadline',
  'preempted',
  'node-shutdown',
  'prestop-hook',
  'grace-period',
  'stale-token',
  'network-teardown',
  'cni-cache',
  'shim',
  'runtime',
  'dead-mount',
  'hung-mount',
  'still-mounted',
  'csi-driver',
  'unmount',
  'node-down',
  'node-pressure',
  'no-default-route',
  'stale-status',
  'unschedulable',
  'stale-flow',
  'memory-limit',
  'rejected',
  'old-revision',
  'image',
  'image-pull',
  'missing-object',
  'volume-setup',
  'sandbox',
  'container',
  'init-container',
  'crash-loop',
  'failed',
  'not-ready',
  'sidecar',
  'not-restarted',
  'restart-all',
  'quota',
  'failed-create',
  'rollout',
  'claim-in-use',
  'storage-class',
  'provisioning',
  'volume-bound',
  'disruption-budget',
  'several-budgets',
  'no-controller',
  'local-data',
  'no-other-node',
  'sole-replica',
  'running-job',
  'retry',
  'unknown',
] as const;
export type Cause = (typeof causes)[number];

/** A request that the API's admission may refuse. */
export interface Change {
  operation: 'CREATE' | 'UPDATE' | 'DELETE';
  object: KubeObject;
  subresource?: string;
}

export interface Step {
  advice: string;
  /** The arguments of a kubectl command that goes with it. */
  kubectl?: string[];
  /** What that command asks of the API, unless it only reads. */
  change?: Change;
  /** Or a command for root on a node. */
  onNode?: { node: string; command: string[] };
  /** What to do if the API refuses this step. */
  ifRefused?: Step;
}

/** A link in the chain from an object to what is wrong with it. The last link has a cause and a step. */
export interface Link {
  says: string;
  because?: Link[];
  cause?: Cause;
  /** Names what is at fault, if other objects can be stuck behind it too. It is compared, and never printed. */
  culprit?: string;
  next?: Step;
}

/** One cause in the answer about a cluster or a drain, with every object that it concerns. */
export interface Entry extends Link {
  objects: KubeObject[];
}

export function isEntry(link: Link): link is Entry {
  return 'objects' in link;
}

export interface Explanation {
  object: { kind: string; name: string; namespace?: string };
  /**
   * The object was read. False when it does not exist, and when the API would not say. For a cluster or a drain it is
   * also false when no cause was found and something could not be read.
   */
  found: boolean;
  /** It was found, and nothing that could be looked at is wrong. */
  healthy: boolean;
  finding: Link;
  /** What could not be looked at, and why. */
  unseen: string[];
  /** The context that the kubectl commands are for. */
  context?: string;
}

/** These pass by themselves or follow from another cause, so their steps come last. */
const secondary: (Cause | undefined)[] = [
  'prestop-hook',
  'claim-in-use',
  'volume-bound',
  'grace-period',
  'stale-token',
  'rollout',
  'retry',
  'unknown',
];

export function isSecondary({ cause }: Link): boolean {
  return secondary.includes(cause);
}

/** The links that name a cause, the most pressing first. */
export function causesOf(finding: Link): Link[] {
  const all = (each: Link): Link[] => [...(each.because ?? []).flatMap(all), ...(each.cause ? [each] : [])];
  return all(finding).sort((a, b) => secondary.indexOf(a.cause) - secondary.indexOf(b.cause));
}

export function isUnwell(finding: Link): boolean {
  return causesOf(finding).length > 0;
}

/** In order, without those whose key an earlier one has. */
export function firstOfEach<T>(items: T[], keyOf: (item: T) => unknown): T[] {
  return [...group(items, keyOf).values()].flatMap((alike) => alike.slice(0, 1));
}

/** How many objects of one kind are examined and shown, and how many nodes are visited. */
export const most = { examined: 8, shown: 3, nodes: 8 };

/** Examines the first few objects and shows fewer, those with different causes first. */
export async function examineSample<T extends KubeObject>(
  inquiry: Inquiry,
  objects: T[],
  examine: (object: T) => Promise<Link>,
  matters: (link: Link) => boolean = () => true,
): Promise<Link[]> {
  const kind = objects[0]?.kind ?? '';
  if (objects.length > most.examined)
    inquiry.couldNotSee(`${objects.length - most.examined} more ${kind}s closely`, 'there are too many');
  const links = (await Promise.all(objects.slice(0, most.examined).map(examine))).filter(matters);
  const novel = firstOfEach(links, (link) => causesOf(link)[0]?.cause);
  const shown = [...new Set([...novel, ...links])].slice(0, Math.max(most.shown, novel.length));
  const more = links.length - shown.length;
  return more > 0
    ? [...shown, { says: `${more} more of the ${kind}s examined ${more > 1 ? 'have' : 'has'} one of these causes.` }]
    : shown;
}
