import { hostname } from 'node:os';
import { identify, isAlive } from '../cluster/processes.js';
import type { Testbed } from '../fixtures/testbed.js';
import { type KubeObject, ref } from '../kube/objects.js';

const renewMs = 20_000;
/** A run on another machine is taken for dead after this long. It outlasts a control plane's reboot. */
const expiryMs = 600_000;

/** For the run's namespace: who is using it, so that `clean` can tell a live run from a dead one. */
export function ownerAnnotations(): Record<string, string> {
  return {
    'podlife/host': hostname(),
    'podlife/pid': String(process.pid),
    'podlife/started': identify(process.pid)?.started ?? '',
    'podlife/seen-at': new Date().toISOString(),
  };
}

export function keepClaim({ kube, namespace, signal }: Testbed): void {
  const renew = (): void => {
    const annotations = { 'podlife/seen-at': new Date().toISOString() };
    kube.patch(ref('Namespace', namespace), { metadata: { annotations } }).catch(() => undefined);
  };
  const timer = setInterval(renew, renewMs).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
}

export function runIsAlive(namespace: KubeObject | undefined, now = Date.now()): boolean {
  const annotation = (name: string): string => namespace?.metadata.annotations?.[`podlife/${name}`] ?? '';
  if (annotation('host') === hostname())
    return isAlive({ pid: Number(annotation('pid')), started: annotation('started') });
  return now - Date.parse(annotation('seen-at')) < expiryMs;
}
