import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import pLimit from 'p-limit';
import { identify, isAlive } from '../cluster/processes.js';
import type { Testbed } from '../fixtures/testbed.js';
import { type KubeObject, ref } from '../kube/objects.js';

const renewMs = 20_000;
/** A run on another machine is taken for dead after this long. It outlasts a control plane's reboot. */
const expiryMs = 600_000;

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
