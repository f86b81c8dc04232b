// What a pod takes from a node: its requests and its host ports.
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js';
import type { Container, Pod } from '../../../kube/objects.js';

/** By resource, in thousandths, so that sums of CPU are exact. */
export type Amounts = Map<string, number>;

export interface HostPort {
  port: number;
  protocol: string;
  address: string;
}

const anyAddress = '0.0.0.0';

export function amountsOf(quantities: Record<string, string> = {}): Amounts {
  return new Map(
    Object.entries(quantities).map(([name, quantity]) => [name, Math.round(Number(quantityToScalar(quantity)) * 1000)]),
  );
}

function combine(a: Amounts, b: Amounts, how: (a: number, b: number) => number): Amounts {
  const names = [...a.keys(), ...b.keys()];
  return new Map(names.map((name) => [name, how(a.get(name) ?? 0, b.get(name) ?? 0)]));
}

function plus(a: Amounts, b: Amounts): Amounts {
  return combine(a, b, (x, y) => x + y);
}

export function minus(a: Amounts, b: Amounts): Amounts {
  return combine(a, b, (x, y) => x - y);
}

function isSidecar({ restartPolicy }: Container): boolean {
  return restartPolicy === 'Always';
}

/** The most that it needs at one time. An init container runs beside only the sidecars that come before it. */
export function requestsOf({ spec }: Pod): Amounts {
  let running: Amounts = new Map();
  let peak: Amounts = new Map();
  for (const container of spec?.initContainers ?? []) {
    const withThis = plus(running, amountsOf(container.resources?.requests));
    peak = combine(peak, withThis, Math.max);
    if (isSidecar(container)) running = withThis;
  }
  for (const { resources } of spec?.containers ?? []) running = plus(running, amountsOf(resources?.requests));
  // A request of the pod as a whole takes the place of its containers'.
  const needed = new Map([...combine(peak, running, Math.max), ...amountsOf(spec?.resources?.requests)]);
  return plus(needed, amountsOf({ ...spec?.overhead, pods: '1' }));
}

/** The first resource of which too little is free. */
export function lacking(requests: Amounts, free: Amounts): string | undefined {
  return [...requests].find(([name, amount]) => amount > 0 && amount > (free.get(name) ?? 0))?.[0];
}

/** On the host's network, the API server has already made each container port a host port. */
export function hostPortsOf({ spec }: Pod): HostPort[] {
  return [...(spec?.initContainers?.filter(isSidecar) ?? []), ...(spec?.containers ?? [])]
    .flatMap(({ ports }) => ports ?? [])
    .flatMap(({ hostPort, protocol = 'TCP', hostIP = anyAddress }) =>
      hostPort ? { port: hostPort, protocol, address: hostIP } : [],
    );
}

export function clashes(a: HostPort, b: HostPort): boolean {
  const sharesAddress = a.address === b.address || a.address === anyAddress || b.address === anyAddress;
  return a.port === b.port && a.protocol === b.protocol && sharesAddress;
}
