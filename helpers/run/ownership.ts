import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import pLimit from 'p-limit';
import { identify, isAlive } from '../cluster/processes.js';
import type { Testbed } from '../fixtures/testbed.js';
import type { Kube } from '../kube/client.js';
import { type KubeObject, ref, runLabel } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { Refusal } from '../support/exit.js';

const renewMs = 20_000;
/** A run on another machine is taken for dead after this long. It outlasts a control plane's reboot. */
const expiryMs = 600_000;
const giveWayMs = 30_000;

/** Where process ids mean the same. Containers can share a host name, and never a PID namespace. */
function machine(): string {
  return process.platform === 'linux' ? `${hostname()} ${readlinkSync('/proc/self/ns/pid')}` : hostname();
}

/** For the run's namespace: who is using it, so that others can tell a live run from a dead one. */
export function ownerAnnotations(disrupts = false): Record<string, string> {
  return {
    'podlife/host': machine(),
    'podlife/pid': String(process.pid),
    'podlife/started': identify(process.pid)?.started ?? '',
    'podlife/seen-at': new Date().toISOString(),
    'podlife/disrupts': String(disrupts),
    ...(disrupts && { 'podlife/asking': 'true' }),
  };
}

/** For the run's namespace: how it reaches nodes, of which it has changed none yet. */
export function nodeAnnotations({ hosts }: Testbed): Record<string, string> {
  return { 'podlife/nodes': '', 'podlife/driver': hosts.driver?.name ?? 'none' };
}

/** Lists each node on the run's namespace before the run first changes it. */
export function journalNodes({ target: { kube, namespace }, hosts }: Testbed): void {
  const nodes = new Set<string>();
  // Each patch holds the whole list, so an older one must not land last.
  const inTurn = pLimit(1);
  hosts.beforeOpen = (node) =>
    inTurn(async () => {
      const annotations = { 'podlife/nodes': [...nodes.add(node)].join(',') };
      await kube.patch(ref('Namespace', namespace), { metadata: { annotations } });
    });
}

/** Nothing where the namespace does not say. */
export function nodesOf(namespace: KubeObject | undefined): string[] | undefined {
  return namespace?.metadata.annotations?.['podlife/nodes']?.split(',').filter(Boolean);
}

export function driverOf(namespace: KubeObject | undefined): string | undefined {
  return namespace?.metadata.annotations?.['podlife/driver'];
}

export function keepClaim({ target: { kube, namespace }, signal }: Testbed): void {
  const renew = (): void => {
    const annotations = { 'podlife/seen-at': new Date().toISOString() };
    kube.patch(ref('Namespace', namespace), { metadata: { annotations } }).catch(() => undefined);
  };
  const timer = setInterval(renew, renewMs).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
}

/** `namespace` is the run's own or, for a `why` or a `clean`, that of its pod driver, which names no owner. */
export function runIsAlive(namespace: KubeObject | undefined, now = Date.now()): boolean {
  const annotation = (name: string): string | undefined => namespace?.metadata.annotations?.[`podlife/${name}`];
  if (annotation('host') === machine())
    return isAlive({ pid: Number(annotation('pid')), started: annotation('started') ?? '' });
  return now - Date.parse(annotation('seen-at') ?? namespace?.metadata.creationTimestamp ?? '') < expiryMs;
}

/**
 * Lets one run at a time disrupt a cluster's nodes. The run's namespace is already annotated as asking. A run goes on only
 * once it sees no rival. Of runs that ask together, the first by name waits for the others to withdraw.
 */
export async function becomeSoleDisrupter(kube: Kube, namespace: string, signal: AbortSignal): Promise<void> {
  const what = "the other runs that want to disrupt this cluster's nodes to give way";
  const { winner } = await waitFor({ what, limitMs: giveWayMs, everyMs: 250, signal }, async () => {
    const others = await kube.list('Namespace', { labelSelector: runLabel });
    const rivals = others.filter(
      (each) => each.metadata.name !== namespace && says(each, 'disrupts') && runIsAlive(each),
    );
    const ahead = rivals.find((rival) => !says(rival, 'asking') || rival.metadata.name < namespace);
    if (ahead) return { winner: ahead.metadata.name };
    return rivals.length === 0 ? { winner: namespace } : notYet(rivals.map(({ metadata }) => metadata.name).join(', '));
  });
  const annotations = { 'podlife/asking': null, 'podlife/disrupts': String(winner === namespace) };
  await kube.patch(ref('Namespace', namespace), { metadata: { annotations } });
  if (winner !== namespace)
    throw new Refusal(`Another run, ${winner}, is disrupting this cluster's nodes. Wait for it to end.`);
}

function says({ metadata }: KubeObject, flag: 'disrupts' | 'asking'): boolean {
  return metadata.annotations?.[`podlife/${flag}`] === 'true';
}
